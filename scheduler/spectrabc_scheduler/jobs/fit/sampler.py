"""The generations of a fit, each from those before it."""

import math
from collections.abc import Generator
from dataclasses import replace
from typing import Any

import numpy as np

from spectrabc_scheduler.jobs.fit.blame import describe_proposal
from spectrabc_scheduler.jobs.fit.generation import GenerationStage, Pacer
from spectrabc_scheduler.jobs.stages import JobFailedError, Stage, TaskList
from spectrabc_scheduler.smc import reserve, schedule
from spectrabc_scheduler.smc.adjustment import adjusted, error_factors
from spectrabc_scheduler.smc.ledger import Ledger
from spectrabc_scheduler.smc.population import Draws, Population, split
from spectrabc_scheduler.smc.proposal import Proposal, State, build_proposal, reserve_proposal
from spectrabc_scheduler.smc.recycling import Weighted, pooled, survivors
from spectrabc_scheduler.smc.reserve import Reserve
from spectrabc_scheduler.smc.summary import summarise
from spectrabc_scheduler.store import generations, parts
from spectrabc_scheduler.store.jobs import Lease
from spectrabc_shared.jobs.learning import Arrays, NamedArrays, bundle
from spectrabc_shared.problem.spec import Problem, RunSpec
from spectrabc_shared.protocol.tasks import OffsetTask, ScoreTask
from spectrabc_shared.results.learning import Learning
from spectrabc_shared.results.run import (
    Progress,
    StopReason,
    learning_of,
)
from spectrabc_shared.types import Floats

BANK, LEARNER = "bank ", "learner "
"""What the names of these arrays start with, in the generation that learned the distance."""
_REGROWN = 500_000  # The nodes and edges that a task regrows, in about a tenth of a second.


def learner_in(arrays: Arrays, spectral_epsilon: float) -> Arrays:
    """From a generation's arrays, as workers take it."""
    learner = {n.removeprefix(LEARNER): arrays[n] for n in arrays if n.startswith(LEARNER)}
    return learner | {"spectral epsilon": np.array(spectral_epsilon)}


class StoppedError(Exception):
    """The generation under way cannot be completed, and the run keeps its last whole one."""

    def __init__(self, reason: StopReason):
        self.reason = reason


class Sampler:
    def __init__(self, lease: Lease, spec: RunSpec, problem: Problem, observed: Floats):
        self.lease, self.spec, self.problem, self.observed = lease, spec, problem, observed
        with lease.database.read() as connection:
            self.summaries = generations.summaries(connection, lease.job.id)
            history = generations.populations(connection, lease.job.id)
            arrays = generations.arrays(connection, lease.job.id, len(history)) if history else {}
            self._learned: dict[str, Any] = {}
            """What a task holds in place of the problem and the summary that the run began with."""
            if learning := learning_of(self.summaries):
                learned = generations.arrays(connection, lease.job.id, learning.generation)
                self.adopt(learned, learning.spectral_epsilon)
        widest = schedule.first_epsilon(spec, problem.n_edges)
        reserves = [
            reserve.from_arrays(arrays, m) or Reserve.empty(len(each.free), widest)
            for m, each in enumerate(spec.joint_candidates())
        ]
        self.state, self._pacer = State(len(history) + 1, history, reserves), Pacer()
        self._offsets: dict[int, Floats] = {}
        """By seed, so that a recycled particle is not regrown for each generation."""
        self._spent = 0
        """The proposals of the generation under way."""

    def generation(
        self,
        epsilon: float,
        start: State | None = None,
        learning: Learning | None = None,
        arrays: Arrays | None = None,
    ) -> Generator[Stage]:
        """Add one. The first learned one has a `start` of its own, and `arrays` to keep."""
        spec, earlier = self.spec, self.state.history
        if start is None:
            yield from self.explore(epsilon)
        state = start or self.state
        proposal = build_proposal(spec, state, epsilon, self.summaries[-1] if earlier else None)
        old = self._survivors(epsilon) if start is None else None
        recycled = len(old.population.weight) if old else 0
        ledger = Ledger(spec.particles - recycled, self._budget())
        stage = yield from self._score(proposal, epsilon, ledger, spec.repeats)
        if ledger.verdict != "complete":
            raise StoppedError(ledger.verdict or "error")
        drawn = int(ledger.indices[-1]) + 1
        new = Weighted(*proposal.weigh(stage.draws(ledger.indices), ledger.distances, drawn))
        population, evidence = pooled(old, new) if old else new
        kept, posterior, factors = dict(arrays or {}), population, None
        if self._learned:
            offsets = yield from self._offsets_of(population, epsilon)
            posterior = adjusted(population, population.weight, offsets, proposal.candidates)
            factors = error_factors(population.model, population.weight, offsets)
            kept |= {generations.ADJUSTED: posterior.theta, generations.OFFSETS: offsets}
        summary = summarise(
            spec, state, proposal, posterior, epsilon, evidence, drawn, recycled, factors
        )
        summary = summary.model_copy(
            update={"simulations": self._spent + drawn, "learning": learning}
        )
        reserves = reserve.updated(
            state.reserves, new.population, proposal.candidates, new.evidence, epsilon
        )
        kept |= reserve.as_arrays(reserves)
        with self.lease.write() as connection:
            generations.add(connection, self.lease.job.id, state.number, summary, population, kept)
            if learning:
                parts.remove(connection, self.lease.job.id)
        self.summaries.append(summary)
        self.state, self._spent = State(state.number + 1, [*earlier, population], reserves), 0

    def _survivors(self, epsilon: float) -> Weighted | None:
        """The published method simulates each generation afresh."""
        if not self._learned:
            return None
        last = Weighted(self.state.history[-1], self.summaries[-1].evidence or 0.0)
        return survivors(last, epsilon)

    def _offsets_of(self, population: Population, epsilon: float) -> Generator[Stage, None, Floats]:
        accepted, known = population.first_accepted(), self._offsets
        seeds = accepted.seed.tolist()
        missing = np.array([row for row, seed in enumerate(seeds) if seed not in known])
        size = math.ceil(_REGROWN / self.problem.whole_size())
        tasks = [
            OffsetTask(**self.task_fields(part, epsilon) | self._learned)
            for part in split(accepted, missing, size)
        ]
        results = yield from TaskList("adjustment", tasks).run()
        for task, result in zip(tasks, results, strict=True):
            assert isinstance(result, NamedArrays)
            known |= dict(zip(task.seed.tolist(), result.arrays["offsets"], strict=True))
        return np.array([known[seed] for seed in seeds])

    def spend(self, proposals: int) -> None:
        """Count these towards the generation under way, if the run's budget leaves it more."""
        if (budget := self._budget()) is not None and budget <= proposals:
            raise StoppedError("max_simulations")
        self._spent += proposals

    def task_fields(self, draws: Draws, epsilon: float) -> dict[str, Any]:
        """Under the distance that the run began with."""
        return {
            "problem": self.problem,
            "device": self.spec.device,
            "observed": self.observed,
            "epsilon": epsilon,
            "model": draws.model,
            "theta": draws.theta,
            "seed": draws.seed,
        }

    def explore(self, epsilon: float) -> Generator[Stage]:
        """Add to the reserves of the trailing models, and lower their tolerances."""
        trailing, candidates = self.state.trailing, self.spec.joint_candidates()
        if not trailing:
            return
        proposals_each = reserve.proposals_each(self.spec.particles, self.summaries[-1].simulations)
        reserves = [own.tightened(epsilon) for own in self.state.reserves]
        count = proposals_each * len(trailing)
        self.spend(count)
        proposal = reserve_proposal(self.spec, replace(self.state, reserves=reserves))
        ledger, tolerances = Ledger(count, count), [own.tolerance for own in reserves]
        stage = yield from self._score(proposal, epsilon, ledger, 1, tolerances)
        for m in trailing:
            reserves[m] = replace(reserves[m], tried=reserves[m].tried + proposals_each)
        if len(ledger.indices):
            found, evidence = proposal.weigh(stage.draws(ledger.indices), ledger.distances, count)
            for m in trailing:
                new = Reserve.of(found, m, candidates[m], evidence, tolerances[m])
                reserves[m] = reserves[m].joined(new).tightened(epsilon)
        self.state = replace(self.state, reserves=reserves)

    def _score(
        self,
        proposal: Proposal,
        epsilon: float,
        ledger: Ledger,
        repeats: int,
        tolerances: list[float] | None = None,
    ) -> Generator[Stage, None, GenerationStage]:
        """With `tolerances` the proposals are for the reserves, and are too few to store."""
        spec, number = self.spec, self.state.number

        def make_task(draws: Draws) -> ScoreTask:
            fields = self.task_fields(draws, max(tolerances or [epsilon])) | self._learned
            return ScoreTask(**fields, scoring=spec.scoring, repeats=repeats, tolerances=tolerances)

        acceptance = self.summaries[-1].acceptance if self.summaries else 1.0
        total = spec.particles if tolerances else ledger.particles
        start = Progress(
            stage="generation",
            done=0,
            total=total,
            generation=number,
            epsilon=epsilon,
            learned=bool(self._learned),
        )
        stage = GenerationStage(start, proposal, ledger, make_task, self._pacer, acceptance)
        if tolerances is None:
            stage.keep_in(self.lease)
        yield stage
        if ledger.failure:
            index, cause = ledger.failure
            draw = stage.draws(np.array([index]))
            described = describe_proposal(proposal.candidates[draw.model[0]], draw.theta[0])
            raise JobFailedError(
                f"Generation {number} failed at proposal {index:,} ({described}): {cause}."
            )
        return stage

    def adopt(self, arrays: Arrays, spectral_epsilon: float) -> None:
        """Score by the learned distance from now on."""
        learner = learner_in(arrays, spectral_epsilon)
        self._learned = {
            "problem": self.problem.model_copy(update={"distance": self.spec.distance}),
            "observed": bundle({**learner, "spectrum": self.observed}),
        }

    def _budget(self) -> int | None:
        most = self.spec.max_simulations
        return most and most - schedule.simulations(self.summaries) - self._spent
