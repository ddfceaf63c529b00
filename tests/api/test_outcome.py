"""What a run says of itself, and that going on with a finished one never harms it."""

from types import SimpleNamespace
from unittest.mock import Mock

import numpy as np
import pytest

import spectrabc
from spectrabc.present import wording
from spectrabc.present.run_view import RunView
from spectrabc.present.text.runs import run_report, runs_table
from spectrabc.present.text.text import as_text
from spectrabc_scheduler.engine import driver
from spectrabc_scheduler.engine.loop import Loop
from spectrabc_scheduler.jobs import analyses, checked_fit
from spectrabc_scheduler.jobs.fit import runs
from spectrabc_scheduler.jobs.predict.checks import fit_checks
from spectrabc_shared.errors import UnavailableError
from spectrabc_shared.jobs.prediction import SPECTRA, PredictionRequest, PredictionTask
from spectrabc_shared.problem.spec import Stopping
from spectrabc_shared.protocol.tasks import AuditTask, Failure
from spectrabc_shared.results.run import ModelSummary, ParameterSummary, ranked
from tests.api import in_process
from tests.scheduler import toy
from tests.scheduler.toy import UNIT

NETWORK = spectrabc.simulate("DAC", 60, {"delta": 0.4, "alpha": 0.3}, seed=1)
SMALL = {"genome_size": 90, "models": "DAC,LPA", "particles": 30, "max_generations": 3, "seed": 1}
COUNTS = (
    "edges",
    "max_degree",
    "transitivity",
    "m1",
    "giant_component",
    "mean_path",
    "eccentricity",
)


@pytest.fixture
def run(database):
    return in_process.fit(database, NETWORK, **SMALL)


def test_the_three_outcomes_are_told_apart_and_a_running_fit_has_none(database):
    endings = {
        "settled": {"min_acceptance": 0.1},
        "unsettled": {"max_generations": 2},
        "no_posterior": {"max_simulations": 5},
    }
    for outcome, options in endings.items():
        lease = toy.start(database, toy.spec({"one": UNIT}, particles=50, **options))
        assert runs.get(database, lease.job.id).outcome is None
        found = toy.drive(lease)
        assert (found.status, found.outcome, found.winner) == ("finished", outcome, None)
        assert f"finished, {outcome.replace('_', ' ')}" in as_text(runs_table([found]))


def test_only_a_settled_and_clear_lead_is_a_winner(database):
    clear = {"distant": UNIT, "one": UNIT}
    assert toy.fit(database, toy.spec(clear, min_acceptance=0.1)).winner == "one"
    assert toy.fit(database, toy.spec(clear, max_generations=3)).winner is None
    tied = toy.fit(database, toy.spec(dict.fromkeys(("one", "four", "same"), UNIT), epsilon=1e-3))
    assert (tied.outcome, tied.winner) == ("settled", None)
    assert "Which process? No clear winner" in as_text(run_report(tied))


@pytest.mark.parametrize(
    ("numbers", "words"),
    [
        ((1, 0.9638, 1), ">0.963"),
        ((0.99996, 0.9991, 0.99999), ">0.999 (>0.999)"),
        ((0.5, 0.4004, 0.5996), "0.500 (0.400 to 0.600)"),
        ((0, 0, 0.00002), "<0.001"),
        ((1, 1, 1), "only model"),
    ],
)
def test_a_probability_is_never_rounded_to_certainty(numbers, words):
    fields = dict(zip(("probability", "lower", "upper"), numbers, strict=True))
    model = ModelSummary(**fields, standard_error=0, particles=1, ess=1, parameters={})
    assert wording.probability(model) == words


@pytest.mark.parametrize(("error", "words"), [(0.0042, "0.431 ± 0.004"), (0.012, "0.43 ± 0.01")])
def test_a_means_error_is_never_rounded_to_zero(error, words):
    numbers = {"mean": 0.431, "sd": 0.11, "lower": 0.2, "upper": 0.6, "standard_error": error}
    estimate = ParameterSummary(**numbers, presses_limit=False)
    assert wording.posterior_words(estimate, fixed=False, ess=600)[0] == words


def test_only_a_parameter_without_effect_is_uninformed(database):
    found = toy.fit(
        database, toy.spec({"four": dict.fromkeys("abcd", "uniform(0, 1)")}, epsilon=1e-3)
    )
    assert [p.uninformed for p in found.models["four"].parameters.values()] == [False, *[True] * 3]
    assert "four's b" in found.notes[0]


def test_a_fit_ends_with_a_prediction_that_is_found_again(database, run):
    job, lease = analyses.start(database, "predict", run.id, PredictionRequest.parse({}))
    assert (job.status, lease) == ("finished", None)
    assert run.check.edges == job.result.full_network.edges
    assert run.check.verdict == job.result.fit_checks.verdict
    assert f"About {wording.rough(run.check.edges.mean)} interactions" in str(run)
    assert job.result.full_network.max_degree.lower >= np.bincount(NETWORK.ravel()).max()


def test_a_check_that_fails_leaves_the_fit_finished(database, monkeypatch):
    real = in_process.run_task
    monkeypatch.setattr(
        in_process,
        "run_task",
        lambda task: Failure(cause="no") if isinstance(task, PredictionTask) else real(task),
    )
    found = in_process.fit(database, NETWORK, **SMALL)
    assert (found.status, found.check, len(found.generations)) == ("finished", None, 3)
    assert "has not been checked" in str(found)


def test_an_outage_only_delays_the_check(database, monkeypatch):
    loop = Loop(in_process.Inline())
    loop.add(lease := in_process.start(database, NETWORK, **SMALL))

    def finish():
        while loop.busy:
            loop.step()

    with monkeypatch.context() as patch:
        patch.setattr(checked_fit, "Predictor", Mock(side_effect=UnavailableError))
        with pytest.raises(UnavailableError):
            finish()
    finish()
    assert runs.get(database, lease.job.id).check


def test_any_model_can_be_checked_and_the_report_keeps_the_leaders_verdict(database, run):
    other = ranked(run.models)[1]
    request = PredictionRequest.parse({"model": other.lower(), "simulations": 19})
    job, lease = analyses.start(database, "predict", run.id, request)
    step_until(lease)
    assert analyses.get(database, job.id).result.fit_checks.model == other
    view = RunView.gather(run, analyses.of_run(database, run.id), lambda *_: [])
    assert view.prediction.fit_checks.model == run.check.model != other
    with pytest.raises(spectrabc.InputError, match="fitted DAC, LPA, not 'SF'"):
        analyses.start(database, "predict", run.id, PredictionRequest.parse({"model": "SF"}))


@pytest.mark.parametrize("stop", ["cancel", "interrupt", "budget"])
def test_going_on_without_a_new_generation_leaves_the_run_as_it_was(database, run, stop):
    changes = (
        {"max_simulations": run.simulations + 2} if stop == "budget" else {"max_generations": 4}
    )
    lease = runs.resume(database, run.id, Stopping.parse(changes))
    if stop == "cancel":
        runs.cancel(database, run.id)
    else:
        in_process.drive(lease, steps=1 if stop == "interrupt" else None)
    after = runs.get(database, run.id)
    assert run.audit
    for field in ("status", "stop_reason", "outcome", "audit", "check", "generations"):
        assert getattr(after, field) == getattr(run, field)
    assert after.provenance.settings == run.provenance.settings
    assert "added no generation" in after.warnings[-1]

    again = {"max_generations": 4} if stop == "budget" else {}
    further = in_process.drive(runs.resume(database, run.id, Stopping.parse(again)))
    assert (further.status, len(further.generations)) == ("finished", 4)
    assert further.audit != run.audit
    assert not any("added no generation" in each for each in further.warnings)


def go_on(database, run, steps=None, **changes):
    return in_process.drive(runs.resume(database, run.id, Stopping.parse(changes)), steps)


def settled_fit(database, **options):
    settles = {"max_generations": None, "min_acceptance": 0.05}
    return in_process.start(database, NETWORK, **SMALL | settles | options)


def step_until(lease, condition=lambda: False):
    loop = Loop(in_process.Inline())
    loop.add(lease)
    while loop.busy and not condition():
        loop.step()
    loop.interrupt()


@pytest.mark.parametrize("stop", [{"steps": 1}, {"max_time": 1e-9}], ids=["interrupt", "budget"])
def test_a_larger_budget_keeps_the_aim_of_an_attempt_that_added_nothing(database, stop):
    run = in_process.drive(settled_fit(database))
    aim = 0.9 * run.epsilon
    assert go_on(database, run, epsilon=aim, **stop).epsilon == run.epsilon
    further = go_on(database, run, max_time=600)
    assert (further.epsilon, further.stop_reason) == (aim, "target_epsilon")


@pytest.mark.parametrize("task", [AuditTask, PredictionTask])
def test_resuming_adds_the_audit_and_check_that_time_ran_out_for(database, monkeypatch, task):
    whole = in_process.drive(settled_fit(database))
    clock = SimpleNamespace(monotonic=lambda: 0.0)

    class Stalling(in_process.Inline):
        def poll(self, timeout):
            if any(isinstance(each, task) for each in self.waiting.values()):
                clock.monotonic = lambda: 61.0
                return []
            return super().poll(timeout)

    monkeypatch.setattr(driver, "time", clock)
    cut = toy.drive(settled_fit(database, max_time=60), Stalling())
    assert (cut.stop_reason, cut.check) == (whole.stop_reason, None)
    assert go_on(database, cut, steps=0).provenance.settings == cut.provenance.settings
    done = go_on(database, cut, max_time=600)
    assert (done.audit, done.check) == (whole.audit, whole.check)
    assert [each.code for each in done.findings] == [each.code for each in whole.findings]
    assert runs.resume(database, done.id, Stopping()) is None


def test_a_prediction_made_before_the_run_ended_gives_way_to_its_own(database):
    def notes(run):
        job, lease = analyses.start(database, "predict", run.id, PredictionRequest.parse({}))
        if lease:
            step_until(lease)
        return [each.code for each in analyses.get(database, job.id).result.findings]

    whole = in_process.drive(settled_fit(database))
    run = (lease := settled_fit(database)).job
    step_until(lease, lambda: runs.get(database, run.id).generations == whole.generations)
    assert "unsettled_run" in {*notes(run)} - {*notes(whole)}
    assert notes(go_on(database, run)) == notes(whole)


@pytest.mark.parametrize(
    "limit", [{"max_generations": 2}, {"max_simulations": 10}, {"min_acceptance": 0.5}]
)
def test_a_limit_that_is_already_passed_is_refused(database, limit):
    before = toy.fit(database, toy.spec({"one": UNIT}, particles=50, min_acceptance=0.1))
    with pytest.raises(spectrabc.InputError, match="already"):
        runs.resume(database, before.id, Stopping.parse(limit))
    assert runs.get(database, before.id) == before


def in_doubt(values):
    return np.sort(values)[-4] + 1e-6


def checked(simulations, edges=0.0, lost=0):
    """The data lie in the middle of normal simulations, except in their `edges`."""
    rng = np.random.default_rng(1)
    fresh = {name: rng.normal(size=simulations) for name in COUNTS}
    fresh |= {name: rng.normal(size=(simulations, 2)) for name in SPECTRA}
    data = {name: np.zeros_like(column[:1]) for name, column in fresh.items()}
    data["edges"][0] = edges(fresh["edges"]) if callable(edges) else edges
    fresh |= {"no_sample": np.array([lost]), "runaway": np.array([0]), "to_twin": np.array([])}
    return fit_checks("M", data, fresh, np.arange(3), "adjacency", 1.0)


@pytest.mark.parametrize(
    ("options", "fits", "code"),
    [
        ({"simulations": 199}, True, "fits"),
        ({"simulations": 39}, None, "underpowered"),
        ({"simulations": 39, "edges": 50}, False, "misfit"),
        ({"simulations": 99, "edges": lambda values: values.max() + 1e-6}, None, "underpowered"),
        ({"simulations": 191, "lost": 578, "edges": in_doubt}, None, "mostly_lost"),
        ({"simulations": 191, "lost": 578}, True, "fits"),
        ({"simulations": 120, "lost": 2400}, None, "mostly_lost"),
    ],
)
def test_a_pass_needs_checks_that_could_have_failed(options, fits, code):
    found = checked(**options)
    assert (found.fits, found.findings[0].code) == (fits, code)


def test_a_statistic_outside_its_range_is_not_said_to_pass():
    found = checked(199, edges=in_doubt)
    assert (found.fits, found.failed, found.checks["edges"].passed) == (True, [], None)
    assert wording.check_outcome(found.checks["edges"]) == "doubtful"
    assert "more interactions" in found.verdict
