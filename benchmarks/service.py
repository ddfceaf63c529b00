"""What the service costs, and how far it scales. It starts its own Postgres and Redis."""

import random
import sys
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from http.client import HTTPConnection
from pathlib import Path

import common
import numpy as np
import psutil
from stand_in import SECONDS_PER_PROTEIN

HERE = Path(__file__).resolve().parent
sys.path.append(str(HERE.parent))

from tests.command import wait_for  # noqa: E402
from tests.service.stack import Part, Postgres, Redis, Server, Worker  # noqa: E402

CLIENTS, STAND_INS, PROCESSES_EACH = 50, 64, 8


def timed_fit(server, path, **options):
    """The run, and the time from its upload until a client sees that it has finished."""
    started = time.perf_counter()
    run_id = server.submit(path, check=False, **options)
    while (run := server.run(run_id))["status"] in ("queued", "running"):
        time.sleep(0.1)
    assert run["status"] == "finished", run["error"]
    return run, time.perf_counter() - started


def compare_sizes(server, redis, path, options):
    def warm_fit(on):
        timed_fit(on, path, **options | {"particles": 200, "max_generations": 4})
        return timed_fit(on, path, **options)

    common.warm_up()
    embedded, cold = common.fresh_fit(path, workers=2, **options)
    print(f"{embedded.simulations:,} simulations in {len(embedded.generations)} generations")
    print(f"embedded, 2 processes, their start included  {cold:6.1f} s", flush=True)
    with tempfile.TemporaryDirectory() as home, Server("--workers=2", SPECTRABC_HOME=home) as local:
        pool_run, pool = warm_fit(local)
    print(f"served on a warm local pool of 2             {pool:6.1f} s", flush=True)
    with Worker(redis.url):
        one_run, one = warm_fit(server)
        print(f"distributed, 1 worker                        {one:6.1f} s", flush=True)
        with Worker(redis.url):
            two_run, two = warm_fit(server)
            print(f"distributed, 2 workers                       {two:6.1f} s")
            expected = embedded.model_dump(mode="json")["generations"]
            assert all(run["generations"] == expected for run in (pool_run, one_run, two_run))
            print(f"distributed / embedded {two / cold:.2f}; / warm pool {two / pool:.2f}")
            print(f"1 worker / 2 workers {one / two:.2f}", flush=True)
            poll_together(server, two_run["id"])


def poll_together(server, run_id, seconds=20):
    """Clients poll a run of many generations, while it goes on and the workers fill the cores."""

    def client(offset):
        connection, waits = HTTPConnection("127.0.0.1", server.port), []
        for due in start + offset + np.arange(seconds):
            time.sleep(max(0, due - time.perf_counter()))
            connection.request("GET", f"/api/v1/runs/{run_id}")
            response = connection.getresponse()
            assert (response.status, b'"status":"running"' in response.read()) == (200, True)
            waits.append(time.perf_counter() - due)  # From when it was due, so no delay hides.
        return waits

    server.http.post(f"/runs/{run_id}/continue", json={"epsilon": 0}).raise_for_status()
    start, rng = time.perf_counter() + 1, random.Random(0)
    with ThreadPoolExecutor(CLIENTS) as threads:
        waits = 1000 * np.array(list(threads.map(client, [rng.random() for _ in range(CLIENTS)])))
    server.cancel(run_id)
    median, p99 = np.percentile(waits, [50, 99])
    print(f"{CLIENTS} clients, {waits.size} polls: median {median:.0f} ms, p99 {p99:.0f} ms")


def at_rest(processes):
    """Whether they have all finished starting."""
    before = sum(sum(each.cpu_times()[:2]) for each in processes)
    time.sleep(1)
    return sum(sum(each.cpu_times()[:2]) for each in processes) - before < 0.25


def feed_stand_ins(server, redis, path, costs):
    def fit(milliseconds, **options):
        genome_size = round(milliseconds / 1000 / SECONDS_PER_PROTEIN)
        return timed_fit(
            server,
            path,
            genome_size=genome_size,
            scoring="exact",
            seed=1,
            **common.PUBLISHED,
            **options,
        )

    command = [sys.executable, HERE / "stand_in.py", PROCESSES_EACH]
    with ExitStack() as stack:
        for _ in range(STAND_INS // PROCESSES_EACH):
            stack.enter_context(Worker(redis.url, command))
        wait_for(lambda: sum(each["concurrency"] for each in server.get("/workers")) == STAND_INS)
        wait_for(lambda: at_rest(psutil.Process().children(recursive=True)), 600)
        fit(5, particles=5000, max_generations=2)
        scheduler = psutil.Process(server.process.pid)
        for cost in costs:
            before = sum(scheduler.cpu_times()[:2])
            run, seconds = fit(cost, particles=5000)
            work = run["simulations"] * cost / 1000
            print(
                f"{STAND_INS} stand-ins at {cost:g} ms a proposal: {run['simulations']:,} used in "
                f"{len(run['generations'])} generations and {seconds:.1f} s; "
                f"{work / STAND_INS / seconds:.1%} busy; {seconds - work / STAND_INS:.1f} s lost; "
                f"the server used {sum(scheduler.cpu_times()[:2]) - before:.1f} s of CPU",
                flush=True,
            )


def main():
    parser = common.parser(__doc__)
    parser.add_argument("--only", choices=["sizes", "stand-ins"])
    parser.add_argument("--particles", type=int, default=400, help="of the real fits")
    parser.add_argument("--costs", type=float, nargs="+", default=[1.5, 4], help="ms a proposal")
    arguments = parser.parse_args()
    path, genome_size = common.species(arguments.folder, "hpylori")
    Part.shows_log = False
    with Postgres() as postgres, Redis() as redis:
        urls = {
            "SPECTRABC_DATABASE_URL": postgres.new_database(),
            "SPECTRABC_BROKER_URL": redis.url,
        }
        if arguments.only != "stand-ins":
            options = {"genome_size": genome_size, "particles": arguments.particles, "seed": 1}
            options |= common.PUBLISHED
            with Server(**urls) as server:
                compare_sizes(server, redis, path, options | {"device": "cpu"})
        if arguments.only != "sizes":
            # Another database, since the stand-ins' spectrum is not the network's.
            with Server(**urls | {"SPECTRABC_DATABASE_URL": postgres.new_database()}) as server:
                feed_stand_ins(server, redis, path, arguments.costs)


if __name__ == "__main__":
    main()
