"""What a prediction counts in a whole network, and what the checks of fit measure in a sample."""

import math

import numpy as np

from spectrabc_shared.types import Edges, Floats, Longs
from spectrabc_worker.summaries.paths import path_lengths
from spectrabc_worker.summaries.statistics import transitivity
from spectrabc_worker.summaries.structure import giant_component, nullity


def degrees_of(edges: Edges) -> Longs:
    """The degrees of the nodes that have a partner."""
    degrees = np.bincount(edges.reshape(-1))
    return degrees[degrees > 0]


def binned(degrees: Longs, bins: Longs) -> Longs:
    """How many degrees lie in each interval from one of `bins` up to the next."""
    return np.add.reduceat(np.bincount(degrees, minlength=bins[-1]), bins[:-1])


def counts(edges: Edges, degrees: Longs, n_nodes: int) -> dict[str, float]:
    return {
        "edges": len(edges),
        "max_degree": int(degrees.max(initial=0)),
        "transitivity": transitivity(edges, n_nodes),
        "proteins_with_partners": len(degrees),
    }


def statistics(edges: Edges, n_nodes: int, with_m1: bool) -> dict[str, float]:
    """A sample's counts. m1 is NaN without `with_m1`, or if the graph is past its limit."""
    degrees, zeros = degrees_of(edges), nullity(edges, n_nodes) if with_m1 else None
    giant, size = giant_component(edges, n_nodes)
    mean_path, eccentricity = path_lengths(giant, size)
    return counts(edges, degrees, n_nodes) | {
        # An isolated node is a 0 of the adjacency matrix, but not a 1 of the Laplacian.
        "m1": math.nan if zeros is None else zeros - (n_nodes - len(degrees)),
        "giant_component": size,
        "mean_path": mean_path,
        "eccentricity": eccentricity,
    }


def grouped(spectrum: Floats, groups: Longs) -> Floats:
    """The mean eigenvalue of each range of indices, from one of `groups` up to the next."""
    return np.add.reduceat(spectrum, groups[:-1]) / np.diff(groups)
