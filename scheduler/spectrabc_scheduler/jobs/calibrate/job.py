"""A calibration as a job. It draws the data sets, then infers them all from shared simulations."""

from collections.abc import Generator
from dataclasses import fields

from spectrabc_scheduler.jobs.calibrate.data_sets import SPARE, DataSets, Stages
from spectrabc_scheduler.jobs.calibrate.planning import compared_by, has_bank
from spectrabc_scheduler.jobs.calibrate.simulations import Simulations
from spectrabc_scheduler.jobs.calibrate.summary import summarise
from spectrabc_scheduler.jobs.fit import runs
from spectrabc_scheduler.jobs.fit.sampler import BANK, learner_in
from spectrabc_scheduler.jobs.stages import Ending, JobFailedError, OutOfTimeError, Stage
from spectrabc_scheduler.smc.population import Population
from spectrabc_scheduler.store import generations
from spectrabc_scheduler.store.jobs import Lease
from spectrabc_shared.jobs.calibration import CalibrationPlan
from spectrabc_shared.jobs.learning import Arrays
from spectrabc_shared.results.run import learning_of

_PILOT = 2400  # Rows of the bank that steer the proposal. More would only slow its density.


class CalibrationJob:
    def __init__(self, lease: Lease):
        self._lease, self._plan = lease, CalibrationPlan.model_validate_json(lease.job.spec)
        run = runs.get(lease.database, self._plan.run_id)
        # The run may have gone on since the plan was made.
        self._run = run.model_copy(update={"generations": run.generations[: self._plan.generation]})
        self.device, self.max_time = run.provenance.settings.device, self._plan.max_time

    def stages(self) -> Generator[Stage, None, Ending]:
        run, plan, (learner, bank) = self._run, self._plan, self._learned()
        spec, problem, fitted = run.provenance.settings, compared_by(run), run.generations[-1]
        precision = plan.floor if plan.min_acceptance is None else fitted.epsilon
        data, shared, timed_out = DataSets(spec, problem, plan, 0 if bank else SPARE), None, False
        try:
            yield from self._stored(data.stages())
            shared = Simulations(spec, problem, plan, data, bank or data.spare, learner, precision)
            yield from self._stored(shared.stages())
        except OutOfTimeError:
            timed_out = True
        if shared is None or not shared.count:
            raise JobFailedError(
                "The time ran out before the first round of simulations was whole. "
                "A larger time budget goes on from here."
            )
        return Ending(result=summarise(spec, plan, fitted, data, shared, timed_out))

    def _learned(self) -> tuple[Arrays, Population | None]:
        """The run's learner, if any, and its bank if that spans the data sets' sizes."""
        if not (learning := learning_of(self._run.generations)):
            return {}, None
        with self._lease.database.read() as connection:
            arrays = generations.arrays(connection, self._run.id, learning.generation)
        learner = learner_in(arrays, learning.spectral_epsilon)
        bank = Population(*(arrays[BANK + each.name][:_PILOT] for each in fields(Population)))
        return learner, bank if has_bank(self._run, self._plan.edges) else None

    def _stored(self, stages: Stages) -> Generator[Stage]:
        for stage in stages:
            yield from stage.stored(self._lease, self._plan.run_id)
