"""Time the rewired null against NetworkX's `double_edge_swap`, and show how it mixes.

    python benchmarks/rewiring.py FILE...

Both make the same number of swaps on the giant component, and are timed in CPU seconds.
NetworkX's has the easier job, since it need not keep the graph connected.
"""

import statistics
import sys
import time

import networkx as nx
import numpy as np

import spectrabc
from spectrabc_shared.jobs.spectra import SWEEPS
from spectrabc_worker.growth.rewiring import rewire
from spectrabc_worker.summaries.statistics import transitivity


def speed(edges, n_nodes):
    ours, theirs = [], []
    for seed in range(3):
        graph, started = nx.Graph(edges.tolist()), time.process_time()
        swaps = rewire(edges, n_nodes, seed, SWEEPS)[1]
        middle = time.process_time()
        nx.double_edge_swap(graph, swaps, 100 * swaps, seed)
        ours.append(middle - started)
        theirs.append(time.process_time() - middle)
    ours, theirs = statistics.median(ours), statistics.median(theirs)
    print(f"  {swaps:,} swaps: {ours:.4f} s against {theirs:.3f} s, {theirs / ours:.0f} times")


def mixing(edges, n_nodes):
    for sweeps in (2, 5, 10, SWEEPS, 5 * SWEEPS):
        chains = [rewire(edges, n_nodes, seed, sweeps) for seed in range(10)]
        kept = [each[3] / len(edges) for each in chains]
        closed = [transitivity(each[0], n_nodes) for each in chains]
        print(
            f"  {sweeps:>3} tries an edge: kept {np.mean(kept):.2%} (SD {np.std(kept):.2%}), "
            f"transitivity {np.mean(closed):.4f} (SD {np.std(closed):.4f})"
        )


if __name__ == "__main__":
    for path in sys.argv[1:]:
        network = spectrabc.read_network(path, giant_component=True)
        edges = np.array(network.edges)
        rewire(edges, network.n_nodes, 0, 1)  # Compile.
        print(f"{network.summary().name}: {network.n_nodes:,} nodes, {len(edges):,} edges")
        speed(edges, network.n_nodes)
        mixing(edges, network.n_nodes)
