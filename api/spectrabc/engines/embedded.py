"""Jobs on this machine: state in SQLite, work on a pool of processes.

The sampler and the pool are imported only by what drives a job, so that reading a run is quick.
"""

from dataclasses import dataclass
from typing import Unpack

from spectrabc.keywords import FilePath, FitKeywords, StoppingKeywords
from spectrabc.present.text.progress import JobWatcher, Watcher
from spectrabc.results import Result, run_id
from spectrabc_scheduler.jobs.fit import runs as stored
from spectrabc_scheduler.store.database import Database
from spectrabc_shared.jobs.kinds import Job, JobKind
from spectrabc_shared.options import Options
from spectrabc_shared.problem.distances import DISTANCES
from spectrabc_shared.problem.observation import assay_for
from spectrabc_shared.problem.resolving import resolve
from spectrabc_shared.problem.spec import Naming, Stopping
from spectrabc_shared.results.run import Document, Particle, Run
lazy from spectrabc.engines.driving import drive_job, drive_run
lazy from spectrabc.engines.pool import Pool, check_models, plan_pool
lazy from spectrabc.readers import read_network
lazy from spectrabc.readers.config import fit_options
lazy from spectrabc_scheduler.jobs import analyses


@dataclass(frozen=True)
class Embedded:
    workers: int | None = None

    def fit(
        self,
        network: object,
        *,
        config: FilePath | None = None,
        progress: bool | Watcher = True,
        **options: Unpack[FitKeywords],
    ) -> Result:
        request, reading = fit_options(config, options, network)
        pool = plan_pool(request.device, self.workers)
        # Start the pool first, so that it loads the compiler while this process reads the network.
        with pool.start(quiet=not progress) as executor:
            observed = read_network(network, **reading)
            spec = resolve(request, observed.summary())
            check_models(spec.model_refs())
            pool.check_memory(spec, observed)
            with Database.configured() as database:
                lease = stored.start(database, observed, spec, request.name)
                return Result.of(drive_run(lease, pool, executor, progress))

    def resume(
        self,
        run: str | Run,
        *,
        progress: bool | Watcher = True,
        **options: Unpack[StoppingKeywords],
    ) -> Result:
        changes, pool = Stopping.parse(options), self._pool_for(run)
        with Database.configured() as database:
            if (lease := stored.resume(database, run_id(run), changes)) is None:
                return self.show(run)
            with pool.start(quiet=not progress) as executor:
                return Result.of(drive_run(lease, pool, executor, progress))

    def analyse[Answer: Document](
        self,
        kind: JobKind[Options, Answer],
        run: str | Run,
        request: Options,
        progress: bool | JobWatcher,
    ) -> Answer:
        pool = self._pool_for(run)
        with Database.configured() as database:
            job, lease = analyses.start(database, kind.name, run_id(run), request)
            return kind.answer_of(drive_job(database, job.id, lease, pool, progress))

    def show(self, run: str | Run) -> Result:
        """A stored run, by its id or the start of it."""
        with Database.configured() as database:
            return Result.of(stored.get(database, run_id(run)))

    def runs(self) -> list[Result]:
        """Every stored run, newest first."""
        with Database.configured() as database:
            return [Result.of(run) for run in stored.newest(database)]

    def rename(self, run: str | Run, name: str | None) -> Result:
        """Give a run a name, or with None or an empty one take it away."""
        naming = Naming.parse({"name": name})
        with Database.configured() as database:
            return Result.of(stored.rename(database, run_id(run), naming))

    def cancel(self, run: str | Run) -> Result:
        """Stop a run, whichever process is driving it. It keeps its finished generations."""
        with Database.configured() as database:
            return Result.of(stored.cancel(database, run_id(run)))

    def delete(self, run: str | Run) -> str:
        """Remove a run that is not running, and return its id."""
        with Database.configured() as database:
            return stored.delete(database, run_id(run))

    def jobs(self, run: str | Run) -> list[Job]:
        """The predictions and calibrations of a run's present posterior, newest first."""
        with Database.configured() as database:
            return analyses.of_run(database, run_id(run))

    def particles(self, run: str | Run, generation: int | None = None) -> list[Particle]:
        """A finished generation's weighted particles; by default the last one's."""
        with Database.configured() as database:
            return stored.particles(database, run_id(run), generation)

    def _pool_for(self, run: str | Run) -> Pool:
        """Raises `InputError` unless this machine has all that the run's workers need."""
        spec = self.show(run).provenance.settings
        pool = plan_pool(spec.device, self.workers)
        check_models(spec.model_refs())
        _ = DISTANCES[spec.distance], assay_for(spec.observation)  # Each raises if it is missing.
        return pool
