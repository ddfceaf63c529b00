"""A fit that learns its distance: what it finds, and that it is the same engine."""

import numpy as np
import pytest

import spectrabc
from spectrabc_scheduler.jobs.fit import runs
from spectrabc_scheduler.jobs.fit.repeating import repeating_options
from spectrabc_scheduler.smc.population import weighted_mean
from spectrabc_scheduler.smc.schedule import next_step
from spectrabc_scheduler.store import generations, networks
from spectrabc_scheduler.store.database import Database
from spectrabc_shared.jobs.learning import bundle
from spectrabc_shared.problem.resolving import resolve
from spectrabc_shared.problem.spec import FitRequest, Stopping
from spectrabc_shared.protocol.tasks import ScoreTask
from spectrabc_shared.types import Sample
from spectrabc_worker.distances.spectral import ADJACENCY
from spectrabc_worker.learning import features
from spectrabc_worker.learning.distance import Learner, gaps
from spectrabc_worker.loading import load_experiment
from spectrabc_worker.spectra.backend import CpuBackend
from spectrabc_worker.tasks.dispatch import run_task
from tests.api import in_process
from tests.scheduler import toy

TRUTH = {"delta": 0.4, "alpha": 0.2, "sensitivity": 0.7}
DATA = spectrabc.simulate("DAC", 300, TRUTH, seed=1)
OPTIONS = {
    "genome_size": 300,
    "models": "DAC,LPA",
    "distance": "learned",
    "assay": "imperfect",
    "particles": 60,
    "seed": 1,
    "max_generations": 6,
}


@pytest.fixture(scope="module")
def fitted(fitted_once):
    folder, run = fitted_once("learned", DATA, **OPTIONS)
    with Database.in_folder(folder) as database:
        yield database, run


class Shuffled(toy.Shuffler):
    """Real tasks in a random order, after a trip through JSON."""

    def poll(self, timeout):
        tickets = self.rng.sample(list(self.waiting), min(len(self.waiting), 1))
        self.scored += [self.waiting[ticket].kind for ticket in tickets]
        return [(ticket, run_task(self.waiting.pop(ticket))) for ticket in tickets]


def test_it_finds_the_model_and_says_how_far_to_trust_that(fitted):
    _, run = fitted
    learning = run.learning
    assert 1 < learning.generation < len(run.generations)
    assert run.models["DAC"].lower > 0.5
    assert learning.accuracy - 3 * learning.accuracy_error > 0.5
    assert learning.among_simulations
    assert learning.against["LPA"]
    assert sum(learning.spectrum_alone.values()) == pytest.approx(1)
    assert run.generations[learning.generation - 1].simulations > learning.proposals


def test_only_the_learned_generations_allow_for_the_learners_error(fitted):
    database, run = fitted
    first = run.learning.generation - 1
    assert {each.learner_factor for each in run.generations[:first]} == {1}
    for each in run.generations[first:]:
        assert each.learner_factor == pytest.approx(np.sqrt(1 + each.ess / 50))
    own = [each for each in runs.particles(database, run.id, None) if each.model == "DAC"]
    _, sampling = weighted_mean(*np.transpose([(p.adjusted["delta"], p.weight) for p in own]))
    stated = run.models["DAC"].parameters["delta"].standard_error
    assert stated >= run.generations[-1].learner_factor * sampling * (1 - 1e-9)


def test_a_learned_generation_keeps_the_last_ones_particles_within_its_epsilon(fitted):
    database, run = fitted
    before, last = (runs.particles(database, run.id, len(run.generations) - k) for k in (1, 0))
    within = [each.seed for each in before if each.distance <= run.epsilon]
    assert [each.seed for each in last[:30]] == within
    assert len({each.seed for each in last}) == 60


def test_the_summaries_describe_the_adjusted_particles(fitted):
    database, run = fitted
    own = [each for each in runs.particles(database, run.id, None) if each.model == "DAC"]
    values = [[each.adjusted["delta"], each.parameters["delta"]] for each in own]
    moved, simulated = np.average(values, axis=0, weights=[each.weight for each in own])
    assert run.models["DAC"].parameters["delta"].mean == pytest.approx(moved)
    assert moved != pytest.approx(simulated)
    assert runs.particles(database, run.id, 1)[0].adjusted is None


@pytest.mark.parametrize(
    ("leads", "margin", "acceptance", "stops"),
    [
        ((0.97, 0.97), 0.02, 0.05, True),
        ((0.97, 0.97), 0.8, 0.05, False),
        ((0.97, 0.97), 0.02, 0.07, False),
        ((0.9, 0.9), 0.02, 0.05, False),
        ((0.9, 0.9), 0.02, 0.015, True),
        ((0.7, 0.97), 0.02, 0.05, False),
    ],
)
def test_a_steady_and_decisive_lead_ends_the_run_sooner(fitted, leads, margin, acceptance, stops):
    _, run = fitted
    *done, first = run.generations[: run.learning.generation]
    for lead, learning in zip(leads, (run.learning, None), strict=True):
        models = {
            name: each.model_copy(
                update={
                    "probability": share,
                    "standard_error": 0.01,
                    "lower": max(share - margin, 0),
                }
            )
            for (name, each), share in zip(first.models.items(), (lead, 1 - lead), strict=True)
        }
        fields = {"models": models, "learning": learning, "leader_fading": False}
        rates = {"acceptance": acceptance, "weighted_acceptance": acceptance}
        done.append(first.model_copy(update=fields | rates))
    spec = run.provenance.settings.model_copy(update={"max_generations": None})
    step = next_step(spec, len(DATA), done, np.linspace(0, first.epsilon, 60))
    assert (step == "min_acceptance") == stops


@pytest.mark.slow
def test_data_unlike_any_simulation_are_said_to_be(database):
    ring = [(k, (k + step) % 200) for k in range(200) for step in (1, 2)]
    run = in_process.fit(database, ring, **OPTIONS | {"genome_size": 200, "assay": "perfect"})
    assert not run.learning.among_simulations


@pytest.mark.slow
def test_it_resumes_and_gives_the_same_bits_in_any_order(fitted, database):
    def turn_is_over():
        """After some steps, and in mid-bank, wherever the batches' sizes have put that."""
        mid_bank = sum(each.scored.count("describe") for each in executors) == 1
        done = executors[-1].scored
        return len(done) >= 6 + 2 * len(executors) or (mid_bank and "describe" in done)

    reference = toy.particles(fitted[0], fitted[1].id)
    lease, executors = in_process.start(database, DATA, **OPTIONS), []
    while lease:
        executors.append(Shuffled(slots=1 + len(executors) % 3, seed=len(executors)))
        run = toy.drive(lease, executors[-1], until=turn_is_over)
        lease = runs.resume(database, run.id, Stopping()) if run.status != "finished" else None
    assert toy.particles(database, run.id) == reference
    assert run.learning == fitted[1].learning
    assert sum("describe" in each.scored or "train" in each.scored for each in executors) > 1
    assert sum(each.scored.count("train") for each in executors) == 2


@pytest.mark.slow
def test_its_exported_options_repeat_it(fitted, database):
    again = in_process.fit(database, DATA, **repeating_options(fitted[1]))
    assert toy.particles(database, again.id) == toy.particles(fitted[0], fitted[1].id)


def test_no_early_rejection_changes_which_proposals_are_accepted(fitted):
    """Against growing every network in full, and measuring everything of every sample."""
    database, run = fitted
    spec, backend, size = run.provenance.settings, CpuBackend(), run.provenance.network.nodes
    with database.read() as connection:
        stored = generations.arrays(connection, run.id, run.learning.generation)
        last = generations.population(connection, run.id, len(run.generations))
        edges = networks.edges(connection, run.provenance.network.id)
    arrays = {n.removeprefix("learner "): stored[n] for n in stored if n.startswith("learner ")}
    spectrum = ADJACENCY.summarise(Sample(edges, size), True, backend)
    tolerance = np.array(run.learning.spectral_epsilon / 2)
    problem = spec.problem(len(edges)).model_copy(update={"distance": "learned"})
    model, theta, seed = np.tile(last.model, 10), np.tile(last.theta, (10, 1)), np.arange(600)
    epsilon = 1.5 * run.epsilon
    observed = bundle(arrays | {"spectrum": spectrum, "spectral epsilon": tolerance})
    draws = {"model": model, "theta": theta, "seed": seed, "epsilon": epsilon}
    scores = run_task(
        ScoreTask(problem=problem, observed=observed, scoring="exact", repeats=1, **draws)
    )

    learner, experiment, expected = Learner(arrays), load_experiment(problem, 1e9), {}
    data = learner.summaries(arrays["data features"][None])[0]
    fewest, most = problem.allowed_edges(epsilon)
    for row in seed.tolist():
        found = experiment.sample(model[row], theta[row], row)
        if found is not None and fewest <= len(found) <= most:
            sample = Sample(found, size, row)
            (distance,) = gaps(learner.summaries(features.features([sample], backend)), data)
            umeyama = ADJACENCY.between(ADJACENCY.summarise(sample, True, backend), spectrum)
            if distance <= epsilon and umeyama <= tolerance:
                expected[row] = distance
    assert 10 < len(expected) < 400
    assert dict(zip(scores.rows.tolist(), scores.distances[:, 0], strict=True)) == expected


@pytest.mark.parametrize(
    ("options", "distance"),
    [
        ({}, "learned"),
        ({"epsilon": 0}, "adjacency"),
        ({"epsilons": [3]}, "adjacency"),
        ({"scoring": "exact"}, "adjacency"),
    ],
)
def test_auto_is_the_published_distance_where_the_options_are_in_its_terms(options, distance):
    request = FitRequest(genome_size=300, distance="auto", **options)
    assert resolve(request, spectrabc.read_network(DATA).summary()).distance == distance


def test_an_epsilon_given_before_the_learning_is_umeyamas(database):
    run = in_process.fit(database, DATA, **OPTIONS | {"max_generations": 1, "check": False})
    run = in_process.drive(runs.resume(database, run.id, Stopping(epsilon=100)))
    assert (run.epsilon, run.learning, run.provenance.settings.distance) == (100, None, "adjacency")
