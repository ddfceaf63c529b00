"""Umeyama's distance between sorted spectra, of the adjacency matrix or normalised Laplacian."""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from spectrabc_shared import limits
from spectrabc_shared.types import Floats, Sample
from spectrabc_worker.distances.base import Distance, Scorer, Target
from spectrabc_worker.distances.blurred import BlurredEstimate
from spectrabc_worker.distances.duality import moment_bound
from spectrabc_worker.spectra import eigenvalues
from spectrabc_worker.spectra.backend import Backend
from spectrabc_worker.spectra.eigenvalues import Graph, Precision, estimated_spectra, exact_spectrum


class Precisions(NamedTuple):
    """The estimates that tell which spectra lie within some epsilon."""

    coarse: Precision
    fine: Precision
    middle: Precision | None
    """When the fine estimate needs four or more blocks, one block first rejects clear misses."""
    middle_limit: float
    suffice: bool
    """False where epsilon is so small that only a dense solve will do."""


@dataclass(frozen=True)
class SpectralDistance(Distance):
    """The constants were measured on protein networks. They hold the fine estimate's SD to 3.5%
    at epsilon, and its bias to about 1%."""

    normalised: bool
    variance: Callable[[float], float]
    """The eigenvalues' variance v, from the mean degree."""
    noise: float
    """The fine estimate takes `noise` v / epsilon blocks of probes."""
    resolution: float
    """It takes `resolution` sqrt(n v / epsilon) steps, until they grow only as the root of that."""
    coarser: float
    """The coarse estimate's share of those steps."""
    blur_margin: float
    """The blurred estimate's error, as a share of sqrt(v)."""

    def graph(self, sample: Sample) -> Graph:
        return Graph(sample.edges, sample.n_nodes, sample.seed, self.normalised)

    def summarise(self, sample: Sample, exact: bool, backend: Backend) -> Floats:
        if exact:
            return exact_spectrum(self.graph(sample), backend)
        return estimated_spectra([self.graph(sample)], eigenvalues.FINEST, backend)[0]

    def approximate(self, sample: Sample, backend: Backend) -> Floats:
        return estimated_spectra([self.graph(sample)], Precision(300, 8, cycles=True), backend)[0]

    def estimate(
        self, samples: Sequence[Sample], n_edges: int, epsilon: float, backend: Backend
    ) -> list[Floats]:
        if not samples:
            return []
        fine = self.precisions(samples[0].n_nodes, n_edges, epsilon).fine
        return estimated_spectra([self.graph(each) for each in samples], fine, backend)

    def scorer(self, target: Target, backend: Backend) -> SpectralScorer:
        return SpectralScorer(self, target, backend)

    def precisions(self, n_nodes: int, n_edges: int, epsilon: float) -> Precisions:
        variance = self.variance(2 * n_edges / n_nodes)
        # More probes than this would cost as much as a dense solve.
        most_blocks = 8 if n_nodes < 1500 else 16 if n_nodes < 3000 else 32
        finest = max(epsilon, self.noise * variance / most_blocks)
        blocks = 2 ** max(0, math.ceil(math.log2(self.noise * variance / finest) - 1e-9))
        detail, spread = math.sqrt(n_nodes * variance / finest), math.sqrt(variance)
        steps = round(min(self.resolution * detail, 22 * math.sqrt(detail)))
        return Precisions(
            coarse=Precision(max(24, round(self.coarser * steps)), 1, cycles=False),
            fine=Precision(max(28, steps), blocks, cycles=True),
            middle=Precision(max(28, steps * 2 // 3), 1, cycles=True) if blocks >= 4 else None,
            middle_limit=(math.sqrt(1.1 * epsilon + 0.15 * variance) + 0.2 * spread) ** 2,
            suffice=epsilon >= finest,
        )


ADJACENCY = SpectralDistance(False, lambda degree: degree, 7, 6.5, 0.52, 0.3)
LAPLACIAN = SpectralDistance(True, lambda degree: 1 / max(degree, 1), 5, 3.5, 0.2, 0.6)


class SpectralScorer(Scorer):
    """Settles each sample at the cheapest stage that can settle it."""

    distance: SpectralDistance

    def __init__(self, distance: SpectralDistance, target: Target, backend: Backend):
        super().__init__(distance, target, backend)
        summary, n_nodes, n_edges, epsilon, scoring, _ = target
        self.needed = needed = distance.precisions(n_nodes, n_edges, epsilon)
        self.solves = scoring == "exact" or (limits.is_solvable(n_nodes) and not needed.suffice)
        if scoring == "fast":
            self.blurred = BlurredEstimate(
                summary, distance.normalised, distance.blur_margin, epsilon, needed.fine.steps
            )

    def score(self, samples: Sequence[Sample]) -> list[float]:
        near = graphs = [self.distance.graph(each) for each in samples]
        if self.target.scoring == "exact":
            near = self._not_bounded_away(near)
        else:
            near = _within(near, self.blurred.distances(near, self.backend), self.blurred.limit)
            if middle := self.needed.middle:
                near = _within(near, self.estimate(near, middle), self.needed.middle_limit)
        found = dict(zip(near, self.measure(near), strict=True))
        return [found.get(graph, math.inf) for graph in graphs]

    def measure(self, graphs: Sequence[Graph]) -> list[float]:
        """Each graph's distance, as precisely as a decision at epsilon needs."""
        if self.solves:
            return [self._to_data(exact_spectrum(graph, self.backend)) for graph in graphs]
        return self.estimate(graphs, self.needed.fine)

    def estimate(self, graphs: Sequence[Graph], precision: Precision) -> list[float]:
        return list(map(self._to_data, estimated_spectra(graphs, precision, self.backend)))

    def _to_data(self, spectrum: Floats) -> float:
        return self.distance.between(spectrum, self.target.summary)

    def _not_bounded_away(self, graphs: list[Graph]) -> list[Graph]:
        """Exact scoring rejects by a true bound alone. An estimate says when to try one."""
        if self.backend.kind == "cuda":  # The host's moments would cost more than a GPU's solve.
            return graphs
        estimates = estimated_spectra(graphs, self.needed.coarse, self.backend)
        return [
            graph
            for graph, estimate in zip(graphs, estimates, strict=True)
            if self._to_data(estimate) <= 1.1 * self.target.epsilon
            or not moment_bound(graph, estimate, self.target.summary) > self.target.epsilon
        ]


def _within(graphs: list[Graph], distances: list[float], limit: float) -> list[Graph]:
    """A NaN stays, so that it is reported."""
    return [graph for graph, d in zip(graphs, distances, strict=True) if not d > limit]
