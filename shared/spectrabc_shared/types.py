"""The types that the numerics work on. They need NumPy alone, so the numerics run anywhere."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Literal

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Longs = NDArray[np.int64]

Edges = NDArray[np.int32]
"""One row of two node numbers for each edge of a simple undirected graph."""

Pooled = NDArray[np.int32]
"""The edges of several screens together, with a third column whose bit k is set if screen k
reported that edge. They are stored and sent as one network's edges are, until a `Sample` splits
them."""

Grow = Callable[[int, Floats, int, int], Edges]
"""`grow(n_nodes, theta, seed, max_edges)`: the edges of one network, a function of its arguments.

`theta` follows the order of the model's parameters. Growth may stop as soon as it has more than
`max_edges` edges; the caller then discards the network.
"""

Assay = Callable[[Edges, int, Floats, int], Edges]
"""`assay(edges, n_nodes, theta, seed)`: the simple graph that an experiment would report.

`theta` starts with the assay's own parameters, in order.
"""

Scheme = Literal["detected", "giant", "uniform", "pooled"]
Scoring = Literal["fast", "exact"]
Device = Literal["auto", "cpu", "cuda"]
Kernel = Literal["full", "local", "diagonal"]
ModelMove = Literal["balanced", "uniform"]


@dataclass(frozen=True)
class Screen:
    """One of several that are fitted together."""

    edges: int
    sensitivity: tuple[float, float] = (1e-3, 1.0)
    """The limits of its log-uniform prior."""


@dataclass(frozen=True)
class Observation:
    """How a network of `genome_size` nodes is assayed, and then cut to `sample_size`."""

    scheme: Scheme
    genome_size: int
    sample_size: int
    version: int = 1
    assay: str = "perfect"
    assay_version: int = 1
    edge_limit: int | None = None
    """The prior's limit on the whole network's edges. None if the assay reports the true edges."""
    baits: int | None = None
    """How many of the data's proteins were a bait, where the file says so."""
    screens: tuple[Screen, ...] = ()
    """Those of the `pooled` scheme, whose sample is the whole genome with all their reports."""

    @property
    def perfect(self) -> bool:
        return self.edge_limit is None

    @property
    def max_mean_degree(self) -> float | None:
        return self.edge_limit and 2 * self.edge_limit / self.genome_size

    def whole_edges(self, sample_edges: float) -> float:
        """The whole network's edges, if the sample were uniform and the assay perfect."""
        return sample_edges * (self.genome_size / self.sample_size) ** 2


@dataclass(eq=False)
class Sample:
    """The data or a simulation of them. `seed` is for any randomness in summarising it."""

    edges: Edges
    n_nodes: int
    seed: int = 0
    found_by: NDArray[np.int32] | None = field(default=None, init=False)
    """The third column, if it was given `Pooled` edges."""

    def __post_init__(self) -> None:
        if self.edges.shape[1:] == (3,):
            self.edges, self.found_by = self.edges[:, :2].copy(), self.edges[:, 2].copy()
