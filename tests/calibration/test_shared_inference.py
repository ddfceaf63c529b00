"""The shared simulations give each data set its right posterior, however the job is run."""

from dataclasses import replace

import numpy as np
import pytest
from sqlalchemy import func, select

import spectrabc
from spectrabc.functions.analyses import Calibration
from spectrabc_scheduler.jobs import analyses, stages
from spectrabc_scheduler.jobs.calibrate import job as calibration_job
from spectrabc_scheduler.jobs.calibrate.job import CalibrationJob
from spectrabc_scheduler.jobs.calibrate.simulations import Simulations
from spectrabc_scheduler.jobs.fit import runs
from spectrabc_scheduler.jobs.stages import OutOfTimeError
from spectrabc_scheduler.store import schema
from spectrabc_shared.jobs.calibration import CalibrationRequest, CalibrationTask, Match
from spectrabc_shared.jobs.learning import bundle
from spectrabc_shared.problem.catalogue import find_model
from spectrabc_shared.problem.spec import Problem
from spectrabc_shared.types import Observation
from spectrabc_shared.wire import ModelRef
from spectrabc_worker.devices import open_backend
from spectrabc_worker.distances.spectral import ADJACENCY
from spectrabc_worker.observation.schemes import observe
from spectrabc_worker.spectra.eigenvalues import Graph, exact_spectrum
from spectrabc_worker.tasks.dispatch import run_task
from tests.calibration import exact
from tests.calibration.in_process import Shuffler, calibrate, fit
from tests.statistics import Z

PATH = [(0, 1), (1, 2), (2, 3)]
SMALL = {"data_sets": 12, "particles": 40}


def sample(model, parameters, observation, seed):
    grown = spectrabc.simulate(model, observation.genome_size, parameters, seed=seed)
    return observe(grown, observation, seed)


def small_run(database, scheme="detected", **options):
    edges = sample("DACL", {"m": 2}, Observation(scheme, 40, 24), 1)
    options = {"models": "DAC,LPA", "max_generations": 6} | options
    return fit(database, edges, genome_size=40, observation=scheme, **options)


@pytest.mark.slow
def test_posteriors_are_the_exact_ones_on_tiny_networks(database):
    weights = {"DA": 1, "LPA": 4, "DACR": 2}
    run = fit(
        database,
        PATH,
        genome_size=exact.GENOME_SIZE,
        observation="detected",
        models=list(weights),
        model_priors=weights,
        epsilon=0,
    )
    options = {"data_sets": 18, "particles": 500, "edge_factor": 2, "max_simulations": 16_000}
    found = calibrate(database, run, **options).result
    assert found.simulations > 4000, "several rounds must have been joined"
    observation, checked = run.provenance.settings.observation, set()
    for each in found.data_sets:
        truth = {name: estimate.truth for name, estimate in each.parameters.items()}
        edges = sample(each.model, truth, observation, each.seed)
        assert len(edges) == each.edges
        probabilities, moments = exact.posterior(edges, "detected", 4, weights=weights)
        if each.epsilon == 0:
            checked.add(each.edges)
            for name, p in probabilities.items():
                # With uneven weights, one model's share can be as noisy as an even split.
                assert abs(each.probabilities[name] - p) <= Z * 0.5 / np.sqrt(each.ess)
        for name, estimate in each.parameters.items() if each.parameter_epsilon == 0 else ():
            mean, sd = moments[each.model, name]
            assert abs(estimate.mean - mean) <= Z * sd / np.sqrt(each.parameter_ess)
            checked.add(each.model)
    assert checked >= {3, 4, 5, *weights}


@pytest.mark.parametrize("distance", ["adjacency", "laplacian"])
def test_screening_loses_no_simulation_within_a_tolerance(distance):
    observation, backend = Observation("detected", 400, 260), open_backend("cpu")
    models, m = np.arange(46) % 2, 2.0 + np.arange(46) % 5
    graphs = [sample("LPA", {"m": m[seed]}, observation, seed) for seed in range(46)]
    spectra = [
        exact_spectrum(Graph(edges, 260, 0, distance == "laplacian"), backend) for edges in graphs
    ]
    true = np.array(
        [[ADJACENCY.between(each, data) for data in spectra[:6]] for each in spectra[6:]]
    )
    limits = np.tile(np.sort(true, axis=0)[9:11].mean(axis=0), (2, 1))
    limits[0, 5] = -1
    edges = np.array([len(each) for each in graphs[:6]])
    lpa = ModelRef(name="LPA", version=find_model("LPA").version, n_parameters=1)
    task = CalibrationTask(
        problem=Problem(models=[lpa, lpa], observation=observation, distance=distance, n_edges=900),
        model=models[6:],
        theta=m[6:, None],
        seed=np.arange(6, 46),
        work=Match(edges=edges, limits=limits, precision=1, scoring="exact"),
        observed=bundle({str(k): spectra[k] for k in range(6)}),
    )
    matches, found = run_task(task, backend), np.full_like(true, np.inf)
    found[matches.row, matches.data_set] = matches.distance
    np.testing.assert_allclose(found, np.where(true < limits[models[6:]], true, np.inf), rtol=1e-3)


@pytest.mark.slow
def test_a_wrong_sampling_scheme_is_flagged_and_the_right_one_is_not(database, monkeypatch):
    edges = sample("LPA", {"m": 1}, Observation("detected", 400, 100), 1)
    options = {"genome_size": 400, "models": "LPA", "observation": "detected", "max_generations": 1}
    run = fit(database, edges, **options)
    options = {"data_sets": 60, "particles": 100, "epsilon": 0, "max_simulations": 3000}
    assert "overconfident" not in flags(calibrate(database, run, **options).result)

    def as_uniform(spec, problem, *rest):
        observation = replace(problem.observation, scheme="uniform")
        return Simulations(spec, problem.model_copy(update={"observation": observation}), *rest)

    monkeypatch.setattr(calibration_job, "Simulations", as_uniform)
    wrong = calibrate(database, run, max_time=10**6, **options).result
    assert {"overconfident", "biased"} <= flags(wrong)
    assert any("the whole network's size is too narrow" in text for text in wrong.reading)


def flags(found):
    return {flag for own in found.checks().values() for each in own.values() for flag in each.flags}


@pytest.mark.slow
def test_a_learned_run_with_an_assay_is_calibrated_by_its_own_learner(database, tmp_path):
    edges = sample("DAC", {"delta": 0.45, "alpha": 0.2}, Observation("detected", 250, 150), 1)
    options = {"models": "DAC,LPA", "distance": "learned", "assay": "imperfect", "particles": 50}
    run = fit(database, edges, genome_size=250, min_acceptance=0.3, **options)
    assert run.learning
    executor, options = Shuffler(), {"data_sets": 160, "particles": 100, "max_simulations": 6000}
    found = calibrate(database, run, executor, epsilon=0, **options).result
    assert {task.problem.distance for task in executor.ran} == {"learned"}
    assert list(found.pooled) == [*run.provenance.settings.assay_priors, "whole_edges"]
    assert list(found.parameters["DAC"]) == ["delta", "alpha"]
    assert not {"overconfident", "biased"} & flags(found)
    right = sum(row.correct.count for row in found.confusion.values())
    assert right > 80 + Z * np.sqrt(160) / 2, "the summaries must tell the models apart"
    text = str(Calibration(**dict(found)))
    assert "whole_edges" in text
    assert "None" not in text
    spectrabc.report(run, tmp_path / "report.html", workers=1, progress=False)
    assert "Recovery of the parameters of all models" in (tmp_path / "report.html").read_text()


@pytest.mark.slow
@pytest.mark.usefixtures("nothing_overdue")
def test_interruptions_workers_and_smaller_budgets_change_no_bit(database):
    run, twin = small_run(database, max_generations=9), small_run(database, max_generations=9)
    whole = calibrate(database, twin, Shuffler(1), max_simulations=4500, **SMALL).result
    assert (whole.simulations, whole.stop_reason) == (4500, "max_simulations")

    first, second, third = Shuffler(2, 1), Shuffler(5, 2), Shuffler(3, 3)
    options = {"max_simulations": 3072, **SMALL}
    job = calibrate(database, run, first, lambda: first.simulations() > 1200, **options)
    assert job.status == "interrupted"
    analyses.cancel(database, job.id)
    assert calibrate(database, run, second, **options).id == job.id
    larger = calibrate(database, run, third, max_simulations=4500, **SMALL).result
    assert larger == whole.model_copy(update={"run_id": run.id})
    assert sum(each.simulations() for each in (first, second, third)) == 4500
    assert {task.work.kind for task in second.ran + third.ran} == {"match"}

    runs.delete(database, run.id)
    runs.delete(database, twin.id)
    with database.read() as connection:
        assert connection.scalar(select(func.count()).select_from(schema.parts)) == 0


@pytest.mark.parametrize(
    "options",
    [
        {"scheme": "giant", "distance": "laplacian", "repeats": 2},
        {"scheme": "uniform", "screened": 30, "scoring": "exact", "priors": {"alpha": 0.2}},
        {"priors": {"m": 2, "delta": 0.4, "alpha": 0.2}},
    ],
    ids=["giant laplacian repeats", "screened exact fixed", "nothing free"],
)
def test_a_calibration_follows_the_settings_of_its_run(database, options):
    run = small_run(database, **options)
    job = calibrate(database, run, max_simulations=2000, **SMALL)
    found, spec = job.result, run.provenance.settings
    assert found.nodes == options.get("screened", 24)
    assert {m: list(p) for m, p in found.parameters.items()} == {
        candidate.name: candidate.free for candidate in spec.candidates
    }
    assert len(found.data_sets) == 12
    for each in found.data_sets:
        assert 0.8 <= each.edges / run.provenance.network.edges <= 1.25
        assert each.parameter_epsilon >= each.epsilon >= run.epsilon
        assert each.settled == (each.epsilon == run.epsilon)
    assert "shared simulations" in str(Calibration.model_validate(dict(found)))


def test_a_coarse_run_is_calibrated_at_its_own_tolerance_and_early(database):
    run = small_run(database, max_generations=1)
    found = calibrate(database, run, max_simulations=10**6, **SMALL).result
    assert (found.stop_reason, found.tolerance.settled) == ("settled", 12)
    assert found.tolerance.epsilon == found.tolerance.target == run.epsilon
    assert found.simulations < 5000


@pytest.mark.slow
def test_data_sets_stop_about_where_a_fit_stops(database):
    run = small_run(database, models="DAC", max_generations=None, min_acceptance=0.1, particles=200)
    assert run.stop_reason == "min_acceptance"
    found = calibrate(database, run, data_sets=4, particles=50, max_simulations=10**5).result
    assert found.stop_reason == "settled"
    assert found.tolerance.settled == 4
    # A round at most doubles the simulations, though a sharper proposal gains a little more.
    assert 0.1 / 4 < found.tolerance.acceptance < 0.1


def test_parameters_that_lag_behind_the_model_probabilities_are_said_to(database):
    run = small_run(database, models="DA,DAC,LPA,SF", max_generations=1)
    found = calibrate(database, run, data_sets=4, particles=250, max_simulations=1000).result
    assert (found.tolerance.settled, found.stop_reason) == (4, "max_simulations")
    assert "but the parameters of" in found.reading[-1]


def test_one_model_with_nothing_free_is_refused(database):
    run = small_run(database, models="LPA", priors={"m": 2}, max_generations=1)
    with pytest.raises(spectrabc.InputError, match="no inference to calibrate"):
        calibrate(database, run)


def test_a_parameter_with_a_tiny_range_shows_its_digits(database):
    run = small_run(database, models="DAC", priors={"alpha": "uniform(0, 1e-4)"}, max_generations=1)
    found = calibrate(database, run, max_simulations=1000, **SMALL).result
    assert f"{found.parameters['DAC']['alpha'].rmse:.7f}" in str(Calibration(**dict(found)))


def test_parts_from_other_numerics_are_not_used(database, monkeypatch):
    run, later = small_run(database, max_generations=1), Shuffler()
    calibrate(database, run, max_simulations=1000, **SMALL)
    monkeypatch.setattr(stages, "numerics", lambda: {"version": "another"})
    calibrate(database, run, later, max_simulations=1001, **SMALL)
    assert {task.work.kind for task in later.ran} == {"count", "describe", "match"}


def test_a_model_that_cannot_make_such_a_network_is_named(database):
    run = small_run(database, priors={"LPA.m": 30}, max_generations=2)
    found = calibrate(database, run, max_simulations=1000, **SMALL).result
    assert list(found.confusion) == ["DAC"]
    assert any(text.startswith("LPA never made a network") for text in found.warnings)


def test_a_time_budget_that_allows_no_round_says_so(database):
    job = calibrate(database, small_run(database, max_generations=1), max_time=1e-9, **SMALL)
    assert job.status == "failed"
    assert "time ran out" in job.error


def test_a_network_that_no_model_made_is_pointed_out(database):
    ring = [(node, (node + step) % 24) for node in range(24) for step in (1, 2)]
    run = fit(database, ring, genome_size=24, models="LPA", min_acceptance=0.05)
    options = {"data_sets": 20, "particles": 20, "max_simulations": 2000}
    assert "best case" in calibrate(database, run, **options).result.reading[-1]
    level = calibrate(database, run, epsilon=run.epsilon, **options).result
    assert {each.epsilon for each in level.data_sets} == {run.epsilon}
    assert level.reading[-1].startswith("Every data set reached the tolerance")


def test_a_time_budget_keeps_the_whole_rounds(database):
    run = small_run(database, max_generations=1)
    request = CalibrationRequest.parse({"epsilon": 0, "max_time": 10**6, **SMALL})
    stages = CalibrationJob(analyses.start(database, "calibrate", run.id, request)[1]).stages()
    for stage in stages:
        if stage.progress().done > 1000:
            break
        while work := stage.claim(1, 1.0):
            work.deliver(run_task(work.task))
    work = stage.claim(1, 1.0)
    work.deliver(run_task(work.task))
    with pytest.raises(StopIteration) as stop:
        stages.throw(OutOfTimeError())
    found = stop.value.value.result
    expected = calibrate(database, run, epsilon=0, max_simulations=found.simulations, **SMALL)
    assert found == expected.result.model_copy(update={"stop_reason": "max_time"})
