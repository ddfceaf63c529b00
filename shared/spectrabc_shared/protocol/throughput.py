"""A worker's count of scored proposals, and its recent rate."""

import math
import threading
import time
from collections import deque

from spectrabc_shared.jobs.calibration import Matches
from spectrabc_shared.jobs.growths import Growths
from spectrabc_shared.jobs.learning import NamedArrays
from spectrabc_shared.protocol.tasks import Scores, ScoreTask, Task, TaskResult

_WINDOW_SECONDS = 10.0


def proposals_scored(task: Task, result: TaskResult) -> int:
    """A proposal that the time limit cut short is counted by the task that finishes it."""
    if isinstance(task, ScoreTask) and isinstance(result, Scores):
        return len(task.seed) - math.ceil(result.unscored / task.repeats)
    simulates = isinstance(result, Matches | NamedArrays)
    return len(task.seed) if simulates and isinstance(task, Growths) else 0


class Throughput:
    def __init__(self) -> None:
        self.total = 0
        self._recent: deque[tuple[float, int]] = deque()
        self._lock = threading.Lock()

    def add(self, count: int) -> None:
        with self._lock:
            self.total += count
            self._recent.append((time.monotonic(), count))
            self._forget()

    def per_second(self) -> float:
        with self._lock:
            self._forget()
            return sum(count for _, count in self._recent) / _WINDOW_SECONDS

    def _forget(self) -> None:
        while self._recent and self._recent[0][0] < time.monotonic() - _WINDOW_SECONDS:
            self._recent.popleft()
