import subprocess
import sys

import networkx as nx
import numpy as np
import pytest

import spectrabc
from spectrabc_shared.problem.resolving import resolve
from spectrabc_shared.problem.spec import FitRequest
from tests.api.in_process import PUBLISHED
from tests.statistics import Z


@pytest.mark.slow
def test_a_plain_script_without_a_main_guard_fits_a_networkx_graph(tmp_path):
    script = tmp_path / "script.py"
    script.write_text(
        "import networkx, spectrabc\nprint('started')\n"
        "graph = networkx.barabasi_albert_graph(80, 2, seed=1)\n"
        "print(spectrabc.fit(graph, genome_size=120, particles=40, max_generations=2, seed=1))\n"
    )
    done = subprocess.run([sys.executable, script], capture_output=True, text=True, check=True)
    assert done.stdout.count("started") == 1
    assert "Observation: giant" in done.stdout


def test_an_unknown_keyword_is_named():
    with pytest.raises(spectrabc.InputError, match="particle: no such option"):
        spectrabc.fit(nx.path_graph(5), genome_size=10, particle=10)


@pytest.mark.parametrize(
    ("graph", "options", "scheme", "size"),
    [
        (nx.path_graph(4), {"genome_size": 9}, "giant", 4),
        (nx.path_graph(4), {"genome_size": 4}, "uniform", 4),
        (nx.path_graph(4), {"genome_size": 9, "screened": 6}, "uniform", 6),
        (nx.path_graph(4), {"genome_size": 9, "observation": "uniform"}, "uniform", 4),
        (nx.Graph([(1, 2), (3, 4)]), {"genome_size": 9}, "detected", 4),
    ],
)
def test_the_observation_follows_the_data(graph, options, scheme, size):
    spec = resolve(FitRequest(**options), spectrabc.read_network(graph).summary())
    assert (spec.observation.scheme, spec.observation.sample_size) == (scheme, size)


@pytest.mark.parametrize(("genome_size", "upper"), [(10, 10), (100, 3 * 9 * 100 / 10**2)])
def test_the_default_prior_for_m_reaches_past_the_observed_density(genome_size, upper):
    network = spectrabc.read_network(nx.path_graph(10)).summary()
    (lpa,) = resolve(
        FitRequest(genome_size=genome_size, models="LPA", assay="perfect"), network
    ).candidates
    assert lpa.priors["m"].upper == upper


def test_under_an_imperfect_assay_the_prior_for_m_reaches_the_limit_on_density():
    network = spectrabc.read_network(nx.path_graph(100)).summary()
    spec = resolve(FitRequest(genome_size=400, models="LPA"), network)
    assert (spec.distance, spec.observation.edge_limit) == ("learned", 50 * 400 // 2)
    assert spec.candidates[0].priors["m"].upper == pytest.approx(25, rel=0.01)


@pytest.mark.parametrize(
    ("options", "prior"),
    [({"baits": 40}, "uniform(0.1, 0.4)"), ({"baits": 40, "screened": 200}, "fixed(0.2)")],
)
def test_the_number_of_baits_sets_the_prior_of_their_share(options, prior):
    network = spectrabc.read_network(nx.path_graph(100)).summary()
    spec = resolve(FitRequest(genome_size=400, **options), network)
    assert str(spec.assay_priors["bait_share"]) == prior


@pytest.mark.slow
@pytest.mark.parametrize(("upper", "warns"), [(3.5, True), (10, False)])
@pytest.mark.usefixtures("without_pool")
def test_a_posterior_that_presses_on_its_prior_says_so(upper, warns):
    edges = spectrabc.simulate("LPA", 120, {"m": 4}, seed=1)
    options = {"priors": {"m": f"uniform(0, {upper})"}, "max_generations": 5, "particles": 200}
    run = spectrabc.fit(
        edges, genome_size=120, models=["LPA"], seed=1, progress=False, **PUBLISHED, **options
    )
    assert any("presses on its prior's upper limit" in text for text in run.warnings) == warns


@pytest.mark.slow
@pytest.mark.usefixtures("without_pool")
def test_fast_and_exact_fits_agree_within_their_errors(network_file):
    options = {
        "genome_size": 500,
        "epsilon": 25,
        "particles": 300,
        "assay": "perfect",
        "check": False,
        "progress": False,
    }
    fast = spectrabc.fit(network_file, seed=1, models="DAC,DACL,DACR", **options)
    exact = spectrabc.fit(network_file, seed=2, models="DAC,DACL,DACR", scoring="exact", **options)
    assert exact.audit is None
    assert 0 < fast.audit.sd < 0.04
    for name, ours in fast.models.items():
        theirs = exact.models[name]
        error = np.hypot(ours.standard_error, theirs.standard_error)
        assert ours.probability == pytest.approx(theirs.probability, abs=Z * error)
    for name, ours in fast.models["DACL"].parameters.items():
        theirs = exact.models["DACL"].parameters[name]
        error = np.hypot(ours.standard_error, theirs.standard_error)
        assert ours.mean == pytest.approx(theirs.mean, abs=Z * error)


def test_the_fast_distance_is_near_the_exact_one():
    pair = [spectrabc.simulate(model, 1200, seed=1) for model in ("DACL", "DACR")]
    exact = spectrabc.distance(*pair)
    assert spectrabc.distance(*pair, scoring="fast") == pytest.approx(exact, rel=0.04)
    assert spectrabc.distance(pair[0], pair[0], scoring="fast") == 0


def test_reading_a_file_imports_nothing_that_only_a_fit_needs():
    check = (
        "import sys, spectrabc; spectrabc.read_network(spectrabc.yeast_screens()[0]); "
        "assert not {'spectrabc_shared.problem.priors', 'scipy', 'numba'} & set(sys.modules)"
    )
    subprocess.run([sys.executable, "-c", check], check=True)


def test_help_imports_no_numerics():
    check = "import sys, spectrabc.cli; assert not {'numpy', 'sqlalchemy'} & set(sys.modules)"
    subprocess.run([sys.executable, "-c", check], check=True)
