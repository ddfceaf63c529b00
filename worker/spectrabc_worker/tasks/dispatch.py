"""What a worker does with each kind of task. Every result is a function of its task alone."""

from functools import partial
from typing import assert_never

from spectrabc_shared.jobs.calibration import CalibrationTask
from spectrabc_shared.jobs.learning import AssessTask, DescribeTask, TrainTask
from spectrabc_shared.jobs.prediction import PredictionTask
from spectrabc_shared.jobs.spectra import SpectraTask
from spectrabc_shared.protocol.tasks import (
    AuditTask,
    ObserveTask,
    OffsetTask,
    ScoreTask,
    Task,
    TaskResult,
    TimedTask,
)
from spectrabc_worker.devices import open_backend
from spectrabc_worker.spectra.backend import Backend
from spectrabc_worker.tasks import calibration, fit, learning, prediction, spectra, timing


def run_on_gpu(task: Task) -> TaskResult:
    """For a process that was given a GPU. It fails if it cannot have it, and never falls back."""
    return run_task(task, open_backend("cpu" if task.device == "cpu" else "cuda"))


def run_task(task: Task, backend: Backend | None = None) -> TaskResult:
    """Without a `backend`, use the CPU unless the task asks for a GPU."""
    backend = backend or open_backend("cuda" if task.device == "cuda" else "cpu")
    match task:
        case ObserveTask():
            return fit.observe(task)
        case ScoreTask():
            return fit.score(task, backend)
        case AuditTask():
            return fit.audit(task, backend)
        case DescribeTask():
            return learning.describe(task, backend)
        case TrainTask():
            return learning.train(task)
        case AssessTask():
            return learning.assess(task)
        case OffsetTask():
            return learning.offsets(task)
        case SpectraTask():
            return spectra.run(task, backend)
        case PredictionTask():
            return prediction.run(task, backend)
        case CalibrationTask():
            return calibration.run(task, backend)
        case TimedTask():
            return timing.timed(partial(run_task, task.task, backend), backend.kind == "cuda")
        case _:
            assert_never(task)
