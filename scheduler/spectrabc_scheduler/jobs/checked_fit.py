"""A fit, followed by its default prediction, which is stored as if it had been asked for."""

from collections.abc import Generator

from spectrabc_scheduler.jobs.fit import runs
from spectrabc_scheduler.jobs.fit.job import Fit
from spectrabc_scheduler.jobs.fit.record import Record
from spectrabc_scheduler.jobs.predict.job import Predictor
from spectrabc_scheduler.jobs.predict.notes import main_points
from spectrabc_scheduler.jobs.predict.planning import plan
from spectrabc_scheduler.jobs.stages import Ending, JobFailedError, OutOfTimeError, Stage
from spectrabc_scheduler.store import jobs
from spectrabc_scheduler.store.jobs import Lease
from spectrabc_shared.errors import InputError, UnavailableError
from spectrabc_shared.jobs.kinds import PREDICT
from spectrabc_shared.jobs.prediction import Prediction
from spectrabc_shared.results.run import Run, RunCheck


class CheckedFit:
    def __init__(self, lease: Lease):
        self._lease, self._fit = lease, Fit(lease)
        self.device, self.max_time = self._fit.device, self._fit.max_time

    def stages(self) -> Generator[Stage, None, Ending]:
        reason, audit = yield from self._fit.stages()
        run = runs.get(self._lease.database, self._lease.job.id)
        record = Record.current(self._lease.job.result, len(run.generations))
        record = record.model_copy(update={"audit": audit or record.audit})
        if run.generations and run.provenance.settings.check and record.check is None:
            ended = record.before.stop_reason if record.before else reason
            check = yield from self._check(run.model_copy(update={"stop_reason": ended}))
            record = record.model_copy(update={"check": check})
        return Ending(reason, record)

    def _check(self, run: Run) -> Generator[Stage, None, RunCheck | None]:
        """The posterior stands without its check, so a failure here must not fail the run."""
        try:
            settings = plan(run, PREDICT.request.parse({}))
            found = yield from Predictor(self._lease, run, settings).stages()
        except UnavailableError:  # The loop tries again once the database is back.
            raise
        except InputError, JobFailedError, OutOfTimeError:
            return None
        self._store(settings.model_dump_json(), found)
        return main_points(found)

    def _store(self, spec: str, found: Prediction) -> None:
        """It replaces one made before the run ended, which says that the run had not settled."""
        run = self._lease.job
        with self._lease.write() as connection:
            job = jobs.find_or_add(connection, PREDICT.name, run.network_id, spec, run.id)
            if job.status != "running":
                jobs.finish(connection, job, found.model_dump_json(round_trip=True))
