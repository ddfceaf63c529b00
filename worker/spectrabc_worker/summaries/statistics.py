"""The graph statistics that the learned distance compares, and transitivity.

None depends on how the nodes are numbered. Cycles take time in proportion to the sum over edges of
the smaller end's degree (Chiba and Nishizeki 1985), so a hub costs no more than its edges. The
rest is linear.
"""

import math

import numpy as np

from spectrabc_shared.problem.statistics import STATISTICS
from spectrabc_shared.types import Edges, Floats
from spectrabc_worker.compiled import helper, kernel
from spectrabc_worker.compiled.graphs import (
    Ints,
    adjacency,
    breadth_first,
    filled,
    for_kernels,
    group,
    offsets,
    tally,
)
from spectrabc_worker.compiled.streams import scramble

_COUNT, _CLASSES, _TOP = len(STATISTICS), 6, 5


@kernel
def graph_statistics(edges: Edges, n_nodes: int) -> Floats:
    """In the order of `STATISTICS`. Counts are given as log(1 + count)."""
    starts, neighbours, degrees = _by_rising_degree(edges, n_nodes)
    found = np.zeros(_COUNT)
    found[0] = len(edges)
    found[1], found[2] = _components(starts, neighbours, degrees)
    for node in range(n_nodes):
        degree, size_class = degrees[node], 0
        while size_class < _CLASSES - 1 and degree > 1 << size_class:
            size_class += 1
        found[3 + size_class] += degree > 0
        found[9] += float(degree) ** 2 / max(2 * len(edges), 1)
        found[10] += float(degree) ** 3 / max(2 * len(edges), 1)
        found[12] += degree * (node >= n_nodes - _TOP)
    found[11] = degrees[n_nodes - 1]
    found[13], found[14], found[15], found[16] = _cycles(starts, neighbours)
    found[17], found[18], found[19] = _leaves_and_twins(starts, neighbours, degrees)
    found[20] = _matching(starts, neighbours, degrees)
    found[21], found[22] = _cores(starts, neighbours, degrees)
    for k in range(23):
        found[k] = math.log1p(found[k])
    found[23], found[24] = _mixing(starts, neighbours, degrees)
    return found


def transitivity(edges: Edges, n_nodes: int) -> float:
    """3 x triangles / paths of two edges; 0 if there are no such paths."""
    degrees = np.bincount(edges.reshape(-1))
    paths = int(degrees @ (degrees - 1)) // 2
    return 3 * _triangles(for_kernels(edges), n_nodes) / paths if paths else 0.0


@kernel
def _triangles(edges: Edges, n_nodes: int) -> int:
    starts, neighbours, _ = _by_rising_degree(edges, n_nodes)
    return _cycles(starts, neighbours)[0]


@helper
def _by_rising_degree(edges: Edges, n_nodes: int) -> tuple[Ints, Ints, Ints]:
    """Renumber the nodes in order of degree, and sort each one's neighbours."""
    given = tally(edges.reshape(-1), n_nodes)
    label, degrees = np.empty(n_nodes, np.int32), np.empty(n_nodes, np.int32)
    for rank, node in enumerate(group(given, n_nodes)[1]):
        label[node], degrees[rank] = rank, given[node]
    starts, unsorted = adjacency(edges, label, degrees)
    free, neighbours = offsets(degrees), np.empty(len(unsorted), np.int32)
    for u in range(n_nodes):
        for k in range(np.uint32(starts[u]), np.uint32(starts[u + 1])):
            v = np.uint32(unsorted[k])
            neighbours[np.uint32(free[v])] = u
            free[v] += 1
    return starts, neighbours, degrees


@helper
def _components(starts: Ints, neighbours: Ints, degrees: Ints) -> tuple[int, int]:
    """How many have an edge, and how many nodes of those lie outside the largest."""
    seen, queue = filled(len(degrees), -1), np.empty(len(degrees), np.int32)
    count, total, largest = 0, 0, 0
    for root in range(len(degrees) - 1, -1, -1):
        if seen[root] < 0 and degrees[root]:
            size = breadth_first(starts, neighbours, root, seen, queue)
            count, total, largest = count + 1, total + size, max(largest, size)
    return count, total - largest


@helper
def _cycles(starts: Ints, neighbours: Ints) -> tuple[int, int, int, int]:
    """Triangles, the nodes in them, 4-cycles, and the nodes in those.

    Each is found from its highest node u, by the paths u-v-w through lower ones.
    """
    n = len(starts) - 1
    paths, first_through, seen_from = np.zeros(n, np.int32), np.empty(n, np.int32), filled(n, -1)
    in_triangle, in_square = np.zeros(n + 1, np.int32), np.zeros(n + 1, np.int32)
    triangles, squares = 0, 0
    for u in range(n):
        squares_before, stop = squares, np.uint32(starts[u])
        while stop < starts[u + 1] and neighbours[stop] < u:
            stop += np.uint32(1)
        for k in range(np.uint32(starts[u]), stop):
            v, at, closed = neighbours[k], np.uint32(starts[np.uint32(neighbours[k])]), 0
            while neighbours[at] < u:  # The list holds u itself, so this ends.
                w = np.uint32(neighbours[at])
                earlier = paths[w] * (seen_from[w] == u)
                # Writing to the spare last place avoids a branch that cannot be predicted.
                in_square[np.uint32(first_through[w] if earlier else n)] = 1
                in_square[w] |= earlier
                paths[w], seen_from[w], first_through[w] = earlier + 1, u, v
                closed += earlier
                at += np.uint32(1)
            in_square[np.uint32(v)] |= closed > 0
            squares += closed
        in_square[u] |= squares > squares_before
        for k in range(np.uint32(starts[u]), stop):
            w = np.uint32(neighbours[k])
            shared = paths[w] * (seen_from[w] == u)
            triangles += shared
            in_triangle[w] |= shared
            in_triangle[u] |= shared
    return triangles // 2, _non_zero(in_triangle[:n]), squares, _non_zero(in_square[:n])


@helper
def _non_zero(flags: Ints) -> int:
    count = 0
    for flag in flags:
        count += flag != 0
    return count


@helper
def _leaves_and_twins(starts: Ints, neighbours: Ints, degrees: Ints) -> tuple[int, int, int]:
    """Nodes with a leaf; the most leaves on one; nodes, not leaves, that repeat another's partners.

    Sets of partners are compared by a 64-bit hash.
    """
    n = len(degrees)
    leaves, table, twins = np.zeros(n, np.int32), np.zeros(2 * n, np.uint64), 0
    for u in range(n):
        if degrees[u] == 1:
            leaves[neighbours[starts[u]]] += 1
        elif degrees[u]:
            key = np.uint64(0)
            for k in range(np.uint32(starts[u]), np.uint32(starts[u + 1])):
                key += scramble(np.uint64(neighbours[k] + 1))
            slot = np.int64(((key >> np.uint64(32)) * np.uint64(2 * n)) >> np.uint64(32))
            while table[slot] and table[slot] != key:
                slot = (slot + 1) % (2 * n)
            twins += table[slot] == key
            table[slot] = key
    return _non_zero(leaves), int(leaves.max()), twins


@helper
def _matching(starts: Ints, neighbours: Ints, degrees: Ints) -> float:
    """About the size of the largest matching: leaves matched in turn, and half of what remains.

    Neither part depends on the order in which leaves are taken (Karp and Sipser 1981).
    """
    left, leaves, n_leaves, matched = degrees.copy(), np.empty(len(degrees) + 1, np.int32), 0, 0
    for u in range(len(degrees)):
        leaves[n_leaves] = u
        n_leaves += degrees[u] == 1
    while n_leaves:
        n_leaves -= 1
        leaf = leaves[n_leaves]
        if left[leaf] != 1:
            continue
        at = starts[leaf]
        while left[neighbours[at]] <= 0:
            at += 1
        u, matched = neighbours[at], matched + 1
        left[u] = 0
        for k in range(np.uint32(starts[u]), np.uint32(starts[u + 1])):
            v = np.uint32(neighbours[k])
            left[v] -= 1
            leaves[n_leaves] = v
            n_leaves += left[v] == 1
    return matched + np.sum(left > 0) / 2


@helper
def _cores(starts: Ints, neighbours: Ints, degrees: Ints) -> tuple[int, int]:
    """The size of the 2-core, and the deepest core's order, by peeling one order at a time."""
    n = len(degrees)
    left, queue, order, two_core = degrees.copy(), np.empty(n + 1, np.int32), -1, 0
    done, queued, lowest = 0, 0, 0
    while queued < n:
        order += 1
        while degrees[lowest] < order and lowest < n - 1:  # Those of lower degree have all gone.
            lowest += 1
        for u in range(lowest, n):
            queue[queued] = u
            queued += left[u] == order
        while done < queued:
            u, done = queue[done], done + 1
            for k in range(np.uint32(starts[u]), np.uint32(starts[u + 1])):
                v = np.uint32(neighbours[k])
                left[v] -= 1
                queue[queued] = v
                queued += left[v] == order
        if order == 1:
            two_core = n - queued
    return two_core, order


@helper
def _mixing(starts: Ints, neighbours: Ints, degrees: Ints) -> tuple[float, float]:
    """Of log degrees: their correlation across edges, and their SD among one node's partners."""
    logs, last = np.zeros(len(degrees)), 1
    for u in range(len(degrees)):  # Equal degrees are neighbours in this order.
        logs[u] = math.log(degrees[u]) if degrees[u] > last else logs[u - 1] * (degrees[u] > 1)
        last = max(degrees[u], 1)
    ends, total, squares, products, within = max(len(neighbours), 1), 0.0, 0.0, 0.0, 0.0
    for u in range(len(degrees)):
        around = 0.0
        for k in range(np.uint32(starts[u]), np.uint32(starts[u + 1])):
            around += logs[np.uint32(neighbours[k])]
        total += degrees[u] * logs[u] / ends
        squares += degrees[u] * logs[u] ** 2 / ends
        products += logs[u] * around / ends
        within += around**2 / max(degrees[u], 1) / ends
    variance = squares - total**2
    correlation = (products - total**2) / variance if variance > 1e-9 else 0.0
    spread = squares - within
    return correlation, math.sqrt(spread) if spread > 1e-9 else 0.0
