"""Make an eigenvalue problem smaller, by merging twins and separating components.

Twins are nodes with the same neighbours. Merging k of them into one node, with its entries scaled
by sqrt(k), removes only zeros from the spectrum.

The matrix is the adjacency A or, if `normalised`, D^-1/2 A D^-1/2. That only changes the weights.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from spectrabc_shared.types import Edges, Floats
from spectrabc_worker.compiled import graphs, helper, kernel
from spectrabc_worker.compiled.graphs import Ints, adjacency, counting, filled, tally
from spectrabc_worker.compiled.streams import scramble

# Components up to this size are solved inside the kernel, in float64, without returning to Python.
SMALL = 48

_Rows = tuple[Ints, Ints, NDArray[np.float32]]


class Matrix(NamedTuple):
    """The symmetric matrix with sqrt(weights[u] * weights[v]) at each edge, in compressed rows.

    Rows are in order of falling degree, so that the processor can predict each row's length.
    """

    starts: Ints
    neighbours: Ints
    weights: NDArray[np.float32]

    @property
    def size(self) -> int:
        return len(self.weights)


class Reduced(NamedTuple):
    """A spectrum is `eigenvalues`, those of `matrices`, and zeros for the rest."""

    eigenvalues: Floats
    matrices: list[Matrix]


def reduce(edges: Edges, n_nodes: int, normalised: bool = False) -> Reduced:
    eigenvalues, parts = _reduce(edges, n_nodes, normalised)
    return Reduced(eigenvalues, [Matrix(*part) for part in parts])


@kernel
def unreduced(edges: Edges, n_nodes: int, normalised: bool) -> tuple[_Rows, Floats]:
    """The whole graph as one matrix, and the traces of its powers 0 to 2."""
    weights, traces = np.ones(n_nodes, np.float32), np.zeros(3)
    traces[0], traces[2] = n_nodes, 2 * len(edges)
    if not normalised:
        return _by_degree(edges, weights), traces
    degrees = tally(edges.reshape(-1), n_nodes)
    looped, n_edges, squares = np.empty((len(edges) + n_nodes, 2), np.int32), len(edges), 0.0
    for e in range(len(edges)):
        looped[e, 0], looped[e, 1] = edges[e, 0], edges[e, 1]
        squares += 2 / (np.float64(degrees[edges[e, 0]]) * degrees[edges[e, 1]])
    for node in range(n_nodes):  # A loop gives an isolated node its eigenvalue 1.
        looped[n_edges, 0] = looped[n_edges, 1] = node
        n_edges += int(degrees[node] == 0)
        weights[node] = 1 / (degrees[node] or 2)
    traces[1] = n_edges - len(edges)
    traces[2] = squares + traces[1]
    starts, neighbours, weights = _by_degree(looped[:n_edges], weights)
    for row in range(n_nodes):  # Both ends of a loop were written to one slot; fill the other.
        if neighbours[starts[row]] == row:
            neighbours[starts[row] + 1] = row
    return (starts, neighbours, weights), traces


@kernel
def is_bipartite(starts: Ints, neighbours: Ints) -> bool:
    """Whether a connected graph is bipartite."""
    n = len(starts) - 1
    depth = filled(n, 0)
    graphs.breadth_first(starts, neighbours, 0, filled(n, -1), np.empty(n, np.int32), depth)
    for u in range(n):
        for v in neighbours[starts[u] : starts[u + 1]]:
            if depth[v] == depth[u]:
                return False
    return True


@kernel
def _reduce(edges: Edges, n_nodes: int, normalised: bool) -> tuple[Floats, list[_Rows]]:
    weights = _twin_counts(edges, n_nodes)
    eigenvalues, n_found, parts = np.empty(n_nodes), 0, []
    if normalised:
        for node, degree in enumerate(tally(edges.reshape(-1), n_nodes)):
            weights[node] /= max(degree, 1)
            eigenvalues[n_found] = 1.0  # An isolated node is a component, and each has a 1.
            n_found += int(degree == 0)
    kept, n_kept = np.empty((len(edges) + 1, 2), np.int32), 0
    for e in range(len(edges)):
        u, v = np.uint32(edges[e, 0]), np.uint32(edges[e, 1])
        kept[n_kept, 0], kept[n_kept, 1] = u, v
        n_kept += int(weights[u] * weights[v] > 0)
    degrees = tally(kept[:n_kept].reshape(-1), n_nodes)
    starts, neighbours = adjacency(kept[:n_kept], counting(n_nodes), degrees)

    label, queue = filled(n_nodes, -1), np.empty(n_nodes, np.int32)
    for root in range(n_nodes):
        if label[root] >= 0 or degrees[root] == 0:
            continue
        size, n_inner = graphs.breadth_first(starts, neighbours, root, label, queue), 0
        inner_weights = np.empty(size, np.float32)
        for place, node in enumerate(queue[:size]):
            inner_weights[place] = weights[node]
            for k in range(starts[node], starts[node + 1]):
                other = label[np.uint32(neighbours[np.uint32(k)])]
                kept[n_inner, 0], kept[n_inner, 1] = place, other
                n_inner += int(place < other)
        if size > SMALL:
            parts.append(_by_degree(kept[:n_inner], inner_weights))
            continue
        for value in _small_eigenvalues(kept[:n_inner], inner_weights):
            eigenvalues[n_found] = value
            n_found += 1
    return eigenvalues[:n_found], parts


@helper
def _twin_counts(edges: Edges, n_nodes: int) -> NDArray[np.float32]:
    """For the first node with each set of neighbours, how many share it; for the others, 0.

    Sets are compared by a 64-bit hash, so a false match has a chance near n^2 / 2^65.
    """
    hashes = np.zeros(n_nodes, np.uint64)
    for e in range(len(edges)):
        u, v = np.uint32(edges[e, 0]), np.uint32(edges[e, 1])
        hashes[u] += scramble(np.uint64(v + 1))
        hashes[v] += scramble(np.uint64(u + 1))
    table, counts = filled(2 * n_nodes, -1), np.zeros(n_nodes, np.float32)
    for node in range(n_nodes):
        slot = np.int64(hashes[node] % np.uint64(len(table)))
        while table[slot] >= 0 and hashes[table[slot]] != hashes[node]:
            slot = (slot + 1) % len(table)
        if table[slot] < 0:
            table[slot] = node
        counts[table[slot]] += 1
    return counts


@helper
def _small_eigenvalues(edges: Edges, weights: NDArray[np.float32]) -> Floats:
    if len(weights) == 2:  # A star with its leaves merged: by far the commonest case.
        radius = np.sqrt(np.float64(weights[0]) * weights[1])
        return np.array([-radius, radius])
    dense = np.zeros((len(weights), len(weights)))
    for e in range(len(edges)):
        u, v = edges[e, 0], edges[e, 1]
        dense[u, v] = dense[v, u] = np.sqrt(np.float64(weights[u]) * weights[v])
    return np.linalg.eigvalsh(dense)


@helper
def _by_degree(edges: Edges, weights: NDArray[np.float32]) -> _Rows:
    n_nodes = len(weights)
    degrees = tally(edges.reshape(-1), n_nodes)
    order = graphs.group(degrees, n_nodes + 1)[1]
    label, ranked = np.empty(n_nodes, np.int32), np.empty(n_nodes, np.int32)
    ranked_weights = np.empty(n_nodes, np.float32)
    for rank in range(n_nodes):
        node = order[n_nodes - 1 - rank]
        label[node], ranked[rank], ranked_weights[rank] = rank, degrees[node], weights[node]
    starts, neighbours = adjacency(edges, label, ranked)
    return starts, neighbours, ranked_weights
