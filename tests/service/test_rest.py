"""A server with nothing configured: SQLite and a local pool."""

import gzip
import json
import re
import socket
import subprocess
import sys
from importlib.util import find_spec

import httpx
import pytest
from prometheus_client.parser import text_string_to_metric_families

import spectrabc
from spectrabc_shared import limits
from tests.command import COMMAND, document, run, wait_for
from tests.service.stack import Server, environment

SMALL = {"genome_size": 500, "particles": 40, "seed": 2, "max_generations": 2}
ENDLESS = {"genome_size": 500, "particles": 5000, "epsilon": 0}
TABLE = b"id\tbait\tprey\n1\tA\tB\n2\tB\tC\n3\tX\tY\n"


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    with Server("--workers", 1, SPECTRABC_HOME=tmp_path_factory.mktemp("served")) as started:
        yield started
        assert started.stop() == 0
        assert "Traceback" not in started.log


@pytest.fixture(scope="module")
def network_id(server, network_file):
    return server.upload(network_file)["id"]


def refusal(response):
    return response.status_code, response.json()["detail"]


def test_a_run_from_upload_to_delete(server, network_file):
    network = server.upload(network_file, giant_component="true")
    assert (
        network == spectrabc.read_network(network_file, giant_component=True).summary().model_dump()
    )
    answer = server.http.post("/runs", json={"network_id": network["id"], **SMALL})
    run_id = answer.json()["id"]
    assert (answer.status_code, answer.headers["location"]) == (202, f"/api/v1/runs/{run_id}")

    found = server.ended(run_id)
    alone = spectrabc.fit(network_file, giant_component=True, workers=1, progress=False, **SMALL)
    assert found["generations"] == alone.model_dump(mode="json")["generations"]
    assert server.get(f"/runs/{run_id}/generations") == found["generations"]
    assert server.get(f"/jobs/{run_id}")["result"] == found

    particles = server.get(f"/runs/{run_id}/particles")["items"]
    for name, model in found["models"].items():
        weight = sum(each["weight"] for each in particles if each["model"] == name)
        assert weight == pytest.approx(model["probability"])
    page = server.get(f"/runs/{run_id}/particles", generation=2, offset=30, limit=5)
    assert (page["items"], page["total"]) == (particles[30:35], 40)
    assert server.http.get(f"/runs/{run_id}/particles?generation=3").status_code == 404

    server.http.post(f"/runs/{run_id}/continue", json={"max_generations": 3}).raise_for_status()
    further = server.ended(run_id)["generations"]
    assert (len(further), further[:2]) == (3, found["generations"])

    path = f"/networks/{network['id']}"
    assert server.http.post(f"/runs/{run_id}/cancel").status_code == 409
    assert server.http.delete(path).status_code == 409
    assert server.http.delete(f"/runs/{run_id}").json() == {"id": run_id, "deleted": True}
    assert server.get(path) == network
    assert network in server.get("/networks")["items"]
    server.http.delete(path).raise_for_status()
    assert [server.http.get(each).status_code for each in (path, f"/runs/{run_id}")] == [404, 404]


def test_a_small_run_finishes_while_a_large_one_shows_progress(server, network_file):
    large = server.submit(network_file, **ENDLESS)
    small = server.submit(network_file, **SMALL, check=False)
    assert server.ended(small)["status"] == "finished"
    wait_for(
        lambda: 0 < (server.run(large)["progress"] or {"done": 0})["done"] < ENDLESS["particles"]
    )
    assert "Cancel it first" in refusal(server.http.delete(f"/runs/{large}"))[1]

    text = server.http.get(f"{server.url}/metrics").text
    samples = [each for family in text_string_to_metric_families(text) for each in family.samples]
    values = {(each.name, each.labels.get("status")): each.value for each in samples}
    assert values["spectrabc_runs", "running"] == values["spectrabc_workers", None] == 1
    assert values["spectrabc_simulations_total", None] > 0
    assert server.cancel(large)["status"] == "cancelled"

    pages = [server.get("/runs", limit=1, offset=offset) for offset in (0, 1)]
    assert [page["items"][0]["id"] for page in pages] == [small, large]
    assert pages[0]["total"] == len(server.get("/runs")["items"])


def test_a_retried_submission_gives_the_first_run(server, network_id):
    def submit(**changes):
        body = {"network_id": network_id, **SMALL, "seed": None, **changes}
        return server.http.post("/runs", json=body, headers={"Idempotency-Key": "once"})

    before = server.get("/runs")["total"]
    first = submit().json()["id"]
    assert submit().json()["id"] == first
    assert submit(particles=41).status_code == 409
    assert server.get("/runs")["total"] == before + 1
    server.http.post(f"/runs/{first}/cancel")  # Or it would run beside the next tests.


@pytest.mark.slow
def test_the_command_line_is_a_client(server, network_file, tmp_path):
    flags = [f"--{name.replace('_', '-')}={value}" for name, value in SMALL.items()]
    flags += ["--columns=1,2", "--giant-component", "--prior=delta=beta(2,2)"]
    flags += ["--distance=adjacency", "--models=DAC,LPA", "--no-check"]
    remote = document("fit", network_file, *flags, "--server", server.url)
    assert spectrabc.runs() == []
    local = document("fit", network_file, *flags, "--workers=1")
    assert (remote["models"], remote["provenance"]) == (local["models"], local["provenance"])

    client = spectrabc.Client(server.url)
    assert len(client.resume(remote["id"][:7], max_generations=3, progress=False).generations) == 3
    assert remote["id"] in [each.id for each in client.runs()]
    assert document("delete", remote["id"], "--server", server.url)["deleted"]
    done = run("show", remote["id"], "--server", server.url)
    assert (done.returncode, done.stderr) == (2, f"Error: There is no run '{remote['id']}'.\n")
    with pytest.raises(spectrabc.InputError, match="smaller than the network"):
        client.fit(network_file, genome_size=20)
    with pytest.raises(spectrabc.InputError, match="No such file"):
        client.fit(tmp_path / "missing.tsv", genome_size=20)


def test_a_client_names_a_server_that_it_cannot_reach():
    with socket.socket() as unused:
        unused.bind(("127.0.0.1", 0))
        client = spectrabc.Client(f"http://127.0.0.1:{unused.getsockname()[1]}")
        with pytest.raises(spectrabc.InputError, match=r"127\.0\.0\.1:\d+ cannot be reached"):
            client.runs()


def test_a_client_reaches_loopback_without_the_proxy(server, monkeypatch):
    for name in ("http_proxy", "all_proxy"):
        monkeypatch.setenv(name, "http://127.0.0.1:1")
    for name in ("no_proxy", "NO_PROXY"):
        monkeypatch.delenv(name, raising=False)
    assert isinstance(spectrabc.Client(f"http://127.0.0.1:{server.port}").runs(), list)


def test_two_files_in_one_upload_are_refused(server):
    files = [("file", (name, b"1\t2\n")) for name in ("a.tsv", "b.tsv")]
    response = server.http.post("/networks", files=files)
    assert response.status_code == 422
    assert "more than once" in response.text


def test_the_readers_options_are_form_fields(server):
    def upload(query="", **fields):
        return server.http.post(f"/networks{query}", files={"file": ("t.tsv", TABLE)}, data=fields)

    assert upload(columns="bait,prey", giant_component="true", taxon="").json()["edges"] == 2
    kept = upload(columns="bait,prey", keep_types="pd, pr", keep_names="NA", score_column="").json()
    assert kept["options"]["keep_types"] == ["pd", "pr"]
    assert refusal(upload(colums="bait,prey")) == (422, "colums: no such option")
    assert "two different columns" in refusal(upload(columns="bait"))[1]
    assert "form fields" in refusal(upload("?taxon=9606"))[1]


@pytest.mark.parametrize(
    ("changes", "status", "cause"),
    [
        ({"particles": 10**6}, 422, f"particles: .* {limits.MAX_PARTICLES}"),
        ({"repeats": 10**6}, 422, f"repeats: .* {limits.MAX_REPEATS}"),
        ({"genome_size": 10**9}, 422, f"genome_size: .* {limits.MAX_GENOME_SIZE}"),
        ({"genome_size": 20}, 422, "smaller than the network"),
        ({"epsilon": float("nan")}, 422, "epsilon: .* finite"),
        ({"models": ["os:system"]}, 422, "Unknown model"),
        ({"models": ["\ud800"]}, 422, "odel"),
        ({"config": "run.toml"}, 422, "config: no such option"),
        ({"network_id": "../network.tsv"}, 404, "There is no network"),
        ({"models": ["DA"] * 300_000}, 413, f"{limits.MAX_REQUEST_BYTES:,} bytes"),
    ],
)
def test_a_bad_request_is_told_the_cause(server, network_id, changes, status, cause):
    body = json.dumps({"network_id": network_id, **SMALL, **changes})
    for content in (body, iter([body.encode()])):  # The second goes in chunks, with no length.
        answer = server.http.post(
            "/runs", content=content, headers={"Content-Type": "application/json"}
        )
        assert answer.status_code == status
        assert re.search(cause, answer.json()["detail"])


@pytest.mark.skipif(bool(find_spec("cupy")), reason="this machine may have a GPU")
def test_a_local_pool_without_a_gpu_refuses_a_cuda_run(server, network_id):
    answer = server.http.post("/runs", json={"network_id": network_id, **SMALL, "device": "cuda"})
    assert (answer.status_code, "No CUDA device" in answer.json()["detail"]) == (422, True)


def test_an_upload_past_a_limit_is_refused(server):
    many = "".join(f"a{i}\tb{i}\n" for i in range(limits.MAX_NODES)).encode()
    for content, limit in [(many, limits.MAX_NODES), (gzip.compress(b"A\tB\n" * 2**24), 200)]:
        status, detail = refusal(server.http.post("/networks", files={"file": content}))
        assert status == 413
        assert f"{limit:,}" in detail

    with socket.create_connection(("127.0.0.1", server.port), timeout=60) as connection:
        head = "POST /api/v1/networks HTTP/1.1\r\nHost: localhost\r\nConnection: close\r\n"
        connection.sendall(f"{head}Content-Length: {limits.MAX_FILE_BYTES + 1}\r\n\r\n".encode())
        answer = connection.makefile().read()  # It comes although no body was sent.
    assert answer.startswith("HTTP/1.1 413")
    assert f"{limits.MAX_FILE_BYTES:,} bytes" in answer


@pytest.mark.parametrize(
    "headers",
    [
        {"Origin": "https://other.example"},
        {"Origin": "null"},
        {"Origin": "http://127.0.0.1:1"},
        {"Sec-Fetch-Site": "cross-site"},
        {"Host": "rebound.example", "Origin": "http://rebound.example"},
    ],
)
def test_a_page_of_another_origin_can_neither_read_nor_submit(server, headers):
    files = {"file": b"A\tB\n"}
    for answer in (
        server.http.get("/runs", headers=headers),
        server.http.post("/networks", files=files, headers=headers),
    ):
        assert answer.status_code == 403
        assert "access-control-allow-origin" not in answer.headers
    own = {"Origin": server.url, "Sec-Fetch-Site": "same-origin"}
    assert server.http.post("/networks", files=files, headers=own).status_code == 201


def test_the_openapi_page_loads_nothing_from_elsewhere(server):
    page = server.http.get(f"{server.url}/docs").text
    links = re.findall(r'(?:src|href)="([^"]+)"', page)
    assert len(links) >= 2
    for link in links:
        assert re.match("/[a-z]", link)
        server.http.get(server.url + link).raise_for_status()


def test_a_token_guards_all_but_health_and_the_documentation(home, monkeypatch):
    with Server("--workers", 1, SPECTRABC_HOME=home, SPECTRABC_TOKEN="right") as guarded:
        for path, status in [
            ("api/v1/runs", 401),
            ("metrics", 401),
            ("healthz", 200),
            ("docs", 200),
        ]:
            assert httpx.get(f"{guarded.url}/{path}").status_code == status
        with pytest.raises(spectrabc.InputError, match="SPECTRABC_TOKEN"):
            spectrabc.Client(guarded.url, "wrong").runs()
        monkeypatch.setenv("SPECTRABC_TOKEN", "right")
        assert spectrabc.Client(guarded.url).runs() == []


@pytest.mark.parametrize(
    ("arguments", "settings", "cause"),
    [
        ("serve --host 0.0.0.0", {}, "Set SPECTRABC_TOKEN"),
        ("serve --port {port}", {}, "Address already in use"),
        ("runs", {"SPECTRABC_DATABASE_URL": "mysql://u:secret@localhost"}, "postgresql://"),
        ("worker", {}, "Set SPECTRABC_BROKER_URL"),
        ("worker", {"SPECTRABC_BROKER_URL": "amqp://u:secret@localhost"}, "redis://"),
        ("runs --server localhost:8000", {}, "must be a URL"),
    ],
)
def test_a_bad_setting_gets_one_message(server, home, arguments, settings, cause):
    done = subprocess.run(
        [*COMMAND, *arguments.format(port=server.port).split()],
        env=environment(SPECTRABC_HOME=home, **settings),
        capture_output=True,
        text=True,
        timeout=120,
    )
    assert (done.returncode, done.stderr.count("\n")) == (2, 1)
    assert cause in done.stderr
    assert "secret@" not in done.stderr


def test_help_and_an_embedded_fit_import_no_web_or_queue_library():
    script = (
        "import sys, spectrabc, spectrabc.cli\n"
        "spectrabc.fit([(1, 2)], genome_size=3, particles=2, max_generations=1, workers=1)\n"
        "print(*sys.modules)"
    )
    loaded = set(subprocess.check_output([sys.executable, "-c", script], text=True).split())
    assert "spectrabc_scheduler.engine.loop" in loaded
    assert not loaded & {"celery", "fastapi", "httpx", "psycopg", "redis", "starlette", "uvicorn"}
