"""Every way in which a run ends, and what it says then."""

import time
from types import SimpleNamespace

import numpy as np
import pytest
from scipy import stats

import spectrabc
from spectrabc_scheduler.engine import driver
from spectrabc_scheduler.engine.executors.local import LocalExecutor
from spectrabc_scheduler.engine.loop import Loop
from spectrabc_scheduler.jobs.fit import runs
from spectrabc_scheduler.smc.ledger import PATIENCE
from spectrabc_scheduler.smc.schedule import next_step
from spectrabc_scheduler.store import generations
from spectrabc_shared.errors import ConflictError
from tests.api import in_process
from tests.scheduler import toy
from tests.scheduler.toy import UNIT

ONE = {"one": UNIT}


def test_by_default_each_epsilon_is_the_median_until_acceptance_is_under_one_percent(database):
    run = toy.fit(database, toy.spec(ONE))
    with database.read() as connection:
        medians = [np.median(each.distance) for each in generations.populations(connection, run.id)]
    assert [each.epsilon for each in run.generations] == [4, *medians[:-1]]
    assert [each.acceptance < 0.01 for each in run.generations[-2:]] == [False, True]
    assert (run.status, run.stop_reason, run.warnings) == ("finished", "min_acceptance", [])


def test_a_wide_prior_does_not_end_the_run_at_its_first_generation(database):
    run = toy.fit(database, toy.spec({"one": {"theta": "uniform(0, 1000)"}}, particles=100))
    assert run.generations[0].acceptance < 0.01
    assert run.generations[1].acceptance > 0.01


def test_a_costly_model_does_not_end_the_run_while_the_others_are_cheap(database):
    spec = toy.spec({"fading": UNIT, "narrow": UNIT}, min_acceptance=0.08, particles=1000)
    run = toy.fit(database, spec)
    assert any(each.acceptance < 0.08 for each in run.generations[1:-1])
    assert run.generations[-1].weighted_acceptance < 0.16


def test_a_fading_leader_keeps_the_run_going_to_a_third_of_the_limit(database):
    run = toy.fit(
        database, toy.spec({"overtaken": UNIT, "steady": UNIT}, min_acceptance=0.2, particles=1000)
    )
    *earlier, last = (each for each in run.generations if each.acceptance < 0.2)
    assert any(each.weighted_acceptance < 0.4 for each in earlier)
    assert last.leader_fading
    assert last.acceptance < 0.2 / 3 <= earlier[-1].acceptance
    assert "have not settled" in run.warnings[0]


def test_a_choice_without_a_majority_goes_on_to_a_third_of_the_limit(database):
    run = toy.fit(
        database, toy.spec(dict.fromkeys(("one", "four", "same"), UNIT), min_acceptance=0.1)
    )
    assert [each.acceptance < 0.1 / 3 for each in run.generations[-2:]] == [False, True]


def test_a_run_does_not_end_on_a_generation_that_one_weight_rules(database):
    run = toy.fit(database, spec := toy.spec(ONE, min_acceptance=0.1))
    *earlier, last = run.generations
    ruled, distances = last.model_copy(update={"ess": 1.2}), np.array([0.1, 0.2]) * last.epsilon
    assert next_step(spec, 2, run.generations, distances) == "min_acceptance"
    assert next_step(spec, 2, [*earlier, ruled], distances).epsilon == np.median(distances)


def test_level_models_seldom_seem_to_fade(database):
    spec = toy.spec({"one": UNIT, "four": UNIT}, particles=100, max_generations=5)
    fits = [toy.fit(database, spec.model_copy(update={"seed": seed})) for seed in range(20)]
    alarms = sum(each.leader_fading for run in fits for each in run.generations)
    assert alarms <= stats.binom.isf(1e-3, 100, stats.norm.sf(2))


def test_a_last_epsilon_is_met_exactly_whatever_the_acceptance(database):
    run = toy.fit(database, toy.spec(ONE, epsilon=0.00005))
    assert (run.epsilon, run.stop_reason) == (0.00005, "target_epsilon")
    assert run.generations[-2].acceptance < 0.01


def test_listed_epsilons_are_used_as_given(database):
    run = toy.fit(database, toy.spec(ONE, epsilons=[9, 0.3, 0.01]))
    assert [each.epsilon for each in run.generations] == [9, 0.3, 0.01]


def test_on_a_tie_the_next_lower_distance_is_taken(database):
    run = toy.fit(database, toy.spec({"unlikely": {}}))
    assert [each.epsilon for each in run.generations] == [4, 1, 0]


def test_distances_that_all_tie_end_the_run(database):
    run = toy.fit(database, toy.spec({"constant": UNIT}))
    assert (run.status, run.stop_reason, run.epsilon) == ("finished", "tied_distances", 1)


def test_an_unreachable_epsilon_ends_the_run_early_with_its_last_generation(database):
    executor = toy.Shuffler()
    run = toy.fit(database, toy.spec({"distant": UNIT}, epsilons=[2, 0.5]), executor)
    assert (run.stop_reason, run.epsilon) == ("unreachable_epsilon", 2)
    assert len(executor.scored) < 50 * PATIENCE
    assert "could not go below epsilon 2" in run.warnings[0]


def test_a_step_too_long_to_take_does_not_settle_a_run_that_still_accepts_much(database):
    models = {"distant": UNIT, "constant": UNIT}
    run = toy.fit(database, toy.spec(models, epsilons=[1.2, 0.5], particles=50))
    assert run.stop_reason == "unreachable_epsilon"
    assert run.models["constant"].lower > 0.5
    assert (run.outcome, run.winner) == ("unsettled", None)


@pytest.mark.usefixtures("nothing_overdue")
def test_the_simulation_budget_holds_inside_a_generation(database):
    whole = toy.fit(database, toy.spec(ONE, max_generations=4))
    for budget, kept in [(whole.simulations, 4), (whole.simulations - 1, 3), (10, 0)]:
        executor = toy.Shuffler()
        run = toy.fit(database, toy.spec(ONE, max_simulations=budget), executor)
        assert run.stop_reason == "max_simulations"
        assert run.generations == whole.generations[:kept]
        assert ("before it settled" if kept else "There is no posterior") in run.warnings[0]
    assert len(executor.scored) == 10


def test_the_time_budget_does_not_wait_for_a_task(database):
    started = time.monotonic()
    with LocalExecutor("tests.scheduler.toy:run_task", 1) as pool:
        run = toy.fit(database, toy.spec({"slow": UNIT}, max_time=2), pool)
    assert (run.status, run.stop_reason) == ("finished", "max_time")
    assert time.monotonic() - started < 300  # The task sleeps for 600 s.


@pytest.mark.parametrize("steps", range(3, 9))
def test_the_time_budget_may_run_out_just_as_a_stage_is_completed(database, monkeypatch, steps):
    """The audit and the checks of fit come next, and neither may be begun."""
    clock = SimpleNamespace(monotonic=lambda: 0.0)
    monkeypatch.setattr(driver, "time", clock)
    edges = spectrabc.simulate("DAC", 60, {"delta": 0.4, "alpha": 0.3}, seed=1)
    options = {"models": "DAC,LPA", "particles": 30, "max_generations": 4, "seed": 1}
    lease = in_process.start(database, edges, genome_size=90, max_time=60, **options)
    loop = Loop(in_process.Inline())
    loop.add(lease)
    for _ in range(steps):
        loop.step()
    clock.monotonic = lambda: 61.0
    while loop.busy:
        loop.step()
    run = runs.get(database, lease.job.id)
    assert (run.status, run.error, run.check) == ("finished", None, None)


def test_a_nan_distance_fails_the_run_only_if_the_run_needs_that_proposal(database):
    failed = toy.fit(database, toy.spec({"rare nan": UNIT}, particles=5000))
    assert failed.status == "failed"
    assert "NaN" in failed.error
    index = int(failed.error.split("proposal ")[1].split()[0].replace(",", ""))
    for particles, status in [(index, "finished"), (index + 1, "failed")]:
        spec = toy.spec({"rare nan": UNIT}, particles=particles, max_generations=1)
        assert toy.fit(database, spec).status == status


def test_a_model_with_no_particles_is_reported_as_zero(database):
    run = toy.fit(database, toy.spec({"distant": UNIT, "one": UNIT}, epsilon=0.01))
    lost = run.models["distant"]
    assert (lost.probability, lost.particles, lost.parameters) == (0, 0, {})


@pytest.mark.parametrize("kernel", ["local", "full", "diagonal"])
def test_two_particles_in_four_dimensions_still_give_finite_weights(database, kernel):
    models = {"four": dict.fromkeys("abcd", "uniform(0, 1)"), "one": UNIT}
    run = toy.fit(database, toy.spec(models, particles=2, epsilon=0.001, kernel=kernel))
    assert run.stop_reason == "target_epsilon"
    assert sum(model.probability for model in run.models.values()) == pytest.approx(1)


@pytest.mark.slow
def test_a_worker_that_dies_once_changes_nothing(database):
    with LocalExecutor("tests.scheduler.toy:run_task", 1) as pool:
        run = toy.fit(database, toy.spec({"crash once": UNIT}, max_generations=3), pool)
    calm = toy.fit(database, toy.spec(ONE, max_generations=3))
    assert toy.particles(database, run.id) == toy.particles(database, calm.id)


@pytest.mark.slow
def test_a_batch_that_always_kills_its_worker_fails_its_own_run_alone(database):
    leases = [
        toy.start(database, toy.spec(models, max_generations=2))
        for models in ({"crash": UNIT}, ONE)
    ]
    with LocalExecutor("tests.scheduler.toy:run_task", 2) as pool:
        loop = Loop(pool)
        for lease in leases:
            loop.add(lease)
        while loop.busy:
            loop.step()
    crashed, other = (runs.get(database, lease.job.id) for lease in leases)
    assert (crashed.status, other.status) == ("failed", "finished")
    assert "worker process died 3 times" in crashed.error


def test_cancelling_stops_the_driver_and_keeps_whole_generations(database):
    lease, loop = toy.start(database, toy.spec(ONE)), Loop(toy.Shuffler())
    loop.add(lease)
    while len(runs.get(database, lease.job.id).generations) < 2:
        loop.step()
    with pytest.raises(ConflictError, match="Cancel it first"):
        runs.delete(database, lease.job.id)
    runs.cancel(database, lease.job.id)
    while loop.busy:
        loop.step()
    run = runs.get(database, lease.job.id)
    assert (run.status, len(run.generations)) == ("cancelled", 2)
    assert "before it settled, because it was cancelled" in run.warnings[0]


def test_probabilities_that_are_still_moving_are_said_to_be(database):
    spec = toy.spec({"late": UNIT, "steady": UNIT}, particles=1000, epsilons=[1, 0.02, 0.004])
    (warning,) = toy.fit(database, spec).warnings
    assert "have not settled" in warning
