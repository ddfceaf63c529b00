"""One job in the run loop: its present stage, its outstanding tasks, and its stored progress."""

import logging
import math
import time
from collections.abc import Generator, Iterable, Iterator
from contextlib import contextmanager

from spectrabc_scheduler.engine.executors.needs import Needs
from spectrabc_scheduler.engine.outstanding import Outstanding, Sent
from spectrabc_scheduler.jobs.kinds import IMPLEMENTATIONS
from spectrabc_scheduler.jobs.stages import Ending, JobFailedError, OutOfTimeError, Stage
from spectrabc_scheduler.store.jobs import Lease, LeaseLostError, including, released
from spectrabc_shared.errors import UnavailableError
from spectrabc_shared.protocol.tasks import Scores, TaskResult
from spectrabc_shared.results.findings import Finding
from spectrabc_shared.results.run import Status, StopReason

TICK_SECONDS = 0.25
"""How often a job stores its progress, and so how soon it finds that it was cancelled."""

_log = logging.getLogger(__name__)


class Driver:
    def __init__(self, lease: Lease):
        self.lease, self.seconds = lease, lease.job.seconds
        self.needs = Needs()
        """The job's device, and the models that its tasks have named so far."""
        self.stage: Stage | None = None
        self.out = Outstanding()
        self.served_at = 0.0
        self.head_start = 0.0
        """The least `share` that a job had when this one joined the loop."""
        self._used = self._last_task = 0.0
        self.blocked_at: float | None = None
        """Since when other jobs have held every worker that it could use."""
        self.paused = False
        self.error: str | None = None
        self._stages: Generator[Stage, None, Ending] | None = None
        self._max_time: float | None = None
        self._devices, self._environments = lease.job.devices, lease.job.environments
        self._counted = self._ticked = time.monotonic()

    @property
    def between_stages(self) -> bool:
        return self.stage is None or self.stage.done

    @property
    def used(self) -> float:
        """The worker seconds that it has had in this loop."""
        return self._used + sum(each.age for each in self.out.running)

    @property
    def share(self) -> float:
        return self.head_start + self.used

    @property
    def task_seconds(self) -> float:
        """How long its tasks take just now."""
        return max([self._last_task, *(each.age for each in self.out.running)])

    @property
    def blocked_for(self) -> float:
        return 0.0 if self.blocked_at is None else time.monotonic() - self.blocked_at

    @contextmanager
    def blamed(self) -> Iterator[None]:
        """Turn an exception into this job's `error`, so that the loop's other jobs go on."""
        try:
            yield
        except LeaseLostError, UnavailableError:
            raise
        except JobFailedError as error:
            self.error = str(error)
        except Exception as error:
            _log.exception("Run %s met an unexpected error.", self.lease.job.id)
            self.error = f"An unexpected error stopped the run: {type(error).__name__}: {error}"

    def tick(self, waiting: Finding | None, environments: Iterable[dict[str, str]]) -> None:
        """Store the progress, if it is time to. Time spent `waiting` for workers is not counted."""
        self._count_time(waiting is None and self.blocked_at is None)
        if self.stage and time.monotonic() - self._ticked >= TICK_SECONDS:
            self._environments = including(self._environments, environments)
            findings = [waiting] if waiting else []
            progress = self.stage.progress().model_copy(update={"findings": findings})
            self._store(progress=progress.model_dump_json(round_trip=True))

    def move_on(self) -> Ending | None:
        """Go to the next stage that has work to do, or to the end."""
        try:
            if self._stages is None:
                job = IMPLEMENTATIONS[self.lease.job.kind].job(self.lease)
                self._stages, self._max_time = job.stages(), job.max_time
                self.needs = self.needs._replace(device=job.device)
            while self.between_stages:
                self.stage = None  # A finished stage must not be checkpointed again.
                self.stage = next(self._stages)
            # A job that answers with another stage, such as the checks of fit, is told again.
            while self._max_time is not None and self.seconds >= self._max_time:
                self._stages.throw(OutOfTimeError())
        except StopIteration as stop:
            self._stages = None
            ending: Ending = stop.value
            return ending
        except UnavailableError:  # The exception ended the generator: rebuild it from the store.
            self._stages = self.stage = None
            raise
        return None

    def note_sent(self, sent: Sent) -> None:
        self.out.sent[sent.ticket], self.served_at = sent, time.monotonic()
        models = self.needs.models | Needs.of(sent.work.task).models
        self.needs = self.needs._replace(models=models)

    def deliver(self, sent: Sent, result: TaskResult) -> None:
        sent.work.deliver(result)
        self._last_task = getattr(result, "seconds", sent.age)
        self._used += self._last_task
        if isinstance(result, Scores):
            devices = including(self._devices, [result.device])
            if devices != self._devices:  # Store the device before any generation that it scored.
                self._devices, self._ticked = devices, -math.inf

    def release(self, status: Status, reason: StopReason | None, **changes: str | None) -> None:
        self._count_time(bool(self.out) or status == "finished")
        try:
            self._store(**released(status, reason), **changes)
        finally:
            self._stages = self.stage = None

    def _count_time(self, working: bool) -> None:
        last, self._counted = self._counted, time.monotonic()
        self.seconds += self._counted - last if working and not self.paused else 0.0
        self.paused = False

    def _store(self, **changes: object) -> None:
        changes.update(seconds=self.seconds, devices=self._devices, environments=self._environments)
        if self.stage and self.stage.checkpoint:
            self.stage.checkpoint.commit(self.lease, **changes)
        else:
            with self.lease.write(**changes):
                pass
        self._ticked = time.monotonic()
