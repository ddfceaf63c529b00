"""Jobs, their status, and the lease that lets one process at a time drive each."""

import json
import secrets
import socket
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from typing import Any

import psutil
from sqlalchemy import Connection, Executable, Row, delete, func, insert, select, update

from spectrabc_scheduler.store import networks
from spectrabc_scheduler.store.database import Database, now
from spectrabc_scheduler.store.schema import jobs
from spectrabc_shared.environment import environment
from spectrabc_shared.errors import ConflictError, NotFoundError
from spectrabc_shared.results.run import Status, StopReason
from spectrabc_shared.settings import TIMEOUTS

_ID_BYTES = 5


class LeaseLostError(Exception):
    """The job was cancelled, deleted or taken over."""


@dataclass(frozen=True)
class JobRow:
    """A row of `jobs`. One whose driver has died reads as `left()` would leave it."""

    id: str
    kind: str
    parent_id: str | None
    network_id: str
    status: Status
    spec: str
    environments: str
    stop_reason: StopReason | None
    error: str | None
    progress: str | None
    result: str | None
    created: float
    seconds: float
    lease_owner: str | None
    lease_expires: float | None
    served: bool
    devices: str
    name: str | None

    @property
    def title(self) -> str:
        return f"{'Run' if self.kind == 'fit' else 'Job'} {self.id}"

    def left(self) -> tuple[Status, StopReason | None]:
        """Without a driver, a server's job waits for another; a foreground one, for its user."""
        return ("queued", None) if self.served else ("interrupted", "interrupted")


@dataclass(frozen=True)
class Lease:
    """The right to write to a job."""

    database: Database
    job: JobRow

    @contextmanager
    def write(self, **changes: Any) -> Iterator[Connection]:
        """A transaction that renews the lease, and sets these columns of the job."""
        with self.database.write() as connection:
            mine = update(jobs).filter_by(id=self.job.id, lease_owner=self.job.lease_owner)
            values = {"lease_expires": now(connection) + TIMEOUTS.lease, **changes}
            if not connection.execute(mine, values).rowcount:
                raise LeaseLostError(self.job.id)
            yield connection


def add(
    connection: Connection,
    kind: str,
    network_id: str,
    spec: str,
    served: bool,
    parent_id: str | None = None,
    name: str | None = None,
) -> JobRow:
    job_id = secrets.token_hex(_ID_BYTES)
    given = {"kind": kind, "network_id": network_id, "parent_id": parent_id, "spec": spec}
    fresh = {"status": "queued", "environments": "[]", "created": now(connection), "seconds": 0.0}
    connection.execute(insert(jobs).values(id=job_id, served=served, name=name, **given, **fresh))
    return get(connection, job_id, kind=kind)


def get(
    connection: Connection, job_id: str, lock: bool = False, kind: str | None = "fit"
) -> JobRow:
    """Find a job by its id, or by a start of it that no other shares. `lock` it to change it."""
    noun = "run" if kind == "fit" else "job"
    whole = len(job_id) == 2 * _ID_BYTES
    query = select(jobs).where(jobs.c.id == job_id if whole else jobs.c.id.startswith(job_id))
    query = query.filter_by(kind=kind) if kind else query
    query = query.limit(2).with_for_update() if lock else query.limit(2)
    rows = connection.execute(query).all() if job_id.isalnum() else []
    if not rows:
        raise NotFoundError(f"There is no {noun} {job_id!r}.")
    if len(rows) > 1:
        raise NotFoundError(f"Several {noun}s start with {job_id!r}; give more of the id.")
    return _job(rows[0], now(connection))


def newest(connection: Connection, kind: str, limit: int | None, offset: int) -> list[JobRow]:
    query = select(jobs).filter_by(kind=kind).order_by(jobs.c.created.desc(), jobs.c.id)
    return _jobs(connection, query.limit(limit).offset(offset))


def about(connection: Connection, network_id: str, parent_id: str | None) -> list[JobRow]:
    """The jobs that describe a run or, with no parent, the network itself; newest first."""
    query = select(jobs).filter_by(network_id=network_id, parent_id=parent_id)
    return _jobs(connection, query.where(jobs.c.kind != "fit").order_by(jobs.c.created.desc()))


def find_or_add(
    connection: Connection, kind: str, network_id: str, spec: str, parent_id: str | None
) -> JobRow:
    """The analysis with this plan, locked. The caller has locked its run or network."""
    for job in about(connection, network_id, parent_id):
        if job.kind == kind and _asked(job.spec) == _asked(spec):
            return get(connection, job.id, lock=True, kind=kind)
    return add(connection, kind, network_id, spec, served=False, parent_id=parent_id)


def _asked(spec: str) -> object:
    """A plan, less its estimate of the cost, which may differ between releases."""
    return json.loads(spec) | {"cost": None, "batch": None}


def count_by_status(connection: Connection, kind: str) -> Counter[str]:
    query = select(jobs.c.status, func.count()).filter_by(kind=kind).group_by(jobs.c.status)
    counts = Counter({row[0]: row[1] for row in connection.execute(query)})
    del counts["running"]  # Some of these may have lost their drivers.
    running = _jobs(connection, select(jobs).filter_by(kind=kind, status="running"))
    return counts + Counter(job.status for job in running)


def unattended(connection: Connection, limit: int) -> list[JobRow]:
    """The oldest jobs that wait for a server: new ones, and those whose server has died."""
    served = select(jobs).where(jobs.c.served).order_by(jobs.c.created)
    found = _jobs(connection, served.filter_by(status="running"))
    found += _jobs(connection, served.filter_by(status="queued").limit(limit))
    return [job for job in found if job.status == "queued"][:limit]


def enqueue(connection: Connection, job: JobRow, **changes: Any) -> JobRow:
    """Leave the job for a server to take."""
    _refuse_if_running(job)
    fresh = {"served": True, "error": None}
    return _set(connection, job, **released("queued", None), **fresh, **changes)


def take(connection: Connection, job: JobRow, **changes: Any) -> JobRow:
    """Make this process the job's driver."""
    _refuse_if_running(job)
    process = psutil.Process()
    owner = [socket.gethostname(), process.pid, process.create_time(), secrets.token_hex(4)]
    return _set(
        connection,
        job,
        status="running",
        stop_reason=None,
        error=None,
        environments=including(job.environments, [environment()]),
        lease_owner=json.dumps(owner),
        lease_expires=now(connection) + TIMEOUTS.lease,
        **changes,
    )


def finish(connection: Connection, job: JobRow, result: str) -> JobRow:
    """Give a result to a job whose work another has done."""
    return _set(connection, job, **released("finished", None), result=result, error=None)


def rename(connection: Connection, job: JobRow, name: str | None) -> JobRow:
    return _set(connection, job, name=name)


def cancel(connection: Connection, job: JobRow) -> JobRow:
    """Take the lease away, which the driver finds at its next write."""
    if job.status in ("finished", "failed"):
        raise ConflictError(f"{job.title} has already {job.status}.")
    return _set(connection, job, **released("cancelled", "cancelled"))


def remove(connection: Connection, job: JobRow) -> None:
    if job.status == "running":
        raise ConflictError(f"{job.title} is running. Cancel it first.")
    connection.execute(delete(jobs).filter_by(id=job.id))
    networks.remove_if_unused(connection, job.network_id)


def including(stored: str, items: Iterable[object]) -> str:
    """A JSON list, with those of `items` that it lacks added."""
    known = json.loads(stored)
    for item in items:
        if item not in known:
            known.append(item)
    return json.dumps(known)


def released(status: Status, stop_reason: StopReason | None) -> dict[str, Any]:
    """The changes that leave a job without a driver."""
    unset = dict.fromkeys(["progress", "lease_owner", "lease_expires"])
    return {"status": status, "stop_reason": stop_reason, **unset}


def _refuse_if_running(job: JobRow) -> None:
    if job.status == "running":
        raise ConflictError(f"{job.title} is already running.")


def _set(connection: Connection, job: JobRow, **changes: Any) -> JobRow:
    connection.execute(update(jobs).filter_by(id=job.id), changes)
    return replace(job, **changes)


def _jobs(connection: Connection, query: Executable) -> list[JobRow]:
    time = now(connection)
    return [_job(row, time) for row in connection.execute(query)]


def _job(row: Row[Any], time: float) -> JobRow:
    job = JobRow(**row._mapping)
    if job.status == "running" and (row.lease_expires < time or _has_died(row.lease_owner)):
        return replace(job, **released(*job.left()))
    return job


def _has_died(owner: str) -> bool:
    """On this machine we can ask, and need not wait for the lease to run out."""
    host, pid, started, _ = json.loads(owner)
    if host != socket.gethostname():
        return False
    try:
        process = psutil.Process(pid)
        reused = abs(process.create_time() - started) > TIMEOUTS.lease
        return bool(reused or process.status() == psutil.STATUS_ZOMBIE)
    except psutil.NoSuchProcess:
        return True
    except psutil.AccessDenied:
        return False
