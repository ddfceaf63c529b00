"""Sorting, adjacency lists and components, each in linear time."""

import numpy as np
from numpy.typing import NDArray

from spectrabc_shared.types import Edges
from spectrabc_worker.compiled import helper

Ints = NDArray[np.int32]


def for_kernels(edges: Edges) -> Edges:
    """One array type, so that each kernel is compiled once."""
    return np.require(edges, np.int32, ["C", "W"])


@helper
def filled(n: int, value: int) -> Ints:
    items = np.empty(n, np.int32)
    for i in range(n):
        items[i] = value
    return items


@helper
def counting(n: int) -> Ints:
    """0, ..., n - 1."""
    items = np.empty(n, np.int32)
    for i in range(n):
        items[i] = i
    return items


@helper
def tally(keys: Ints, n_keys: int) -> Ints:
    counts = np.zeros(n_keys, np.int32)
    for key in keys:
        counts[np.uint32(key)] += 1
    return counts


@helper
def offsets(counts: Ints) -> Ints:
    """The start of each consecutive group of these sizes, then the end of the last."""
    starts = np.zeros(len(counts) + 1, np.int32)
    for i in range(len(counts)):
        starts[i + 1] = starts[i] + counts[i]
    return starts


@helper
def group(keys: Ints, n_keys: int) -> tuple[Ints, Ints]:
    """A stable counting sort: key k occurs at the positions `order[starts[k]:starts[k + 1]]`."""
    starts = offsets(tally(keys, n_keys))
    free, order = starts.copy(), np.empty(len(keys), np.int32)
    for position in range(len(keys)):
        key = np.uint32(keys[position])
        order[np.uint32(free[key])] = position
        free[key] += 1
    return starts, order


@helper
def adjacency(edges: Edges, label: Ints, degrees: Ints) -> tuple[Ints, Ints]:
    """Compressed sparse rows, with node v renumbered `label[v]`. `degrees` is indexed by label."""
    starts = offsets(degrees)
    free, neighbours = starts.copy(), np.empty(2 * len(edges), np.int32)
    for e in range(len(edges)):
        u, v = np.uint32(label[np.uint32(edges[e, 0])]), np.uint32(label[np.uint32(edges[e, 1])])
        neighbours[np.uint32(free[u])], neighbours[np.uint32(free[v])] = v, u
        free[u] += 1
        free[v] += 1
    return starts, neighbours


@helper
def breadth_first(
    starts: Ints, neighbours: Ints, root: int, label: Ints, queue: Ints, depth: Ints | None = None
) -> int:
    """Search from `root` until `queue` is full, and return the number of nodes reached.

    A node is unvisited while its label is negative, and is then labelled by its place in `queue`.
    `depth`, which must be 0 at the root, gets each node's distance from there.
    """
    queue[0], label[root] = root, 0
    done, reached = 0, 1
    while done < reached:
        node = queue[done]
        done += 1
        for k in range(starts[node], starts[node + 1]):
            other = neighbours[k]
            if label[other] < 0 and reached < len(queue):
                queue[reached], label[other] = other, reached
                reached += 1
                if depth is not None:
                    depth[other] = depth[node] + 1
    return reached


@helper
def induced(edges: Edges, label: Ints, size: int) -> Edges:
    """The edges between nodes labelled 0, ..., size - 1, under those labels."""
    kept, n_kept = np.empty((len(edges) + 1, 2), np.int32), 0
    for e in range(len(edges)):
        u, v = label[np.uint32(edges[e, 0])], label[np.uint32(edges[e, 1])]
        kept[np.uint32(n_kept), 0], kept[np.uint32(n_kept), 1] = u, v
        n_kept += int(max(np.uint32(u), np.uint32(v)) < size)  # Negative labels wrap and fail.
    return kept[:n_kept].copy()


@helper
def merge(parent: Ints, members: Ints, u: int | np.integer, v: int | np.integer) -> int:
    """Join two nodes' components in a union-find forest, and return the size of the result."""
    while parent[u] != u:
        u = parent[u]
    while parent[v] != v:
        v = parent[v]
    if members[u] < members[v]:
        u, v = v, u
    if u != v:
        parent[v] = u
        members[u] += members[v]
    return int(members[u])
