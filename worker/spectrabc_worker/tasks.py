"""What a worker does with each kind of task. Every result is a function of its task alone."""

import time
from typing import assert_never

import numpy as np

from spectrabc_shared.analyses.calibration import CalibrationTask
from spectrabc_shared.analyses.prediction import PredictionTask
from spectrabc_shared.analyses.spectra import SpectraTask
from spectrabc_shared.messages import (
    AuditTask,
    Distances,
    Failure,
    ObserveTask,
    Result,
    Scores,
    ScoreTask,
    Simulations,
    Spectrum,
    Task,
)
from spectrabc_shared.types import Scoring
from spectrabc_worker.analyses import calibration, prediction, spectra
from spectrabc_worker.devices import open_backend
from spectrabc_worker.loading import load_models
from spectrabc_worker.numerics.backend import Backend
from spectrabc_worker.numerics.scoring import Scorer
from spectrabc_worker.numerics.simulation import Simulator
from spectrabc_worker.numerics.spectra import exact_spectrum, padded, prepare


def run_task(task: Task, backend: Backend | None = None) -> Result:
    """Without a `backend`, use the device that the task asks for."""
    backend = backend or open_backend(task.device)
    match task:
        case ObserveTask():
            graph = prepare(task.edges, task.n_nodes, distance=task.distance)
            # On the CPU whatever the device, since runs on every device share this spectrum.
            return Spectrum(values=exact_spectrum(graph, open_backend("cpu")))
        case ScoreTask():
            return _score(task, backend)
        case AuditTask():
            return _audit(task, backend)
        case SpectraTask():
            return spectra.run(task, backend)
        case PredictionTask():
            return prediction.run(task, backend)
        case CalibrationTask():
            return calibration.run(task, backend)
        case _:
            assert_never(task)


def _score(task: ScoreTask, backend: Backend) -> Scores:
    started = time.perf_counter()
    simulator = _simulator(task, task.scoring, backend)
    distances, failures = simulator.score(task.model, task.theta, task.seed, task.repeats)
    failure = Failure(row=min(failures), cause=failures[min(failures)]) if failures else None
    scores = Scores.within(task.epsilon, distances, failure, time.perf_counter() - started)
    return scores.model_copy(update={"device": backend.name})


def _audit(task: AuditTask, backend: Backend) -> Distances:
    simulator = _simulator(task, "exact", backend)
    distances, failures = simulator.score(task.model, task.theta, task.seed, 1)
    if failures or not np.isfinite(distances).all():
        raise RuntimeError("an accepted simulation did not regrow from its seed")
    return Distances(values=distances[:, 0])


def _simulator(task: Simulations, scoring: Scoring, backend: Backend) -> Simulator:
    observed = padded(task.observed, task.observation.sample_size)
    screens = isinstance(task, ScoreTask)
    scorer = Scorer(
        observed, task.observed_edges, task.epsilon, scoring, backend, task.distance, screens
    )
    return Simulator(load_models(task.models), task.observation, scorer)
