import json
import sys

import numpy as np
import pytest

from spectrabc.cli import main
from tests.command import document, run
from tests.statistics import Z


@pytest.fixture
def cli(monkeypatch, capsys):
    """Run a command in this process, which spares the imports."""

    def call(*arguments):
        monkeypatch.setattr("sys.argv", ["spectrabc", *map(str, arguments)])
        monkeypatch.setattr("signal.signal", lambda *_: None)
        with pytest.raises(SystemExit) as stop:
            main()
        return (stop.value.code, *capsys.readouterr())

    return call


@pytest.mark.slow
def test_the_demo_finds_the_truth():
    """DACL is DAC when p is 1, so it may come level with the true model, but not clearly ahead."""
    found = document("demo")
    ((name, truth),) = found["truth"].items()
    models, true = found["models"], found["models"][name]
    assert found["stop_reason"] == "min_acceptance"
    z = Z / found["generations"][-1]["learner_factor"]  # Judge by sampling error alone.
    assert true["probability"] - z * true["standard_error"] > 1 / len(models)
    for other in models.values():
        error = true["standard_error"] + other["standard_error"]  # They are anticorrelated.
        assert other["probability"] - true["probability"] <= z * error
    assert sum(models[each]["probability"] for each in ("DA", "LPA", "SF")) < 0.05
    for parameter, value in truth.items():
        estimate = true["parameters"][parameter]
        assert estimate["lower"] < value < estimate["upper"]
        assert estimate["upper"] - estimate["lower"] < 0.95 / 2  # Under half the prior's interval.


def test_a_run_from_fit_to_delete(cli, network_file):
    options = ["--genome-size", 500, "--particles", 60, "--seed", 3, "--models", "dac, DACL"]
    done = run("fit", network_file, *options, "--max-generations", 3, "--json")
    found = json.loads(done.stdout)
    assert "Generation" in done.stderr
    assert "Scoring on" in done.stderr
    assert (found["status"], found["observation"]) == ("finished", "detected")
    assert found["simulations"] == sum(each["simulations"] for each in found["generations"])
    assert sum(model["probability"] for model in found["models"].values()) == pytest.approx(1)
    assert found["audit"]["particles"] >= 3
    assert found["provenance"]["network"]["sha256"]

    assert json.loads(cli("show", found["id"][:6], "--json")[1]) == found
    text = cli("show", found["id"])[1]
    assert all(part in text for part in ["95% interval", "ESS", "±", "stopped before it settled"])
    assert found["id"] in cli("runs")[1]
    assert "already finished" in cli("cancel", found["id"])[2]

    lower = round(found["epsilon"] / 2, 1)
    further = document("resume", found["id"], "--epsilon", lower)
    assert (further["epsilon"], further["generations"][:3]) == (lower, found["generations"])

    assert cli("delete", found["id"])[0] == 0
    assert json.loads(cli("runs", "--json")[1]) == []


@pytest.mark.slow
def test_flags_override_a_config_file(network_file, tmp_path):
    config = tmp_path / "run.toml"
    config.write_text(
        "genome_size = 500\nparticles = 900\nmodels = ['DAC', 'DACL']\nmax_generations = 1\n"
        "seed = 1\ncheck = false\ngiant_component = true\n[model_priors]\nDAC = 3\n"
        "[priors]\nalpha = 0.1\nDACL.alpha = 'beta(1, 4)'\nm = 'uniform(0, 3)'\n"
    )
    found = document(
        "fit", network_file, "--config", config, "--particles", 50, "--prior", "m=loguniform(1,2)"
    )
    settings = found["provenance"]["settings"]
    dac, dacl = settings["candidates"]
    assert (settings["particles"], found["observation"], dac["probability"]) == (50, "giant", 0.75)
    assert (dacl["priors"]["alpha"]["kind"], dacl["priors"]["m"]["kind"]) == ("beta", "loguniform")
    fixed = found["models"]["DAC"]["parameters"]["alpha"]
    assert (fixed["mean"], fixed["sd"]) == (0.1, 0)


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("", "genome"),
        ("--genome-size 20", "smaller than the network"),
        ("--genome-size 99999999", "200000"),
        ("--genome-size 500 --models DA,XYZ", "Unknown model 'XYZ'"),
        ("--genome-size 500 --prior delta=uniform(0,2)", "impossible for delta"),
        ("--genome-size 500 --prior m=uniform(5,1)", "below the upper limit"),
        ("--genome-size 500 --prior m=loguniform(0,1)", "greater than 0"),
        ("--genome-size 500 --prior m=normal(0,1)", "is not a prior"),
        ("--genome-size 500 --prior m=nan", "finite"),
        ("--genome-size 500 --prior m", "NAME=VALUE"),
        ("--genome-size 500 --prior DA.m=3", "the parameters of DA are delta, alpha"),
        ("--genome-size 500 --models DA --model-prior SF=2", "not among the models"),
        ("--genome-size 500 --screened 30", "must lie between"),
        ("--genome-size 500 --screened 400 --observation giant", "uniform"),
        ("--genome-size 500 --observation giant", "one component"),
        ("--genome-size 500 --epsilons 10,20", "below the one before"),
        ("--genome-size 500 --epsilon nan", "finite"),
        ("--genome-size 500 --particles 0", "particles"),
        ("--genome-size 500 --workers 0", "workers"),
        ("--genome-size 500 --scoring quick", "'fast' or 'exact'"),
        ("--genome-size 500 --config missing.toml", "missing.toml"),
    ],
)
def test_a_bad_option_gets_one_message_and_stores_nothing(cli, network_file, arguments, cause):
    code, out, err = cli("fit", network_file, *arguments.split())
    assert (code, out, err.count("\n")) == (2, "", 1)
    assert cause in err
    assert json.loads(cli("runs", "--json")[1]) == []


@pytest.mark.parametrize("content", ["", "A\tA\n"])
def test_an_empty_network_is_refused(cli, tmp_path, content):
    (tmp_path / "empty.tsv").write_text(content)
    code, _, err = cli("fit", tmp_path / "empty.tsv", "--genome-size", 100)
    assert (code, err.count("\n")) == (2, 1)
    assert "empty.tsv" in err


@pytest.mark.parametrize("command", ["show", "resume", "cancel", "delete"])
def test_an_unknown_run_is_named(cli, command):
    assert cli(command, "abc") == (2, "", "Error: There is no run 'abc'.\n")


def test_cuda_without_a_gpu_is_refused_before_anything_is_stored(cli, network_file, monkeypatch):
    monkeypatch.setitem(sys.modules, "cupy", None)
    code, _, err = cli("fit", network_file, "--genome-size", 500, "--device", "cuda")
    assert (code, err.count("\n")) == (2, 1)
    assert "No CUDA device" in err
    assert json.loads(cli("runs", "--json")[1]) == []


def test_simulate_takes_an_assays_parameters(cli, tmp_path):
    options = ["--nodes", 200, "--seed", 1, "-o", tmp_path / "screen.tsv", "--json"]
    whole, screened = (
        json.loads(cli("simulate", "DAC", *options, "--param", f"sensitivity={s}")[1])
        for s in (1, 0.3)
    )
    assert screened["parameters"] == {"delta": 0.4, "alpha": 0.25, "sensitivity": 0.3}
    assert screened["edges"] < whole["edges"] / 2


def test_simulate_writes_what_inspect_reads(cli, tmp_path):
    paths = [tmp_path / name for name in ("a.tsv", "b.tsv")]
    for path in paths:
        options = ["--nodes", 300, "--param", "delta=0.6", "--seed", 2, "-o", path, "--json"]
        grown = json.loads(cli("simulate", "DAC", *options)[1])
    assert paths[0].read_text() == paths[1].read_text()
    assert grown["parameters"]["delta"] == 0.6
    read = json.loads(cli("inspect", paths[0], "--json")[1])
    assert (read["nodes"], read["edges"]) == (300 - grown["isolated"], grown["edges"])
    assert read["dropped"] == {}


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("DA --nodes 1", "nodes"),
        ("DA --nodes 50 --param m=2", "no parameter 'm'"),
        ("DA --nodes 50 --param delta=1.5", "between 0 and 1"),
        ("DA --nodes 50 --param delta=nan", "between 0 and 1"),
        ("DA --nodes 50 --param delta=high", "valid number"),
        ("DA --nodes 20000 --param delta=0", "limit of 10,000,000 edges"),
    ],
)
def test_simulate_refuses_bad_parameters_and_keeps_the_old_file(cli, tmp_path, arguments, cause):
    (tmp_path / "old.tsv").write_text("kept")
    code, _, err = cli("simulate", *arguments.split(), "--seed", 1, "-o", tmp_path / "old.tsv")
    assert (code, (tmp_path / "old.tsv").read_text()) == (2, "kept")
    assert cause in err


def test_distance_pads_the_smaller_network(cli, tmp_path):
    (tmp_path / "pair.tsv").write_text("1\t2\n")
    (tmp_path / "triangle.tsv").write_text("1\t2\n2\t3\n1\t3\n")
    found = json.loads(
        cli("distance", tmp_path / "pair.tsv", tmp_path / "triangle.tsv", "--json")[1]
    )
    assert found == {"distance": np.sum((np.array([-1, 0, 1]) - [-1, -1, 2]) ** 2)}
    files = (tmp_path / "pair.tsv", tmp_path / "triangle.tsv")
    found = json.loads(cli("distance", *files, "--distance", "laplacian", "--json")[1])
    assert found == {"distance": np.sum((np.array([0, 0, 2]) - [0, 1.5, 1.5]) ** 2)}


def test_a_file_name_is_never_markup_or_a_terminal_command(cli, tmp_path):
    path = tmp_path / "[red]x\x1b[2J.tsv"
    path.write_text("1\t2\n")
    assert "[red]x?[2J.tsv" in cli("inspect", path)[1]
