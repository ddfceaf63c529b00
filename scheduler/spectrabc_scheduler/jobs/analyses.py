"""Start, read and cancel analyses: the jobs that describe a run or a network.

Asking for the same analysis again finds the first job: a finished one is not repeated, and a
stopped one goes on.
"""

import json
from datetime import UTC, datetime

from sqlalchemy import Connection

from spectrabc_scheduler.jobs.fit.document import as_shown, document
from spectrabc_scheduler.jobs.kinds import IMPLEMENTATIONS, OnNetwork
from spectrabc_scheduler.store import jobs, networks
from spectrabc_scheduler.store.database import Database
from spectrabc_scheduler.store.jobs import Lease
from spectrabc_shared.jobs.kinds import Job
from spectrabc_shared.options import Options
from spectrabc_shared.results.run import require_posterior


def start(database: Database, kind: str, run_id: str, request: Options) -> tuple[Job, Lease | None]:
    """Drive the job from this process. There is no lease if it is done, or another drives it."""
    with database.write() as connection:
        job = _find_or_add(connection, kind, run_id, request)
        if job.status in ("finished", "running"):
            return _described(connection, job), None
        job = jobs.take(connection, job, served=False)
        return _described(connection, job), Lease(database, job)


def submit(database: Database, kind: str, subject_id: str, request: Options) -> Job:
    """Queue the job for the servers. The subject is a run or a network, as the kind says."""
    with database.write() as connection:
        job = _find_or_add(connection, kind, subject_id, request)
        if job.status not in ("finished", "running"):
            job = jobs.enqueue(connection, job)
        return _described(connection, job)


def get(database: Database, job_id: str) -> Job:
    with database.read() as connection:
        return _described(connection, jobs.get(connection, job_id, kind=None))


def cancel(database: Database, job_id: str) -> Job:
    with database.write() as connection:
        job = jobs.get(connection, job_id, lock=True, kind=None)
        return _described(connection, jobs.cancel(connection, job))


def of_run(database: Database, run_id: str, earlier: bool = False) -> list[Job]:
    """The analyses of the run's last generation, or also of the `earlier` ones; newest first."""
    with database.read() as connection:
        run = jobs.get(connection, run_id)
        generation = len(document(connection, run).generations)
        found = jobs.about(connection, run.network_id, run.id)
        current = [job for job in found if json.loads(job.spec)["generation"] == generation]
        return [_described(connection, job) for job in (found if earlier else current)]


def _find_or_add(
    connection: Connection, kind: str, subject_id: str, request: Options
) -> jobs.JobRow:
    """The subject is locked, so that two requests at once make one job."""
    implementation = IMPLEMENTATIONS[kind]
    if isinstance(implementation, OnNetwork):
        network = networks.summary(connection, subject_id, lock=True)
        settings = implementation.plan(connection, network, request)
        network_id, parent_id = network.id, None
    else:
        run = document(connection, jobs.get(connection, subject_id, lock=True))
        require_posterior(run)
        settings = implementation.plan(run, request)
        network_id, parent_id = run.provenance.network.id, run.id
    return jobs.find_or_add(connection, kind, network_id, settings.model_dump_json(), parent_id)


def _described(connection: Connection, stored: jobs.JobRow) -> Job:
    is_fit, result = stored.kind == "fit", None
    job = as_shown(connection, stored) if is_fit else stored
    if job.status == "finished":
        result = document(connection, stored) if is_fit else json.loads(job.result or "null")
    derived = {
        "run_id": job.id if is_fit else job.parent_id,
        "created": datetime.fromtimestamp(round(job.created), UTC),
        "settings": json.loads(job.spec),
        "progress": json.loads(job.progress or "null"),
    }
    return Job.model_validate(vars(job) | derived | {"result": result})
