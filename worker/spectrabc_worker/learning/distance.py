"""The learned distance: the squared gap between two samples' learned summaries.

A summary has two parts. The first needs only the graph statistics: one perceptron's outputs, and
the statistics themselves, which hold it to the data where the perceptron would extrapolate. The
second is another perceptron's outputs, from the statistics and both spectra. The first part's gap
is a lower bound on the distance, so most samples are rejected, exactly, before any spectrum.
With several screens, the first part also stresses the counts of their overlaps: the anchors.
"""

import math
from collections.abc import Sequence
from functools import lru_cache

import numpy as np

from spectrabc_shared.jobs.learning import Arrays, unbundle
from spectrabc_shared.problem.distances import LEARNED
from spectrabc_shared.types import Edges, Floats, Sample
from spectrabc_worker.distances.base import (
    DECIMALS,
    Distance,
    Scorer,
    Target,
    make_scorer,
    squared_gaps,
)
from spectrabc_worker.learning import features
from spectrabc_worker.learning.perceptron import Perceptron
from spectrabc_worker.spectra.backend import Backend

# Of the statistics' mean squared gap, in SDs, beside the outputs' summed gaps. Up to about this
# weight, choices and estimates on held-out simulations hardly suffer.
_RAW_WEIGHT = 6
# Anchors are logarithms of counts. One that is 0 in nearly all the bank would otherwise let one
# chance overlap in the data outweigh everything else.
_LEAST_ANCHOR_SD = 0.25


class Learner:
    def __init__(self, arrays: Arrays):
        self.quick, self.full = (Perceptron.from_arrays(arrays, p) for p in ("quick ", "full "))
        self._anchors = arrays.get("anchors", np.empty(0, np.int64))
        each = arrays.get("anchor scale", 1.0) / math.sqrt(len(self._anchors) or 1)
        self._scale = each * (self.quick.scale[self._anchors] / _LEAST_ANCHOR_SD).clip(max=1)

    def estimates(self, found: Floats) -> Floats:
        """The first perceptron's outputs, and then the anchors.

        They serve the regression adjustment too. The spectra would add little to it but their cost.
        """
        anchored = self.quick.scaled(found)[:, self._anchors] * self._scale
        return np.hstack([self.quick(found), anchored], dtype=np.float64)

    def first_part(self, statistics: Floats) -> Floats:
        raw = self.quick.scaled(statistics)
        return np.hstack([self.estimates(statistics), raw * math.sqrt(_RAW_WEIGHT / raw.shape[1])])

    def summaries(self, found: Floats) -> Floats:
        return np.hstack([self.first_part(found), self.full(found)])


def gaps(summaries: Floats, data: Floats) -> Floats:
    """To as many of the data's first entries as the rows have."""
    found: Floats = np.sum((summaries - data[: summaries.shape[1]]) ** 2, axis=1).round(DECIMALS)
    return found


class LearnedDistance(Distance):
    """Its target's summary is a bundle: the learner, the data's features and spectrum, and the
    tolerance on Umeyama's distance."""

    def summarise(self, sample: Sample, exact: bool, backend: Backend) -> Floats:
        return features.features_of_data(sample.edges, sample.n_nodes, backend)

    def estimate(
        self, samples: Sequence[Sample], n_edges: int, epsilon: float, backend: Backend
    ) -> list[Floats]:
        return list(features.features(samples, backend))

    def pairwise(
        self, summaries: Sequence[Floats], data: Sequence[Floats], n_nodes: int, learned: Arrays
    ) -> Floats:
        """The spectra's outlines stand in for them in the tolerance on Umeyama's distance."""
        learner, rows = Learner(learned), np.array(summaries)
        found = squared_gaps(learner.summaries(rows), learner.summaries(np.array(data)))
        outlines = np.transpose([features.outline_distances(rows, each, n_nodes) for each in data])
        return np.where(outlines > learned["spectral epsilon"], math.inf, found)

    def covariates(self, summaries: Sequence[Floats], learned: Arrays) -> Floats:
        return Learner(learned).estimates(np.array(summaries))

    def scorer(self, target: Target, backend: Backend) -> Scorer:
        return LearnedScorer(self, target, backend)


class LearnedScorer(Scorer):
    def __init__(self, distance: Distance, target: Target, backend: Backend):
        arrays, self._learner, self._data = _opened(target.summary.tobytes())
        self._spectral = make_scorer(
            str(LEARNED.starts_as),
            arrays["spectrum"],
            (target.n_nodes, target.n_edges),
            float(arrays["spectral epsilon"]),
            target.scoring,
            backend,
        )
        super().__init__(distance, target, backend)

    def admits(self, edges: Edges) -> bool:
        return super().admits(edges) and self._spectral.admits(edges)

    def score(self, samples: Sequence[Sample]) -> list[float]:
        distances, epsilon = np.full(len(samples), math.inf), self.target.epsilon
        if not samples:
            return []
        statistics = features.statistics(samples)
        near = np.flatnonzero(~(gaps(self._learner.first_part(statistics), self._data) > epsilon))
        if len(near):
            outlines = features.outlines([samples[k] for k in near.tolist()], self.backend)
            found = gaps(
                self._learner.summaries(np.hstack([statistics[near], outlines])), self._data
            )
            near, found = near[~(found > epsilon)], found[~(found > epsilon)]
            spectral = np.array(self._spectral.score([samples[k] for k in near.tolist()]))
            distances[near] = np.where(spectral > self._spectral.target.epsilon, math.inf, found)
        return list(distances)


def offsets_from_data(samples: Sequence[Sample], bundled: Floats) -> Floats:
    arrays, learner, _ = _opened(bundled.tobytes())
    data = learner.estimates(arrays["data features"][None])
    return learner.estimates(features.statistics(samples)) - data


@lru_cache(4)
def _opened(bundled: bytes) -> tuple[Arrays, Learner, Floats]:
    arrays = unbundle(bundled)
    learner = Learner(arrays)
    return arrays, learner, learner.summaries(arrays["data features"][None])[0]


DISTANCE = LearnedDistance()
