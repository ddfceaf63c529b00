"""Random streams cheap enough to start one for every proposal.

The generator is SplitMix64 (Steele, Lea and Flood 2014). Building a NumPy `Generator` and
passing it to a kernel would cost about as much as growing a small network.
"""

import math

import numpy as np
from numpy.typing import NDArray

from spectrabc_shared.types import Floats
from spectrabc_worker.compiled import helper

Stream = NDArray[np.uint64]

# One seed serves a whole simulation; each stage derives an independent stream from it.
GROWTH, SCREENING, PROBES = 1, 2, 3
_STEP = np.uint64(0x9E3779B97F4A7C15)


@helper
def scramble(bits: np.uint64) -> np.uint64:
    bits = (bits ^ (bits >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    bits = (bits ^ (bits >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return bits ^ (bits >> np.uint64(31))


@helper
def _next_bits(stream: Stream) -> np.uint64:
    stream[0] += _STEP
    return scramble(stream[0])


@helper
def new_stream(seed: int, stage: int) -> Stream:
    stream = np.empty(1, np.uint64)
    stream[0] = seed
    stream[0] = _next_bits(stream) + np.uint64(stage)
    stream[0] = _next_bits(stream)
    return stream


@helper
def uniform(stream: Stream) -> float:
    """A draw from [0, 1)."""
    return _fraction(_next_bits(stream))


@helper
def peek(stream: Stream, ahead: int) -> float:
    """What the `ahead`th call of `uniform` from now will give."""
    return _fraction(scramble(stream[0] + np.uint64(ahead) * _STEP))


@helper
def _fraction(bits: np.uint64) -> float:
    return float(np.int64(bits >> np.uint64(11))) * 2.0**-53


@helper
def below(stream: Stream, n: int) -> int:
    """A draw from 0, ..., n - 1."""
    return int(uniform(stream) * n)


@helper
def shuffle(stream: Stream, items: NDArray[np.int32]) -> None:
    for i in range(1, len(items)):
        j = below(stream, i + 1)
        items[i], items[j] = items[j], items[i]


@helper
def poisson_table(mean: float) -> Floats:
    """The cumulative distribution for `poisson`, until the tail is below rounding error."""
    table = np.empty(int(mean + 9 * math.sqrt(mean)) + 16)
    log_chance, total = -mean, 0.0
    for k in range(len(table)):
        total += math.exp(log_chance)
        table[k] = total
        log_chance += math.log(mean / (k + 1))
    table[-1] = 1.0
    return table


@helper
def poisson(stream: Stream, table: Floats) -> int:
    draw, k = uniform(stream), 0
    while draw >= table[k]:
        k += 1
    return k
