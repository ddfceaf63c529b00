"""A fit's first generations with few particles, timed, and a sample of its other work.

It stores nothing and keeps no model explored, since only its times and acceptances are used.
"""

import math
from collections.abc import Generator
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np

from spectrabc_scheduler.jobs.stages import JobFailedError, TaskList
from spectrabc_scheduler.smc import reserve, schedule
from spectrabc_scheduler.smc.population import Draws, select
from spectrabc_scheduler.smc.proposal import BLOCK, Proposal, State, bank_proposal, build_proposal
from spectrabc_scheduler.smc.summary import summarise
from spectrabc_shared.jobs.learning import DescribeTask, TrainTask
from spectrabc_shared.problem.spec import RunSpec
from spectrabc_shared.protocol.tasks import ObserveTask, ScoreTask, Timeable, Timed, TimedTask
from spectrabc_shared.results.run import GenerationSummary
from spectrabc_shared.types import Edges, Floats

type Steps[T] = Generator[TaskList[TimedTask], None, T]

_PARTICLES = 100  # Enough for a proposal about as good as the fit's own.
_SECONDS = 8.0  # Of work on generations. The one under way is then given up.
_TASK_SECONDS, _FIRST_BATCH = 0.5, 8
_TRAINED_ROWS = 768


class Generation(NamedTuple):
    epsilon: float
    acceptance: float
    seconds_each: float
    """For one proposal, with all its repeats."""


@dataclass
class Timings:
    generations: list[Generation] = field(default_factory=list)
    ended: bool = False
    """Whether the run's own rule ended the generations, or went over to a learned distance."""
    observing: float = 0.0
    growing: float = 0.0
    """For a proposal of the last generation that is rejected at once."""
    describing: float = 0.0
    """For a proposal of the bank."""
    row_share: float = 1.0
    """Of the bank's proposals, those that give a row."""
    training: float = 0.0
    """For one row, and one perceptron."""
    seconds: float = 0.0
    memory: int = 0


class Pilot:
    def __init__(self, spec: RunSpec, edges: Edges):
        self._edges, self._problem, self._found = edges, spec.problem(len(edges)), Timings()
        few = {"particles": min(spec.particles, _PARTICLES), "max_simulations": None}
        self._spec = spec.model_copy(update=few)
        widest = schedule.first_epsilon(spec, len(edges))
        empty = [reserve.Reserve.empty(len(c.free), widest) for c in spec.joint_candidates()]
        self._state = State(1, [], empty)
        self._done: list[GenerationSummary] = []
        self._observed: Floats = np.empty(0)

    def stages(self) -> Steps[Timings]:
        spec, found, problem = self._spec, self._found, self._problem
        size = problem.observation.sample_size
        task = ObserveTask(edges=self._edges, n_nodes=size, distance=problem.distance, exact=False)
        summary, found.observing = yield from self._timed(task)
        self._observed = summary.values
        while found.seconds - found.observing < _SECONDS:
            distances = self._state.history[-1].distance if self._done else None
            step = schedule.next_step(spec, len(self._edges), self._done, distances)
            if isinstance(step, str) or step.learns:
                found.ended = True
                break
            yield from self._generation(step.epsilon)
        yield from self._other_work()
        return found

    def _generation(self, epsilon: float) -> Steps[None]:
        spec, found, state = self._spec, self._found, self._state
        proposal = build_proposal(spec, state, epsilon, self._done[-1] if self._done else None)
        parts, distances, drawn, seconds, count = [], [], 0, 0.0, _FIRST_BATCH
        accepted = 0
        while accepted < spec.particles and found.seconds - found.observing < _SECONDS:
            draws = _draws(proposal, drawn, count)
            scores, spent = yield from self._score(draws, epsilon, spec.repeats)
            parts.append((draws, scores.rows))
            distances.append(scores.distances)
            drawn, seconds, accepted = drawn + count, seconds + spent, accepted + len(scores.rows)
            wanted = (spec.particles - accepted) * (drawn + 1) / (accepted + 1)
            count = max(math.ceil(min(wanted, _TASK_SECONDS * drawn / seconds, BLOCK)), 1)
        # A generation that was given up counts only if it shows its acceptance, or is the first.
        if accepted >= spec.particles / 5 or not self._done:
            found.generations.append(Generation(epsilon, max(accepted, 1) / drawn, seconds / drawn))
        if accepted >= spec.particles:
            population, evidence = proposal.weigh(select(parts), np.concatenate(distances), drawn)
            self._done.append(
                summarise(spec, state, proposal, population, epsilon, evidence, drawn)
            )
            kept = reserve.updated(
                state.reserves, population, proposal.candidates, evidence, epsilon
            )
            self._state = State(state.number + 1, [*state.history, population], kept)

    def _other_work(self) -> Steps[None]:
        spec, found, last = self._spec, self._found, self._found.generations[-1]
        count = int(np.clip(_TASK_SECONDS * spec.repeats / last.seconds_each, _FIRST_BATCH, 200))
        before = self._done[-1] if self._done else None
        draws = _draws(build_proposal(spec, self._state, last.epsilon, before), 0, count)
        found.growing = (yield from self._score(draws, 0.0, 1))[1] / count
        if not spec.learns:
            return
        draws = _draws(bank_proposal(spec, self._state, last.epsilon), 0, count)
        problem = self._problem.model_copy(update={"distance": spec.distance})
        task = DescribeTask.model_validate(self._fields(draws, last.epsilon) | {"problem": problem})
        described, seconds = yield from self._timed(task)
        features = described.arrays["features"]
        found.describing, found.row_share = seconds / count, max(len(features), 1) / count
        # Training takes as long on noise as on a real bank.
        rng, outputs = np.random.default_rng(0), 2 * len(spec.candidates) + len(spec.assay_priors)
        x, y = (rng.normal(size=(_TRAINED_ROWS, width)) for width in (features.shape[1], outputs))
        training = yield from self._timed(TrainTask(features=x, targets=y, seed=0))
        found.training = training[1] / _TRAINED_ROWS

    def _score(self, draws: Draws, epsilon: float, repeats: int) -> Steps[tuple[Any, float]]:
        fields = self._fields(draws, epsilon)
        task = ScoreTask(
            **fields, observed=self._observed, scoring=self._spec.scoring, repeats=repeats
        )
        scores, seconds = yield from self._timed(task)
        if scores.failure:
            raise JobFailedError(f"A simulation of the pilot failed: {scores.failure.cause}.")
        return scores, seconds

    def _fields(self, draws: Draws, epsilon: float) -> dict[str, Any]:
        rows = {"model": draws.model, "theta": draws.theta, "seed": draws.seed}
        return rows | {"problem": self._problem, "epsilon": epsilon}

    def _timed(self, task: Timeable) -> Steps[tuple[Any, float]]:
        stage = TaskList("pilot", [TimedTask(task=task, device=self._spec.device)])
        (timed,) = yield from stage.run()
        assert isinstance(timed, Timed)
        seconds = max(timed.seconds, 1e-6)
        self._found.seconds += seconds
        self._found.memory = max(self._found.memory, timed.memory)
        return timed.result, seconds


def _draws(proposal: Proposal, block: int, count: int) -> Draws:
    """The start of a block. Any block will do that this proposal has not yet used."""
    return select([(proposal.draw_block(block), np.arange(count))])
