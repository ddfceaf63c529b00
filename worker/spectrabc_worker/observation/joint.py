"""Several screens of one network, each through an assay of its own.

Each screen is the imperfect one of `assay.py`, among a random `screened_share` of the proteins.
The screens share each interaction's detectability d, so that one with activities a and a' at its
ends is found at the rate d^loading (a + a'), with the screen's own `loading`. log d is normal with
SD `detectability_spread`. The share `protein_effect` of its variance comes from the two proteins,
and the rest from the pair.

A screen goes on until it has as many reports as the data's, so its sensitivity is an outcome and
not a parameter. That is exact conditioning, under a log-uniform prior: a screen with t true reports
among n tested interactions has sensitivity t / n, and the prior chance of that, 1 / t, is the same
for every network. So no weight is needed, and only the prior's limits reject anything.
"""

import math
from collections.abc import Sequence
from statistics import NormalDist
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from spectrabc_shared.types import Edges, Floats, Pooled, Screen
from spectrabc_worker.compiled import helper, kernel
from spectrabc_worker.compiled.streams import PROBES, Stream, below, new_stream, scramble, uniform
from spectrabc_worker.observation.assay import LEVELS

_DETECTABILITY, _FIRST_SCREEN = PROBES + 2, PROBES + 3  # Each screen has a stream of its own.
_SHARED, _OWN = 2, 5  # `theta` has the shared parameters, and then each screen's.
_FINE = 1024  # Levels of detectability. Overlaps depend on its tail, which fewer would cut short.
_PATIENCE = 20  # Draws for each false report, after which the screen has run out of pairs.

_ACTIVITY_SCORES, _FINE_SCORES = (
    np.array([NormalDist().inv_cdf((k + 0.5) / n) for k in range(n)]) for n in (LEVELS, _FINE)
)

Ranks = NDArray[np.uint16]


class Outcome(NamedTuple):
    """Of one screen. `reports` are too few if it ran out of interactions to find."""

    reports: Edges
    true: int
    """So many of the first reports were found in the network, and not invented."""
    tested: int

    @property
    def sensitivity(self) -> float:
        return self.true / max(self.tested, 1)


class Screening:
    """One network with its detectabilities, ready to be screened."""

    def __init__(self, edges: Edges, n_nodes: int, theta: Floats, seed: int):
        self._network = edges, *_ranks(n_nodes, len(edges), seed)
        (self._spread, self._protein_effect), self._own = theta[:_SHARED], theta[_SHARED:]
        self._seed = seed

    def run(self, like: int, size: int, number: int) -> Outcome:
        """`size` reports, with the parameters of screen `like`. Screens of different `number`
        choose their proteins and baits independently."""
        *own, loading = self._own[_OWN * like : _OWN * (like + 1)]
        variances = np.array([self._protein_effect / 2, 1 - self._protein_effect])
        ease = np.exp(np.outer(loading * self._spread * np.sqrt(variances), _FINE_SCORES))
        stream = self._seed, _FIRST_SCREEN + number
        return Outcome(*_screen(*self._network, ease, *stream, size, *own))


def report(
    edges: Edges, n_nodes: int, theta: Floats, seed: int, screens: Sequence[Screen]
) -> Pooled:
    """Empty if a screen cannot reach its size with a sensitivity that its prior allows."""
    screening, found = Screening(edges, n_nodes, theta, seed), []
    for k, screen in enumerate(screens):
        outcome, (least, most) = screening.run(k, screen.edges, k), screen.sensitivity
        if len(outcome.reports) < screen.edges or not least <= outcome.sensitivity <= most:
            return np.empty((0, 3), np.int32)
        found.append(outcome.reports)
    return pool(found)


def yields(screening: Screening, screens: Sequence[Screen]) -> dict[str, Floats]:
    """By screen: its sensitivity, its true reports, and the true interactions that one more like
    it would add to those of all."""
    done = [screening.run(k, each.edges, k) for k, each in enumerate(screens)]
    more = [screening.run(k, each.edges, len(screens) + k) for k, each in enumerate(screens)]
    known = pool([each.reports for each in done])[:, :2]
    return {
        "sensitivity": np.array([each.sensitivity for each in done]),
        "true_reports": np.array([each.true for each in done], float),
        "new_interactions": np.array(
            [len(pool([known, each.reports[: each.true]])) - len(known) for each in more], float
        ),
    }


def pool(reports: Sequence[Edges]) -> Pooled:
    return _pool(np.concatenate(reports), np.cumsum([len(each) for each in reports]))


@kernel
def _ranks(n_nodes: int, n_edges: int, seed: int) -> tuple[Ranks, Ranks]:
    """How easy each protein and each pair is for all screens, as one of the `_FINE` levels."""
    ranks, stream = np.empty(n_nodes + n_edges, np.uint16), new_stream(seed, _DETECTABILITY)
    for k in range(len(ranks)):
        ranks[k] = below(stream, _FINE)
    return ranks[:n_nodes], ranks[n_nodes:]


@kernel
def _screen(
    edges: Edges,
    of_proteins: Ranks,
    of_pairs: Ranks,
    ease: Floats,
    seed: int,
    stage: int,
    size: int,
    false_share: float,
    bait_share: float,
    bait_spread: float,
    screened_share: float,
) -> tuple[Edges, int, int]:
    """`ease` has the factor that each rank gives a rate: a row for proteins, and one for pairs."""
    stream, levels, n_nodes = new_stream(seed, stage), np.zeros(LEVELS + 1), len(of_proteins)
    levels[:LEVELS] = np.exp(bait_spread * _ACTIVITY_SCORES)
    # A protein that was not screened makes any sum of activities negative.
    activity, total = np.empty(n_nodes), 0.0
    screened, cumulative, n_screened = np.empty(n_nodes, np.int32), np.empty(n_nodes), np.uint32(0)
    per_level = LEVELS / (screened_share * bait_share)
    for node in range(n_nodes):  # One draw says whether it is screened, a bait, and how active.
        draw = uniform(stream)
        own = levels[np.uint32(min(draw * per_level, LEVELS))]
        activity[node], total = own if draw < screened_share else -math.inf, total + own
        screened[n_screened], cumulative[n_screened] = node, total
        n_screened += np.uint32(draw < screened_share)

    tested, n_tested = np.empty(len(edges), np.int32), np.uint32(0)
    for e in range(len(edges)):  # Always written, and kept by a count, to avoid a branch.
        ends = activity[np.uint32(edges[e, 0])] + activity[np.uint32(edges[e, 1])]
        tested[n_tested] = e
        n_tested += np.uint32(ends > 0)
    rates = np.empty(n_tested)
    for k in range(n_tested):
        pair = np.uint32(tested[k])
        u, v = np.uint32(edges[pair, 0]), np.uint32(edges[pair, 1])
        shared = ease[0, of_proteins[u]] * ease[0, of_proteins[v]] * ease[1, of_pairs[pair]]
        rates[k] = (activity[u] + activity[v]) * shared

    reports, n_true = (
        np.empty((size, 2), np.int32),
        size - int(size * false_share + uniform(stream)),
    )
    found = _first_found(tested[:n_tested], rates, n_true, stream)
    table, count = _table(size), 0
    for e in found:
        count += _place(table, reports, count, edges[e, 0], edges[e, 1]) == count
    for _ in range(_PATIENCE * (size - n_true) if len(found) == n_true and total else 0):
        bait = screened[_drawn(cumulative[:n_screened], stream)]
        prey = screened[below(stream, int(n_screened))]
        if bait != prey:
            count += _place(table, reports, count, bait, prey) == count
        if count == size:
            break
    return reports[:count], len(found), int(n_tested)


@helper
def _first_found(items: Edges, rates: Floats, wanted: int, stream: Stream) -> Edges:
    """Those whose exponential clocks ring first, which is to draw by rate without replacement.

    A repeat is drawn again. Once that has cost as much as a pass, the items found are removed.
    This overwrites its arguments.
    """
    wanted, count, left = min(wanted, len(items)), 0, len(items)
    found, cumulative = np.empty(wanted, np.int32), np.empty(left)
    while count < wanted:
        kept, total = np.uint32(0), 0.0
        for k in range(left):
            total += rates[k]
            items[kept], rates[kept], cumulative[kept] = items[k], rates[k], total
            kept += np.uint32(rates[k] > 0)
        left, repeats = len(items[:kept]), 0
        while count < wanted and repeats <= left // 32:
            place = _drawn(cumulative[:left], stream)
            if rates[place] > 0:
                found[count], rates[place], count = items[place], 0.0, count + 1
            else:
                repeats += 1
    return found


@helper
def _drawn(cumulative: Floats, stream: Stream) -> np.uint64:
    wanted, place, span = uniform(stream) * cumulative[-1], np.uint64(0), np.uint64(len(cumulative))
    while span > 1:  # A binary search without a branch to mispredict.
        half = span >> np.uint64(1)
        place += half * np.uint64(cumulative[place + half - np.uint64(1)] <= wanted)
        span -= half
    return place


@kernel
def _pool(reports: Edges, stops: Edges) -> Pooled:
    """Screen k's reports end at `stops[k]`."""
    pooled, table = np.zeros((len(reports), 3), np.int32), _table(len(reports))
    count, screen = 0, 0
    for k in range(len(reports)):
        while k >= stops[screen]:
            screen += 1
        row = _place(table, pooled, count, reports[k, 0], reports[k, 1])
        pooled[row, 2] |= 1 << screen
        count += row == count
    return pooled[:count]


@helper
def _table(n_pairs: int) -> Edges:
    size = 4
    while size < 4 * n_pairs:
        size *= 2
    return np.zeros(size, np.int32)


@helper
def _place(table: Edges, rows: Edges, count: int, u: int, v: int) -> int:
    """The pair's row. A new pair is written to row `count`. The table holds rows plus 1."""
    low, high, last = min(u, v), max(u, v), np.uint64(len(table) - 1)
    slot = scramble(np.uint64(low) << np.uint64(32) | np.uint64(high)) & last
    while table[slot]:
        row = table[slot] - 1
        if rows[row, 0] == low and rows[row, 1] == high:
            return int(row)
        slot = (slot + np.uint64(1)) & last
    rows[count, 0], rows[count, 1], table[slot] = low, high, count + 1
    return count
