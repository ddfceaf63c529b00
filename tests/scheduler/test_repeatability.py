"""One seed gives one result, however the work is cut up, ordered or interrupted."""

import pytest

from spectrabc_scheduler.jobs.fit import runs
from spectrabc_scheduler.jobs.fit.generation import Pacer
from spectrabc_shared.errors import ConflictError, InputError
from spectrabc_shared.problem.spec import Stopping
from tests.scheduler import toy
from tests.scheduler.toy import UNIT

MODELS = {"one": UNIT, "four": dict.fromkeys("abcd", "beta(2, 2)")}
SPEC = toy.spec(MODELS, particles=100, epsilon=0.02, repeats=2)


@pytest.mark.parametrize(("size", "slots"), [(1, 1), (7, 16), (300, 2), (5000, 5)])
def test_batch_size_and_order_of_arrival_change_no_bit(database, monkeypatch, size, slots):
    usual = toy.fit(database, SPEC)
    monkeypatch.setattr(Pacer, "size", lambda *_: size)
    run = toy.fit(database, SPEC, toy.Shuffler(slots, seed=size))
    assert toy.particles(database, run.id) == toy.particles(database, usual.id)
    assert run.generations == usual.generations


def test_another_seed_gives_other_particles(database):
    first, second = (toy.fit(database, SPEC.model_copy(update={"seed": s})) for s in (1, 2))
    assert first.models != second.models


@pytest.mark.usefixtures("nothing_overdue")
def test_resuming_again_and_again_changes_no_bit_and_scores_nothing_twice(database, monkeypatch):
    usual = toy.fit(database, SPEC)
    monkeypatch.setattr(Pacer, "size", lambda *_: 23)
    executor = toy.Shuffler(slots=6)
    run, interruptions = toy.drive(toy.start(database, SPEC), executor, steps=4), 0
    while run.status == "interrupted":
        interruptions += 1
        run = toy.drive(runs.resume(database, run.id, Stopping()), executor, steps=4)
    assert interruptions > 10
    assert toy.particles(database, run.id) == toy.particles(database, usual.id)
    assert len(set(executor.scored)) == len(executor.scored)


def test_batches_scored_at_another_epsilon_are_not_reused(database, monkeypatch):
    monkeypatch.setattr(Pacer, "size", lambda *_: 10)
    run = toy.drive(toy.start(database, toy.spec(MODELS, epsilons=[0.05])), steps=20)
    assert not run.generations
    resumed = toy.drive(runs.resume(database, run.id, Stopping(epsilon=0.2)))
    direct = toy.fit(database, toy.spec(MODELS, epsilons=[0.2]))
    assert toy.particles(database, resumed.id) == toy.particles(database, direct.id)


def test_a_finished_run_can_be_taken_further(database):
    run = toy.fit(database, SPEC)
    assert runs.resume(database, run.id, Stopping()) is None
    with pytest.raises(InputError, match=r"already reached epsilon 0\.02"):
        runs.resume(database, run.id, Stopping(epsilon=0.5))
    further = toy.drive(runs.resume(database, run.id, Stopping(epsilon=0.002)))
    assert further.epsilon == 0.002
    assert further.generations[: len(run.generations)] == run.generations


def test_resuming_lifts_the_budget_that_stopped_a_run(database):
    stopped = toy.fit(database, SPEC.model_copy(update={"max_simulations": 400}))
    resumed = toy.drive(runs.resume(database, stopped.id, Stopping()))
    assert resumed.generations == toy.fit(database, SPEC).generations


def test_a_run_has_one_driver_at_a_time(database):
    first = toy.start(database, SPEC)
    with pytest.raises(ConflictError, match="already running"):
        runs.resume(database, first.job.id, Stopping())
    with first.write(lease_expires=0.0):  # As if its process had frozen.
        pass
    second = runs.resume(database, first.job.id, Stopping())
    assert not toy.drive(first).generations
    assert toy.drive(second).status == "finished"
