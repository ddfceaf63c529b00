"""The Celery task: fetch one attempt from Redis, run it, and post its result."""

import logging
import os
import pkgutil
import time
from contextlib import suppress
from functools import cache, lru_cache
from typing import Any, Literal

from celery import Task as CeleryTask
from celery import shared_task, signals
from redis import Redis, RedisError

from spectrabc_shared import processes
from spectrabc_shared.protocol import broker
from spectrabc_shared.protocol.tasks import Failure, Task, TaskResult
from spectrabc_shared.protocol.throughput import proposals_scored
from spectrabc_shared.settings import TIMEOUTS

# Lazy, since Celery allows a process little time to start.
lazy from spectrabc_worker.devices import open_backend
lazy from spectrabc_worker.tasks.dispatch import run_task

_POST_SECONDS = 30.0  # So that a short outage does not waste a long task.

_log = logging.getLogger(__name__)


@cache
def connect(url: str) -> Any:
    return Redis.from_url(url, **broker.SOCKET_TIMEOUTS)


@signals.worker_process_init.connect  # type: ignore[untyped-decorator]
def _die_with_parent(**_: object) -> None:
    processes.die_with(os.getppid())


def score_on(device: Literal["cpu", "cuda"], task: Task) -> TaskResult:
    return run_task(task, open_backend(device))


@shared_task(name=broker.TASK_NAME, bind=True)  # type: ignore[untyped-decorator]
def run_attempt(self: CeleryTask, digest: str | None = None) -> None:
    """`digest` names the `observed` array. Where this gives up, the server sends it again."""
    conf, attempt = self.app.conf, self.request.id
    redis, server = connect(conf.broker_read_url), broker.server_of(attempt)
    try:
        payload = _field(redis, server, attempt)
        blob = _blob(redis, server, digest) if digest else None
    except LookupError, RedisError:
        return
    try:
        task = broker.decode(payload, blob)
        result = pkgutil.resolve_name(conf.spectrabc_function)(conf.spectrabc_device, task)
        scored = proposals_scored(task, result)
    except Exception as error:
        _log.exception("Attempt %s failed.", attempt)
        result, scored = Failure(cause=f"{type(error).__name__}: {error}"), 0
    _post(redis, attempt, result, conf.spectrabc_worker, scored)


def _field(redis: Any, server: str, name: str) -> bytes:
    value: bytes | None = redis.hget(broker.tasks_key(server), name)
    if value is None:
        raise LookupError(name)
    return value


_blob = lru_cache(8)(_field)


def _post(redis: Any, attempt: str, result: TaskResult, worker: str, scored: int) -> None:
    results, count = broker.results_key(broker.server_of(attempt)), broker.scored_key(worker)
    deadline = time.monotonic() + _POST_SECONDS
    while time.monotonic() < deadline:
        with suppress(RedisError):
            post = redis.pipeline()
            post.xadd(results, {"attempt": attempt, "result": result.model_dump_json()})
            post.expire(results, TIMEOUTS.server_expiry)
            post.incrby(count, scored).expire(count, TIMEOUTS.worker_expiry)
            post.execute()
            return
        time.sleep(TIMEOUTS.heartbeat)
