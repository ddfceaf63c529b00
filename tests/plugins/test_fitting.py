"""The manual's example, installed and passed directly, and models that go wrong in a fit."""

import os
import re
import subprocess
import sys
import threading
from dataclasses import replace
from pathlib import Path

import pytest

import spectrabc
from spectrabc import InputError
from spectrabc_shared.problem import catalogue
from tests import command
from tests.plugins.toys import TREE, growing

PAGE = (Path(__file__).parents[2] / "docs" / "models.md").read_text()
MODEL, SCRIPT, WGD = re.findall("```python\n(.*?)```", PAGE, re.DOTALL)
(PROJECT,) = re.findall("```toml\n(.*?)```", PAGE, re.DOTALL)
SMALL = {"genome_size": 30, "particles": 20, "max_generations": 2, "workers": 1, "progress": False}
SMALL |= {"assay": "perfect"}


@pytest.mark.slow
def test_the_manuals_example_works_installed_and_in_a_script_alike(tmp_path, monkeypatch):
    (source := tmp_path / "source").mkdir()
    (source / "anchor.py").write_text(MODEL)
    (source / "pyproject.toml").write_text(PROJECT)
    offline = ["--no-index", "--no-build-isolation", "--disable-pip-version-check", "--quiet"]
    pip = [sys.executable, "-m", "pip", "install", *offline, "--target", tmp_path / "site", source]
    subprocess.run(pip, check=True)

    # One file with no main guard, and plain Python, whose generator Numba's own follows.
    script = MODEL.replace("@njit", "# ") + SCRIPT.replace("from anchor import ANCHOR\n", "")
    (tmp_path / "script.py").write_text(script.replace("seed=1\n", "seed=1, workers=1\n"))
    assert "ANCHOR" in subprocess.check_output([sys.executable, tmp_path / "script.py"], text=True)
    (direct,) = spectrabc.runs()
    assert direct.models["ANCHOR"].probability > direct.models["LPA"].probability
    closure = direct.models["ANCHOR"].parameters["closure"]
    closed = (direct.provenance.network.edges - 199) / 198  # The exact posterior's mode.
    assert closure.lower < closed < closure.upper
    assert closure.sd < 12**-0.5 / 2  # Half the prior's.

    monkeypatch.setenv("PYTHONPATH", str(tmp_path / "site"), prepend=os.pathsep)
    assert "ANCHOR" in [model["name"] for model in command.document("models")]
    network = tmp_path / "network.tsv"
    growth = ["ANCHOR", "--nodes=200", "--param=closure=0.7", "--seed=1"]
    command.document("simulate", *growth, "-o", network)
    options = ["--genome-size=200", "--particles=100", "--max-generations=8", "--seed=1"]
    installed = command.document("fit", network, "--models=LPA,anchor", *options, "--no-check")
    assert installed["models"] == direct.model_dump(mode="json")["models"]


@pytest.mark.slow
def test_a_run_goes_on_and_predicts_only_with_its_own_model():
    def local(*arguments):
        return TREE.grow(*arguments)

    model = growing(local)
    run = spectrabc.fit(spectrabc.simulate(model, 30, seed=1), models=[model], seed=1, **SMALL)
    catalogue._registered.clear()  # As in a later process.
    quietly = {"workers": 1, "progress": False}
    for action in (spectrabc.resume, spectrabc.predict):
        with pytest.raises(InputError, match=r"TREE is not installed here.*register_model"):
            action(run, **quietly)
    spectrabc.register_model(replace(model, version=2))
    with pytest.raises(InputError, match="uses version 1 of TREE, but the one here is version 2"):
        spectrabc.resume(run, max_generations=3, **quietly)
    assert spectrabc.show(run).status == "finished"

    spectrabc.register_model(model)
    assert len(spectrabc.resume(run, max_generations=3, **quietly).generations) == 3
    prediction = spectrabc.predict(run, **quietly)
    assert prediction.full_network.edges.mean == 29


def test_a_pools_warning_and_a_models_fault_reach_the_user(caplog):
    def faulty(n_nodes, theta, seed, max_edges):
        return [(0, 0), (0, 1 if theta[0] < 0.9 else n_nodes)]

    run = spectrabc.fit([(0, 1)], models=[growing(faulty)], seed=1, **SMALL | {"particles": 200})
    assert run.status == "failed"
    assert re.search(r"\(TREE, reach 0\.9\d*\).*returned node 30", run.error)
    assert caplog.text.count("TREE returns loops or repeated edges") == 1


def test_a_model_that_cannot_reach_the_pool_is_refused_before_a_run_is_stored():
    lock = threading.Lock()
    with pytest.raises(InputError, match="TREE cannot be sent to the pool's processes"):
        spectrabc.fit([(0, 1)], models=[growing(lambda *_: [lock])], **SMALL)
    assert not spectrabc.runs()
