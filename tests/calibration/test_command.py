"""The command, the Python function and the server."""

import json
import subprocess
import sys

import pytest
from sqlalchemy import func, select

import spectrabc
from spectrabc_scheduler.store import schema
from tests.calibration.in_process import calibrate, fit
from tests.command import document
from tests.command import run as command
from tests.service.stack import Server

OPTIONS = {"data_sets": 8, "particles": 40, "max_simulations": 4000}
FLAGS = ["--data-sets", "8", "--particles", "40", "--budget", "4000"]
# It kills itself, since so short a job might end before a kill from outside arrived.
KILLED_ONCE_STORED = """
import psutil
from spectrabc.cli import main
from spectrabc_scheduler.store.checkpoint import Checkpoint

def commit(self, *arguments, usual=Checkpoint.commit, **changes):
    had_results = bool(self.unsaved)
    usual(self, *arguments, **changes)
    if had_results and not self.unsaved:
        psutil.Process().kill()

Checkpoint.commit = commit
main()
"""


def small_run(database):
    edges = spectrabc.simulate("LPA", 40, {"m": 2}, seed=1)
    return fit(database, edges, genome_size=60, models="DAC,LPA", max_generations=9)


@pytest.mark.slow
def test_a_killed_command_goes_on_at_a_server_to_the_same_answer(database, home):
    run = small_run(database)
    expected = calibrate(database, small_run(database), **OPTIONS).result
    expected = expected.model_copy(update={"run_id": run.id}).model_dump(mode="json")
    plan = document("calibrate", run.id, *FLAGS, "--dry-run")
    assert plan["cost"]["simulations"] == 4000
    assert spectrabc.jobs(run) == []

    def stored():
        with database.read() as connection:
            count = select(func.count()).select_from(schema.parts).filter_by(run_id=run.id)
            return connection.scalar(count)

    arguments = [sys.executable, "-c", KILLED_ONCE_STORED, "calibrate", run.id, *FLAGS]
    killed = subprocess.run([*arguments, "--workers=1"], stderr=subprocess.PIPE, text=True)
    assert "Expected cost: up to 4,000 simulations" in killed.stderr
    assert stored()
    assert spectrabc.jobs(run)[0].status == "interrupted"

    with Server("--workers", 1, SPECTRABC_HOME=home) as server:
        assert server.http.post(f"/runs/{run.id}/calibrations/plan", json=OPTIONS).json() == plan
        refused = server.http.post(f"/runs/{run.id}/calibrations", json={"data_sets": 1})
        assert refused.status_code == 422
        found = spectrabc.calibrate(run, server=server.url, progress=False, **OPTIONS)
    assert json.loads(found.model_dump_json()) == expected
    assert "The true model came first" in str(found)
    assert document("calibrate", run.id, *FLAGS) == expected
    assert len(spectrabc.jobs(run)) == 1


def test_bad_options_are_refused_before_anything_starts(database):
    run = small_run(database)
    for options, words in [
        ({"data_sets": 1}, "needs at least one"),
        ({"data_sets": 1000, "particles": 1000}, "at most 400,000"),
        ({"max_simulations": 5}, "max_simulations"),
        ({"edge_factor": float("nan")}, "edge_factor"),
        ({"budgets": 5}, "no such option"),
    ]:
        with pytest.raises(spectrabc.InputError, match=words):
            spectrabc.calibrate(run, **options)
    assert spectrabc.jobs(run) == []
    done = command("calibrate", "nothing")
    assert (done.returncode, done.stderr) == (2, "Error: There is no run 'nothing'.\n")
