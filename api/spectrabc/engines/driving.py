"""Driving one job in the foreground, on this machine's pool, while the user watches."""

import time
from collections.abc import Callable
from functools import partial

from spectrabc.engines.interrupts import deferred_interrupts
from spectrabc.engines.pool import Pool
from spectrabc.present.text.progress import JobWatcher, Watcher, watching
from spectrabc_scheduler.engine.executors import Executor
from spectrabc_scheduler.engine.loop import TICK_SECONDS, Loop
from spectrabc_scheduler.jobs import analyses
from spectrabc_scheduler.jobs.fit import runs
from spectrabc_scheduler.store.database import Database
from spectrabc_scheduler.store.jobs import Lease
from spectrabc_shared.errors import NotFoundError
from spectrabc_shared.jobs.kinds import Job
from spectrabc_shared.results.run import Run


def drive_run(lease: Lease, pool: Pool, executor: Executor, progress: bool | Watcher) -> Run:
    database, job = lease.database, lease.job
    hint = f"{pool}\nCtrl-C stops it; `spectrabc resume {job.id}` goes on."
    with watching(progress, hint) as watch:
        note = f"Run {job.id} was interrupted, and can be resumed."
        _drive(lease, executor, watch and (lambda: watch(runs.get(database, job.id))), note)
    return runs.get(database, job.id)


def drive_job(
    database: Database, job_id: str, lease: Lease | None, pool: Pool, progress: bool | JobWatcher
) -> Job:
    """Drive the job to its end. Without a lease, wait for the process that holds it."""
    read = partial(analyses.get, database, job_id)
    try:
        with watching(progress) as watch:
            if lease:
                note = "It was interrupted. The same command goes on with it."
                with pool.start(quiet=not progress) as executor:
                    _drive(lease, executor, watch and (lambda: watch(read())), note)
            while (job := read()).status == "running":
                if watch:
                    watch(job)
                time.sleep(TICK_SECONDS)
    except NotFoundError:
        raise NotFoundError("The run was deleted meanwhile.") from None
    return job


def _drive(
    lease: Lease, executor: Executor, report: Callable[[], None] | None, if_interrupted: str
) -> None:
    loop, reported = Loop(executor), 0.0
    with deferred_interrupts() as raise_pending:
        try:
            loop.add(lease)
            while loop.busy:
                raise_pending()
                if report and time.monotonic() - reported >= TICK_SECONDS:
                    report()
                    reported = time.monotonic()
                loop.step()
        except KeyboardInterrupt as interrupt:
            interrupt.add_note(if_interrupted)
            raise
        finally:
            loop.interrupt()
    if report:
        report()
