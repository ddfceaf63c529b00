"""Postgres, Redis, a server and workers: the same posterior, whichever is killed or frozen."""

import json
import os
import signal
import subprocess
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from types import SimpleNamespace

import pytest

from spectrabc_scheduler.engine.executors.distributed import SWEEPS_TO_LOSS
from spectrabc_scheduler.jobs.fit import runs
from spectrabc_scheduler.store.database import Database
from spectrabc_shared.settings import TIMEOUTS, Timeouts
from tests.command import COMMAND, gone, wait_for
from tests.disks import small_disk
from tests.service import gated
from tests.service.stack import Foreground, Server, Worker, environment

OPTIONS = {
    "genome_size": 500,
    "models": "GATED,DACL",
    "distance": "adjacency",
    "assay": "perfect",
    "particles": 60,
    "seed": 5,
    "max_generations": 5,
}
UNCHECKED = OPTIONS | {"check": False}  # The checks of fit change nothing that is compared here.
HELD_GENERATION = 3
RESUME_SECONDS, CANCEL_SECONDS, HEALTH_SECONDS = 30, 5, 5
SHORT = Timeouts(
    lease=5,
    adoption=0.2,
    heartbeat=0.1,
    sweep=0.2,
    worker_expiry=2,
    server_expiry=3,
    worker_grace=0.5,
    database=4,
    health=2,
    leaving=3,
    stopped=2,
    overdue=1,
)
# SPECTRABC_TEST_TIMEOUTS={} runs these tests with the defaults, to measure recovery.
IN_USE = TIMEOUTS if "SPECTRABC_TEST_TIMEOUTS" in os.environ else SHORT


@pytest.fixture(scope="module")
def plugin(tmp_path_factory):
    """The environment of every process here: the gated model, and short time-outs."""
    short = {"SPECTRABC_TEST_TIMEOUTS": json.dumps(IN_USE._asdict())}
    return gated.install(tmp_path_factory.mktemp("plugin")) | short


@pytest.fixture(scope="module")
def embedded(plugin, network_file, tmp_path_factory):
    """The fit that every other must equal, and the seed of a simulation in mid-generation."""
    home = tmp_path_factory.mktemp("embedded")
    flags = [f"--{name.replace('_', '-')}={value}" for name, value in OPTIONS.items()]
    printed = subprocess.check_output(
        [*COMMAND, "fit", network_file, *flags, "--workers=1", "--quiet", "--json"],
        env=environment(SPECTRABC_HOME=home, **plugin),
    )
    run = json.loads(printed)
    with Database.in_folder(home) as database:
        numbers = range(1, OPTIONS["max_generations"] + 1)
        particles = [
            [p.model_dump() for p in runs.particles(database, run["id"], n)] for n in numbers
        ]
    later_half = particles[HELD_GENERATION - 1][OPTIONS["particles"] // 2 :]
    seed = next(each["seed"] for each in later_half if each["model"] == "GATED") % 2**32
    return SimpleNamespace(run=run, particles=particles, seed=seed)


@pytest.fixture(scope="module")
def parts(postgres, redis, plugin):
    urls = {"SPECTRABC_DATABASE_URL": postgres.new_database(), "SPECTRABC_BROKER_URL": redis.url}
    with Server(**urls, **plugin) as server, Worker(redis.url, **plugin) as worker:
        yield SimpleNamespace(
            postgres=postgres, redis=redis, server=server, worker=worker, settings=urls | plugin
        )


@pytest.fixture
def stack(parts, plugin):
    """Every part is up, with one worker and no run under way."""
    for part in (parts.postgres, parts.redis, parts.server, parts.worker):
        part.start()
    wait_for(lambda: len(parts.server.get("/workers")) == 1)
    yield parts
    for gate in plugin["GATES"].iterdir():
        gate.unlink()
    for part in (parts.postgres, parts.redis, parts.server):
        part.start()
    for run in parts.server.get("/runs")["items"]:
        if run["status"] in ("queued", "running"):
            parts.server.cancel(run["id"])


@pytest.fixture
def held(stack, embedded, plugin, network_file):
    @contextmanager
    def hold(server=stack.server):
        """Start the fit, and keep a worker inside one of its batches."""
        gate = plugin["GATES"] / f"hold-{embedded.seed}"
        gate.touch()
        run_id = server.submit(network_file, **UNCHECKED)
        wait_for(gate.with_name(f"reached-{embedded.seed}").exists)
        wait_for(lambda: progress(server, run_id).get("generation") == HELD_GENERATION)
        yield run_id
        gate.unlink()
        gate.with_name(f"reached-{embedded.seed}").unlink()

    return hold


def progress(server, run_id):
    return server.run(run_id)["progress"] or {}


def only_worker(server):
    """On a busy machine a heartbeat may lapse for a moment."""
    (worker,) = wait_for(lambda: server.get("/workers"))
    return worker


def assert_same_posterior(server, run_id, embedded):
    run = server.ended(run_id)
    assert run["status"] == "finished", run["error"]
    for key in ("generations", "models", "audit", "simulations"):
        assert run[key] == embedded.run[key]
    for number, particles in enumerate(embedded.particles, 1):
        assert server.get(f"/runs/{run_id}/particles", generation=number)["items"] == particles


def assert_resumes(server, run_id, embedded):
    def past_the_held_generation():
        answer = server.http.get(f"/runs/{run_id}")
        return answer.is_success and len(answer.json()["generations"]) >= HELD_GENERATION

    started = time.monotonic()
    wait_for(past_the_held_generation, RESUME_SECONDS, every=0.1)
    print(f"Work resumed within {time.monotonic() - started:.1f} s.")
    assert_same_posterior(server, run_id, embedded)


def leftovers(redis):
    """The keys that are not about the workers themselves."""
    own = (
        "spectrabc:worker",
        "spectrabc:scored:",
        "spectrabc:refusal:",
        "spectrabc:probe",
        "_kombu.binding",
    )
    return [key for key in redis.client.keys() if not key.startswith(own)]  # noqa: SIM118


def queued(redis):
    return sum(redis.client.llen(key) for key in leftovers(redis) if key.endswith(".auto"))


def test_the_default_time_outs_leave_room_to_resume_and_to_cancel_in_time():
    """The other tests shorten them, so they cannot show this."""
    default = Timeouts()
    assert default.lease + default.adoption < RESUME_SECONDS
    assert default.worker_expiry + SWEEPS_TO_LOSS * default.sweep < RESUME_SECONDS
    assert default.heartbeat + default.worker_grace < CANCEL_SECONDS
    assert default.heartbeat + default.health < HEALTH_SECONDS
    assert default.heartbeat < SWEEPS_TO_LOSS * default.sweep < default.worker_expiry


def test_one_worker_gives_the_embedded_posterior_and_leaves_nothing(stack, embedded, network_file):
    run_id = stack.server.submit(network_file, **OPTIONS)
    wait_for(lambda: only_worker(stack.server)["simulations_per_second"] > 0)
    assert_same_posterior(stack.server, run_id, embedded)
    assert stack.server.run(run_id)["provenance"]["devices"] == ["cpu"]
    wait_for(lambda: not leftovers(stack.redis), 10)
    wait_for(lambda: only_worker(stack.server)["simulations"] >= embedded.run["simulations"])
    worker = only_worker(stack.server)
    assert (worker["device"], worker["refused"]) == ("cpu", None)


@pytest.mark.slow
def test_three_workers_give_it_too_and_may_join_and_leave_mid_run(
    stack, embedded, held, plugin, network_file
):
    def workers():
        return stack.server.get("/workers")

    def all_have_worked():
        """While a new worker loads its kernels, the others may finish so short a run."""
        assert_same_posterior(
            stack.server, stack.server.submit(network_file, **UNCHECKED), embedded
        )
        return all(worker["simulations"] for worker in workers())

    with ExitStack() as more:
        with held() as run_id:
            joined = [more.enter_context(Worker(stack.redis.url, **plugin)) for _ in range(2)]
            wait_for(lambda: len(workers()) == 3)
        assert_same_posterior(stack.server, run_id, embedded)
        wait_for(all_have_worked)
        with held() as run_id:
            for worker in joined:
                worker.process.terminate()
        assert_same_posterior(stack.server, run_id, embedded)
        assert [worker.process.wait(60) for worker in joined] == [0, 0]


@pytest.mark.parametrize("name", ["worker", "server", "redis", "postgres"])
@pytest.mark.slow
def test_a_run_outlives_the_kill_of_any_part(stack, embedded, held, name):
    part = getattr(stack, name)
    with held() as run_id:
        part.kill()
    if name in ("redis", "postgres"):
        health = f"{stack.server.url}/healthz"
        wait_for(lambda: stack.server.http.get(health).status_code == 503)
        wait_for(
            lambda: stack.server.said("Trying again" if name == "postgres" else "broker cannot")
        )
    if name == "postgres":
        assert stack.server.http.get(f"/runs/{run_id}").status_code == 503
    part.start()
    assert_resumes(stack.server, run_id, embedded)


@pytest.mark.slow
def test_a_second_server_takes_over(stack, embedded, held, network_file):
    with held() as run_id:
        second = Server(**stack.settings).start()
        stack.server.kill()
    with second:
        assert_resumes(second, run_id, embedded)
        stack.server.start()
        both = [server.submit(network_file, **UNCHECKED) for server in (stack.server, second)]
        for run_id in both:
            assert_same_posterior(second, run_id, embedded)
            assert (stack.server.log + second.log).count(f"Run {run_id} is under way") == 1


@pytest.mark.slow
def test_a_frozen_server_loses_its_run_and_does_no_harm_on_waking(stack, embedded, held):
    """Only its lease tells of this, as of a server that has died on another machine."""
    with held() as run_id:
        second = Server(**stack.settings).start()
        stack.server.process.send_signal(signal.SIGSTOP)
    with second:
        try:
            wait_for(lambda: second.said(f"Run {run_id} is under way"), RESUME_SECONDS)
        finally:
            stack.server.process.send_signal(signal.SIGCONT)
        assert_same_posterior(second, run_id, embedded)
        assert second.stop() == 0
    wait_for(lambda: not leftovers(stack.redis), 30)


@pytest.mark.slow
def test_a_batch_that_always_crashes_fails_its_own_run_alone(stack, embedded, plugin, network_file):
    (plugin["GATES"] / f"crash-{embedded.seed}").touch()
    doomed = stack.server.submit(network_file, **UNCHECKED)
    other = stack.server.submit(network_file, **UNCHECKED | {"seed": 6})
    run = stack.server.ended(doomed)
    assert (run["status"], len(run["generations"])) == ("failed", HELD_GENERATION - 1)
    assert "its worker process died 3 times" in run["error"]
    (guilty,) = [p for p in embedded.particles[2] if p["seed"] % 2**32 == embedded.seed]
    assert f"(GATED, delta {guilty['parameters']['delta']:.4g}," in run["error"]
    assert stack.server.ended(other)["status"] == "finished"


@pytest.mark.slow
def test_cancel_frees_the_worker_and_the_run_can_be_continued(stack, embedded, held):
    def busy():
        return only_worker(stack.server)["busy"]

    with held() as run_id:
        wait_for(busy)
        started = time.monotonic()
        assert stack.server.cancel(run_id)["status"] == "cancelled"
        wait_for(lambda: not busy(), CANCEL_SECONDS)
        print(f"The worker was free within {time.monotonic() - started:.1f} s.")
        wait_for(lambda: not leftovers(stack.redis), 10)
    assert stack.server.http.post(f"/runs/{run_id}/continue").status_code == 202
    assert_same_posterior(stack.server, run_id, embedded)


def health(server):
    return server.http.get(f"{server.url}/healthz").json()


def wait_for_problem(server, words):
    started = time.monotonic()
    wait_for(lambda: words in " ".join(health(server)["problems"]), RESUME_SECONDS)
    print(f"/healthz said so within {time.monotonic() - started:.1f} s.")


@contextmanager
def health_watched(server):
    """It must answer in time throughout, and say that all is well at the end."""
    done = threading.Event()

    def slowest():
        times = [0.0]
        while not done.wait(0.1):
            times.append(server.http.get(f"{server.url}/healthz").elapsed.total_seconds())
        return max(times)

    with ThreadPoolExecutor(1) as thread:
        watching = thread.submit(slowest)
        try:
            yield
        finally:
            done.set()
    print(f"/healthz answered within {watching.result():.1f} s throughout.")
    assert watching.result() < HEALTH_SECONDS
    wait_for(lambda: health(server)["status"] == "ok", RESUME_SECONDS)


@pytest.mark.slow
@pytest.mark.parametrize("name", ["worker", "redis", "postgres"])
def test_a_run_outlives_the_freezing_of_any_part(stack, embedded, held, name):
    server = stack.server
    with health_watched(server):
        with ExitStack() as freezing:
            with held() as run_id:
                freezing.enter_context(getattr(stack, name).frozen())
            if name == "worker":
                wait_for(lambda: "Waiting for a" in (progress(server, run_id).get("waiting") or ""))
            elif name == "redis":
                wait_for_problem(server, "The broker")
                wait_for(lambda: "the broker" in (progress(server, run_id).get("waiting") or ""))
            else:
                wait_for_problem(server, "The database")
                assert server.http.get(f"/runs/{run_id}").status_code == 503
        assert_resumes(server, run_id, embedded)


@pytest.mark.slow
def test_a_server_that_was_frozen_goes_on_with_its_run(stack, embedded, held):
    with held() as run_id, stack.server.frozen():
        time.sleep(IN_USE.lease + 1)  # Its lease and its keys in Redis lapse.
    assert_resumes(stack.server, run_id, embedded)


@pytest.mark.slow
@pytest.mark.parametrize("when", ["idle", "in a task"])
def test_a_workers_process_that_stays_frozen_is_replaced(stack, embedded, held, network_file, when):
    with health_watched(stack.server), ExitStack() as freezing:
        if when == "idle":
            freezing.enter_context(stack.worker.frozen(only_children=True))
            run_id = stack.server.submit(network_file, **UNCHECKED)
        else:
            with held() as run_id:
                freezing.enter_context(stack.worker.frozen(only_children=True))
        assert_same_posterior(stack.server, run_id, embedded)


@pytest.mark.slow
def test_sigterm_ends_a_server_whose_database_is_frozen(stack, embedded, held):
    with held() as run_id, stack.postgres.frozen():
        started = time.monotonic()
        stack.server.stop()
        print(f"The server ended within {time.monotonic() - started:.1f} s.")
    assert_resumes(stack.server.start(), run_id, embedded)


def test_a_full_redis_is_said_to_be_full(stack, embedded, held):
    with health_watched(stack.server):
        try:
            with held() as run_id:
                stack.redis.client.config_set("maxmemory", 1)
            wait_for_problem(stack.server, "The broker is out of memory.")
            wait_for(lambda: "memory" in (progress(stack.server, run_id).get("waiting") or ""))
        finally:
            stack.redis.client.config_set("maxmemory", 0)
        assert_resumes(stack.server, run_id, embedded)


@pytest.mark.slow
def test_a_worker_outlives_a_task_that_it_takes_from_a_full_redis(
    stack, embedded, held, network_file
):
    def refusals():
        return stack.worker.log.count("OutOfMemoryError")

    try:
        with held() as run_id:
            stack.server.submit(network_file, **UNCHECKED | {"seed": 6})
            wait_for(lambda: queued(stack.redis))
            earlier = refusals()
            stack.redis.client.config_set("maxmemory", 1)
            # The server's keys lapse, so the worker gives up its task, and takes the next.
            wait_for(lambda: refusals() > earlier)
    finally:
        stack.redis.client.config_set("maxmemory", 0)
    assert stack.worker.running
    assert_resumes(stack.server, run_id, embedded)


@pytest.mark.slow
@pytest.mark.parametrize("store", ["sqlite", "postgres"])
def test_a_run_outlives_a_full_disk(stack, embedded, held, plugin, store):
    with small_disk() as disk, ExitStack() as started:
        settings = plugin | {"SPECTRABC_BROKER_URL": stack.redis.url, "SPECTRABC_HOME": disk.folder}
        if store == "postgres":
            url = started.enter_context(stack.postgres.database_in(disk.folder / "tables"))
            settings["SPECTRABC_DATABASE_URL"] = url
        server = started.enter_context(Server(**settings))
        with health_watched(server):
            with held(server) as run_id:
                disk.fill()
            wait_for_problem(server, "The database has a full disk.")
            wait_for(lambda: server.said("has a full disk"))
            assert server.run(run_id)["status"] != "finished"
            disk.clear()
            assert_resumes(server, run_id, embedded)


@pytest.mark.slow
@pytest.mark.parametrize("how", ["cancel", "SIGTERM", "kill -9"])
def test_a_compiled_model_that_loops_leaves_no_process(stack, embedded, plugin, network_file, how):
    (plugin["GATES"] / f"loop-{embedded.seed}").touch()
    run_id = stack.server.submit(network_file, **UNCHECKED)
    (process,) = wait_for(lambda: gated.looping(plugin["GATES"]))
    started = time.monotonic()
    if how == "cancel":
        stack.server.cancel(run_id)
        wait_for(lambda: gone(process), CANCEL_SECONDS)
        print(f"The process was gone within {time.monotonic() - started:.1f} s.")
        (plugin["GATES"] / f"loop-{embedded.seed}").unlink()
        assert_same_posterior(
            stack.server, stack.server.submit(network_file, **UNCHECKED), embedded
        )
        return
    children = stack.worker.children
    stack.worker.process.terminate() if how == "SIGTERM" else stack.worker.process.kill()
    assert stack.worker.process.wait(60) == (0 if how == "SIGTERM" else -signal.SIGKILL)
    wait_for(lambda: all(map(gone, children)), RESUME_SECONDS)


@pytest.mark.slow
@pytest.mark.parametrize("how", ["cancel", "kill -9", "freeze"])
def test_a_local_pool_ends_a_process_that_loops_or_freezes(
    embedded, plugin, network_file, home, how
):
    gates = plugin["GATES"]
    (gates / f"loop-{embedded.seed}").touch()
    flags = [f"--{name.replace('_', '-')}={value}" for name, value in OPTIONS.items()]
    command = [*COMMAND, "fit", network_file, *flags, "--workers=1", "--quiet", "--json"]
    with (
        Foreground(command, env=environment(SPECTRABC_HOME=home, **plugin)) as fit,
        Database.in_folder(home) as database,
    ):
        (process,) = wait_for(lambda: gated.looping(gates))
        children, (run,), started = fit.children, runs.newest(database), time.monotonic()
        for gate in gates.iterdir():
            gate.unlink()
        try:
            if how == "cancel":
                runs.cancel(database, run.id)
            else:
                process.suspend() if how == "freeze" else fit.process.kill()
            wait_for(lambda: gone(process), RESUME_SECONDS if how == "freeze" else CANCEL_SECONDS)
            print(f"The process was gone within {time.monotonic() - started:.1f} s.")
        finally:
            if not gone(process):
                process.kill()
        wait_for(lambda: not fit.running and all(map(gone, children)))
        if how == "freeze":
            found = runs.get(database, run.id).model_dump(mode="json")
            assert found["generations"] == embedded.run["generations"]


def test_a_run_waits_for_its_kind_of_worker_and_holds_up_no_other(stack, embedded, network_file):
    waiting = stack.server.submit(network_file, **UNCHECKED, device="cuda")
    wait_for(lambda: progress(stack.server, waiting).get("waiting"))
    assert "Waiting for a cuda worker" in stack.server.run(waiting)["warnings"][0]
    run_id = stack.server.submit(network_file, **UNCHECKED, device="cpu")
    assert_same_posterior(stack.server, run_id, embedded)
    assert not stack.server.run(waiting)["generations"]


@pytest.mark.slow
def test_a_worker_without_a_model_serves_the_other_runs(stack, embedded, held, network_file):
    server, built_in = stack.server, UNCHECKED | {"models": "DACL", "max_generations": 2}
    with Worker(stack.redis.url) as plain:
        wait_for(lambda: len(server.get("/workers")) == 2)
        (lacking,) = [each for each in server.get("/workers") if "GATED" not in each["models"]]
        with held() as run_id:
            # Some of this run's tasks wait behind the held one, and must move to the other worker.
            other = server.submit(network_file, **built_in)
            stack.worker.kill()
        assert server.ended(other)["status"] == "finished"
        reason = f"Worker {lacking['id']} lacks the model GATED"
        wait_for(lambda: reason in (progress(server, run_id).get("waiting") or ""))
        stack.worker.start()
        assert_same_posterior(server, run_id, embedded)
        assert "failed" not in plain.log
        assert plain.stop() == 0


@pytest.mark.slow
def test_redis_does_not_grow_while_the_only_worker_is_refused(stack, held, plugin, network_file):
    def sizes():
        return {key: stack.redis.client.memory_usage(key) for key in leftovers(stack.redis)}

    def all_are_queued_again():
        client, keys = stack.redis.client, leftovers(stack.redis)
        fields = [name for key in keys if ":tasks:" in key for name in client.hkeys(key)]
        return queued(stack.redis) == len(fields) - 1  # One field is the observed spectrum.

    with held() as run_id:
        stack.worker.kill()
    script = (
        "import spectrabc_shared.environment as e; e.NUMERICS_VERSION = 0\n"
        "from spectrabc.cli import main; main()"
    )
    older = [sys.executable, "-c", script, "worker", "--device=cpu", "--concurrency=1"]
    with Worker(stack.redis.url, older, **plugin) as refused:
        reason = "numerics is 0 on the worker"
        wait_for(lambda: reason in (progress(stack.server, run_id).get("waiting") or ""))
        wait_for(lambda: refused.said(reason))
        assert reason in only_worker(stack.server)["refused"]

        wait_for(all_are_queued_again)
        before, seconds = sizes(), stack.server.run(run_id)["seconds"]
        another = stack.server.submit(network_file, **UNCHECKED)
        time.sleep(10 * IN_USE.sweep)  # Long enough for an attempt to count as lost.
        assert before
        assert sizes() == before
        assert stack.server.run(run_id)["seconds"] == seconds
        assert only_worker(stack.server)["simulations"] == 0
    for each in (run_id, another):
        stack.server.cancel(each)
    wait_for(lambda: not leftovers(stack.redis), 10)
