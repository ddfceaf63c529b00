"""The networks to time. NetworkX grows them, so that none comes from a model under test."""

from dataclasses import dataclass
from pathlib import Path

import networkx as nx
import numpy as np

MEAN_DEGREE = {"sparse": 6, "dense": 20}  # Roughly, and before sampling.
_SCREENS, _SENSITIVITY = 3, 0.4


@dataclass(frozen=True)
class Shape:
    nodes: int
    density: str
    percent: int
    """The share of the genome that the file holds."""

    def __str__(self):
        return f"{self.nodes}-{self.density}-{self.percent}%"

    @property
    def genome_size(self):
        return self.nodes * 100 // self.percent


def network_file(shape, seed, folder):
    """Two tab-separated columns, written on first use."""
    path = Path(folder) / f"{shape}-seed{seed}.tsv".replace("%", "")
    if not path.exists():
        edges = _screened(np.array(_grown(shape, seed).edges), shape, seed)
        np.savetxt(partial := path.with_suffix(".part"), edges, fmt="P%d", delimiter="\t")
        partial.rename(path)
    return path


def screen_files(whole, seed):
    """Independent screens, each of which finds a share of the edges in the file `whole`."""
    lines, rng = np.array(whole.read_text().splitlines(keepends=True)), np.random.default_rng(seed)
    paths = [whole.with_stem(f"{whole.stem}-screen{k + 1}") for k in range(_SCREENS)]
    for path in paths:
        path.write_text("".join(lines[rng.random(len(lines)) < _SENSITIVITY]))
    return paths


def _grown(shape, seed):
    """Neither generator leaves a node without a partner."""
    if shape.density == "sparse":
        return nx.duplication_divergence_graph(shape.genome_size, 0.4, seed=seed)
    return nx.powerlaw_cluster_graph(shape.genome_size, MEAN_DEGREE["dense"] // 2, 0.1, seed=seed)


def _screened(edges, shape, seed):
    """Screen nodes in random order until enough of them have a screened partner."""
    turn = np.random.default_rng(seed).permutation(shape.genome_size)
    seen, detected = turn[edges].max(axis=1), np.full(shape.genome_size, shape.genome_size)
    np.minimum.at(detected, edges, seen[:, None])
    return edges[seen <= np.sort(detected)[shape.nodes - 1]]
