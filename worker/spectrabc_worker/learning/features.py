"""What the learner is given of a sample: its statistics, and the outline of both its spectra."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import ArrayLike

from spectrabc_shared.problem.statistics import SPECTRUM_POINTS, feature_names
from spectrabc_shared.types import Edges, Floats, Sample
from spectrabc_worker.compiled.graphs import for_kernels
from spectrabc_worker.spectra.backend import Backend
from spectrabc_worker.spectra.probing import probe_in_turn
from spectrabc_worker.spectra.quadrature import gauss_rule
from spectrabc_worker.spectra.reduction import Matrix, unreduced
from spectrabc_worker.summaries.overlaps import screen_statistics
from spectrabc_worker.summaries.statistics import graph_statistics

_STEPS = 20  # Of Lanczos: enough for a dozen points and a few outlying eigenvalues.
_DATA_PROBES = 16
# The runs are short at a spectrum's ends, where it is steep.
_BREAKS = (1 - np.cos(np.linspace(0, np.pi, SPECTRUM_POINTS + 1))) / 2
_WIDTHS = np.diff(_BREAKS)


def statistics(samples: Sequence[Sample]) -> Floats:
    parts = ([graph_statistics(s.edges, s.n_nodes), screen_statistics(s)] for s in samples)
    return _stored([np.concatenate(each) for each in parts])


def outlines(samples: Sequence[Sample], backend: Backend) -> Floats:
    """A row for each sample: the means of runs of the adjacency matrix's sorted eigenvalues, and
    then of the normalised matrix's. They come from a Gauss rule, and so are slightly blurred."""
    batch = [
        probe_in_turn(Matrix(*unreduced(each.edges, each.n_nodes, normalised)[0]), each.seed)
        for each in samples
        for normalised in (False, True)
    ]
    found = [_outline(*gauss_rule(*each, 1)) for each in backend.lanczos(batch, 1, _STEPS)]
    return _stored(found).reshape(len(samples), 2 * SPECTRUM_POINTS)


def features(samples: Sequence[Sample], backend: Backend, n_screens: int = 0) -> Floats:
    """`n_screens` only sets the width where there are no samples."""
    if not samples:
        return np.empty((0, len(feature_names(n_screens))))
    return np.hstack([statistics(samples), outlines(samples, backend)])


def features_of_data(edges: Edges, n_nodes: int, backend: Backend) -> Floats:
    """The data are estimated as simulations are, to share any bias, but with less noise."""
    edges = for_kernels(edges)
    probed = features([Sample(edges, n_nodes, seed) for seed in range(_DATA_PROBES)], backend)
    return _stored(probed.mean(axis=0))


def outline_distances(rows: Floats, data: Floats, n_nodes: int) -> Floats:
    """Roughly Umeyama's distance, from the features alone."""
    gaps = (rows - data)[:, -2 * SPECTRUM_POINTS : -SPECTRUM_POINTS]
    found: Floats = n_nodes * np.sum(gaps**2 * _WIDTHS, axis=1)
    return found


def _stored(values: ArrayLike) -> Floats:
    """At the precision in which a bank keeps them, so that a row scores the same either way."""
    return np.asarray(values, np.float32).astype(np.float64)


def _outline(nodes: Floats, shares: Floats) -> Floats:
    below, sums = (np.concatenate([[0], np.cumsum(each)]) for each in (shares, shares * nodes))
    means: Floats = np.diff(np.interp(_BREAKS, below, sums)) / _WIDTHS
    return means
