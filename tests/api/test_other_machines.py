"""Small memory, few open files, the lowest versions declared, and stand-ins for Windows."""

import json
import mimetypes
import os
import re
import subprocess
import sys
import tomllib
import venv
from pathlib import Path

import psutil
import pytest
from starlette.testclient import TestClient

import spectrabc
from spectrabc.engines import pool
from spectrabc.rest.pages import Assets
from spectrabc_shared import machine, settings
from spectrabc_shared.errors import InputError, LimitError
from spectrabc_shared.protocol.tasks import ObserveTask
from spectrabc_worker.tasks.dispatch import run_task
from tests.command import COMMAND, gone, wait_for
from tests.service.stack import Server, environment

ROOT = Path(__file__).parents[2]
TINY = [
    "--genome-size=50",
    "--particles=10",
    "--max-generations=2",
    "--distance=adjacency",
    "--assay=perfect",
    "--scoring=exact",
    "--no-check",
    "--seed=1",
]
posix = pytest.mark.skipif(os.name == "nt", reason="uses POSIX signals and limits")


@pytest.fixture
def tiny_file(tmp_path):
    path = tmp_path / "tiny.tsv"
    path.write_text("".join(f"P{u}\tP{v}\n" for u, v in spectrabc.simulate("LPA", 40, seed=1)))
    return path


def test_exact_scoring_that_cannot_fit_is_refused_before_anything_is_stored(monkeypatch):
    ring, star = [(i, (i + 1) % 500) for i in range(500)], [(0, i) for i in range(1, 500)]
    options = {"genome_size": 500, "scoring": "exact", "progress": False}
    for memory, advice in [(0.9e6, r"Use fast scoring\."), (1.5e6, "or at most 1 workers")]:
        monkeypatch.setattr(machine, "memory", lambda memory=memory: int(memory))
        with pytest.raises(LimitError, match=f"0.001 GB a process .* 500 rows.* {advice}"):
            spectrabc.fit(ring, workers=2, **options)
    assert spectrabc.runs() == []

    def observe(edges):
        edges = spectrabc.read_network(edges).edges
        return run_task(ObserveTask(edges=edges, n_nodes=500, distance="adjacency"))

    monkeypatch.setattr(machine, "memory", lambda: 900_000)
    assert len(observe(star).values) == 500  # Its twins merge, so it needs no large matrix.
    with pytest.raises(LimitError):  # A server's run meets the limit in its first task.
        observe(ring)


@posix
@pytest.mark.slow
def test_a_low_limit_on_open_files_is_raised_or_named(tiny_file):
    import resource

    def fit(soft, hard):
        return subprocess.run(
            [*COMMAND, "fit", tiny_file, *TINY, "--workers=2"],
            preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_NOFILE, (soft, hard)),
            capture_output=True,
            text=True,
        )

    needed = pool._FILES_FOR_ITSELF + 2 * pool._FILES_PER_PROCESS
    raised, refused = fit(20, needed), fit(20, needed - 1)
    assert raised.returncode == 0, raised.stderr
    assert (refused.returncode, refused.stderr.count("\n")) == (2, 1)
    assert "`ulimit -n`, or use at most 1 workers" in refused.stderr


@pytest.mark.parametrize(
    ("url", "problem"),
    [
        ("redis://:secret@host/0?socket_timeout=5", "socket_timeout"),  # Only redis-py's.
        ("redis://:secret@host/0?virtual_host=1", "virtual_host"),  # Only Celery's.
        ("redis://:secret@host/0?ssl_ca_certs=ca.pem", "rediss://"),
        ("redis://:secret@host/runs", "number"),
    ],
)
def test_a_broker_url_that_only_one_library_reads_is_refused(monkeypatch, url, problem):
    monkeypatch.setenv("SPECTRABC_BROKER_URL", url)
    with pytest.raises(InputError, match=problem) as refusal:
        settings.broker_url()
    assert "secret" not in str(refusal.value)


def test_both_libraries_read_every_option_that_a_broker_url_may_have(monkeypatch):
    import kombu
    import redis

    values = {"ssl_cert_reqs": "required", "ssl_check_hostname": "true"}
    query = "&".join(f"{name}={values.get(name, 'x')}" for name in settings._TLS_OPTIONS)
    monkeypatch.setenv("SPECTRABC_BROKER_URL", f"rediss://localhost/0?{query}")
    url = settings.broker_url()
    assert kombu.Connection(url).ssl.keys() == set(settings._TLS_OPTIONS)
    assert redis.ConnectionPool.from_url(url).make_connection().ca_certs == "x"  # Not connected.


def test_scripts_are_served_as_scripts_whatever_the_registry_says():
    mimetypes.add_type("text/plain", ".js")
    answer = TestClient(Assets()).get("/main.js")
    assert answer.headers["content-type"].startswith("text/javascript")


def test_output_to_a_file_survives_a_legacy_code_page(tiny_file):
    named = tiny_file.rename(tiny_file.with_name("\N{GREEK SMALL LETTER DELTA}.tsv"))
    env = os.environ | {"PYTHONIOENCODING": "cp1252"}
    printed = subprocess.check_output([*COMMAND, "inspect", named], env=env)
    assert named.name in printed.decode()


@posix
def test_run_py_lets_its_command_finish_after_ctrl_c():
    """Windows has no exec, so there run.py waits for the command, and both get the signal."""
    command = (
        "import os, signal, sys, time\n"
        "signal.signal(signal.SIGINT, lambda *_: None)\n"
        "os.killpg(0, signal.SIGINT); time.sleep(0.5); sys.exit(7)"
    )
    script = (
        "import run, signal, sys; signal.signal(signal.SIGINT, signal.default_int_handler)\n"
        f"sys.exit(run.wait_for([sys.executable, '-c', {command!r}]))"
    )
    done = subprocess.run([sys.executable, "-Bc", script], cwd=ROOT, start_new_session=True)
    assert done.returncode == 7


def test_off_linux_a_guard_process_ends_an_orphan():
    child = (
        "import os, time; from spectrabc_shared.processes import start_guard\n"
        "start_guard(os.getppid()); print(flush=True); time.sleep(600)"
    )
    script = f"import subprocess, sys; subprocess.run([sys.executable, '-c', {child!r}])"
    with subprocess.Popen([sys.executable, "-c", script], stdout=subprocess.PIPE) as parent:
        parent.stdout.readline()
        family = psutil.Process(parent.pid).children(recursive=True)
        parent.kill()
    assert len(family) >= 2
    wait_for(lambda: all(map(gone, family)), 30)


@posix
@pytest.mark.slow
def test_the_lowest_declared_versions_fit_report_and_serve(tiny_file, tmp_path):
    declared = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]["dependencies"]
    lowest = [re.sub(r">=([\d.]+).*", r"==\1", each) for each in declared]
    assert all("==" in each for each in lowest)
    venv.create(tmp_path / "venv", symlinks=True)
    python = tmp_path / "venv/bin/python"
    install = [sys.executable, "-m", "pip", "--python", python, "install", "-q", "--no-compile"]
    subprocess.run([*install, ROOT, *lowest], check=True)
    settings = {"SPECTRABC_HOME": tmp_path / "home", "PYTHONPATH": ""}

    def run(*arguments):
        command = [python, "-m", "spectrabc", *arguments]
        return subprocess.check_output(command, env=environment(**settings), cwd=tmp_path)

    run_id = json.loads(run("fit", tiny_file, *TINY, "--models=LPA", "--workers=1", "--json"))["id"]
    run("report", run_id, "--no-predict", "-o", "report.html")
    assert run_id in (tmp_path / "report.html").read_text()
    # Of a learned fit, only the training uses another library.
    training = (
        "import numpy as np; from spectrabc_worker.learning.perceptron import train\n"
        "assert train(np.eye(9), np.eye(9, 2), 1)['weights 2'].shape[1] == 2"
    )
    subprocess.run([python, "-c", training], env=environment(**settings), cwd=tmp_path, check=True)
    with Server("--workers=1", command=[python, "-m", "spectrabc", "serve"], **settings) as server:
        assert len(server.get(f"/runs/{run_id}/particles")["items"]) == 10
        assert server.upload(tiny_file)["edges"] > 0
        assert server.http.get(f"{server.url}/openapi.json").is_success
