"""The tasks that the scheduler sends to workers, and their results."""

from typing import Annotated, Literal, Self

import numpy as np
from pydantic import Field

from spectrabc_shared.jobs.calibration import CalibrationResult, CalibrationTask
from spectrabc_shared.jobs.growths import Growths
from spectrabc_shared.jobs.learning import (
    DescribeTask,
    LearningResult,
    LearningTask,
    NamedArrays,
    TrainTask,
)
from spectrabc_shared.jobs.prediction import PredictionResult, PredictionTask
from spectrabc_shared.jobs.spectra import SpectraResult, SpectraTask
from spectrabc_shared.types import Floats, Scoring
from spectrabc_shared.wire import Array, BaseTask, Message, ModelRef


class ObserveTask(BaseTask, frozen=True):
    """Summarise the data, padded with isolated nodes to `n_nodes`, as the distance does."""

    kind: Literal["observe"] = "observe"
    edges: Array
    n_nodes: int
    distance: str
    exact: bool = True
    """If not, the finest estimate stands in for a dense solve."""


class Simulations(Growths, frozen=True):
    """Samples to compare with `observed`, the summary of the data."""

    observed: Array
    epsilon: float


class ScoreTask(Simulations, frozen=True):
    """Find the proposals within epsilon. Repeat r of a proposal uses `seed + r`."""

    kind: Literal["score"] = "score"
    scoring: Scoring
    repeats: int
    tolerances: list[float] | None = None
    """By model, where some need less than epsilon."""
    time_limit: float | None = None
    """In seconds. After it no simulation is begun, and the rest are handed back."""


class AuditTask(Simulations, frozen=True):
    """Regrow accepted simulations, and solve them or, unless `exact`, estimate them finely."""

    kind: Literal["audit"] = "audit"
    exact: bool


class OffsetTask(Simulations, frozen=True):
    """Regrow simulations that the learned distance accepted. Gives their `offsets`: what the
    learner estimates from each, with any anchors, less the same for the data."""

    kind: Literal["offset"] = "offset"


class Summary(Message, frozen=True):
    kind: Literal["summary"] = "summary"
    values: Array


class Distances(Message, frozen=True):
    """For each audited simulation: its estimate, and its reference."""

    kind: Literal["distances"] = "distances"
    values: Array


class Failure(Message, frozen=True):
    """The task could not go past this row."""

    kind: Literal["failure"] = "failure"
    row: int = 0
    cause: str


class Scores(Message, frozen=True):
    """The rows with a repeat within epsilon, and their distances: infinite where beyond it."""

    kind: Literal["scores"] = "scores"
    rows: Array
    distances: Array
    failure: Failure | None = None
    unscored: int = 0
    """How many simulations the time limit left out: the last, in order of row and then repeat."""
    seconds: float = 0.0
    device: str = "cpu"
    """What scored it: "cpu", or "cuda" and the card's name."""

    @classmethod
    def within(
        cls, epsilon: float, distances: Floats, failure: Failure | None, seconds: float
    ) -> Self:
        """Keep what is within epsilon, up to the first row that failed or gave NaN."""
        undefined = np.flatnonzero(np.isnan(distances).any(axis=1))
        if len(undefined) and (failure is None or undefined[0] < failure.row):
            failure = Failure(row=int(undefined[0]), cause="its distance is NaN")
        accepted = distances[: failure.row if failure else None] <= epsilon
        rows = np.flatnonzero(accepted.any(axis=1))
        kept = np.where(accepted[rows], distances[rows], np.inf)
        return cls(rows=rows, distances=kept, failure=failure, seconds=seconds)


Timeable = ObserveTask | ScoreTask | DescribeTask | TrainTask


class TimedTask(BaseTask, frozen=True):
    """Run a task, and say what it cost."""

    kind: Literal["timed"] = "timed"
    task: Timeable = Field(discriminator="kind")

    @property
    def models(self) -> list[ModelRef]:
        """What a worker must have, to be given this task."""
        return self.task.models if isinstance(self.task, Growths) else []


class Timed(Message, frozen=True):
    kind: Literal["timed"] = "timed"
    result: Summary | Scores | NamedArrays = Field(discriminator="kind")
    seconds: float
    memory: int
    """The bytes that the worker's process then held."""


Task = Annotated[
    ObserveTask
    | ScoreTask
    | AuditTask
    | OffsetTask
    | LearningTask
    | SpectraTask
    | PredictionTask
    | CalibrationTask
    | TimedTask,
    Field(discriminator="kind"),
]
TaskResult = Annotated[
    Summary
    | Scores
    | Distances
    | Failure
    | LearningResult
    | SpectraResult
    | PredictionResult
    | CalibrationResult
    | Timed,
    Field(discriminator="kind"),
]
