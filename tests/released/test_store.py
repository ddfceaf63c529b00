"""A store and an export that commit 9f60efe wrote must work in every later release.

`SHOWN` holds the documents that the release gave for them.
"""

import copy
import gzip
import json
import sqlite3
from contextlib import closing
from pathlib import Path

import numpy as np
import pytest

import spectrabc
from tests.service.stack import Server
from tests.statistics import Z

FOLDER = Path(__file__).parent / "store"
SHOWN = json.loads(gzip.decompress((FOLDER / "documents.json.gz").read_bytes()))
IDS = {name: each["run"]["id"] for name, each in SHOWN.items() if "run" in each}
QUIET = {"workers": 1, "progress": False}
PROSE = {"warnings", "notes", "verdict", "reading", "label", "meaning"}


def assert_holds(found, released, path="document"):
    """All that the release showed is still there. Fields may be added, and prose reworded."""
    if hasattr(found, "model_dump"):
        found = found.model_dump(mode="json")
    if isinstance(released, dict):
        for key, value in released.items():
            assert key in found, f"{path}.{key} is gone"
            if key in PROSE and not isinstance(value, dict):
                assert found[key] or not value, f"{path}.{key} is empty"
            else:
                assert_holds(found[key], value, f"{path}.{key}")
    elif isinstance(released, list):
        assert len(found) == len(released), path
        for index, pair in enumerate(zip(found, released, strict=True)):
            assert_holds(*pair, f"{path}[{index}]")
    elif isinstance(released, float):
        assert found == pytest.approx(released, rel=1e-9), path
    else:
        assert found == released, path


def stored_answer(name, kind):
    return next(job["result"] for job in SHOWN[name]["jobs"] if job["kind"] == kind)


def largest_gap(models):
    """From the finished run's posterior, in standard errors.

    Only its leader has enough effective particles for reliable errors.
    """
    ours, theirs = models["DACL"].model_dump(), SHOWN["finished"]["run"]["models"]["DACL"]
    estimates = [("probability", ours, theirs)] + [
        ("mean", ours["parameters"][name], each) for name, each in theirs["parameters"].items()
    ]
    return max(
        abs(a[key] - b[key]) / np.hypot(a["standard_error"], b["standard_error"])
        for key, a, b in estimates
    )


def assert_is_the_finished_runs_posterior(run):
    assert (run.status, run.epsilon) == ("finished", SHOWN["finished"]["run"]["epsilon"])
    assert largest_gap(run.models) <= Z
    assert largest_gap(run.generations[0].models) > Z  # So the tolerance does tell them apart.


def assert_runs_open_whole():
    assert [run.id for run in spectrabc.runs()] == list(IDS.values())[::-1]
    for name, run_id in IDS.items():
        run = spectrabc.show(run_id)
        assert_holds(run, SHOWN[name]["run"], name)
        assert run_id in str(run)
        for number, particles in enumerate(SHOWN[name]["particles"], 1):
            assert_holds(run.particles(number), particles, f"{name}.particles[{number}]")
        assert_holds(spectrabc.jobs(run), SHOWN[name]["jobs"], f"{name}.jobs")


def test_its_runs_particles_and_analyses_open_whole(store):
    assert_runs_open_whole()


def test_it_is_upgraded_from_the_first_revision_too(sqlite_store):
    """Revision 0002 only added a table."""
    with closing(sqlite3.connect(sqlite_store)) as store:
        store.executescript("DROP TABLE parts; UPDATE alembic_version SET version_num = '0001'")
    assert_runs_open_whole()
    with closing(sqlite3.connect(sqlite_store)) as store:
        assert store.execute("SELECT count(*) FROM parts").fetchone() == (0,)


def test_a_server_shows_its_spectrum_and_its_runs(store):
    with Server("--workers", 1, **store) as server:
        assert_holds(server.get(f"/jobs/{SHOWN['spectrum']['id']}"), SHOWN["spectrum"])
        for name, run_id in IDS.items():
            assert_holds(server.run(run_id), SHOWN[name]["run"], name)


def test_its_runs_are_reported_and_compared(store, tmp_path):
    for name, run_id in IDS.items():
        page = spectrabc.report(run_id, tmp_path / f"{name}.html", predict=False, **QUIET)
        assert run_id in page.read_text(encoding="utf-8")
    with_analyses, without = (
        spectrabc.plot(IDS[name], predict=False, **QUIET) for name in ("finished", "interrupted")
    )
    assert set(without) < set(with_analyses)
    assert [run.id for run in spectrabc.compare(*IDS.values()).runs] == list(IDS.values())


def test_its_prediction_and_calibration_are_found_again(store):
    run = IDS["finished"]
    prediction = spectrabc.predict(run, simulations=19, **QUIET)
    assert_holds(prediction, stored_answer("finished", "predict"))
    calibration = spectrabc.calibrate(run, data_sets=6, particles=20, max_simulations=1000, **QUIET)
    assert_holds(calibration, stored_answer("finished", "calibrate"))
    assert "DACL" in str(prediction)
    assert "DACL" in str(calibration)
    assert len(spectrabc.jobs(run)) == len(SHOWN["finished"]["jobs"])


@pytest.mark.parametrize("name", ["finished", "laplacian", "giant"])
@pytest.mark.usefixtures("without_pool")
def test_a_fresh_prediction_regrows_the_same_networks(store, name):
    """Between them, these runs have all seven models and all three schemes."""
    fresh, stored = (
        spectrabc.predict(IDS[name], simulations=20, **QUIET),
        stored_answer(name, "predict"),
    )
    assert fresh.fit_checks.simulations == 20
    regrown = ("networks", "full_network", "degree_distribution", "models")
    expected = copy.deepcopy({key: stored[key] for key in regrown})
    # The release let the whole network's maximum degree fall below the data's.
    least = stored["fit_checks"]["checks"]["max_degree"]["observed"]
    for each in (expected, *expected["models"].values()):
        hub = each["full_network"]["max_degree"]
        each["full_network"]["max_degree"] = {
            key: max(hub[key], least) for key in ("lower", "median", "upper")
        }
    assert_holds(fresh, expected)
    # It also averaged these two over different mechanisms.
    for key, before in stored["parameters"].items():
        if (base := key.split()[0]) in ("delta", "m"):
            parts = [
                each
                for label, each in fresh.parameters.items()
                if label.split()[0] == base and each.models[0] in before["models"]
            ]
            means, weights = zip(*((each.mean, each.probability) for each in parts), strict=True)
            assert np.average(means, weights=weights) == pytest.approx(before["mean"], rel=1e-9)
        else:
            assert_holds(fresh.parameters[key], before)


def test_the_interrupted_run_is_resumed_from_within_its_last_generation(store):
    run, before = spectrabc.resume(IDS["interrupted"], **QUIET), SHOWN["interrupted"]
    assert_holds(run.generations[:-1], before["run"]["generations"])
    assert_holds(run.particles(len(run.generations) - 1), before["particles"][-1])
    assert_is_the_finished_runs_posterior(run)


@pytest.mark.usefixtures("without_pool")
def test_a_finished_run_is_taken_further(store):
    before = SHOWN["laplacian"]["run"]
    run = spectrabc.resume(before["id"], max_generations=3, **QUIET)
    assert_holds(run.generations[:-1], before["generations"])
    assert run.status == "finished"
    assert run.epsilon < before["epsilon"]


@pytest.mark.slow
@pytest.mark.usefixtures("without_pool")
def test_the_exported_config_repeats_its_fit():
    run = spectrabc.fit(FOLDER / "network.tsv", config=FOLDER / "export.json", **QUIET)
    settings = SHOWN["finished"]["run"]["provenance"]["settings"]
    same = ("candidates", "observation", "seed", "particles", "distance")
    assert_holds(run.provenance.settings, {key: settings[key] for key in same})
    assert_is_the_finished_runs_posterior(run)
