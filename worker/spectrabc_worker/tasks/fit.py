"""The tasks of a fit: summarise the data, score proposals, and audit the accepted ones."""

import math
import time

import numpy as np

from spectrabc_shared.protocol.tasks import (
    AuditTask,
    Distances,
    Failure,
    ObserveTask,
    Scores,
    ScoreTask,
    Summary,
)
from spectrabc_shared.types import Sample
from spectrabc_worker.devices import open_backend
from spectrabc_worker.distances.base import load_distance, make_scorer
from spectrabc_worker.distances.batch import Simulator
from spectrabc_worker.loading import load_experiment
from spectrabc_worker.spectra.backend import Backend
from spectrabc_worker.tasks.memory import check_exact_scoring


def observe(task: ObserveTask) -> Summary:
    """On the CPU whatever the device, since runs on every device share this summary."""
    data, distance = Sample(task.edges, task.n_nodes, 0), load_distance(task.distance)
    if task.exact:
        check_exact_scoring(data.edges, task.n_nodes, task.distance)
    return Summary(values=distance.summarise(data, task.exact, open_backend("cpu")))


def score(task: ScoreTask, backend: Backend) -> Scores:
    started, problem = time.perf_counter(), task.problem
    size = problem.observation.sample_size, problem.n_edges
    tolerances = np.array(task.tolerances or [task.epsilon] * len(problem.models))[task.model]
    distances = np.full((len(tolerances), task.repeats), np.inf)
    failures: dict[int, str] = {}
    scored, seconds = distances.size, task.time_limit or math.inf
    for epsilon in np.unique(tolerances).tolist():
        scorer = make_scorer(problem.distance, task.observed, size, epsilon, task.scoring, backend)
        simulator = Simulator(load_experiment(problem, scorer.target.allowed_edges[1]), scorer)
        rows = np.flatnonzero(tolerances == epsilon)
        distances[rows], failed, reached = simulator.score_for(
            seconds, task.model[rows], task.theta[rows], task.seed[rows], task.repeats
        )
        failures |= {int(rows[row]): cause for row, cause in failed.items()}
        if (row := reached // task.repeats) < len(rows):
            scored = min(scored, int(rows[row]) * task.repeats + reached % task.repeats)
    distances.flat[scored:] = np.inf
    failures = {row: cause for row, cause in failures.items() if row * task.repeats < scored}
    failure = Failure(row=min(failures), cause=failures[min(failures)]) if failures else None
    scores = Scores.within(task.epsilon, distances, failure, time.perf_counter() - started)
    unscored = 0 if scores.failure else distances.size - scored
    return scores.model_copy(update={"device": backend.name, "unscored": unscored})


def audit(task: AuditTask, backend: Backend) -> Distances:
    problem, pairs = task.problem, []
    size = problem.observation.sample_size, problem.n_edges
    scorer = make_scorer(problem.distance, task.observed, size, task.epsilon, "fast", backend)
    experiment, distance = load_experiment(problem, scorer.target.allowed_edges[1]), scorer.distance
    for model, theta, seed in zip(task.model, task.theta, task.seed.tolist(), strict=True):
        edges = experiment.accepted(model, theta, seed)
        # A reference that is an estimate too takes other probes.
        reference = distance.summarise(Sample(edges, size[0], seed + 1), task.exact, backend)
        (estimate,) = scorer.score([Sample(edges, size[0], seed)])
        pairs.append((estimate, distance.between(reference, task.observed)))
    return Distances(values=np.array(pairs))
