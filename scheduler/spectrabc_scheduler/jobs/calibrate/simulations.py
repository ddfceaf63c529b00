"""The importance sample that the data sets share, and each one's nearest rows of it.

It has one proposal, built as a fit builds its bank's. It is drawn in rounds that double it, so
that workers need report only the rows which are nearer than those that a data set already has.
"""

import math
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from spectrabc_scheduler.jobs.calibrate.data_sets import STREAM, DataSets, Stages, tasks_of
from spectrabc_scheduler.jobs.calibrate.posteriors import Posterior, infer
from spectrabc_scheduler.jobs.stages import TaskList
from spectrabc_scheduler.smc.adjustment import adjusted, adjusted_values
from spectrabc_scheduler.smc.mixture import Mixture
from spectrabc_scheduler.smc.population import Draws, Population, select
from spectrabc_scheduler.smc.proposal import Proposal, State, bank_proposal
from spectrabc_scheduler.smc.reserve import Reserve
from spectrabc_shared.jobs.calibration import CalibrationPlan, CalibrationTask, Match, Matches
from spectrabc_shared.jobs.learning import Arrays, bundle
from spectrabc_shared.problem.distances import DISTANCES
from spectrabc_shared.problem.spec import Problem, RunSpec
from spectrabc_shared.results.run import Progress
from spectrabc_shared.types import Floats

_FIRST_ROUND = 1000
_MOST_TASKS = 1024  # In a round, which bounds the scheduler's memory.
_PRIOR_SHARE = 0.1  # Of the proposal. It bounds the weights for a data set that the pilot missed.


class Simulations:
    """Its state changes only when a round is whole, and does not depend on the budget till then.

    `rows`, `weight` and `whole_edges` hold the simulations that came near some data set, in the
    order drawn. The proposal follows `pilot`, a sample of what gives networks of the right size.
    """

    def __init__(
        self,
        spec: RunSpec,
        problem: Problem,
        plan: CalibrationPlan,
        data: DataSets,
        pilot: Population,
        learner: Arrays,
        precision: float,
    ):
        self._spec, self._problem, self._plan, self._data = spec, problem, plan, data
        self._precision, self._proposal = precision, _with_more_prior(self._proposal_about(pilot))
        self._observed = bundle({**learner, **{str(k): s for k, s in enumerate(data.summaries)}})
        first, nodes = DISTANCES[problem.distance].first_epsilon, spec.observation.sample_size
        self._widest = [math.inf if learner else first(nodes, n) for n in data.edges.tolist()]
        self._floor = np.full(len(data.edges), plan.floor)
        none = np.empty(0, np.int64)
        self.rows, self.weight, self.whole_edges = select([(data.truths, none)]), np.empty(0), none
        self._covariates: list[Floats] = []
        """Those of the data sets, and then of the rows."""
        self._numbers = none
        """The rows' places among all the proposals."""
        empty = Posterior(none, np.empty(0), plan.floor)
        self.posteriors = [(empty, empty)] * len(data.edges)
        self.count = 0
        self.settled = np.zeros(len(data.edges), bool)
        """The data sets that are at the tolerance where a fit would stop."""

    @property
    def finished(self) -> bool:
        """Whether more simulations would change no posterior."""
        return bool(self._limits().max() < 0)

    def stages(self) -> Stages:
        plan, device = self._plan, self._spec.device
        while self.count < plan.max_simulations and not self.finished:
            size = min(math.ceil(max(self.count, _FIRST_ROUND) / plan.batch), _MOST_TASKS)
            stop = min(self.count + size * plan.batch, plan.max_simulations)
            draws = self._proposal.draw(self.count, stop)
            work = Match(
                edges=self._data.edges,
                limits=self._limits(),
                precision=self._precision,
                scoring=plan.scoring,
            )
            fields = {"problem": self._problem, "device": device, "observed": self._observed}
            tasks, whole = tasks_of(draws, plan.batch, work=work, **fields), stop - self.count
            found: list[Matches] = []
            # A task that the budget cut short is stored apart, as a larger budget reuses the rest.
            for part in filter(None, (tasks[: whole // plan.batch], tasks[whole // plan.batch :])):
                done = self.count + len(found) * plan.batch
                yield (stage := _Round(part, done, plan.max_simulations))
                found += [each for each in stage.results() if isinstance(each, Matches)]
            self._add(draws, found)
            self._settle()

    def estimates(self, data_set: int) -> tuple[Floats, Floats]:
        """The parameters and whole edges of its nearest rows of the true model, adjusted as a fit's
        would be."""
        rows, n_data = self.posteriors[data_set][1].rows, len(self.posteriors)
        covariates = self._covariates
        offsets = np.array([covariates[n_data + row] for row in rows]) - covariates[data_set]
        draws, candidates = select([(self.rows, rows)]), self._spec.joint_candidates()
        weight, sizes = self.weight[rows], self.whole_edges[rows].astype(float)
        theta = adjusted(draws, weight, offsets, candidates).theta
        return theta, adjusted_values(sizes, draws.model, weight, offsets)

    def acceptance(self, data_set: int) -> float:
        """Roughly what a fit would accept at this data set's tolerance.

        Half of the particles make a fit's proposal, and the others measure its acceptance.
        """
        rows, distance, epsilon = self.posteriors[data_set][0]
        if len(rows) < 2:
            return len(rows) / self.count
        weight, draws = self.weight[rows], select([(self.rows, rows)])
        found = Population(**vars(draws), weight=weight, distance=distance[:, None])
        half, rest = (found.at(np.arange(start, len(rows), 2)) for start in (0, 1))
        shares = 0.99 * half.probabilities(n := len(self._spec.candidates)) + 0.01 / n
        proposal = replace(self._proposal_about(half), model_chances=shares)
        # At its floor a posterior takes the first rows, and so only the proposals up to its last.
        closed = epsilon <= self._floor[data_set] and len(rows) == self._plan.particles
        evidence = weight.sum() / (self._numbers[rows.max()] + 1 if closed else self.count)
        rate = min(evidence * np.sum(rest.weight / _weights(proposal, rest)), 1.0)
        return float(1 - (1 - rate) ** self._spec.repeats)

    def _proposal_about(self, particles: Population) -> Proposal:
        spec = self._spec.model_copy(update={"seed": self._plan.seed})
        reserves = [Reserve.empty(len(each.free), math.inf) for each in spec.joint_candidates()]
        return bank_proposal(spec, State(STREAM, [particles], reserves), math.inf)

    def _limits(self) -> Floats:
        """By model and data set, how near a simulation must come. Negative if none is needed."""
        limits = np.empty((len(self._spec.candidates), len(self._floor)))
        for k, (floor, both) in enumerate(zip(self._floor, self.posteriors, strict=True)):
            for models, own in zip((slice(None), self._data.truths.model[k]), both, strict=True):
                if len(own.rows) < self._plan.particles:
                    limits[models, k] = max(self._widest[k], floor)
                else:
                    limits[models, k] = own.epsilon if own.epsilon > floor else -1
        return limits

    def _add(self, draws: Draws, found: Sequence[Matches]) -> None:
        plan, before = self._plan, len(self.weight)
        drawn = np.concatenate([k * plan.batch + f.row.astype(int) for k, f in enumerate(found)])
        new, place = np.unique(drawn, return_inverse=True)
        self.rows = select([(self.rows, np.arange(before)), (draws, new)])
        self.weight = np.append(self.weight, _weights(self._proposal, select([(draws, new)])))
        self.whole_edges = np.concatenate([self.whole_edges, *(f.whole_edges for f in found)])
        n_data = len(self.posteriors)
        self._covariates[:n_data] = found[0].covariates[:n_data]
        self._covariates += [row for each in found for row in each.covariates[n_data:]]
        self._numbers = np.append(self._numbers, self.count + new)
        self.count += len(draws.seed)
        data_set = np.concatenate([each.data_set for each in found])
        distance = np.concatenate([each.distance for each in found])
        for k, (choice, own) in enumerate(self.posteriors):
            pairs = np.flatnonzero(data_set == k)
            rows, first = np.unique(
                np.concatenate([choice.rows, own.rows, before + place[pairs]]), return_index=True
            )
            near = np.concatenate([choice.distance, own.distance, distance[pairs]])[first]
            truth = self._data.truths.model[k]
            self.posteriors[k] = infer(
                rows, near, self.rows.model, truth, plan.particles, self._floor[k]
            )

    def _settle(self) -> None:
        """Hold a data set at its tolerance once a fit would have stopped there."""
        rule, particles = self._plan.min_acceptance, self._plan.particles
        for k, ((rows, _, epsilon), _) in enumerate(self.posteriors):
            if rule is None:
                self.settled[k] = epsilon <= self._floor[k]
            elif len(rows) == particles and not self.settled[k]:
                # A fit's proposal accepts more than this shared one, which spares most estimates.
                rare = particles < rule * self.count
                if epsilon == 0 or (rare and self.acceptance(k) < rule):
                    self.settled[k], self._floor[k] = True, epsilon


class _Round(TaskList[CalibrationTask]):
    """Its first task determines the others, however many the budget allows."""

    def __init__(self, tasks: Sequence[CalibrationTask], before: int, budget: int):
        super().__init__("shared simulations", tasks, determined_by=tasks[:1])
        self._before, self._budget = before, budget

    def progress(self) -> Progress:
        done = self._before + super().progress().done * len(self.tasks[0].seed)
        return Progress(stage="simulating", done=done, total=self._budget)


def _with_more_prior(proposal: Proposal) -> Proposal:
    kept = 1 - _PRIOR_SHARE
    mixtures = [
        replace(m, chances=kept * m.chances, prior_chance=kept * m.prior_chance + _PRIOR_SHARE)
        for m in proposal.mixtures
        if isinstance(m, Mixture)  # All are: a fit of several screens is not calibrated.
    ]
    return replace(proposal, mixtures=mixtures)


def _weights(proposal: Proposal, draws: Draws) -> Floats:
    """The prior's density over the proposal's."""
    count = len(draws.seed)
    if not count:
        return np.empty(0)
    found, total = proposal.weigh(select([(draws, np.arange(count))]), np.zeros((count, 1)), 1)
    return found.weight * total
