"""Banerjee and Jost's model, in which interactions are gained and lost as the network grows.

It starts from two linked nodes. Each step, in this order:

- With chance p_dup, a node with partners is duplicated, chosen in proportion to degree^-1/2. One
  duplication in three diverges: each pair of redundant edges then loses one with chance
  delta_prime. The two copies are linked with chance p_clink.
- With chance p_add, a new node is linked to a uniform one.
- Each node loses each of its edges with chance delta, so an edge has two chances to go.
- Each node links, with chance alpha1, to one at distance 2, and with chance alpha2, to any node.
  Both are chosen in proportion to degree. A loop or a repeated edge is skipped.

Each kind of event draws a geometric waiting time: the number of trials until it next happens. The
cost is therefore proportional to the number of events, not to steps times edges.

The graph is one table. Row u heads the circular list of node u's half-edges and holds its degree.
Edge e has the rows `base + 2e` and `base + 2e + 1`, and the edges in use are 0, ..., n_edges - 1.
"""

import math
from typing import Any

import numpy as np

from spectrabc_shared import limits
from spectrabc_shared.errors import InputError, LimitError
from spectrabc_shared.types import Edges, Floats
from spectrabc_worker.compiled import helper, kernel
from spectrabc_worker.compiled.graphs import Ints, counting, filled, merge
from spectrabc_worker.compiled.marks import Marks, is_exact, is_marked, mark, unmark
from spectrabc_worker.compiled.prefetching import prefetch
from spectrabc_worker.compiled.streams import GROWTH, Stream, below, new_stream, peek, uniform
from spectrabc_worker.summaries.structure import giant_component

# Kernels widen node numbers to np.int64, so that each helper is compiled for one type.
_Node = Any

_DIVERGING = 1 / 3  # The share of duplications in which the copies diverge.
_AFTER, _BEFORE, _NODE = 0, 1, 2  # The table's columns.
_DEGREE = _NODE
_REACHED, _STUCK, _RUNAWAY, _FULL, _SPENT, _DENSE = range(6)
_FREE_WALK = 2**16  # Steps along lists that are never worth starting again for.
_FIRST_MARKS = 2**20  # In words: 8 MB, which has a bit for every pair of 8,192 nodes.


def grow_bj(n_nodes: int, theta: Floats, seed: int, max_edges: int) -> Edges:
    """Grow to `n_nodes` in all. A network that has permanently lost every edge stays empty."""
    ending, edges, size = _run(n_nodes, 0, theta, seed, max_edges)
    if ending == _STUCK and len(edges):
        raise InputError(_never(theta, n_nodes))
    if ending == _SPENT:
        raise LimitError(_too_slow(size, n_nodes))
    return edges


def simulate_bj(n_nodes: int, theta: Floats, seed: int, max_edges: int) -> Edges:
    """Grow until the giant component has `n_nodes`, and return that component.

    If the last step adds too many nodes, those furthest from the oldest node are left out.
    """
    room = max(max_edges, limits.MAX_EDGES)  # The other components have edges too.
    # The smaller table is nearly always enough, and is quicker to set up.
    for max_nodes in 100 + 4 * n_nodes, 10_000 + 20 * n_nodes:
        ending, edges, size = _run(max_nodes, n_nodes, theta, seed, room)
        if size < max_nodes:
            break
    if ending == _STUCK:
        raise InputError(_never(theta, n_nodes))
    if ending == _RUNAWAY:
        return edges
    giant, reached = giant_component(edges, size, at_most=n_nodes)
    if reached == n_nodes:
        return giant
    if ending == _SPENT:
        raise LimitError(_too_slow(reached, n_nodes))
    raise LimitError(
        f"With these parameters BJ's giant component does not reach {n_nodes:,} nodes: it had "
        f"{reached:,} when the whole network met its limit of {size:,}. Lower delta, or raise "
        "alpha2."
    )


def _never(theta: Floats, n_nodes: int) -> str:
    cause = "it lost its last edge, and p_add is 0" if theta[0] else "p_dup and p_add are both 0"
    return f"BJ never reaches {n_nodes:,} nodes: {cause}."


def _too_slow(reached: int, n_nodes: int) -> str:
    return (
        f"With these parameters BJ had reached {reached:,} of {n_nodes:,} nodes when it met its "
        "limit on events. Lower delta, alpha1 and alpha2, or raise p_dup or p_add."
    )


def _run(
    max_nodes: int, giant: int, theta: Floats, seed: int, max_edges: int
) -> tuple[int, Edges, int]:
    """Run `evolve`. If its table fills up, grow the same seed again in a larger one."""
    # Events grow with the square of the size. A fit's budget must cover its whole prior.
    budget = 4 * 10**8 + (min(2 * giant**2, 2 * 10**9) if giant else 50 * max_nodes**2)
    capacity = 8 * max_nodes
    while True:
        ending, edges, size, _ = evolve(max_nodes, giant, theta, seed, max_edges, capacity, budget)
        if ending != _FULL:
            return ending, edges, size
        if capacity >= limits.MAX_GROWN_EDGES // 2:
            raise LimitError(f"With these parameters BJ passes the limit of {capacity:,} edges.")
        capacity = min(8 * capacity, limits.MAX_GROWN_EDGES // 2)


def evolve(
    max_nodes: int, giant: int, theta: Floats, seed: int, max_edges: int, capacity: int, budget: int
) -> tuple[int, Edges, int, int]:
    """Return why growth ended, the edges, the number of nodes and the number of events.

    Growth ends at `max_nodes` nodes or, if `giant` is not 0, once a component has `giant` nodes.
    `budget` limits the work, counted as 1 for each row visited and 8 for each event.
    """
    # Unlike Numba, NumPy asks for huge pages, which makes reads from a large table quicker.
    table = np.empty((max_nodes + max_nodes % 2 + 2 * capacity, 3), np.int32)
    marks = None  # Keeping them would slow a sparse network down.
    while True:
        grown = _evolve(table, marks, max_nodes, giant, theta, seed, max_edges, budget)
        if grown[0] != _DENSE:
            return grown
        words = max(_FIRST_MARKS // max_nodes, 1) if marks is None else 4 * marks.shape[1]
        width = 1 << (min(words, math.ceil(max_nodes / 64)) - 1).bit_length()
        marks = np.zeros((max_nodes, width), np.uint64)


@kernel
def _evolve(
    table: Ints,
    marks: Marks | None,
    max_nodes: int,
    giant: int,
    theta: Floats,
    seed: int,
    max_edges: int,
    budget: int,
) -> tuple[int, Edges, int, int]:
    """Ends as `_DENSE` once looking pairs up has cost more than starting again with wider marks."""
    p_dup, delta_prime, p_clink, p_add = theta[0], theta[1], theta[2], theta[3]
    p_loss, alpha1, alpha2 = theta[4] * (2 - theta[4]), theta[5], theta[6]
    stream, base = new_stream(seed, GROWTH), max_nodes + max_nodes % 2
    capacity, walked = (len(table) - base) // 2, 0
    patience = _FREE_WALK if marks is None else marks.size
    for u in range(max_nodes):
        table[u, _AFTER], table[u, _BEFORE], table[u, _DEGREE] = u, u, 0
    seen, found = filled(max_nodes, -1), np.empty(max_nodes, np.int32)
    zero: _Node = np.int64(0)
    n, n_edges, events, work = 2, _link(table, marks, base, zero, zero, zero + 1), 0, 0

    # Union-find misses most splits of a component, so `largest` is an upper bound between recounts.
    parent, members = counting(max_nodes if giant else 0), filled(max_nodes if giant else 0, 1)
    largest = merge(parent, members, zero, zero + 1) if giant else -1

    per_dup, per_add, per_loss = _spacing(p_dup), _spacing(p_add), _spacing(p_loss)
    per_near, per_far = _spacing(alpha1), _spacing(alpha2)
    to_dup, to_add = _wait(stream, per_dup), _wait(stream, per_add)
    to_loss = _wait(stream, per_loss)
    to_near, to_far = _wait(stream, per_near), _wait(stream, per_far)

    ending = _REACHED
    while n < max_nodes and largest < giant:
        if p_add == 0 and (p_dup == 0 or n_edges == 0):
            ending = _STUCK
        elif work + 8 * events > budget:
            ending = _SPENT
        elif walked > 4 * events + patience:
            ending = _DENSE
        elif n_edges + 3 * (n + 2) > capacity:  # A step adds at most 2 nodes, and 3 edges per node.
            ending = _FULL
        elif n_edges > max_edges and (
            giant or _survivors(n_edges, p_loss, max_nodes - n, max(p_dup, p_add)) > max_edges
        ):
            ending = _RUNAWAY
        if ending != _REACHED:
            break

        # Without edges, nothing can happen until a node is added.
        if n_edges == 0:
            to_add = 0.0
            to_dup += 1
        elif p_dup + p_add + p_loss * n_edges + (alpha1 + alpha2) * n < 0.1:
            idle = np.floor(min(to_dup, to_add, to_loss / n_edges, to_near / n, to_far / n))
            to_dup, to_add = to_dup - idle, to_add - idle
            to_loss = max(to_loss - idle * n_edges, 0.0)
            to_near, to_far = max(to_near - idle * n, 0.0), max(to_far - idle * n, 0.0)
        work += 1

        if to_dup < 1:
            original, tries = _original(table, base, n, n_edges, stream)
            work += tries + table[original, _DEGREE]
            loss = delta_prime if uniform(stream) < _DIVERGING else 0.0
            n_edges = _duplicate(table, marks, base, n_edges, original, n, loss, stream)
            if uniform(stream) < p_clink:
                n_edges = _link(table, marks, base, n_edges, original, n)
            if giant:
                largest = max(largest, merge(parent, members, original, n))
            n, events, to_dup = n + 1, events + 1, 1 + _wait(stream, per_dup)
        if to_add < 1 and n < max_nodes:
            partner = below(stream, n)
            n_edges = _link(table, marks, base, n_edges, partner, n)
            if giant:
                largest = max(largest, merge(parent, members, partner, n))
            n, events, to_add = n + 1, events + 1, 1 + _wait(stream, per_add)
        to_dup, to_add = to_dup - 1, to_add - 1

        # Try edges from last to first, so that the edge moved into a gap has already been tried.
        trials = n_edges
        while to_loss < trials:
            edge = trials - 1 - int(to_loss)
            events, to_loss = events + 1, to_loss + 1 + _wait(stream, per_loss)
            prefetch(table, 3 * (base + 2 * (trials - 1 - int(min(to_loss, trials)))) + 2)
            if giant:
                _release(table, np.uint32(base + 2 * edge), parent, members)
            n_edges = _unlink(table, marks, base, n_edges, edge)
        to_loss -= trials

        while to_near < n:
            u = int(to_near)
            v, visited = _second_neighbour(table, base, n_edges, u, events, seen, found, stream)
            if v >= 0:
                n_edges = _link(table, marks, base, n_edges, u, v)
            work += visited
            events, to_near = events + 1, to_near + 1 + _wait(stream, per_near)
        while to_far < n:
            u = int(to_far)
            prefetch(table, 3 * (base + int(peek(stream, 3) * 2 * (n_edges + 1))) + _NODE)
            v = np.int64(table[base + below(stream, 2 * n_edges), _NODE]) if n_edges else u
            linked, steps = _linked(table, marks, u, v)
            work, walked = work + steps, walked + steps
            if u != v and not linked:
                n_edges = _link(table, marks, base, n_edges, u, v)
                if giant:
                    largest = max(largest, merge(parent, members, u, v))
            events, to_far = events + 1, to_far + 1 + _wait(stream, per_far)
        to_near, to_far = to_near - n, to_far - n

        if largest >= giant:
            largest = _recount(table, base, n, n_edges, parent, members)
            work += n + n_edges

    edges = np.empty((n_edges, 2), np.int32)
    for e in range(n_edges):
        edges[e, 0], edges[e, 1] = _ends(table, base, e)
    return ending, edges, n, events


@helper
def _spacing(chance: float) -> float:
    return 1 / math.log1p(-chance) if chance else -math.inf


@helper
def _wait(stream: Stream, spacing: float) -> float:
    """How many trials fail before one succeeds."""
    return float(np.floor(math.log(uniform(stream)) * spacing))


@helper
def _survivors(n_edges: int, p_loss: float, nodes_to_come: int, p_birth: float) -> float:
    """A lower bound on the final number of edges, which fails with probability under 1e-6.

    Only loss lowers the count. Chernoff's bound is applied to the number of steps left, then to
    the number of edges that survive them.
    """
    steps = (nodes_to_come + 6 * math.sqrt(nodes_to_come) + 36) / p_birth
    mean = n_edges * math.exp(steps * math.log1p(-p_loss))
    return mean - 6 * math.sqrt(mean)


@helper
def _original(table: Ints, base: int, n: int, n_edges: int, stream: Stream) -> tuple[_Node, int]:
    """Draw a node in proportion to degree^-1/2 by rejection sampling. Also return the tries."""
    by_edge, tries = 2 * n_edges < n // 4, 0  # Draw by edge if most nodes have no partner.
    while True:
        tries += 1
        pick = below(stream, 2 * n_edges if by_edge else n)
        u = np.int64(table[base + pick, _NODE]) if by_edge else pick
        degree, draw = float(table[np.uint32(u), _DEGREE]), uniform(stream)
        if (degree > 0) & (draw * draw * (degree**3 if by_edge else degree) < 1):
            return u, tries


@helper
def _duplicate(
    table: Ints,
    marks: Marks | None,
    base: int,
    n_edges: int,
    original: int,
    new: int,
    loss: float,
    stream: Stream,
) -> int:
    half = np.uint32(table[original, _AFTER])
    for _ in range(table[original, _DEGREE]):
        following, draw = np.uint32(table[half, _AFTER]), uniform(stream)
        partner = np.int64(table[np.uint32(half ^ 1), _NODE])
        if draw >= loss:
            n_edges = _link(table, marks, base, n_edges, new, partner)
        elif draw < loss / 2:
            _detach(table, half)
            _attach(table, half, np.uint32(new))
            if marks is not None:
                unmark(marks, original, partner, -1)
                mark(marks, new, partner, -1)
        half = following
    return n_edges


@helper
def _second_neighbour(
    table: Ints,
    base: int,
    n_edges: int,
    u: int,
    tag: int,
    seen: Ints,
    found: Ints,
    stream: Stream,
) -> tuple[_Node, int]:
    """Draw a node at distance 2 in proportion to degree, or -1. Also return the rows visited."""
    half, paths, visited = np.uint32(table[u, _AFTER]), 0, 0
    while half != u:
        partner = np.uint32(table[np.uint32(half ^ 1), _NODE])
        seen[partner], paths = tag, paths + table[partner, _DEGREE]
        half, visited = np.uint32(table[half, _AFTER]), visited + 1

    # If u has many paths of length 2, rejection sampling is quicker than listing their ends.
    while paths * paths > 2 * n_edges and visited < paths:
        v = np.uint32(table[base + below(stream, 2 * n_edges), _NODE])
        onward, visited = np.uint32(table[v, _AFTER]), visited + 2
        while v != u and seen[v] != tag and onward != v:
            if seen[np.uint32(table[np.uint32(onward ^ 1), _NODE])] == tag:
                return np.int64(v), visited
            onward, visited = np.uint32(table[onward, _AFTER]), visited + 1

    seen[u], n_found, total = tag, 0, 0
    for _ in range(table[u, _DEGREE]):
        half = np.uint32(table[half, _AFTER])
        onward = np.uint32(table[np.uint32(half ^ 1), _NODE])
        degree = table[onward, _DEGREE]
        visited += degree
        for _ in range(degree):
            onward = np.uint32(table[onward, _AFTER])
            v = np.uint32(table[np.uint32(onward ^ 1), _NODE])
            fresh = int(seen[v] != tag)
            seen[v], found[np.uint32(n_found)] = tag, v
            n_found, total = n_found + fresh, total + fresh * table[v, _DEGREE]
    draw = below(stream, total)
    for k in range(n_found):
        draw -= table[np.uint32(found[k]), _DEGREE]
        if draw < 0:
            return np.int64(found[k]), visited
    return -1, visited


# Unsigned indices skip Numba's check for negative ones.


@helper
def _attach(table: Ints, half: np.uint32, node: np.uint32) -> None:
    first = np.uint32(table[node, _AFTER])
    table[half, _AFTER], table[half, _BEFORE], table[half, _NODE] = first, node, node
    table[first, _BEFORE], table[node, _AFTER] = half, half
    table[node, _DEGREE] += 1


@helper
def _detach(table: Ints, half: np.uint32) -> None:
    after, before = np.uint32(table[half, _AFTER]), np.uint32(table[half, _BEFORE])
    table[after, _BEFORE], table[before, _AFTER] = before, after
    table[np.uint32(table[half, _NODE]), _DEGREE] -= 1


@helper
def _link(table: Ints, marks: Marks | None, base: int, n_edges: int, u: _Node, v: _Node) -> int:
    _attach(table, np.uint32(base + 2 * n_edges), np.uint32(u))
    _attach(table, np.uint32(base + 2 * n_edges + 1), np.uint32(v))
    if marks is not None:
        mark(marks, u, v, -1)
    return n_edges + 1


@helper
def _unlink(table: Ints, marks: Marks | None, base: int, n_edges: int, edge: int) -> int:
    """Remove an edge, and move the last one into its place."""
    last = n_edges - 1
    if marks is not None:
        u, v = _ends(table, base, edge)
        unmark(marks, u, v, -1)
    for side in range(2):
        gap, moved = np.uint32(base + 2 * edge + side), np.uint32(base + 2 * last + side)
        _detach(table, gap)
        if edge != last:
            after, before = np.uint32(table[moved, _AFTER]), np.uint32(table[moved, _BEFORE])
            table[gap, _AFTER], table[gap, _BEFORE] = after, before
            table[after, _BEFORE], table[before, _AFTER] = gap, gap
            table[gap, _NODE] = table[moved, _NODE]
    return last


@helper
def _ends(table: Ints, base: int, edge: int) -> tuple[_Node, _Node]:
    row = np.uint32(base + 2 * edge)
    return np.int64(table[row, _NODE]), np.int64(table[np.uint32(row + 1), _NODE])


@helper
def _linked(table: Ints, marks: Marks | None, u: _Node, v: _Node) -> tuple[bool, Any]:
    """Also return the length of the list that had to be searched."""
    if marks is not None and (is_exact(marks, u, v) or not is_marked(marks, u, v)):
        return is_marked(marks, u, v), 0
    if table[u, _DEGREE] > table[v, _DEGREE]:
        u, v = v, u
    half = np.uint32(table[u, _AFTER])
    while half != u and table[np.uint32(half ^ 1), _NODE] != v:
        half = np.uint32(table[half, _AFTER])
    return bool(half != u), np.int64(table[u, _DEGREE])


@helper
def _recount(table: Ints, base: int, n: int, n_edges: int, parent: Ints, members: Ints) -> int:
    """Recompute the components, and return the size of the largest.

    This is Rem's union-find. A parent is never younger than its child, so one pass flattens it.
    """
    for u in range(n):
        parent[u], members[u] = u, 0
    for row in range(base, base + 2 * n_edges, 2):
        a, b = np.uint32(table[np.uint32(row), _NODE]), np.uint32(table[np.uint32(row + 1), _NODE])
        while True:
            above_a, above_b = np.uint32(parent[a]), np.uint32(parent[b])
            low, high = min(above_a, above_b), max(above_a, above_b)
            child, other = (a, b) if above_a > above_b else (b, a)
            parent[child] = low
            if (high == child) | (high == low):
                break
            a, b = high, other
    largest = 0
    for u in range(n):
        root = np.uint32(parent[np.uint32(parent[u])])
        parent[u] = root
        members[root] += 1
        largest = max(largest, members[root])
    return largest


@helper
def _release(table: Ints, row: np.uint32, parent: Ints, members: Ints) -> None:
    """Take a leaf that is losing this edge out of its set, unless it is a union-find parent."""
    u, v = np.uint32(table[row, _NODE]), np.uint32(table[np.uint32(row + 1), _NODE])
    leaf = u if table[u, _DEGREE] == 1 else v
    if (table[leaf, _DEGREE] == 1) & (members[leaf] <= 1):
        root = np.uint32(parent[leaf])
        while parent[root] != root:
            root = np.uint32(parent[root])
        members[root] -= 1
        parent[leaf], members[leaf] = leaf, 1
