"""The types that the numerics work on. They need NumPy alone, so the numerics run anywhere."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Longs = NDArray[np.int64]

Edges = NDArray[np.int32]
"""One row of two node numbers for each edge of a simple undirected graph."""

Grow = Callable[[int, Floats, int, int], Edges]
"""`grow(n_nodes, theta, seed, max_edges)`: the edges of one network, a function of its arguments.

`theta` follows the order of the model's parameters. Growth may stop as soon as it has more than
`max_edges` edges; the caller then discards the network.
"""

Scheme = Literal["detected", "giant", "uniform"]
Distance = Literal["adjacency", "laplacian"]
Scoring = Literal["fast", "exact"]
Device = Literal["auto", "cpu", "cuda"]


@dataclass(frozen=True)
class Observation:
    """How `genome_size` nodes are cut to `sample_size`."""

    scheme: Scheme
    genome_size: int
    sample_size: int
