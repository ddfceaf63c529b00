"""One simulated experiment: grow a whole network, assay it, and cut it as the data were cut."""

import math
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from spectrabc_shared import limits
from spectrabc_shared.types import Assay, Edges, Floats, Grow, Observation
from spectrabc_worker.observation.schemes import observe

# A network whose growth was stopped had less than this chance of giving an accepted sample.
RUNAWAY_CHANCE = 1e-6
_BAIT_SLACK = 0.15  # A closer match would mostly cost simulations.


class Experiment:
    """`models` pairs each growth function with its number of parameters. In `theta` those come
    first, and the assay's follow.

    Growth stops at the prior's limit on edges if there is one. Otherwise no edge is ever lost,
    and it stops once the sample would almost surely have more than `most_edges`.
    """

    def __init__(
        self,
        models: Sequence[tuple[Grow, int]],
        observation: Observation,
        most_edges: float,
        assay: Assay | None = None,
    ):
        self._models, self.observation, self._assay = models, observation, assay
        self._too_many = 1.2 * most_edges + 5 * math.sqrt(most_edges) + 10
        self._cap = observation.edge_limit or growth_cap(most_edges, observation)
        # The cap holds for any graph, so it is many times what most need. Growth first stops at
        # lower budgets, and starts again only if the sample of that part is not yet too dense.
        # A component's density says too little about the whole network, so `giant` skips this.
        self._budgets, last = [], min(self._cap, limits.MAX_GROWN_EDGES)
        budget = 1.1 * observation.whole_edges(self._too_many)
        while assay is None and observation.scheme != "giant" and 2 * budget < last:
            self._budgets.append(round(budget))
            budget *= 2
        self._budgets.append(last)

    def run(self, model: int, theta: Floats, seed: int) -> tuple[Edges | None, Edges | None]:
        """The whole network and its sample, each None where there is none."""
        whole = self.grow(model, theta, seed)
        return whole, None if whole is None else self.observe(whole, model, theta, seed)

    def sample(self, model: int, theta: Floats, seed: int) -> Edges | None:
        """None if growth ran away, or if the network could not have made the data."""
        return self.run(model, theta, seed)[1]

    def accepted(self, model: int, theta: Floats, seed: int) -> Edges:
        """The sample of a simulation that is known to have had one."""
        if (edges := self.sample(model, theta, seed)) is None:
            raise RuntimeError("an accepted simulation did not regrow from its seed")
        return edges

    def grow(self, model: int, theta: Floats, seed: int) -> Edges | None:
        """The whole network; None if growth ran away."""
        grow, n_parameters = self._models[model]
        for budget in self._budgets:
            edges = grow(self.observation.genome_size, theta[:n_parameters], seed, budget)
            if len(edges) <= budget:
                return edges
            if budget == self._cap or (self._assay is None and self._overfull(edges, seed)):
                return None
        raise MemoryError(
            f"a network passed the limit of {budget:,} edges while it could still fit so small a "
            "sample; raise the lower limit of delta's prior, or lower the upper limit of m's"
        )

    def observe(self, whole: Edges, model: int, theta: Floats, seed: int) -> Edges | None:
        """None if this network could not have given as many proteins or baits as the data have."""
        sample = observe(self.report(whole, model, theta, seed), self.observation, seed)
        return sample if sample is not None and self._has_the_baits(sample) else None

    def report(self, whole: Edges, model: int, theta: Floats, seed: int) -> Edges:
        """What the assay would report if every protein were screened."""
        if self._assay is None:
            return whole
        own = theta[self._models[model][1] :]
        return self._assay(whole, self.observation.genome_size, own, seed)

    def _has_the_baits(self, sample: Edges) -> bool:
        """About as many as the data, if their number is known. A report has its bait first."""
        if (baits := self.observation.baits) is None:
            return True
        slack = _BAIT_SLACK * baits + math.sqrt(baits)
        # A file lists a pair that both ends found twice, and a sample once. That hides few baits,
        # unless most proteins are baits.
        fewest = min(baits - slack, self.observation.sample_size / 2)
        return bool(fewest <= np.count_nonzero(np.bincount(sample[:, 0])) <= baits + slack)

    def _overfull(self, part: Edges, seed: int) -> bool:
        """Growth adds edges or moves a few, so a part of it can show that there are too many."""
        sample = observe(part, replace(self.observation, scheme="uniform"), seed)
        return sample is not None and len(sample) > self._too_many


def growth_cap(sample_edges: float, observation: Observation) -> int:
    """The edge count past which a network's sample almost surely has over `sample_edges`.

    This holds for any graph, however its hubs lie. Keep each of n nodes with chance f, and a graph
    of M edges keeps mu = M f^2 on average. By Janson's inequality, it keeps under x with a chance
    below exp(-(mu - x)^2 / 2D), where D <= mu (1 + 2 f n). A sample of fixed size at most doubles
    that chance. A `detected` sample holds all the edges of the uniform one of its size, and so
    does a `giant` one wherever the network is dense enough to be stopped.
    """
    n, kept = observation.genome_size, observation.sample_size
    spread = math.log(2 / RUNAWAY_CHANCE) * (1 + 2 * kept)
    mean = sample_edges + spread + math.sqrt(spread**2 + 2 * spread * sample_edges)
    certain = sample_edges + (n - kept) * n
    return math.ceil(min(observation.whole_edges(mean), certain, n * (n - 1) / 2))
