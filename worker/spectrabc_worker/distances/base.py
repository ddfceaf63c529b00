"""What every distance provides. A new one needs only `summarise`."""

from __future__ import annotations

__lazy_modules__ = ["scipy.spatial.distance"]

import pkgutil
from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np
from scipy.spatial.distance import cdist

from spectrabc_shared.problem.distances import DISTANCES
from spectrabc_shared.types import Edges, Floats, Sample, Scoring
from spectrabc_worker.spectra.backend import Backend

DECIMALS = 6  # So that equal summaries tie, whatever the rounding in computing them.


class Target(NamedTuple):
    """The data, as their summary and their size, and how near a sample must come."""

    summary: Floats
    n_nodes: int
    n_edges: int
    epsilon: float
    scoring: Scoring
    allowed_edges: tuple[float, float]
    """The fewest and the most that an accepted sample can have."""


class Distance(ABC):
    """A sample's score depends only on its edges, its seed and the target, never on its batch."""

    @abstractmethod
    def summarise(self, sample: Sample, exact: bool, backend: Backend) -> Floats:
        """The reference summary. Unless `exact`, a very fine estimate may stand in."""

    def approximate(self, sample: Sample, backend: Backend) -> Floats:
        """A quick summary, for comparing two networks outside a fit."""
        return self.summarise(sample, False, backend)

    def between(self, summary: Floats, other: Floats) -> float:
        """The sum of squared differences. Between sorted spectra this is Umeyama's distance."""
        gaps = summary - other
        return round(float(np.add.reduce(gaps * gaps)), DECIMALS)

    def estimate(
        self, samples: Sequence[Sample], n_edges: int, epsilon: float, backend: Backend
    ) -> list[Floats]:
        """Summaries that are precise enough to compare, at epsilon, with data of `n_edges`."""
        return [self.summarise(sample, True, backend) for sample in samples]

    def pairwise(
        self,
        summaries: Sequence[Floats],
        data: Sequence[Floats],
        n_nodes: int,
        learned: Mapping[str, Floats],
    ) -> Floats:
        """From each summary, a row, to each of many data sets'. Only a distance that was learned
        needs the last two arguments."""
        if type(self).between is Distance.between:
            return squared_gaps(np.array(summaries), np.array(data))
        return np.array([[self.between(each, other) for other in data] for each in summaries])

    def covariates(self, summaries: Sequence[Floats], learned: Mapping[str, Floats]) -> Floats:
        """For each summary, the values by whose offsets from the data's a posterior is adjusted.
        Only a distance that was learned has any."""
        return np.empty((len(summaries), 0))

    def scorer(self, target: Target, backend: Backend) -> Scorer:
        """A distance that can reject samples early returns its own kind of scorer."""
        return Scorer(self, target, backend)


class Scorer:
    def __init__(self, distance: Distance, target: Target, backend: Backend):
        self.distance, self.target, self.backend = distance, target, backend

    def admits(self, edges: Edges) -> bool:
        return self.target.allowed_edges[0] <= len(edges) <= self.target.allowed_edges[1]

    def score(self, samples: Sequence[Sample]) -> list[float]:
        """Each sample's distance. It may be infinite for one that is known to be beyond epsilon."""
        summary, _, n_edges, epsilon, *_ = self.target
        found = self.distance.estimate(samples, n_edges, epsilon, self.backend)
        return [self.distance.between(each, summary) for each in found]


def squared_gaps(rows: Floats, others: Floats) -> Floats:
    """Pair by pair, since the last bits of a matrix product depend on the rest of the batch."""
    flat = (each.reshape(len(each), -1) for each in (rows, others))
    found: Floats = cdist(*flat, "sqeuclidean").round(DECIMALS)
    return found


def load_distance(name: str) -> Distance:
    given = DISTANCES[name].implementation
    distance = pkgutil.resolve_name(given) if isinstance(given, str) else given
    assert isinstance(distance, Distance)
    return distance


def make_scorer(
    name: str,
    summary: Floats,
    size: tuple[int, int],
    epsilon: float,
    scoring: Scoring,
    backend: Backend,
) -> Scorer:
    """`size` is the sample's nodes and the data's edges."""
    allowed = DISTANCES[name].allowed_edges(size[1], epsilon)
    return load_distance(name).scorer(Target(summary, *size, epsilon, scoring, allowed), backend)
