"""What a user does with runs: start, read, resume, cancel and delete them."""

import json
import math
from collections import Counter
from collections.abc import Sequence
from functools import cache, partial

from sqlalchemy import Connection

from spectrabc_scheduler.jobs.fit.document import document
from spectrabc_scheduler.jobs.fit.resuming import work_left
from spectrabc_scheduler.store import generations, jobs, networks, submissions
from spectrabc_scheduler.store.database import Database
from spectrabc_scheduler.store.jobs import Lease
from spectrabc_shared.errors import NotFoundError
from spectrabc_shared.problem.network import Network
from spectrabc_shared.problem.resolving import resolve
from spectrabc_shared.problem.spec import FitRequest, Naming, RunSpec, Stopping
from spectrabc_shared.results.listing import Entry
from spectrabc_shared.results.run import Particle, Run
from spectrabc_shared.types import Floats


def start(database: Database, network: Network, spec: RunSpec, name: str | None = None) -> Lease:
    """Store a new run, with this process as its driver."""
    with database.write() as connection:
        network_id = networks.add(connection, network).id
        job = jobs.add(
            connection, "fit", network_id, spec.model_dump_json(), served=False, name=name
        )
        return Lease(database, jobs.take(connection, job))


def submit(
    database: Database, network_ids: Sequence[str], request: FitRequest, key: str | None
) -> Run:
    """Queue a run for the servers. A `key` that was used before gives that run instead."""
    with database.write() as connection:
        network_id = networks.pooled(connection, network_ids, uploaded=False).id
        spec = resolve(request, networks.summary(connection, network_id, lock=True))
        job = jobs.add(
            connection, "fit", network_id, spec.model_dump_json(), served=True, name=request.name
        )
        if key is not None:
            asked = json.dumps(
                [network_id, request.model_dump(mode="json", exclude={"network_ids"})],
                sort_keys=True,
            )
            if (first := submissions.first_job(connection, key, asked, job.id)) != job.id:
                jobs.remove(connection, job)
                job = jobs.get(connection, first)
        return document(connection, job)


def resume(database: Database, run_id: str, changes: Stopping) -> Lease | None:
    """Take a run over, under the options set in `changes`; None if it has nothing left to do."""
    with database.write() as connection:
        job = jobs.get(connection, run_id, lock=True)
        if going_on := work_left(connection, job, changes):
            return Lease(database, jobs.take(connection, job, **going_on, served=False))
        return None


def resubmit(database: Database, run_id: str, changes: Stopping) -> Run:
    """As `resume`, but leave the run to the servers."""
    with database.write() as connection:
        job = jobs.get(connection, run_id, lock=True)
        if going_on := work_left(connection, job, changes):
            job = jobs.enqueue(connection, job, **going_on)
        return document(connection, job)


def get(database: Database, run_id: str) -> Run:
    with database.read() as connection:
        return document(connection, jobs.get(connection, run_id))


def newest(database: Database, limit: int | None = None, offset: int = 0) -> list[Run]:
    with database.read() as connection:
        found = jobs.newest(connection, "fit", limit, offset)
        return [document(connection, job) for job in found]


def entries(database: Database) -> list[Entry]:
    """Every run, newest first. This is far quicker than reading their documents."""
    with database.read() as connection:
        summary = cache(partial(networks.summary, connection))
        return [
            Entry(job.id, job.name, summary(job.network_id), RunSpec.model_validate_json(job.spec))
            for job in jobs.newest(connection, "fit", None, 0)
        ]


def rename(database: Database, run_id: str, naming: Naming) -> Run:
    with database.write() as connection:
        job = jobs.get(connection, run_id, lock=True)
        return document(connection, jobs.rename(connection, job, naming.name))


def count_by_status(database: Database) -> Counter[str]:
    with database.read() as connection:
        return jobs.count_by_status(connection, "fit")


def particles(database: Database, run_id: str, generation: int | None) -> list[Particle]:
    """A whole generation's particles, in the order proposed; by default the last one's."""
    with database.read() as connection:
        run = document(connection, jobs.get(connection, run_id))
        number, whole = generation or len(run.generations), len(run.generations)
        if not whole:
            raise NotFoundError(f"Run {run.id} has no whole generation, and so no posterior.")
        if not 1 <= number <= whole:
            raise NotFoundError(f"Run {run.id} has no generation {number}; it has {whole}.")
        found = generations.population(connection, run.id, number)
        moved = generations.adjusted(connection, run.id, number)
    candidates = run.provenance.settings.joint_candidates()
    nearest, first = found.distance.min(axis=1), (found.distance < math.inf).argmax(axis=1)
    columns = (found.model, found.weight, nearest, found.seed, first)

    def named(theta: Floats, row: int) -> dict[str, float]:
        return dict(zip(candidates[found.model[row]].priors, theta[row].tolist(), strict=False))

    return [
        Particle(
            model=candidates[model].name,
            weight=weight,
            parameters=named(found.theta, row),
            adjusted=None if moved is None else named(moved, row),
            distance=distance,
            seed=seed,
            repeat=repeat,
        )
        for row, (model, weight, distance, seed, repeat) in enumerate(
            zip(*(c.tolist() for c in columns), strict=True)
        )
    ]


def cancel(database: Database, run_id: str) -> Run:
    with database.write() as connection:
        job = jobs.get(connection, run_id, lock=True)
        return document(connection, jobs.cancel(connection, job))


def delete(database: Database, run_id: str) -> str:
    """Remove a run, and return its whole id."""

    def deletion(connection: Connection) -> str:
        job = jobs.get(connection, run_id, lock=True)
        jobs.remove(connection, job)
        return job.id

    return database.remove(deletion)
