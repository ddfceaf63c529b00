"""Shortest paths in the giant component. No distance uses them, so they test a fit afresh."""

import numpy as np

from spectrabc_shared.types import Edges, Longs
from spectrabc_worker.compiled import kernel
from spectrabc_worker.compiled.graphs import adjacency, counting, filled, for_kernels, tally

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
        depth, reached = filled(n_nodes, -1), 1
        queue[0], depth[source] = source, 0
        for done in range(n_nodes):
            node = queue[done]
            total += depth[node]
            for k in range(starts[node], starts[node + 1]):
                if depth[neighbours[k]] < 0:
                    queue[reached], depth[neighbours[k]] = neighbours[k], depth[node] + 1
                    reached += 1
        farthest += depth[queue[n_nodes - 1]]
    return total, farthest
