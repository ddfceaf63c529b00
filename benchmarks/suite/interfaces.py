"""Run one case through the command line, Python or REST, in a store of its own."""

import json
import os
import socket
import sys
import time
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import httpx

from .cases import FEATURES
from .meter import CaseFailedError, Metered

_ROOT = Path(__file__).parents[2]
_COMMAND = [sys.executable, "-m", "spectrabc"]
_POLL_SECONDS = 0.05
QUICK_FIT = {"genome_size": 300, "particles": 20, "max_generations": 1, "device": "cpu"}


@dataclass(frozen=True)
class Trial:
    feature: str
    arguments: list
    """The positional arguments of the feature's Python function."""
    options: dict
    home: Path
    workers: int
    limit: float
    warm_up: Path
    """A small network, other than the one being timed."""


@dataclass(frozen=True)
class Measurement:
    seconds: float
    cpu_seconds: float
    peak_bytes: int
    answer: dict | None = None
    process_seconds: float | None = None
    """Of a call in Python: with the interpreter's start and the imports."""


def environment(home):
    """No setting of the user's may send a benchmark to a real database or broker."""
    kept = {name: value for name, value in os.environ.items() if not name.startswith("SPECTRABC_")}
    paths = os.pathsep.join(filter(None, [str(_ROOT), kept.get("PYTHONPATH")]))
    return kept | {"SPECTRABC_HOME": str(home), "OPENBLAS_NUM_THREADS": "1", "PYTHONPATH": paths}


def cli(trial):
    """The whole command, from the interpreter's start."""
    feature, options = FEATURES[trial.feature], dict(trial.options)
    words = [word for each in trial.arguments for word in listed(each)]
    if trial.feature == "simulate":
        model, nodes, parameters = words
        words = [model, *(f"--param={name}={value}" for name, value in parameters.items())]
        options |= {"nodes": nodes, "output": trial.home / "grown.tsv"}
    if feature.output:
        options["output"] = words.pop()
    if feature.pooled:
        options["workers"] = trial.workers
    words += [_flag(name.replace("_", "-"), value) for name, value in options.items()]
    command = [*_COMMAND, *feature.command.split(), *words, "--json"]
    with Metered(command, environment(trial.home)) as meter:
        seconds, output = meter.wait(trial.limit)
        return Measurement(seconds, meter.cpu_seconds(), meter.peak_bytes, json.loads(output))


def listed(argument):
    """Several screens are one argument in Python."""
    return argument if isinstance(argument, list) else [argument]


def _flag(name, value):
    return f"--no-{name}" if value is False else f"--{name}={value}"


def python(trial):
    """The call alone. One that needs a pool of workers starts it."""
    feature = FEATURES[trial.feature]
    pooled = {"workers": trial.workers, "progress": False} if feature.pooled else {}
    warm_up = {
        "read": [trial.warm_up],
        "spectrum": [trial.warm_up],
        "distance": [trial.warm_up] * 2,
        "simulate": [trial.arguments[0], 100],
        "regrow": [trial.arguments[0], trial.home / "warm-up"],
    }.get(trial.feature, None if feature.pooled else trial.arguments)
    call = ["feature", feature.function, trial.arguments, trial.options | pooled, warm_up]
    return timed_call(call, trial.home, trial.limit)


def timed_call(call, home, limit):
    """`call` is the name of a function in calls.py, and its arguments."""
    command = [sys.executable, "-m", "benchmarks.suite.calls", json.dumps(call, default=str)]
    with Metered(command, environment(home)) as meter:
        whole, output = meter.wait(limit)
        found = json.loads(output)
        cpu = found["cpu_seconds"] + meter.cpu_seconds(itself=False)
        return Measurement(found["seconds"], cpu, meter.peak_bytes, found["answer"], whole)


def rest(trial):
    """From the upload to the answer, at a new server whose workers have done one small fit."""
    with socket.create_server(("127.0.0.1", 0)) as listener:
        port = listener.getsockname()[1]
    command = [*_COMMAND, "serve", "--port", port, "--workers", trial.workers]
    with (
        Metered(command, environment(trial.home)) as server,
        httpx.Client(base_url=f"http://127.0.0.1:{port}", trust_env=False) as http,
    ):
        session = _Session(http, server, trial.limit)
        session.wait_until_up()
        session.fit(trial.warm_up, **QUICK_FIT)
        session = _Session(http, server, trial.limit)
        cpu_before, started = server.cpu_seconds(), time.perf_counter()
        answer = getattr(session, trial.feature)(*trial.arguments, **trial.options)
        seconds = time.perf_counter() - started
        return Measurement(seconds, server.cpu_seconds() - cpu_before, server.peak_bytes, answer)


class _Session:
    """The features as requests, all within one time limit."""

    def __init__(self, http, server, limit):
        self._http, self._server, self._deadline = http, server, time.monotonic() + limit

    def wait_until_up(self):
        while self._time_left():
            with suppress(httpx.ConnectError):
                if self._http.get("/healthz").is_success:
                    return
            time.sleep(_POLL_SECONDS)

    def read(self, source):
        if isinstance(source, list):
            ids = [self.read(path)["id"] for path in source]
            return self._ask("POST", "/networks/pooled", json={"network_ids": ids}).json()
        with source.open("rb") as file:
            return self._ask("POST", "/networks", files={"file": file}).json()

    def spectrum(self, path, **options):
        return self._job(f"/networks/{self.read(path)['id']}/spectra", options)

    overlay = spectrum

    def cost(self, source, **options):
        return self._job(f"/networks/{self.read(source)['id']}/costs", options)

    def fit(self, source, **options):
        job = self._job("/runs", {"network_id": self.read(source)["id"], **options})
        return self._ask("GET", f"/runs/{job['id']}").json()

    def predict(self, run_id, **options):
        return self._job(f"/runs/{run_id}/predictions", options)

    def calibrate(self, run_id, **options):
        return self._job(f"/runs/{run_id}/calibrations", options)

    def report(self, run_id, path):
        self.predict(run_id)
        path.write_bytes(self._ask("GET", f"/runs/{run_id}/report").content)

    def compare(self, *run_ids):
        return self._ask("GET", "/comparison", params={"run": run_ids}).json()

    def export(self, run_id, path):
        path.write_bytes(self._ask("GET", f"/runs/{run_id}/export?format=csv").content)

    def _job(self, path, body):
        job = self._ask("POST", path, json=body).json()
        while job["status"] in ("queued", "running"):
            time.sleep(_POLL_SECONDS)
            job = self._ask("GET", f"/jobs/{job['id']}").json()
        if job["status"] != "finished":
            raise CaseFailedError(f"{job['status']}: {job['error']}")
        return job

    def _ask(self, method, path, **arguments):
        try:
            answer = self._http.request(
                method, f"/api/v1{path}", timeout=self._time_left(), **arguments
            )
        except httpx.TimeoutException:
            raise TimeoutError from None
        except httpx.TransportError as error:
            raise CaseFailedError(f"the server went away: {error}") from None
        if not answer.is_success:
            raise CaseFailedError(f"HTTP {answer.status_code}: {answer.text[:300]}")
        return answer

    def _time_left(self):
        self._server.check()
        if (left := self._deadline - time.monotonic()) <= 0:
            raise TimeoutError
        return left
