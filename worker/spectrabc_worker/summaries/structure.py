"""Counts that describe a graph: its giant component and its nullity.

The nullity is not taken from eigenvalues, as no tolerance separates 0 from values very near it.
Leaves and twins are removed, and the rank of the remaining core is found by integer arithmetic.
"""

import itertools

import numpy as np

from spectrabc_shared.types import Edges
from spectrabc_worker.compiled import graphs, helper, kernel
from spectrabc_worker.compiled.graphs import Ints, adjacency, counting, filled, for_kernels, tally
from spectrabc_worker.compiled.streams import PROBES, below, new_stream, scramble

# The rank costs a core's nodes times its edges. This allows 50,000 nodes with 500,000 edges.
MAX_CORE_WORK = 25 * 10**9
_PRIME = np.uint64(2**31 - 1)  # A Mersenne prime: shifts reduce by it, and products fit 64 bits.
_FAR = np.uint64(2**63)


def giant_component(edges: Edges, n_nodes: int, at_most: int | None = None) -> tuple[Edges, int]:
    """The largest component's edges and its number of nodes.

    Its nodes keep their order and are numbered from zero. A tie goes to the first. With
    `at_most`, only that many are kept, breadth first from its first node.
    """
    if not n_nodes:
        return edges, 0
    return _giant_component(for_kernels(edges), n_nodes, at_most or n_nodes)


def nullity(edges: Edges, n_nodes: int) -> int | None:
    """How often 0 is an eigenvalue of the adjacency matrix; None past `MAX_CORE_WORK`.

    Without isolated nodes this is m1, the multiplicity of 1 in the normalised Laplacian. The
    arithmetic is modulo a prime near 2^31, which miscounts with a chance of the order of 1e-9.
    """
    peeled_rank, starts, neighbours = _core(for_kernels(edges), n_nodes)
    if (len(starts) - 1) * len(neighbours) // 2 > MAX_CORE_WORK:
        return None
    ranks = (_rank(starts, neighbours, attempt) for attempt in itertools.count())
    return n_nodes - peeled_rank - next(rank for rank in ranks if rank >= 0)


@kernel
def _giant_component(edges: Edges, n_nodes: int, at_most: int) -> tuple[Edges, int]:
    starts, neighbours = adjacency(edges, counting(n_nodes), tally(edges.reshape(-1), n_nodes))
    seen, queue, best, most = filled(n_nodes, -1), filled(n_nodes, 0), 0, 0
    for root in range(n_nodes):
        if seen[root] < 0:
            size = graphs.breadth_first(starts, neighbours, root, seen, queue)
            if size > most:
                best, most = root, size
    label, n_kept = filled(n_nodes, -1), 0
    graphs.breadth_first(starts, neighbours, best, label, queue[:at_most])
    for node in range(n_nodes):
        if label[node] >= 0:
            label[node] = n_kept
            n_kept += 1
    return graphs.induced(edges, label, n_kept), n_kept


@kernel
def _core(edges: Edges, n_nodes: int) -> tuple[int, Ints, Ints]:
    """Remove leaves and twins until none is left. Return the rank removed, and the core's rows.

    Removing a leaf with its neighbour lowers the rank by 2. Removing all but one of a set of twins
    leaves the rank unchanged. A removed node is marked by a negative degree.
    """
    degrees = tally(edges.reshape(-1), n_nodes)
    starts, neighbours = adjacency(edges, counting(n_nodes), degrees)
    # A node's degree passes through 1 once, so it is listed as a leaf at most once.
    leaves, n_leaves = np.empty(n_nodes, np.int32), 0
    hashes = np.zeros(n_nodes, np.uint64)
    for u in range(n_nodes):
        for k in range(starts[u], starts[u + 1]):
            hashes[u] += scramble(np.uint64(neighbours[k] + 1))
        if degrees[u] == 1:
            leaves[n_leaves] = u
            n_leaves += 1

    rank, twins_left = 0, True
    while twins_left:
        while n_leaves:
            n_leaves -= 1
            leaf = leaves[n_leaves]
            for k in range(starts[leaf], starts[leaf + 1]):
                u = np.int64(neighbours[k])  # type: ignore[assignment]
                if degrees[leaf] == 1 and degrees[u] > 0:
                    n_leaves = _remove(u, starts, neighbours, degrees, hashes, leaves, n_leaves)
                    rank += 2
        table, twins_left = filled(2 * n_nodes, -1), False
        for u in range(n_nodes):
            if degrees[u] > 0:
                slot = np.int64(hashes[u] % np.uint64(len(table)))
                while table[slot] >= 0 and hashes[table[slot]] != hashes[u]:
                    slot = (slot + 1) % len(table)
                if table[slot] < 0:
                    table[slot] = u
                else:
                    n_leaves = _remove(u, starts, neighbours, degrees, hashes, leaves, n_leaves)
                    twins_left = True

    # Rows go in order of degree, so that the processor can predict each row's length.
    for u in range(n_nodes):
        degrees[u] = max(degrees[u], 0)
    label, size = filled(n_nodes, -1), 0
    for u in graphs.group(degrees, n_nodes)[1]:
        if degrees[u]:
            label[u] = size
            size += 1
    kept = graphs.induced(edges, label, size)
    starts, neighbours = adjacency(kept, counting(size), tally(kept.reshape(-1), size))
    return rank, starts, neighbours


@helper
def _remove(
    node: int,
    starts: Ints,
    neighbours: Ints,
    degrees: Ints,
    hashes: np.ndarray,
    leaves: Ints,
    n_leaves: int,
) -> int:
    degrees[node] = -1
    for k in range(starts[node], starts[node + 1]):
        other = neighbours[k]
        degrees[other] -= 1
        hashes[other] -= scramble(np.uint64(node + 1))
        if degrees[other] == 1:
            leaves[n_leaves] = other
            n_leaves += 1
    return n_leaves


@kernel
def _rank(starts: Ints, neighbours: Ints, seed: int) -> int:
    """The rank of A modulo the prime, or -1 if Lanczos breaks down (probability n / 2^31).

    With a random diagonal D, the non-zero eigenvalues of DA are distinct. So the Lanczos
    recurrence, started in the range of DA, reaches the zero vector after exactly rank(A) steps.
    It needs no fill-in, and so no more memory than the graph. DA is self-adjoint under x'D^-1 y;
    the vector u = D^-1 v is carried beside v = Du.
    """
    n, stream = len(starts) - 1, new_stream(seed, PROBES)
    scale, v = np.empty(n, np.uint32), np.empty(n, np.uint32)
    u, before, product = np.zeros(n, np.uint32), np.zeros(n, np.uint32), np.empty(n, np.uint32)
    for i in range(n):
        scale[i], v[i] = 1 + below(stream, 2**31 - 2), below(stream, 2**31 - 1)
    norm, inverse = np.uint64(0), np.uint64(0)
    for rank in range(n + 1):
        for i in range(n):
            # Unlike a plain sum, this is not compiled to vector gathers, which on many Intel
            # processors take three times as long. The total stays far below the bound.
            total, k = np.uint64(0), np.uint32(starts[i])
            while k < np.uint32(starts[i + 1]) and total < _FAR:
                total, k = total + v[np.uint32(neighbours[k])], np.uint32(k + 1)
            product[i] = _reduced(total)
        back = np.uint32(_PRIME - norm * inverse % _PRIME)
        inverse = _inverse(norm)
        along = np.uint32(_PRIME - _dot(product, v) * inverse % _PRIME)
        for i in range(n):
            total = np.uint64(along) * np.uint64(u[i]) + np.uint64(back) * np.uint64(before[i])
            before[i] = _reduced(total + np.uint64(product[i]))
        u, before = before, u
        for i in range(n):
            v[i] = _reduced(np.uint64(scale[i]) * np.uint64(u[i]))
        norm = _dot(u, v)
        if norm == 0:
            for i in range(n):
                if u[i] % _PRIME:
                    return -1
            return rank
    return -1


@helper
def _reduced(value: np.uint64) -> np.uint64:
    """A congruent value of at most 2^31 + 3. Shifts vectorise, whereas division does not."""
    value = (value & _PRIME) + (value >> np.uint64(31))
    return (value & _PRIME) + (value >> np.uint64(31))


@helper
def _dot(left: np.ndarray, right: np.ndarray) -> np.uint64:
    total = np.uint64(0)
    for i in range(len(left)):
        term = np.uint64(left[i]) * np.uint64(right[i])
        total += (term & _PRIME) + (term >> np.uint64(31))
    return total % _PRIME


@helper
def _inverse(value: np.uint64) -> np.uint64:
    """The inverse modulo the prime, by Fermat's little theorem; 0 for 0."""
    result, exponent = np.uint64(1), 2**31 - 3
    while exponent:
        if exponent & 1:
            result = result * value % _PRIME
        value = value * value % _PRIME
        exponent >>= 1
    return result
