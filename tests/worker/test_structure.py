"""Exact counts, against NetworkX and against elimination over the rationals."""

from fractions import Fraction

import networkx as nx
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from spectrabc_worker.summaries import structure
from spectrabc_worker.summaries.statistics import transitivity
from spectrabc_worker.summaries.structure import giant_component, nullity

graphs = st.builds(
    nx.gnp_random_graph, st.integers(1, 18), st.floats(0, 1), seed=st.integers(0, 10**6)
)


def listed(graph):
    graph = nx.convert_node_labels_to_integers(graph)
    return np.array(list(graph.edges), np.int32).reshape(-1, 2), len(graph)


def rational_nullity(graph):
    rows, rank = [{v: Fraction(1) for v in graph[u]} for u in graph], 0
    while rows := [row for row in rows if row]:
        pivot_row, rank = rows.pop(), rank + 1
        column, pivot = next(iter(pivot_row.items()))
        for row in (row for row in rows if column in row):
            factor = row[column] / pivot
            for v, value in pivot_row.items():
                row[v] = row.get(v, 0) - factor * value
                if not row[v]:
                    del row[v]
    return len(graph) - rank


@given(graphs)
def test_counts_agree_with_plain_methods(graph):
    assert nullity(*listed(graph)) == rational_nullity(graph)
    assert transitivity(*listed(graph)) == pytest.approx(nx.transitivity(graph))
    nodes = sorted(max(nx.connected_components(graph), key=len))
    edges, n_nodes = giant_component(*listed(graph))
    assert n_nodes == len(nodes)
    assert [(nodes[u], nodes[v]) for u, v in edges] == [e for e in graph.edges if e[0] in nodes]


@given(graphs, st.data())
def test_duplicating_a_node_raises_m1_by_one(graph, data):
    original, copy = data.draw(st.sampled_from(list(graph))), len(graph)
    before = nullity(*listed(graph))
    graph.add_node(copy)
    graph.add_edges_from([(copy, partner) for partner in graph[original]])
    assert nullity(*listed(graph)) == before + 1


@pytest.mark.parametrize(
    ("graph", "expected"),
    [
        (nx.cycle_graph(1000), 2),
        (nx.cycle_graph(1002), 0),
        (nx.hypercube_graph(8), 70),
        (nx.grid_2d_graph(29, 44), 14),  # gcd(30, 45) - 1
        (nx.complete_graph(60), 0),
    ],
)
def test_known_nullities_of_graphs_with_no_leaf_or_twin(graph, expected):
    assert nullity(*listed(graph)) == expected


@pytest.mark.parametrize("closed", [False, True], ids=["peeled", "core"])
def test_m1_is_right_with_eigenvalues_within_rounding_of_1(closed):
    """The inverse of a triangular matrix with ones on diagonals 0, 1 and 3 grows exponentially."""
    n = 120
    graph = nx.Graph((i, n + i + k) for i in range(n) for k in (0, 1, 3) if i + k < n)
    if closed:  # Every eigenvalue is multiplied by 2, -1 and -1, and no leaf is left.
        graph = nx.tensor_product(graph, nx.complete_graph(3))
    gaps = np.abs(nx.normalized_laplacian_spectrum(graph) - 1)
    assert np.count_nonzero(gaps < 1e-13) >= 2
    assert nullity(*listed(graph)) == 0


def test_a_core_past_the_limit_is_not_counted(monkeypatch):
    monkeypatch.setattr(structure, "MAX_CORE_WORK", 99)
    assert nullity(*listed(nx.cycle_graph(10))) is None
    assert nullity(*listed(nx.path_graph(1001))) == 1


def test_a_trimmed_component_keeps_the_nodes_nearest_its_first():
    edges, n_nodes = giant_component(*listed(nx.cycle_graph(10)), at_most=5)
    assert (n_nodes, edges.tolist()) == (5, [[0, 1], [0, 4], [1, 2], [3, 4]])
