"""A job is a series of stages. A stage hands out tasks until their results complete it."""

import hashlib
import json
from collections.abc import Callable, Generator, Sequence
from functools import partial
from typing import NamedTuple, Protocol, Self

from pydantic import BaseModel

from spectrabc_shared.environment import numerics
from spectrabc_shared.protocol.tasks import Failure, Task, TaskResult
from spectrabc_shared.results.run import Progress, StopReason
from spectrabc_shared.types import Device
lazy from spectrabc_scheduler.store import parts
lazy from spectrabc_scheduler.store.checkpoint import Checkpoint
lazy from spectrabc_scheduler.store.jobs import Lease


class JobFailedError(Exception):
    """The job cannot go on. The message is for the user."""


class OutOfTimeError(Exception):
    """Raised inside a job, at the stage that it is waiting for, when its time budget is spent."""


class Work(NamedTuple):
    task: Task
    deliver: Callable[[TaskResult], None]


class Unsaved(Protocol):
    def commit(self, lease: Lease, **changes: object) -> None: ...


class Stage(Protocol):
    @property
    def checkpoint(self) -> Unsaved | None:
        """Where its results wait to be stored. None if a resumed job computes them again."""

    @property
    def done(self) -> bool: ...

    def claim(self, slots: int, longest: float) -> Work | None:
        """The next task, for `slots` workers and at most `longest` seconds. None if enough run."""

    def progress(self) -> Progress: ...


class Ending(NamedTuple):
    """How a job finished. Only a fit has a `stop_reason`."""

    stop_reason: StopReason | None = None
    result: BaseModel | None = None


class StagedJob(Protocol):
    """A job of one kind, picked up from wherever the store says that it stands."""

    device: Device
    max_time: float | None

    def stages(self) -> Generator[Stage, None, Ending]:
        """Yield each stage, and go on once the loop has completed it."""


class TaskList[T: Task]:
    """A stage with a fixed list of tasks, all of which must succeed.

    Its stored results are filed under `determined_by`, which is all its tasks by default.
    """

    checkpoint: Checkpoint[int, TaskResult] | None = None

    def __init__(self, name: str, tasks: Sequence[T], determined_by: Sequence[T] = ()):
        self._name, self.tasks, self._determined_by = name, tasks, determined_by or tasks
        self._unclaimed = (each for each in enumerate(tasks) if each[0] not in self._results)
        self._results: dict[int, TaskResult] = {}

    @property
    def done(self) -> bool:
        return len(self._results) == len(self.tasks)

    def claim(self, slots: int, longest: float) -> Work | None:
        position, task = next(self._unclaimed, (0, None))
        return None if task is None else Work(task, partial(self.deliver, position))

    def progress(self) -> Progress:
        return Progress(stage=self._name, done=len(self._results), total=len(self.tasks))

    def run(self) -> Generator[Self, None, list[TaskResult]]:
        """Yield this stage to the loop, and return its results in order."""
        yield self
        return self.results()

    def stored(self, lease: Lease, run_id: str) -> Generator[Stage, None, list[TaskResult]]:
        """Complete the stage. Its results stay with the run, so that none is computed twice."""
        digest = hashlib.sha256(json.dumps(numerics()).encode())
        for task in self._determined_by:
            digest.update(task.model_dump_json().encode())
        with lease.database.read() as connection:
            found = parts.of_stage(connection, run_id, digest.hexdigest())
        self._results = {k: result for k, result in found.items() if k < len(self.tasks)}
        self.checkpoint = Checkpoint(partial(parts.add, run_id, digest.hexdigest()))
        yield self
        self.checkpoint.commit(lease)
        return self.results()

    def results(self) -> list[TaskResult]:
        return [self._results[position] for position in range(len(self.tasks))]

    def deliver(self, position: int, result: TaskResult) -> None:
        if isinstance(result, Failure):
            raise JobFailedError(
                f"The {self._name} could not be computed: {result.cause.rstrip('.')}."
            )
        self._results[position] = result
        if self.checkpoint:
            self.checkpoint.unsaved[position] = result
