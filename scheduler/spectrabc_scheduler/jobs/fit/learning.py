"""The generation in which a fit learns its distance, and goes over to it."""

import math
from collections.abc import Generator, Sequence
from dataclasses import replace

import numpy as np

from spectrabc_scheduler.jobs.fit.blame import BlamingTaskList
from spectrabc_scheduler.jobs.fit.sampler import BANK, LEARNER, Sampler, StoppedError
from spectrabc_scheduler.jobs.stages import Stage
from spectrabc_scheduler.smc import bank as banks
from spectrabc_scheduler.smc.bank import Bank
from spectrabc_scheduler.smc.population import Draws, select, split
from spectrabc_scheduler.smc.proposal import BLOCK, Proposal, bank_proposal
from spectrabc_scheduler.store import networks
from spectrabc_shared.jobs.learning import (
    Arrays,
    Assessed,
    AssessTask,
    DescribeTask,
    NamedArrays,
    TrainTask,
)
from spectrabc_shared.problem.screens import emphasis
from spectrabc_shared.problem.statistics import OUTLINES
from spectrabc_shared.protocol.tasks import Scores, ScoreTask, Task, TaskResult
from spectrabc_shared.results.learning import Learning

_MEASURED = 2_000_000  # The nodes and edges that a task measures, in about a quarter of a second.
_GROWN_SHARE = 0.5  # What growing one adds. Whole networks may be far denser than the data imply.
_SPECTRUM_SHARE = 4  # A spectrum that is precise enough to score costs so many times as much.


class LearningGeneration:
    """Fills a bank, trains a learner on it, and then runs the first learned generation."""

    def __init__(self, sampler: Sampler, spectral_epsilon: float):
        self._sampler, self._spec, self._epsilon = sampler, sampler.spec, spectral_epsilon
        problem = sampler.problem
        cost = (
            problem.observation.sample_size + problem.n_edges + _GROWN_SHARE * problem.whole_size()
        )
        self._batch = min(math.ceil(_MEASURED / cost), BLOCK)

    def stages(self) -> Generator[Stage]:
        sampler, spec = self._sampler, self._spec
        yield from sampler.explore(self._epsilon)
        proposal = bank_proposal(spec, sampler.state, self._epsilon)
        pilot, _ = yield from self._describe(proposal, 0, banks.PILOT)
        bank = yield from self._fill(banks.evened(proposal, pilot.model))
        learner = yield from self._train(bank)
        found = yield from self._assess(bank, learner)
        alone, alone_epsilon = yield from self._spectrum_alone(bank, found)
        learning = Learning(
            **dict(found.assessment),
            generation=sampler.state.number,
            spectral_epsilon=self._epsilon,
            proposals=bank.proposals,
            trained_on=bank.trained_on,
            held_out=len(bank.features) - bank.trained_on,
            spectrum_alone=alone,
            spectrum_alone_epsilon=alone_epsilon,
        )
        learner = {**learner, "data features": found.data_features}
        arrays = {LEARNER + name: values for name, values in learner.items()}
        arrays |= {BANK + name: values for name, values in bank.arrays().items()}
        sampler.adopt(arrays, self._epsilon)

        distances = banks.within_tolerance(found.distances, found.outline_distances, self._epsilon)
        epsilon = spec.epsilons[0] if spec.epsilons else banks.first_epsilon(distances)
        epsilon = max(epsilon, spec.epsilon or 0.0)
        state = banks.steered(sampler.state, bank, distances, spec.joint_candidates(), epsilon)
        yield from sampler.generation(epsilon, state, learning, arrays)

    def _fill(self, proposal: Proposal) -> Generator[Stage, None, Bank]:
        """In rounds, each of as many proposals as the earlier ones show to be needed."""
        wanted, drawn = banks.size(self._spec.particles), 0
        rounds: list[tuple[Draws, Arrays]] = []
        while count := banks.next_round(wanted, sum(len(rows.seed) for rows, _ in rounds), drawn):
            rounds.append((yield from self._describe(proposal, drawn, count)))
            drawn += count
        rows = select([(each, np.arange(len(each.seed))) for each, _ in rounds])
        if len(rows.seed) < banks.FEWEST:
            raise StoppedError("unreachable_epsilon")
        found = _joined([arrays for _, arrays in rounds])
        weighted = proposal.weigh(rows, np.zeros((len(rows.seed), 1)), drawn)
        return Bank(*weighted, drawn, found["features"], found["whole_edges"])

    def _describe(
        self, proposal: Proposal, start: int, count: int
    ) -> Generator[Stage, None, tuple[Draws, Arrays]]:
        """Those of these proposals that give a row, and their features."""
        sampler = self._sampler
        sampler.spend(count)
        parts = split(proposal.draw(start, start + count), np.arange(count), self._batch)
        problem = sampler.problem.model_copy(update={"distance": self._spec.distance})
        fields = (sampler.task_fields(part, self._epsilon) | {"problem": problem} for part in parts)
        results = yield from self._stage("bank", list(map(DescribeTask.model_validate, fields)))
        found = [each.arrays for each in results if isinstance(each, NamedArrays)]
        return select([(p, each["rows"]) for p, each in zip(parts, found, strict=True)]), _joined(
            found
        )

    def _train(self, bank: Bank) -> Generator[Stage, None, Arrays]:
        spec, features = self._spec, bank.features[: bank.trained_on]
        targets = bank.targets(spec.joint_candidates(), factors := emphasis(spec.observation))
        inputs = {"quick ": features[:, : -len(OUTLINES)], "full ": features}
        tasks = [
            TrainTask(features=each, targets=targets, seed=spec.seed + k, device=spec.device)
            for k, each in enumerate(inputs.values())
        ]
        anchors = {"anchors": np.array(factors.anchors), "anchor scale": np.array(factors.size)}
        return (anchors if factors.anchors else {}) | {
            prefix + name: values
            for prefix, result in zip(
                inputs, (yield from self._stage("training", tasks)), strict=True
            )
            if isinstance(result, NamedArrays)
            for name, values in result.arrays.items()
        }

    def _assess(self, bank: Bank, learner: Arrays) -> Generator[Stage, None, Assessed]:
        lease, spec = self._sampler.lease, self._spec
        with lease.database.read() as connection:
            edges = networks.edges(connection, lease.job.network_id)
        task = AssessTask(
            learner=dict(learner),
            edges=edges,
            n_nodes=spec.observation.sample_size,
            names=[each.name for each in spec.candidates],
            features=bank.features,
            model=bank.rows.model,
            trained_on=bank.trained_on,
            n_screens=len(spec.observation.screens),
            device=spec.device,
        )
        (found,) = yield from self._stage("learner's assessment", [task])
        assert isinstance(found, Assessed)
        return found

    def _spectrum_alone(
        self, bank: Bank, found: Assessed
    ) -> Generator[Stage, None, tuple[dict[str, float], float]]:
        """Umeyama's distance itself, for the rows whose outlines come nearest."""
        nearest = banks.shortlist(found.outline_distances)
        parts = split(bank.rows, nearest, math.ceil(self._batch / _SPECTRUM_SHARE))
        fields = (self._sampler.task_fields(part, self._epsilon) for part in parts)
        tasks = [ScoreTask(**each, scoring="fast", repeats=1) for each in fields]
        distances = [np.full((len(part.seed), 1), np.inf) for part in parts]
        for own, result in zip(
            distances, (yield from self._stage("bank's spectra", tasks)), strict=True
        ):
            assert isinstance(result, Scores)
            own[result.rows] = result.distances
        scored = replace(bank.rows.at(nearest), distance=np.concatenate(distances))
        return banks.spectrum_alone(scored, [each.name for each in self._spec.candidates])

    def _stage(self, name: str, tasks: Sequence[Task]) -> Generator[Stage, None, list[TaskResult]]:
        lease = self._sampler.lease
        stage = BlamingTaskList(name, tasks, self._spec.joint_candidates())
        return (yield from stage.stored(lease, lease.job.id))


def _joined(parts: Sequence[Arrays]) -> Arrays:
    return {name: np.concatenate([each[name] for each in parts]) for name in parts[0]}
