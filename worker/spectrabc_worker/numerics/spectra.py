"""Sorted spectra, of the adjacency matrix or the normalised Laplacian: exact, or estimated."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from spectrabc_shared import limits
from spectrabc_shared.types import Distance, Edges, Floats
from spectrabc_worker.numerics import probing, quadrature
from spectrabc_worker.numerics.backend import Backend, CpuBackend
from spectrabc_worker.numerics.reduction import Matrix, is_bipartite, reduce

# Up to this size a dense solve is no dearer than an estimate, or than a trip to a device.
_DENSE = 160
_NEARLY_ONE = 1 - 2e-6  # Past this, only single precision keeps an eigenvalue from being 1.
_HOST = CpuBackend()


class Effort(NamedTuple):
    steps: int
    """Lanczos steps, which set the resolution."""
    blocks: int
    """Blocks of sixteen probes, a power of two. The noise falls with its square root."""
    cycles: bool
    """Whether to count triangles and squares, which takes out a third of the noise."""


FINEST = Effort(steps=400, blocks=8, cycles=True)


class Graph(NamedTuple):
    """A graph on its way to a spectrum: what is already solved, and the matrices that are not."""

    n_nodes: int
    n_edges: int
    solved: list[Floats]
    matrices: list[Matrix]
    seed: int
    distance: Distance

    @property
    def solvable(self) -> bool:
        return all(limits.is_solvable(matrix.size) for matrix in self.matrices)

    def spectrum(self, rest: Sequence[Floats]) -> Floats:
        """Join `solved` with the sorted eigenvalues of `matrices`."""
        if self.distance == "laplacian":
            rest = [_with_exact_ends(*pair) for pair in zip(rest, self.matrices, strict=True)]
        found = np.concatenate([*self.solved, *rest])
        values = np.zeros(self.n_nodes)
        if self.distance == "laplacian":
            values[: len(found)] = np.where(np.abs(found) > _NEARLY_ONE, np.sign(found), found)
            values = 1 - values
        elif self.n_edges:
            # The squares sum to twice the edges. Restoring that keeps the edge-count bound true.
            values[: len(found)] = found * np.sqrt(2 * self.n_edges / np.sum(found * found))
        values.sort()
        return values


def _with_exact_ends(values: Floats, matrix: Matrix) -> Floats:
    """A normalised component has 1 once, and -1 once if it is bipartite."""
    values = values.clip(-_NEARLY_ONE, _NEARLY_ONE)
    values[-1] = 1.0
    if is_bipartite(matrix.starts, matrix.neighbours):
        values[0] = -1.0
    return values


def prepare(edges: Edges, n_nodes: int, seed: int = 0, distance: Distance = "adjacency") -> Graph:
    """Reduce a graph and solve its small components. `seed` chooses the estimator's probes."""
    eigenvalues, matrices = reduce(edges, n_nodes, distance == "laplacian")
    solved = [eigenvalues, *(_HOST.eigenvalues(m) for m in matrices if m.size <= _DENSE)]
    large = [matrix for matrix in matrices if matrix.size > _DENSE]
    return Graph(n_nodes, len(edges), solved, large, seed, distance)


def best_spectrum(graph: Graph, backend: Backend) -> Floats:
    """Exact where a dense solve is affordable, and otherwise the finest estimate."""
    if graph.solvable:
        return exact_spectrum(graph, backend)
    return estimated_spectra([graph], FINEST, backend)[0]


def exact_spectrum(graph: Graph, backend: Backend) -> Floats:
    return graph.spectrum([backend.eigenvalues(matrix) for matrix in graph.matrices])


def estimated_spectra(graphs: Sequence[Graph], effort: Effort, backend: Backend) -> list[Floats]:
    batch = [
        probing.probe(matrix, effort.blocks, graph.seed)
        for graph in graphs
        for matrix in graph.matrices
    ]
    tridiagonals = iter(backend.lanczos(batch, effort.blocks, effort.steps))

    def eigenvalues(matrix: Matrix) -> Floats:
        values = quadrature.estimate(*next(tridiagonals), probing.traces(*matrix, effort.cycles))
        return backend.eigenvalues(matrix) if values is None else values

    return [graph.spectrum([eigenvalues(matrix) for matrix in graph.matrices]) for graph in graphs]


def padded(spectrum: Floats, n_nodes: int) -> Floats:
    """Either spectrum after adding isolated nodes, up to `n_nodes` in all."""
    return np.sort(np.concatenate([spectrum, np.zeros(n_nodes - len(spectrum))]))
