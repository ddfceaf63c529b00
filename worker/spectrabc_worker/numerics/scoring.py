"""Umeyama's distance to an observed spectrum, settled at the cheapest stage that can settle it."""

import math
from collections.abc import Sequence

import numpy as np

from spectrabc_shared.types import Edges, Floats, Scoring
from spectrabc_worker.numerics.backend import Backend
from spectrabc_worker.numerics.bounds import edge_bound, most_sample_edges
from spectrabc_worker.numerics.duality import moment_bound
from spectrabc_worker.numerics.spectra import (
    Effort,
    Graph,
    estimated_spectra,
    exact_spectrum,
    prepare,
)

_MOST_BLOCKS = 8
_DECIMALS = 6  # So that equal spectra tie, whatever the rounding in their solves.


def umeyama(spectrum: Floats, other: Floats) -> float:
    """The sum of squared differences between two sorted spectra."""
    gaps = spectrum - other
    return round(float(np.add.reduce(gaps * gaps)), _DECIMALS)


class Scorer:
    """Decides which samples lie within `epsilon` of the sorted spectrum `observed`.

    A sample's score depends on nothing but its edges, its seed and these arguments.
    Without `screens`, every graph is measured, however far outside it lies.
    """

    def __init__(
        self,
        observed: Floats,
        epsilon: float,
        scoring: Scoring,
        backend: Backend,
        screens: bool = True,
    ):
        self.observed, self.epsilon, self.backend = observed, epsilon, backend
        self.n_edges = round(float(np.sum(observed**2)) / 2)
        self.most_edges = most_sample_edges(self.n_edges, epsilon)
        self.scoring, self.screens = scoring, screens

        # Measured on protein networks: the estimate's relative SD is near
        # 0.09 sqrt(mean degree / (blocks * distance)), and its bias is under 1% once the steps
        # reach 8 sqrt(2 edges / distance). These efforts hold the SD to 3% at epsilon.
        degree = 2 * self.n_edges / len(observed)
        finest = max(epsilon, 9 * degree / _MOST_BLOCKS)
        blocks = 2 ** max(0, math.ceil(math.log2(9 * degree / finest)))
        steps = round(8 * math.sqrt(2 * self.n_edges / finest))
        self.coarse = Effort(max(24, round(0.42 * steps)), 1, cycles=False)
        self.fine = Effort(max(28, steps), blocks, cycles=True)
        self.solves = scoring == "exact" or epsilon < finest
        # The coarse estimate errs by far less than this margin.
        self.coarse_limit = (1.1 * math.sqrt(finest) + 0.4 * math.sqrt(degree)) ** 2

    def admits(self, sample: Edges) -> bool:
        """Whether the edge count leaves the sample any chance."""
        return round(edge_bound(len(sample), self.n_edges), _DECIMALS) <= self.epsilon

    def prepare(self, sample: Edges, seed: int) -> Graph:
        return prepare(sample, len(self.observed), seed)

    def score(self, graphs: Sequence[Graph]) -> list[float]:
        """Each graph's distance; infinite for one that a cheap test puts outside epsilon."""
        near = self._screen(graphs) if self.screens else [True] * len(graphs)
        found = iter(self.measure([g for g, keep in zip(graphs, near, strict=True) if keep]))
        return [next(found) if keep else math.inf for keep in near]

    def measure(self, graphs: Sequence[Graph]) -> list[float]:
        """Each graph's distance, as precisely as a decision at epsilon needs."""
        if self.solves:
            return [umeyama(exact_spectrum(g, self.backend), self.observed) for g in graphs]
        return self.estimate(graphs, self.fine)

    def estimate(self, graphs: Sequence[Graph], effort: Effort) -> list[float]:
        return [umeyama(s, self.observed) for s in estimated_spectra(graphs, effort, self.backend)]

    def _screen(self, graphs: Sequence[Graph]) -> list[bool]:
        if self.scoring == "fast":
            return [not d > self.coarse_limit for d in self.estimate(graphs, self.coarse)]
        if self.backend.kind == "cuda":  # The host's moments would cost more than a GPU's solve.
            return [True] * len(graphs)
        # Exact scoring rejects by a true bound alone. The estimate says when one is worth trying.
        estimates = estimated_spectra(graphs, self.coarse, self.backend)
        return [
            umeyama(estimate, self.observed) <= 1.1 * self.epsilon
            or not moment_bound(graph, estimate, self.observed) > self.epsilon
            for graph, estimate in zip(graphs, estimates, strict=True)
        ]
