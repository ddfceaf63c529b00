"""The growth models of Thorne and Stumpf (2012), each in time linear in its edges.

Every network starts from two linked nodes and gains one node a step. A draw that would repeat an
edge or make a loop is skipped, not redrawn. Edge e has the half-edges 2e and 2e + 1, and `ends[h]`
is the node at half-edge h, so a uniform half-edge picks a node in proportion to its degree.

A node's half-edges form a list, newest first, so moving one is O(1). `heads[u]` packs the list's
first two entries, and `after[h]` is the entry two places after h. A walk therefore has two reads
under way at once, where a plain list would wait for each in turn.
"""

from typing import Any

import numpy as np

from spectrabc_shared.types import Edges, Floats, Longs
from spectrabc_worker.compiled import helper, kernel, streams
from spectrabc_worker.compiled.graphs import Ints
from spectrabc_worker.compiled.marks import Marks, is_exact, is_marked, mark, unmark
from spectrabc_worker.compiled.prefetching import prefetch
from spectrabc_worker.compiled.streams import Stream, below, peek, uniform

_END = -1  # As 64 bits it is also the heads of an empty list.
_CACHED = 100_000  # Past so many edges, it pays to fetch the ends of later draws early.
_AHEAD = 8  # In draws.

Lists = tuple[Ints, Ints, Longs]  # ends, after and heads.
Chances = tuple[float, float, float, float]  # delta, the part of it that moves, alpha and p.


def grow_da(n_nodes: int, theta: Floats, seed: int, max_edges: int) -> Edges:
    """Copy a random node, losing each edge with chance delta. Link the two with chance alpha."""
    delta, alpha = theta
    return _grow_mixture(n_nodes, seed, max_edges, delta, 0.0, alpha, 1.0, 0.0, False)


def grow_dac(n_nodes: int, theta: Floats, seed: int, max_edges: int) -> Edges:
    """As DA, but a lost edge is equally likely to be the original's or the copy's."""
    delta, alpha = theta
    return _grow_mixture(n_nodes, seed, max_edges, delta, 0.5, alpha, 1.0, 0.0, False)


def grow_lpa(n_nodes: int, theta: Floats, seed: int, max_edges: int) -> Edges:
    """Link the new node to Poisson(m) targets, drawn in proportion to degree before the step."""
    (m,) = theta
    return _grow_mixture(n_nodes, seed, max_edges, 0.0, 0.0, 0.0, 0.0, m, True)


def grow_dacl(n_nodes: int, theta: Floats, seed: int, max_edges: int) -> Edges:
    """A DAC step with chance p, else an LPA step."""
    delta, alpha, p, m = theta
    return _grow_mixture(n_nodes, seed, max_edges, delta, 0.5, alpha, p, m, True)


def grow_dacr(n_nodes: int, theta: Floats, seed: int, max_edges: int) -> Edges:
    """A DAC step with chance p, else a new node and Poisson(m) edges between uniform pairs."""
    delta, alpha, p, m = theta
    return _grow_mixture(n_nodes, seed, max_edges, delta, 0.5, alpha, p, m, False)


def grow_sf(n_nodes: int, theta: Floats, seed: int, max_edges: int) -> Edges:
    """Poisson(m) times, link the new node to an end of an older edge drawn by weight.

    An edge starts at weight 1, and gains omega each time that it gives a new link.
    """
    m, omega = theta
    return _grow_sf(_storage(n_nodes, max_edges, m), n_nodes, seed, max_edges, m, omega)


def _grow_mixture(n_nodes: int, seed: int, max_edges: int, *step: Any) -> Edges:
    delta, original_share, alpha, p, m, preferential = step
    chances = delta, delta * original_share, alpha, p
    return _mix(
        _storage(n_nodes, max_edges, m),
        n_nodes,
        seed,
        max_edges,
        chances,
        m,
        preferential or p == 1,
    )


def _storage(n_nodes: int, max_edges: int, m: float) -> Ints:
    """For `_parts`, with room for one step past `max_edges`, which `poisson_table` bounds.

    Unlike Numba, NumPy asks for huge pages for large arrays. That halves the cost of an edge in a
    network of a million, where most reads would otherwise miss the processor's page table cache.
    """
    return np.empty(4 * (max_edges + n_nodes + int(m + 9 * m**0.5) + 18) + 2 * n_nodes, np.int32)


@helper
def _parts(storage: Ints, n_nodes: int) -> tuple[Ints, Ints, Ints]:
    """Two numbers for each node, and then two arrays with a place for each half-edge."""
    middle = len(storage) // 2 + n_nodes
    return storage[: 2 * n_nodes], storage[2 * n_nodes : middle], storage[middle:]


@kernel
def _grow_sf(
    storage: Ints, n_nodes: int, seed: int, max_edges: int, m: float, omega: float
) -> Edges:
    """Each link records the ends of the edge that it reinforced, so any record is a draw by gain.

    Records follow the edges in one array, so that either kind of draw takes one read.
    """
    counts, stream = streams.poisson_table(m), streams.new_stream(seed, streams.GROWTH)
    last_partner, edges, _ = _parts(storage, n_nodes)
    last_partner[:], ends, records = _END, storage[2 * n_nodes :], len(edges)
    ends[0], ends[1], n_edges, per_omega = 0, 1, 1, 2 / max(omega, 1e-9)
    lead = int(_AHEAD * m / (m + 1))  # The edges that so many draws add.
    for new in range(2, n_nodes):
        if n_edges > max_edges:
            break
        older = n_edges
        k, quantile = 0, uniform(stream)
        while quantile >= counts[np.uint32(k)]:  # A Poisson number of times.
            k += 1
            if n_edges > _CACHED:
                later = peek(stream, _AHEAD), older + lead * (m < _AHEAD), n_edges + lead
                prefetch(ends, _weighted_end(*later, omega, per_omega, records))
            half = _weighted_end(uniform(stream), older, n_edges, omega, per_omega, records)
            target, other = np.uint32(ends[np.uint32(half)]), ends[np.uint32(half ^ 1)]
            edge, record = 2 * n_edges, records + 2 * n_edges
            ends[np.uint32(edge)], ends[np.uint32(edge + 1)] = new, target
            ends[np.uint32(record)], ends[np.uint32(record + 1)] = target, other
            if last_partner[target] != new:
                last_partner[target] = new
                n_edges += 1
    return edges[: 2 * n_edges].reshape(n_edges, 2)


@helper
def _weighted_end(
    quantile: float, older: int, n_edges: int, omega: float, per_omega: float, records: int
) -> Any:
    """One random number picks both the edge and its end."""
    draw = quantile * (older + omega * (n_edges - 1))
    added = int((draw - older) * per_omega)
    repeat = records + 2 * (1 + min(max(added, 0) >> 1, n_edges - 2)) + (added & 1)
    return _choose(-np.int64(draw < older), np.int64(2 * draw), np.int64(repeat))


@kernel
def _mix(
    storage: Ints,
    n_nodes: int,
    seed: int,
    max_edges: int,
    chances: Chances,
    m: float,
    preferential: bool,
) -> Edges:
    """Duplicate with chance p; else add edges, by degree if `preferential` or else uniformly."""
    counts, stream = streams.poisson_table(m), streams.new_stream(seed, streams.GROWTH)
    heads, ends, after = _parts(storage, n_nodes)
    heads[:] = _END
    lists = ends, after, heads.view(np.int64)
    zero: Any = np.int64(0)  # Literals would have each helper compiled again.
    size, n_edges, words = zero + 2, _link(*lists, zero, zero, zero + 1), 1
    if preferential:
        size, n_edges = _add_nodes(lists, None, size, n_edges, max_edges, chances, counts, stream)
    while size < n_nodes and n_edges <= max_edges:
        marks, words = np.zeros((n_nodes, words), np.uint64), 2 * words
        for edge in range(n_edges):
            mark(marks, ends[np.uint32(2 * edge)], ends[np.uint32(2 * edge + 1)], -1)
        size, n_edges = _add_nodes(lists, marks, size, n_edges, max_edges, chances, counts, stream)
    return ends[: 2 * n_edges].reshape(n_edges, 2)


@helper
def _add_nodes(
    lists: Lists,
    marks: Marks | None,
    size: int,
    n_edges: int,
    max_edges: int,
    chances: Chances,
    counts: Floats,
    stream: Stream,
) -> tuple[int, int]:
    """Grow from `size` nodes, and return the nodes and edges. Without `marks`, attach by degree.

    It returns early once walking has cost as much as making wider marks would. A Poisson count is
    found by the loop that spends it, since a second loop's exit would be mispredicted too.
    """
    (ends, after, heads), (delta, moved, alpha, p), walked = lists, chances, 0
    for new in range(size, len(heads)):
        if n_edges > max_edges or (marks is not None and walked > n_edges + marks.size):
            return new, n_edges
        duplicates, draw, k = uniform(stream) < p, uniform(stream), 0
        if duplicates:
            original = int(draw * new)
            n_edges = _duplicate(
                ends, after, heads, marks, n_edges, original, new, delta, moved, stream
            )
            if uniform(stream) < alpha:
                n_edges = _link(ends, after, heads, n_edges, original, new)
                if marks is not None:
                    mark(marks, original, new, -1)
        elif marks is None:
            older_ends = 2 * n_edges
            while draw >= counts[np.uint32(k)]:
                k += 1
                if n_edges > _CACHED:  # A few edges more will not move it far.
                    prefetch(ends, int(peek(stream, _AHEAD) * 2 * n_edges))
                target = ends[np.uint32(below(stream, older_ends))]
                if _unpacked(heads[np.uint32(target)])[0] < older_ends:  # Not yet linked to new.
                    n_edges = _link(ends, after, heads, n_edges, target, new)
        else:
            while draw >= counts[np.uint32(k)]:
                k += 1
                u, v = below(stream, new + 1), below(stream, new + 1)
                linked = is_marked(marks, u, v)
                if linked and not is_exact(marks, u, v):
                    linked, steps = _linked(ends, after, heads, u, v)
                    walked += steps
                if u != v and not linked:
                    n_edges = _link(ends, after, heads, n_edges, u, v)
                    mark(marks, u, v, -1)
    return len(heads), n_edges


# Unsigned indices skip Numba's check for negative ones. These are the hottest loops of a fit.


@helper
def _pushed(heads: Any, half: Any) -> Any:
    return heads << 32 | half


@helper
def _link(ends: Ints, after: Ints, heads: Longs, n_edges: int, u: int, v: int) -> int:
    for half, end in (2 * n_edges, np.int64(u)), (2 * n_edges + 1, np.int64(v)):
        at, node = np.uint32(half), np.uint32(end)
        ends[at], after[at], heads[node] = node, heads[node] >> 32, _pushed(heads[node], at)
    return n_edges + 1


@helper
def _linked(ends: Ints, after: Ints, heads: Longs, u: int, v: int) -> tuple[bool, int]:
    """Walk both lists together, so that the shorter one sets the cost, and count the steps."""
    at_u, next_u = _unpacked(heads[np.uint32(u)])
    at_v, next_v = _unpacked(heads[np.uint32(v)])
    steps = 0
    while at_u != _END and at_v != _END:
        if ends[np.uint32(at_u ^ 1)] == v or ends[np.uint32(at_v ^ 1)] == u:
            return True, steps
        at_u, next_u = next_u, after[np.uint32(at_u)]
        at_v, next_v, steps = next_v, after[np.uint32(at_v)], steps + 1
    return False, steps


@helper
def _unpacked(heads: Any) -> tuple[Any, Any]:
    return np.int64(np.int32(heads)), heads >> 32


@helper
def _duplicate(
    ends: Ints,
    after: Ints,
    heads: Longs,
    marks: Marks | None,
    n_edges: int,
    original: int,
    new: int,
    delta: float,
    moved: float,
    stream: Stream,
) -> int:
    """Give each edge of `original` to `new` alone (chance `moved`) or to both (1 - delta).

    Random outcomes defeat branch prediction. So the copied edge is always written, and bit masks
    decide whether it is kept.
    """
    (half, following), of_original, of_new = _unpacked(heads[np.uint32(original)]), _END, _END
    while half != _END:
        at, draw = np.uint32(half), uniform(stream)
        partner, third = np.uint32(ends[np.uint32(half ^ 1)]), np.int64(after[at])
        prefetch(after, third)
        prefetch(ends, third)
        moves, copies = -np.int64(draw < moved), -np.int64(draw >= delta)

        ends[at] = _choose(moves, new, original)
        after[at] = _choose(moves, of_new, of_original) >> 32
        of_new = _choose(moves, _pushed(of_new, half), of_new)
        of_original = _choose(moves, of_original, _pushed(of_original, half))

        at_new, at_partner = np.uint32(2 * n_edges), np.uint32(2 * n_edges + 1)
        of_partner = heads[partner]
        ends[at_new], after[at_new] = new, of_new >> 32
        ends[at_partner], after[at_partner] = partner, of_partner >> 32
        of_new = _choose(copies, _pushed(of_new, at_new), of_new)
        heads[partner] = _choose(copies, _pushed(of_partner, at_partner), of_partner)
        n_edges += int(draw >= delta)
        half, following = following, third

        if marks is not None:
            mark(marks, partner, new, moves | copies)
            if is_exact(marks, original, 0) and moves:  # Otherwise no pair of the original's is.
                unmark(marks, original, partner, moves)
    heads[np.uint32(original)], heads[np.uint32(new)] = of_original, of_new
    return n_edges


@helper
def _choose(mask: Any, if_set: Any, otherwise: Any) -> Any:
    """A choice between integers without a branch; `mask` is 0 or -1."""
    return otherwise ^ ((otherwise ^ if_set) & mask)
