"""What servers and workers keep in Redis. All of it may be wiped, and all of it is JSON or arrays.

A server keeps each task that it wants done in its own hash, under the id of the attempt, and
sends that id through Celery. Taking the entry out withdraws the task. Results return on the
server's own stream. Both expire unless the server renews them, so a dead one leaves nothing.
"""

import hashlib
import json
import ssl
import weakref
from collections.abc import Mapping
from typing import Any

from pydantic import TypeAdapter

from spectrabc_shared.environment import numerics
from spectrabc_shared.protocol.tasks import Task, TaskResult
from spectrabc_shared.results.run import Worker
from spectrabc_shared.types import Device
from spectrabc_shared.wire import pack, unpack

TASK_NAME = "spectrabc.run"
WORKERS = "spectrabc:workers"
PROBE = "spectrabc:probe"
# Without these a frozen Redis would block its callers for ever.
SOCKET_TIMEOUTS: Mapping[str, Any] = {"socket_timeout": 5, "socket_connect_timeout": 3}

_TASK: TypeAdapter[Task] = TypeAdapter(Task)
RESULT: TypeAdapter[TaskResult] = TypeAdapter(TaskResult)
_blobs: dict[int, dict[str, bytes]] = {}


class Heartbeat(Worker, frozen=True):
    """Shows that a worker is alive, and so that the `attempts` which it holds are not lost."""

    numerics: dict[str, str]
    attempts: list[str]


def queue(device: Device, models: Mapping[str, int]) -> str:
    """The queue of the workers with exactly these models, and the same `numerics` as here."""
    versions = hashlib.sha256(json.dumps([numerics(), models], sort_keys=True).encode()).hexdigest()
    return f"spectrabc.{versions[:12]}.{device}"


def attempt_id(server: str, number: int) -> str:
    return f"{server}-{number}"


def server_of(attempt: str) -> str:
    return attempt.partition("-")[0]


def tasks_key(server: str) -> str:
    return f"spectrabc:tasks:{server}"


def results_key(server: str) -> str:
    return f"spectrabc:results:{server}"


def heartbeat_key(worker: str) -> str:
    return f"spectrabc:worker:{worker}"


def scored_key(worker: str) -> str:
    """Where a worker's processes count proposals, for its next heartbeat."""
    return f"spectrabc:scored:{worker}"


def refusal_key(worker: str) -> str:
    return f"spectrabc:refusal:{worker}"


def encode(task: Task) -> tuple[str, dict[str, bytes]]:
    """The task less its `observed` array, and that array under its hash, to be sent once."""
    if not hasattr(task, "observed"):
        return task.model_dump_json(), {}
    array = task.observed
    if id(array) not in _blobs:  # A job's tasks share one array, which may have tens of megabytes.
        blob = pack(array)
        _blobs[id(array)] = {hashlib.sha256(blob).hexdigest(): blob}
        weakref.finalize(array, _blobs.pop, id(array))
    return task.model_dump_json(exclude={"observed"}), _blobs[id(array)]


def decode(payload: bytes, blob: bytes | None) -> Task:
    fields = json.loads(payload)
    return _TASK.validate_python(fields | ({"observed": unpack(blob)} if blob else {}))


def celery_settings(url: str) -> dict[str, Any]:
    """Celery only delivers. The server finds lost work, as Celery's own redelivery is too slow."""
    return {
        "broker_read_url": url,
        "broker_write_url": url,
        "broker_transport_options": {**SOCKET_TIMEOUTS, "priority_steps": [0]},
        "broker_use_ssl": url.startswith("rediss:") and {"ssl_cert_reqs": ssl.CERT_REQUIRED},
        "accept_content": ["json"],
        "task_serializer": "json",
        "task_acks_late": False,
        "task_ignore_result": True,
        "task_publish_retry": False,
    }
