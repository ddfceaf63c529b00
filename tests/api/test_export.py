import csv
import json
import shutil
import sys

import numpy as np
import pytest

import spectrabc
from spectrabc.present.wording import chance_range
from spectrabc.readers.config import fit_options
from spectrabc_scheduler.jobs.fit import runs
from spectrabc_shared.problem.resolving import resolve
from spectrabc_shared.problem.spec import Stopping
from tests.api.in_process import command, drive, fit, start
from tests.scheduler import toy

SMALL = {
    "genome_size": 500,
    "particles": 30,
    "models": "DAC,LPA,DACL",
    "seed": 4,
    "device": "cpu",
    "check": False,
}
OTHER_NETWORK = "not the one that the settings were exported with"


@pytest.fixture
def run(database, network_file):
    return fit(database, network_file, **SMALL, max_generations=3)


def assert_repeats(database, run, source, folder):
    again = fit(database, source, spectrabc.export(run, folder / "run.json"))
    assert run.generations
    assert again.generations == run.generations
    assert toy.particles(database, again.id) == toy.particles(database, run.id)
    assert OTHER_NETWORK not in " ".join(again.warnings)


@pytest.mark.parametrize(
    ("options", "reason"),
    [
        ({"min_acceptance": 0.3, "seed": None}, "min_acceptance"),
        ({"epsilon": 100, "giant_component": True}, "target_epsilon"),
        ({"max_simulations": 500, "screened": 375, "repeats": 2}, "max_simulations"),
        ({"max_generations": 3, "distance": "laplacian", "kernel": "local"}, "max_generations"),
        (
            {"max_generations": 2, "scoring": "exact", "priors": {"alpha": 0.1, "p": "beta(2,3)"}},
            "max_generations",
        ),
    ],
)
def test_an_export_repeats_a_run_however_it_ended(
    database, network_file, tmp_path, options, reason
):
    run = fit(database, network_file, **SMALL | options)
    assert run.stop_reason == reason
    assert_repeats(database, run, network_file, tmp_path)


def test_an_export_repeats_an_interrupted_run_and_a_resumed_one(database, network_file, tmp_path):
    run = drive(start(database, network_file, **SMALL), steps=0)
    early = fit_options(spectrabc.export(run, tmp_path / "early.json"), {})[0]
    assert (early.epsilons, early.min_acceptance, early.seed) == ([], 0.01, 4)
    while len(run.generations) < 2:
        run = drive(runs.resume(database, run.id, Stopping()), steps=8)
    assert run.status == "interrupted"
    assert_repeats(database, run, network_file, tmp_path)
    for _ in range(2):
        run = drive(runs.resume(database, run.id, Stopping(epsilon=run.epsilon * 0.6)))
    assert_repeats(database, run, network_file, tmp_path)


def test_an_export_repeats_a_network_that_was_already_read(database, network_file, tmp_path):
    network = spectrabc.read_network(network_file, giant_component=True)
    assert_repeats(database, fit(database, network, **SMALL, max_generations=1), network, tmp_path)


def test_an_export_keeps_every_bit_of_the_models_prior(database, network_file, tmp_path):
    network = spectrabc.read_network(network_file)
    for weights in np.random.default_rng(1).lognormal(0, 3, (20, 3)):
        priors = dict(zip(["DAC", "LPA", "DACL"], weights, strict=True))
        run = drive(start(database, network, **SMALL, model_priors=priors), steps=0)
        request, _ = fit_options(spectrabc.export(run, tmp_path / "run.json"), {})
        assert resolve(request, network.summary()).candidates == run.provenance.settings.candidates


def test_a_fit_says_when_the_network_is_another(database, run, network_file, tmp_path):
    config, lines = spectrabc.export(run, tmp_path / "run.json"), network_file.read_text()
    renamed, shorter = shutil.copy(network_file, tmp_path / "renamed.tsv"), tmp_path / "short.tsv"
    shorter.write_text(lines.split("\n", 1)[1])
    (tmp_path / "relabelled.tsv").write_text(lines.replace("P", "Q"))

    def warnings(source, **options):
        return " ".join(drive(start(database, source, config, **options), steps=0).warnings)

    assert OTHER_NETWORK not in warnings(renamed)
    assert f"that one had {run.provenance.network.nodes}" in warnings(shorter)
    assert "same size" in warnings(tmp_path / "relabelled.tsv")
    assert OTHER_NETWORK in warnings(network_file, giant_component=True)


def test_options_override_an_export_and_a_plain_run_document_serves_too(run, tmp_path):
    exported, plain = spectrabc.export(run, tmp_path / "run.json"), tmp_path / "plain.json"
    plain.write_text(run.model_dump_json())
    assert fit_options(plain, {}) == fit_options(exported, {})
    request, _ = fit_options(exported, {"models": "dacl", "priors": {"m": "uniform(1,2)"}})
    (candidate,) = resolve(request, run.provenance.network).candidates
    assert str(candidate.priors["m"]) == "uniform(1, 2)"
    plain.write_text('{"provenance": {}}')
    with pytest.raises(spectrabc.InputError, match="not a whole run"):
        fit_options(plain, {})


def test_an_export_gives_way_to_options_that_it_would_defeat(run, tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", str(tmp_path))
    assert spectrabc.export(run, "~/run.json") == tmp_path / "run.json"
    for options, kept in [
        ({"distance": "adjacency"}, 3),
        ({"distance": "laplacian"}, 0),
        ({"min_acceptance": 0.5}, 0),
    ]:
        assert len(fit_options("~/run.json", options)[0].epsilons) == kept
    request, _ = fit_options("~/run.json", {"screened": 450})
    assert resolve(request, run.provenance.network).observation.scheme == "uniform"


def test_a_new_budget_leaves_a_run_that_met_its_goal_alone(database, network_file):
    run = fit(database, network_file, **SMALL, min_acceptance=0.3)
    assert runs.resume(database, run.id, Stopping(max_time=1e-4)) is None
    assert runs.get(database, run.id).audit == run.audit is not None


def test_one_particle_gives_no_interval(run):
    model = run.models["DAC"]
    delta = model.parameters["delta"]
    lone = delta.model_copy(update={"sd": 0.0, "lower": delta.mean, "upper": delta.mean})
    models = run.models | {"DAC": model.model_copy(update={"parameters": {"delta": lone}})}
    assert "too few particles" in str(run.model_copy(update={"models": models}))


def test_the_csv_and_the_frame_hold_the_posterior(run, tmp_path, capsys):
    import pandas as pd

    assert command(capsys, "export", run.id[:6], "-o", tmp_path / "p.csv")[0] == 0
    table = pd.read_csv(tmp_path / "p.csv")
    pd.testing.assert_frame_equal(table, run.to_frame(), rtol=1e-14)
    for name, rows in table.groupby("model"):
        assert rows.weight.sum() == pytest.approx(run.models[name].probability)
        assert set(rows.dropna(axis=1).columns[4:]) == set(run.models[name].parameters)
        for parameter, summary in run.models[name].parameters.items():
            assert np.average(rows[parameter], weights=rows.weight) == pytest.approx(summary.mean)
    out = command(capsys, "export", run.id, "-o", "-", "--format", "csv", "--generation", 1)[1]
    seeds = [int(row["seed"]) for row in csv.DictReader(out.splitlines())]
    assert seeds == run.to_frame(1).seed.tolist() != table.seed.tolist()
    history = run.generations_frame().groupby("epsilon").probability.sum()
    assert history.to_dict() == pytest.approx({each.epsilon: 1 for each in run.generations})


def test_show_gives_the_probabilities_against_epsilon(run, capsys):
    text = command(capsys, "show", run.id)[1]
    leader = max(run.models, key=lambda name: run.models[name].probability)
    rows = [line.split() for line in text.partition("Generation")[2].splitlines()[2:5]]
    for row, each in zip(rows, run.generations, strict=True):
        model = each.models[leader]
        assert row[1] == f"{each.epsilon:.5g}"
        assert " ".join(row[4:]).startswith(chance_range(model.lower, model.upper))
    assert f"Bayes factors against {leader}" in text


def test_names_stay_text_in_a_spreadsheet(database, monkeypatch, tmp_path):
    names = ["=1+1", "+SUM(A1)", "-2+3", "@A1", "\t=1", 'a,"b"\n=c']
    for name in names:
        monkeypatch.setitem(toy.SIMULATORS, name, toy.SIMULATORS["steady"])
    models = {name: {"=p": "uniform(-2, -1)", "weight": 7} for name in names}
    run = toy.fit(database, toy.spec(models, max_generations=1))
    with spectrabc.export(run, tmp_path / "p.csv").open(newline="") as file:
        header, *rows = csv.reader(file)
    assert header == ["model", "weight", "distance", "seed", "'=p", "parameter.weight"]
    assert {row[0] for row in rows} == {*(f"'{name}" for name in names[:-1]), names[-1]}
    assert all(-2 <= float(row[4]) <= -1 for row in rows)


def test_arviz_draws_follow_the_weights(run):
    name = max(run.models, key=lambda name: run.models[name].probability)
    default = run.to_arviz()
    assert default.posterior.sizes["draw"] == 1000
    assert default.attrs["ess"] == default.posterior.attrs["ess"] == run.models[name].ess
    data, own = run.to_arviz(name.lower(), draws=5000), run.to_frame().query("model == @name")
    parameter = next(iter(run.models[name].parameters))
    counts = [np.sum(data.posterior[parameter].values == value) for value in own[parameter]]
    # Systematic resampling gives each particle its expected count, rounded up or down.
    assert np.abs(counts - 5000 * own.weight / own.weight.sum()).max() < 1
    with pytest.raises(spectrabc.InputError, match="none of 'SF'"):
        run.to_arviz("SF")


def test_a_missing_extra_is_named(run, monkeypatch):
    for library, call in (("pandas", run.to_frame), ("arviz", run.to_arviz)):
        monkeypatch.setitem(sys.modules, library, None)
        with pytest.raises(ImportError, match=f"needs {library}.*`frames`"):
            call()


def test_a_refused_export_leaves_the_file_alone(run, tmp_path, capsys):
    (tmp_path / "kept.csv").write_text("kept")
    for arguments, cause in [
        ([run.id, "-o", tmp_path / "run.txt"], ".csv or .json"),
        ([run.id, "-o", tmp_path / "kept.csv", "--generation", 9], "no generation 9"),
        ([run.id, "-o", tmp_path / "kept.csv", "--generation", 0], "no generation 0"),
        ([run.id, "-o", tmp_path / "run.json", "--generation", 1], "goes with CSV"),
        ([run.id, "-o", tmp_path / "missing" / "run.csv"], "Cannot write"),
        ([run.id, "-o", "-", "--format", "csv", "--json"], "cannot take CSV"),
        (["nothing", "-o", tmp_path / "kept.csv"], "no run"),
    ]:
        code, out, err = command(capsys, "export", *arguments)
        assert (code, out, err.count("\n")) == (2, "", 1)
        assert cause in err
    assert (tmp_path / "kept.csv").read_text() == "kept"
    assert json.loads(command(capsys, "export", run.id, "-o", "-", "--json")[1])["id"] == run.id
