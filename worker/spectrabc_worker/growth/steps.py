"""The built-in models' steps, as parts for a user's growth function.

They call the built-in models' own code, and make the same draws. Each works in plain Python and
inside a Numba function. A step adds no node once the network is full, so none needs a guard.
"""

from collections.abc import Callable
from typing import NamedTuple, cast

import numpy as np
from numba import njit

from spectrabc_shared.types import Edges, Longs
from spectrabc_worker.compiled import streams
from spectrabc_worker.compiled.graphs import Ints
from spectrabc_worker.compiled.streams import Stream
from spectrabc_worker.growth.thorne_stumpf import _END, _duplicate, _link, _linked

_NODES, _EDGES = 0, 1
_LARGEST_MEAN = 10_000.0


def _step[F: Callable[..., object]](function: F) -> F:
    """Not a `kernel`: it calls another file's code, so it must not be cached by itself."""
    return cast(F, njit(function))


class Growing(NamedTuple):
    """A network under growth. The lists are as in `thorne_stumpf`."""

    ends: Ints
    after: Ints
    heads: Longs
    counts: Longs
    max_edges: int
    stream: Stream


@_step
def start(n_nodes: int, seed: int, max_edges: int) -> Growing:
    """Two linked nodes, 0 and 1."""
    if n_nodes < 2 or max_edges < 0:
        raise ValueError("start needs the growth function's own n_nodes and max_edges")
    room = 2 * (max_edges + n_nodes + 2)  # No step adds more edges than there are nodes.
    ends, after = np.empty(room, np.int32), np.empty(room, np.int32)
    heads = np.full(n_nodes, _END, np.int64)
    counts = np.array([2, _link(ends, after, heads, 0, 0, 1)], np.int64)
    return Growing(ends, after, heads, counts, max_edges, streams.new_stream(seed, streams.GROWTH))


@_step
def growing(net: Growing) -> bool:
    """Whether there is room for another node."""
    return bool(net.counts[_NODES] < len(net.heads) and net.counts[_EDGES] <= net.max_edges)


@_step
def size(net: Growing) -> int:
    """The nodes so far."""
    return int(net.counts[_NODES])


@_step
def edges(net: Growing) -> Edges:
    return net.ends[: 2 * net.counts[_EDGES]].reshape(net.counts[_EDGES], 2)


@_step
def chance(net: Growing, probability: float) -> bool:
    return streams.uniform(net.stream) < probability


@_step
def random_node(net: Growing) -> int:
    return streams.below(net.stream, size(net))


@_step
def duplicate(net: Growing, node: int, delta: float, alpha: float, share: float = 0.5) -> None:
    """Add a copy of `node`, linked to it with chance alpha.

    Each of the node's edges is lost from one of the two with chance delta. The original takes
    `share` of those losses: a half in DAC, and none in DA.
    """
    _check(net, node)
    if growing(net):
        new, lists, count = size(net), (net.ends, net.after, net.heads), net.counts[_EDGES]
        count = _duplicate(*lists, None, count, node, new, delta, delta * share, net.stream)
        if chance(net, alpha):
            count = _link(*lists, count, node, new)
        net.counts[_NODES], net.counts[_EDGES] = new + 1, count


@_step
def attach(net: Growing, m: float) -> None:
    """Add a node, and link it to Poisson(m) targets drawn in proportion to degree, as in LPA."""
    if not 0 <= m <= _LARGEST_MEAN:
        raise ValueError("attach needs m from 0 to 10,000")
    if growing(net):
        new, lists, count = size(net), (net.ends, net.after, net.heads), net.counts[_EDGES]
        older_ends = 2 * count
        for _ in range(streams.poisson(net.stream, streams.poisson_table(float(m)))):
            target = net.ends[streams.below(net.stream, older_ends)]
            if not _linked(*lists, target, new)[0]:
                count = _link(*lists, count, target, new)
        net.counts[_NODES], net.counts[_EDGES] = new + 1, count


@_step
def link(net: Growing, u: int, v: int) -> None:
    """Link two nodes, unless that would make a loop or repeat an edge."""
    _check(net, u)
    _check(net, v)
    lists, count = (net.ends, net.after, net.heads), net.counts[_EDGES]
    if count <= net.max_edges and u != v and not _linked(*lists, u, v)[0]:
        net.counts[_EDGES] = _link(*lists, count, u, v)


@_step
def _check(net: Growing, node: int) -> None:
    if not 0 <= node < size(net):
        raise IndexError("a step was given a node that the network does not have yet")
