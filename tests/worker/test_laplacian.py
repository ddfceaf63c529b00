import networkx as nx
import numpy as np
import pytest
from hypothesis import given

import spectrabc
from spectrabc_shared.problem.distances import EDGE_FACTOR
from spectrabc_worker.distances.base import make_scorer
from spectrabc_worker.distances.duality import moment_bound
from spectrabc_worker.distances.spectral import ADJACENCY
from spectrabc_worker.spectra.eigenvalues import (
    Graph,
    Precision,
    estimated_spectra,
    exact_spectrum,
)
from spectrabc_worker.spectra.reduction import unreduced
from tests.statistics import Z
from tests.worker.test_scoring import BACKEND, GRAPHS, N, samples, small_graphs


def as_graph(edges, n_nodes):
    graph = nx.empty_graph(n_nodes)
    graph.add_edges_from(edges.tolist())
    return graph


def reference(edges, n_nodes):
    return np.sort(nx.normalized_laplacian_spectrum(as_graph(edges, n_nodes)))


def laplacian(edges, n_nodes, seed=0):
    return Graph(edges, n_nodes, seed, normalised=True)


@given(small_graphs())
def test_any_small_graph_matches_networkx(edges):
    found = exact_spectrum(laplacian(edges, 12), BACKEND)
    assert np.abs(found - reference(edges, 12)).max() < 1e-5


@pytest.mark.parametrize("name", GRAPHS)
def test_awkward_graphs_match_networkx_with_exact_counts_at_0_and_2(name):
    graph, whole = laplacian(GRAPHS[name], N), as_graph(GRAPHS[name], N)
    parts = [whole.subgraph(nodes) for nodes in nx.connected_components(whole)]
    exact, expected = exact_spectrum(graph, BACKEND), reference(GRAPHS[name], N)
    (estimate,) = estimated_spectra([graph], Precision(80, 4, cycles=True), BACKEND)
    assert np.abs(exact - expected).max() < 1e-4
    assert ADJACENCY.between(estimate, expected) < 0.1
    for spectrum in (exact, estimate):
        assert np.sum(spectrum == 0) == len(parts)
        assert np.sum(spectrum == 2) == sum(len(p) > 1 and nx.is_bipartite(p) for p in parts)
    other = reference(spectrabc.simulate("DACL", N, seed=6), N)
    assert moment_bound(graph, estimate, other) <= ADJACENCY.between(expected, other)


@pytest.mark.slow
def test_fast_scoring_is_accurate_near_epsilon_and_exact_scoring_loses_nothing():
    data, epsilon = next(samples(1, 0)), 0.5
    observed = reference(data, 706)
    fast, exact = (
        make_scorer("laplacian", observed, (len(observed), len(data)), epsilon, way, BACKEND)
        for way in ("fast", "exact")
    )
    graphs = [
        Graph(sample, fast.target.n_nodes, seed, fast.distance.normalised)
        for seed, sample in enumerate(samples(400, 1))
    ]
    distances, estimates = np.array(exact.measure(graphs)), np.array(fast.score(graphs))
    near = np.abs(distances / epsilon - 1) < 0.2
    errors = estimates[near] / distances[near] - 1
    assert near.sum() > 30
    assert abs(errors.mean()) < 0.015
    assert errors.std() < 0.04
    assert np.isinf(estimates[distances > 4 * epsilon]).all()
    assert np.array_equal(np.array(exact.score(graphs[:80])) <= epsilon, distances[:80] <= epsilon)


def test_the_cap_on_edges_is_the_only_bound():
    scorer = make_scorer(
        "laplacian", reference(GRAPHS["path"], N), (N, N - 1), 0.01, "fast", BACKEND
    )
    most = EDGE_FACTOR * (N - 1)
    assert [scorer.admits(GRAPHS["clique"][:n]) for n in (0, most, most + 1)] == [True, True, False]


@pytest.mark.slow
@pytest.mark.usefixtures("without_pool")
def test_a_fit_recovers_known_parameters_and_its_two_scorings_agree():
    truth = {"delta": 0.45, "alpha": 0.3}
    data = spectrabc.simulate("DAC", 400, truth, seed=1)
    options = {"genome_size": 400, "screened": 400, "models": ["DAC"], "distance": "laplacian"}
    options |= {"assay": "perfect", "check": False}
    fast, exact = (
        spectrabc.fit(
            data, scoring=way, seed=seed, particles=200, epsilon=0.6, progress=False, **options
        ).models["DAC"]
        for seed, way in enumerate(["fast", "exact"])
    )
    for name, value in truth.items():
        ours, theirs = fast.parameters[name], exact.parameters[name]
        assert ours.lower < value < ours.upper
        assert ours.upper - ours.lower < 0.4
        assert abs(ours.mean - theirs.mean) < Z * np.hypot(
            ours.standard_error, theirs.standard_error
        )


@given(small_graphs())
def test_the_unreduced_matrix_has_the_same_spectrum_and_the_stated_traces(edges):
    (starts, neighbours, weights), traces = unreduced(edges, 12, True)
    rows, dense = np.repeat(np.arange(12), np.diff(starts)), np.zeros((12, 12))
    np.add.at(dense, (rows, neighbours), np.sqrt(weights[rows] * weights[neighbours]))
    values = np.linalg.eigvalsh(dense)
    assert 1 - values[::-1] == pytest.approx(reference(edges, 12), abs=1e-5)
    assert traces == pytest.approx([np.sum(values**k) for k in range(3)], abs=1e-4)
