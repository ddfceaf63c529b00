"""Jobs on this machine: state in SQLite, work on a pool of processes."""

import os
import time
from collections.abc import Callable
from typing import Any

from spectrabc.config import fit_options
from spectrabc.pool import Pool, check_models, plan_pool
from spectrabc.progress import JobWatcher, Watcher, watching, watching_job
from spectrabc.readers import read_network
from spectrabc.results import Result, finished, run_id
from spectrabc_scheduler import analyses
from spectrabc_scheduler import runs as stored
from spectrabc_scheduler.loop import TICK_SECONDS, Loop
from spectrabc_scheduler.store.database import Database
from spectrabc_scheduler.store.jobs import Lease
from spectrabc_shared.documents import Particle, Run
from spectrabc_shared.jobs import Job, Kind
from spectrabc_shared.spec import Options, Stopping, resolve


def fit(
    network: object,
    *,
    config: str | os.PathLike[str] | None = None,
    workers: int | None = None,
    progress: bool | Watcher = True,
    **options: Any,
) -> Result:
    """Fit growth models to a network, and return the stored run.

    `network` is anything that `read_network` takes. The keywords are the reader's options and
    those of `FitRequest`, of which `genome_size` is required; they override the `config` file's.
    Each of `models` is a name or a `ModelSpec`.
    `progress` is shown on standard error, or passed to a function several times a second.

    Raises `InputError` for bad input. After KeyboardInterrupt the run can be resumed.
    """
    request, reading = fit_options(config, options)
    pool = plan_pool(request.device, workers)
    observed = read_network(network, **reading)
    spec = resolve(request, observed.summary())
    check_models(spec.model_refs())
    with Database.configured() as database:
        return _drive(stored.start(database, observed, spec), pool, progress)


def resume(
    run: str | Run, *, workers: int | None = None, progress: bool | Watcher = True, **stopping: Any
) -> Result:
    """Go on with a run. The keywords are those of `Stopping`, such as a lower `epsilon`."""
    changes = Stopping.parse(stopping)
    with Database.configured() as database:
        spec = stored.get(database, run_id(run)).provenance.settings
        pool = plan_pool(spec.device, workers)
        check_models(spec.model_refs())
        lease = stored.resume(database, run_id(run), changes)
        return show(run) if lease is None else _drive(lease, pool, progress)


def show(run: str | Run) -> Result:
    """A stored run, by its id or the start of it."""
    with Database.configured() as database:
        return Result.of(stored.get(database, run_id(run)))


def runs() -> list[Result]:
    """Every stored run, newest first."""
    with Database.configured() as database:
        return [Result.of(run) for run in stored.newest(database)]


def cancel(run: str | Run) -> Result:
    """Stop a run, wherever it is being driven from. It keeps its whole generations."""
    with Database.configured() as database:
        return Result.of(stored.cancel(database, run_id(run)))


def delete(run: str | Run) -> str:
    """Remove a run that is not running, and return its id."""
    with Database.configured() as database:
        return stored.delete(database, run_id(run))


def analyse(
    kind: Kind, run: str | Run, request: Options, workers: int | None, progress: bool | JobWatcher
) -> Job:
    """Drive an analysis of a run to its end, or wait for whoever is driving it."""
    with Database.configured() as database:
        spec = stored.get(database, run_id(run)).provenance.settings
        pool = plan_pool(spec.device, workers)
        check_models(spec.model_refs())
        job, lease = analyses.start(database, kind, run_id(run), request)
        with watching_job(progress) as watch:
            if lease:
                note = "It was interrupted. The same command goes on with it."
                _run(lease, pool, watch and (lambda: watch(analyses.get(database, job.id))), note)
            while (job := analyses.get(database, job.id)).status == "running":
                if watch:
                    watch(job)
                time.sleep(TICK_SECONDS)
        return finished(job)


def jobs(run: str | Run) -> list[Job]:
    """The predictions and calibrations of a run's present posterior, newest first."""
    with Database.configured() as database:
        return analyses.of_run(database, run_id(run))


def particles(run: str | Run, generation: int | None = None) -> list[Particle]:
    """A whole generation's weighted particles; by default the last one's."""
    with Database.configured() as database:
        return stored.particles(database, run_id(run), generation)


def _drive(lease: Lease, pool: Pool, progress: bool | Watcher) -> Result:
    database, job = lease.database, lease.job
    hint = f"{pool}\nCtrl-C stops it; `spectrabc resume {job.id}` goes on."
    with watching(progress, hint) as watch:
        note = f"Run {job.id} was interrupted, and can be resumed."
        _run(lease, pool, watch and (lambda: watch(stored.get(database, job.id))), note)
    return Result.of(stored.get(database, job.id))


def _run(lease: Lease, pool: Pool, report: Callable[[], None] | None, if_interrupted: str) -> None:
    with pool.start(quiet=report is None) as executor:
        loop, reported = Loop(executor), 0.0
        try:
            loop.add(lease)
            while loop.busy:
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
