"""Models from a file, the built-in steps as parts, and a model with no parameters."""

import json
import sys

import networkx as nx
import numpy as np
import pytest

import spectrabc
from spectrabc import steps
from spectrabc_shared.problem.model_files import register_file
from tests import command
from tests.api import in_process
from tests.plugins.test_fitting import MODEL, WGD
from tests.service.stack import Server
from tests.test_docs import commands

SMALL = ["--particles=20", "--max-generations=2", "--workers=1", "--no-check", "--seed=1"]
METHOD = ["--distance=adjacency", "--assay=perfect"]
PLAIN = """
import random
from spectrabc import ModelSpec

def grow(n_nodes, theta, seed, max_edges):
    rng = random.Random(seed)
    return [(node, rng.randrange(node)) for node in range(1, n_nodes)]

PLAIN = ModelSpec("PLAIN", 1, "a random tree", [], grow)
"""


@pytest.fixture(autouse=True)
def _in_a_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", sys.path.copy())
    yield
    for name in ("mine", "wgd"):
        sys.modules.pop(name, None)


@pytest.mark.slow
def test_the_steps_rebuild_a_built_in_model_edge_for_edge():
    values = {"delta": 0.4, "alpha": 0.3, "p": 0.6, "m": 2.0}
    for seed in range(5):
        net = steps.start(200, seed, 10**5)
        while steps.growing(net):
            if steps.chance(net, values["p"]):
                steps.duplicate(net, steps.random_node(net), values["delta"], values["alpha"])
            else:
                steps.attach(net, values["m"])
        assert np.array_equal(steps.edges(net), spectrabc.simulate("DACL", 200, values, seed=seed))

    net = steps.start(4, 1, 2)
    steps.duplicate(net, 0, 0.0, 0.0)
    for pair in [(0, 0), (1, 0), (0, 2)]:
        steps.link(net, *pair)
    steps.attach(net, 5.0)  # It is past its limit on edges.
    assert (steps.size(net), steps.edges(net).tolist()) == (3, [[0, 1], [2, 1], [0, 2]])
    with pytest.raises(IndexError, match="does not have yet"):
        steps.link(net, 0, 3)


@pytest.mark.slow
def test_the_manuals_commands_run(tmp_path):
    (tmp_path / "anchor.py").write_text(MODEL)
    (tmp_path / "wgd.py").write_text(WGD)
    fitted = []
    for words in commands("docs/models.md", "--model-file"):
        found = command.document(*words, *(SMALL + METHOD if words[0] == "fit" else []))
        fitted += sorted(found.get("models", []))
    assert fitted == ["ANCHOR", "LPA", "DAC", "WGD"]
    # With no loss, and an event at half the final size, every protein has a twin.
    event = ["--param=delta=0", "--param=alpha=0", "--param=when=0.5", "--param=kept=1"]
    command.document("simulate", "WGD", "--model-file=wgd.py", "--nodes=40", *event, "-o", "all")
    graph = nx.read_edgelist("all", nodetype=int)
    assert all(set(graph[node]) == set(graph[node + 20]) for node in range(20))


@pytest.mark.slow
@pytest.mark.parametrize(
    ("models", "assay", "distance"),
    [("PLAIN", "perfect", "adjacency"), ("PLAIN,LPA", "imperfect", "learned")],
)
def test_a_model_may_have_no_parameters(database, tmp_path, capsys, models, assay, distance):
    (tmp_path / "mine.py").write_text(PLAIN)
    own = ["--model-file=mine.py", "--json"]
    _, out, _ = in_process.command(capsys, "simulate", "PLAIN", "--nodes=60", "-o", "t", *own)
    assert json.loads(out)["parameters"] == {}
    data = spectrabc.simulate("PLAIN", 60, seed=1)
    options = {"models": models, "assay": assay, "distance": distance, "max_generations": 5}
    run = in_process.fit(database, data, genome_size=60, particles=40, seed=1, **options)
    assert (run.status, run.models["PLAIN"].parameters) == ("finished", {})
    assert run.models["PLAIN"].probability > 0.5
    assert "PLAIN" in str(run)
    assert run.check.edges.median == 59
    assert "PLAIN" in spectrabc.report(run, "report.html", progress=False).read_text()
    assert spectrabc.spectrum(data, models="PLAIN", run=run).models[0].edges.mean == 59


@pytest.mark.parametrize(
    ("name", "text", "cause"),
    [
        ("mine.py", None, "no model file mine.py"),
        ("mine.py", "x = 1", "declares no model"),
        ("mine.py", "x = 1\n1 / 0", "ZeroDivisionError at line 2 of"),
        ("mine.py", "def", "SyntaxError"),
        ("json.py", PLAIN, "another Python module is called json"),
        ("my-model.py", PLAIN, "Rename my-model.py"),
    ],
)
def test_a_bad_file_names_its_fault(tmp_path, capsys, name, text, cause):
    if text:
        (tmp_path / name).write_text(text)
    code, _, error = in_process.command(capsys, "models", "--model-file", name)
    assert code == 2
    assert cause in error


def test_a_files_model_is_fitted_by_default_and_never_sent(tmp_path, capsys, monkeypatch):
    (tmp_path / "mine.py").write_text(PLAIN)
    monkeypatch.setattr(spectrabc.Client, "_call", lambda *_, **__: pytest.fail("it was sent"))
    options = ["--genome-size=9", "--model-file=mine.py", "--server=http://127.0.0.1:8000"]
    code, _, error = in_process.command(capsys, "fit", "mine.py", *options)
    assert code == 2
    assert "PLAIN was given as code" in error


def test_a_server_given_the_file_describes_its_model(database, home, tmp_path):
    (file := tmp_path / "mine.py").write_text(PLAIN)
    register_file(file)
    edges = spectrabc.simulate("PLAIN", 60, seed=1)
    options = {"genome_size": 60, "particles": 10, "max_generations": 1, "check": False, "seed": 1}
    run = in_process.fit(database, edges, models="PLAIN", **options)
    with Server("--workers", 1, "--model-file", file, SPECTRABC_HOME=home) as server:
        summary, *_ = server.get(f"/dashboard/runs/{run.id}")["content"]["sections"]
    assert "A random tree (PLAIN)" in summary["html"]
