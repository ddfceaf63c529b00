"""A prediction from start to end: regrow the accepted networks, then check one model."""

from collections.abc import Generator, Iterable, Iterator, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from spectrabc_scheduler.jobs.fit import runs
from spectrabc_scheduler.jobs.observing import observed_summary
from spectrabc_scheduler.jobs.predict import averaging, draws
from spectrabc_scheduler.jobs.predict.checks import Columns, fit_checks
from spectrabc_scheduler.jobs.predict.notes import notes
from spectrabc_scheduler.jobs.predict.other_priors import other_priors
from spectrabc_scheduler.jobs.predict.planning import (
    Settings,
    SettingsForModel,
    best_generation,
    read_settings,
    require_regrowable,
)
from spectrabc_scheduler.jobs.predict.screens import screen_estimates
from spectrabc_scheduler.jobs.stages import Ending, JobFailedError, Stage, TaskList
from spectrabc_scheduler.smc.adjustment import error_factors
from spectrabc_scheduler.smc.learner_error import with_learner
from spectrabc_scheduler.smc.population import Draws, effective_size
from spectrabc_scheduler.store import generations, networks
from spectrabc_scheduler.store.jobs import Lease
from spectrabc_shared.errors import InputError
from spectrabc_shared.jobs import prediction
from spectrabc_shared.jobs.prediction import Measure, Regrow, Simulate
from spectrabc_shared.problem.priors import Fixed
from spectrabc_shared.protocol.tasks import TaskResult
from spectrabc_shared.results.run import Run, ranked, starting_epsilon
from spectrabc_shared.types import Floats

# The nodes and edges that a task grows, and those that it measures. Either takes a tenth of a
# second or so.
_GROWN, _MEASURED = 1_500_000, 40_000
_PAIRED = 4  # One fresh sample in so many gets a twin.


class PredictionJob:
    def __init__(self, lease: Lease):
        self._lease, self._run = lease, runs.get(lease.database, str(lease.job.parent_id))
        self.device = self._run.provenance.settings.device
        self.max_time: float | None = None

    def stages(self) -> Generator[Stage, None, Ending]:
        try:
            require_regrowable(self._run)  # A queued job can outlive an upgrade.
        except InputError as error:
            raise JobFailedError(str(error)) from None
        predictor = Predictor(self._lease, self._run, read_settings(self._lease.job.spec))
        return Ending(result=(yield from predictor.stages()))


class _Tasks(TaskList[prediction.PredictionTask]):
    """Holds a failure back until its results are read, where the job can catch it."""

    failure: JobFailedError | None = None

    @property
    def done(self) -> bool:
        return self.failure is not None or super().done

    def deliver(self, position: int, result: TaskResult) -> None:
        try:
            super().deliver(position, result)
        except JobFailedError as error:
            self.failure = error

    def results(self) -> list[TaskResult]:
        if self.failure:
            raise self.failure
        return super().results()


class Predictor:
    """The stages of a prediction, under the lease of its own job or of the fit that it ends."""

    def __init__(self, lease: Lease, run: Run, settings: Settings):
        self._lease, self._run, self._settings = lease, run, settings
        run_id, generation = run.id, settings.generation
        models = run.generations[generation - 1].models
        self._checked = ranked(models)[0]
        self._checked_at = generation
        if isinstance(settings, SettingsForModel):
            self._checked = settings.model
            self._checked_at = best_generation(run.generations[:generation], settings.model)
        with lease.database.read() as connection:
            self._population = generations.population(connection, run_id, generation)
            arrays = generations.arrays(connection, run_id, generation)
            self._adjusted = arrays.get(generations.ADJUSTED, self._population.theta)
            self._offsets = arrays.get(generations.OFFSETS)
            self._to_check = generations.population(connection, run_id, self._checked_at)
            self._edges = networks.edges(connection, lease.job.network_id)
        self._spec = self._run.provenance.settings
        self._problem = self._spec.problem(len(self._edges))
        self._summary = self._run.generations[generation - 1]
        self._epsilon = starting_epsilon(run.generations[:generation])
        self._bins = draws.degree_bins(self._spec.observation.genome_size)
        self._groups = draws.rank_groups(self._spec.observation.sample_size)
        self.device = self._spec.device

    def stages(self) -> Generator[Stage, None, prediction.Prediction]:
        spec, settings, population = self._spec, self._settings, self._population
        observed = yield from observed_summary(self._lease, self._problem, self.device)
        rng = draws.generator(settings.seed, settings.generation)
        factors, offsets = np.ones(len(population.model)), self._offsets
        if offsets is not None:  # They are of each particle's first repeat.
            population = population.first_repeats()
            factors = error_factors(population.model, population.weight, offsets)
            factors = with_learner(factors, self._summary.learner_factor)
        posterior = replace(population, theta=self._adjusted)
        accepted = draws.accepted(population, rng)
        regrow = self._regrow(accepted.draws)
        results = yield from self._stage("prediction", [self._measure(), *regrow])
        data, regrown = _joined(results[:1]), _joined(results[1:])
        if offsets is not None:
            regrown = averaging.adjusted_columns(regrown, accepted, offsets)
        ensemble = averaging.Ensemble(
            spec.observation, self._bins, data, regrown, accepted, factors
        )
        models = ensemble.by_model(self._summary.models)
        parameters = averaging.parameters(posterior, factors, spec.candidates)

        checked = [each.name for each in spec.candidates].index(self._checked)
        chosen = draws.fresh(self._to_check, checked, settings.simulations, rng)
        simulate = self._simulate(chosen, observed, with_m1=not np.isnan(data["m1"][0]))
        fresh = _joined((yield from self._stage("checks of fit", simulate)))
        name, distance = self._checked, self._problem.distance
        learned = self._run.distance_in(settings.generation) != distance
        checks = fit_checks(name, data, fresh, self._groups, distance, self._epsilon, learned)
        found = prediction.Prediction(
            run_id=self._run.id,
            generation=settings.generation,
            epsilon=self._summary.epsilon,
            learned=learned,
            seed=settings.seed,
            networks=len(accepted.weight),
            ess=effective_size(population.weight),
            full_network=ensemble.full_network(),
            by_sensitivity=self._by_sensitivity(ensemble, posterior.at(accepted.particle)),
            screens=screen_estimates(
                self._run.provenance.network, self._summary, accepted, regrown, factors
            ),
            degree_distribution=ensemble.sample_degrees(),
            parameters=parameters,
            models=models,
            fit_checks=checks,
            other_priors=other_priors(
                spec,
                posterior,
                self._summary.models,
                ensemble.reweighted_edges,
                self._summary.learner_factor,
            ),
        )
        cautions = list(notes(found, self._run, ensemble, population, self._checked_at))
        return found.model_copy(update={"findings": cautions})

    def _by_sensitivity(
        self, ensemble: averaging.Ensemble, accepted: Draws
    ) -> list[prediction.SizeAtSensitivity]:
        prior = self._spec.assay_priors.get("sensitivity")
        if prior is None or isinstance(prior, Fixed):
            return []
        candidates = self._spec.joint_candidates()
        return ensemble.by_sensitivity(draws.values_of("sensitivity", accepted, candidates))

    def _stage(
        self, name: str, steps: Iterable[prediction.PredictionWork]
    ) -> Generator[Stage, None, list[TaskResult]]:
        tasks = [prediction.PredictionTask(step=step, device=self.device) for step in steps]
        return _Tasks(name, tasks).run()

    def _measure(self) -> Measure:
        return Measure(
            edges=self._edges,
            problem=self._problem,
            epsilon=self._epsilon,
            bins=self._bins,
            groups=self._groups,
        )

    def _simulate(self, fresh: Draws, observed: Floats, with_m1: bool) -> Iterator[Simulate]:
        paired = np.arange(len(fresh.seed)) % _PAIRED == 0
        measured = self._spec.observation.sample_size + len(self._edges)
        size = min(_MEASURED / measured, _GROWN / self._problem.whole_size())
        for rows in _parts(len(paired), size):
            yield Simulate(
                **self._growths(fresh, rows),
                observed=observed,
                paired=paired[rows],
                with_m1=with_m1,
                groups=self._groups,
            )

    def _regrow(self, accepted: Draws) -> Iterator[Regrow]:
        for rows in _parts(len(accepted.seed), _GROWN / self._problem.whole_size()):
            yield Regrow(**self._growths(accepted, rows), bins=self._bins)

    def _growths(self, chosen: Draws, rows: slice) -> dict[str, Any]:
        return {
            "problem": self._problem,
            "epsilon": self._epsilon,
            "model": chosen.model[rows],
            "theta": chosen.theta[rows],
            "seed": chosen.seed[rows],
        }


def _parts(total: int, size: float) -> list[slice]:
    step = max(int(size), 1)
    return [slice(start, start + step) for start in range(0, total, step)]


def _joined(results: Sequence[TaskResult]) -> Columns:
    parts: dict[str, list[Any]] = {}
    for result in results:
        assert isinstance(result, prediction.PredictionResult)
        for name, column in result.columns.items():
            parts.setdefault(name, []).append(column)
    return {name: np.concatenate(columns) for name, columns in parts.items()}
