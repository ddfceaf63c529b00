"""What a model may declare, and how the catalogue treats other people's packages."""

import math
import re
import sys
from dataclasses import replace

import pytest

import spectrabc
from spectrabc import InputError
from spectrabc_shared.problem.builtin_models import DAC
from spectrabc_shared.problem.catalogue import catalogue, find_model
from spectrabc_shared.problem.resolving import resolve
from spectrabc_shared.problem.spec import FitRequest
from tests.plugins.toys import REACH, TREE, growing


def candidates(**options):
    network = spectrabc.read_network([("a", "b"), ("b", "c")]).summary()
    return resolve(FitRequest.parse({"genome_size": 9, **options}), network).candidates


@pytest.mark.parametrize(
    ("declared", "changes", "message"),
    [
        (TREE, {"name": "A,B"}, "cannot name a model"),
        (TREE, {"name": "A.B"}, "cannot name a model"),
        (TREE, {"version": "1.0"}, "version of TREE must be 1, 2, 3"),
        (TREE, {"parameters": REACH}, "must be a list of Parameter"),
        (TREE, {"parameters": [REACH, REACH]}, "two parameters named reach"),
        (TREE, {"grow": lambda n_nodes, theta: []}, "must take (n_nodes, theta, seed, max_edges)"),
        (TREE, {"grow": "grow"}, "module:function"),
        (TREE, {"grow": None}, "must take"),
        (REACH, {"name": "a b"}, "cannot name a parameter"),
        (REACH, {"name": "lower"}, "a prior has a key"),
        (REACH, {"upper": math.inf}, "finite numbers"),
        (REACH, {"lower": 1}, "must be below its upper bound"),
        (REACH, {"default": 2}, "default of reach, 2, is outside"),
        (REACH, {"prior": "normal(0, 1)"}, "The prior of reach: 'normal(0, 1)' is not a prior"),
        (REACH, {"prior": "uniform(0, 2)"}, "impossible for reach"),
    ],
)
def test_a_bad_declaration_names_its_fault(declared, changes, message):
    with pytest.raises(InputError, match=re.escape(message)):
        replace(declared, **changes)


@pytest.mark.parametrize(
    ("written", "meant"),
    [
        ("beta(2, 5)", "beta(2, 5)"),
        (0, "fixed(0)"),
        (lambda size: f"uniform(0, {size.edges / 4})", "uniform(0, 0.5)"),
    ],
)
def test_a_default_prior_is_written_as_in_a_fit(written, meant):
    (candidate,) = candidates(models=replace(TREE, parameters=[replace(REACH, prior=written)]))
    assert str(candidate.priors["reach"]) == meant


def test_a_model_that_is_passed_is_known_by_name_until_another_takes_its_place(caplog):
    assert [each.name for each in candidates(models=[TREE, "dac", DAC])] == ["DAC", "TREE"]
    assert find_model("tree") is catalogue()["TREE"] is TREE
    assert not caplog.text
    edited = spectrabc.register_model(growing(lambda *_: []))
    assert find_model("TREE") is edited
    assert "has changed, but not its version" in caplog.text
    with pytest.raises(InputError, match="named dac is already installed"):
        spectrabc.register_model(replace(TREE, name="dac"))


def test_one_prior_does_not_serve_two_meanings():
    model = replace(TREE, parameters=[replace(REACH, name="delta")])
    with pytest.raises(InputError, match="delta means different things in DAC and TREE"):
        candidates(models=["DAC", model], priors={"delta": 0.5})
    _, own = candidates(models=["DAC", model], priors={"TREE.delta": 0.5})
    assert str(own.priors["delta"]) == "fixed(0.5)"


def test_a_client_refuses_a_model_that_only_this_process_has(network_file):
    with pytest.raises(InputError, match="TREE was given as code, so it runs only on this"):
        spectrabc.Client("http://127.0.0.1:1").fit(network_file, genome_size=500, models=[TREE])


def test_broken_packages_spoil_only_their_own_models(tmp_path, monkeypatch, caplog):
    packages = {
        "one": "BAD = faulty:MODEL\nTREE = tests.plugins.toys:TREE\nTWICE = a:B\nDAC = a:B",
        "two": "TWICE = c:D\nOAK = tests.plugins.toys:TREE\nPI = math:pi",
    }
    for name, points in packages.items():
        (record := tmp_path / f"{name}-1.dist-info").mkdir()
        (record / "METADATA").write_text(f"Metadata-Version: 2.1\nName: {name}\nVersion: 1\n")
        (record / "entry_points.txt").write_text(f"[spectrabc.models]\n{points}\n")
    (tmp_path / "faulty.py").write_text("import sys\nsys.faulty_ran = True\nsys.exit('no licence')")
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.setattr(sys, "faulty_ran", False, raising=False)

    assert [each.name for each in candidates(models="DAC,TREE")] == ["DAC", "TREE"]
    assert spectrabc.spectrum([(0, 1), (1, 2)], models="ER", realisations=1).models[0].null
    assert not sys.faulty_ran
    with pytest.raises(InputError, match=r"BAD \(faulty:MODEL\) cannot be used"):
        spectrabc.spectrum([(0, 1), (1, 2)], models="BAD")
    assert catalogue()["DAC"] is DAC
    assert "a:B is ignored: DAC is a built-in model" in caplog.text
    faults = {
        "BAD": "BAD (faulty:MODEL) cannot be used: SystemExit: no licence",
        "TWICE": "installed twice, as a:B and c:D",
        "OAK": "must have its own name, TREE",
        "PI": "it is a float, not a ModelSpec",
    }
    for name, fault in faults.items():
        assert name not in catalogue()
        assert fault in caplog.text
        with pytest.raises(InputError, match=re.escape(fault)):
            find_model(name)
