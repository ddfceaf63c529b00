"""Shortest paths in the giant component. No distance uses them, so they test a fit afresh."""

import numpy as np

from spectrabc_shared.types import Edges, Longs
from spectrabc_worker.compiled import kernel
from spectrabc_worker.compiled.graphs import (
    adjacency,
    breadth_first,
    counting,
    filled,
    for_kernels,
    tally,
)

_SOURCES = 64  # The sampling error is then an eighth of the spread among proteins.


def path_lengths(component: Edges, n_nodes: int) -> tuple[float, float]:
    """The mean shortest path and the mean eccentricity of a connected graph, from some sources."""
    if n_nodes < 2:
        return 0.0, 0.0
    sources = np.random.default_rng(len(component)).permutation(n_nodes)[:_SOURCES]
    total, farthest = _search(for_kernels(component), n_nodes, sources)
    return total / len(sources) / (n_nodes - 1), farthest / len(sources)


@kernel
def _search(edges: Edges, n_nodes: int, sources: Longs) -> tuple[int, int]:
    """Summed over the sources: the distances to every node, and the greatest of them."""
    starts, neighbours = adjacency(edges, counting(n_nodes), tally(edges.reshape(-1), n_nodes))
    queue, total, farthest = filled(n_nodes, 0), 0, 0
    for source in sources:
        depth = filled(n_nodes, 0)
        breadth_first(starts, neighbours, source, filled(n_nodes, -1), queue, depth)
        total, farthest = total + int(depth.sum()), farthest + depth[queue[n_nodes - 1]]
    return total, farthest
