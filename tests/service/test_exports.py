"""Exports and comparisons at a server, whose store is not the client's."""

import pickle
from email.message import Message
from email.utils import collapse_rfc2231_value
from types import SimpleNamespace

import pytest

import spectrabc
from spectrabc.rest.downloads import download
from tests.api.in_process import command
from tests.service.stack import Server

SMALL = {"genome_size": 500, "particles": 30, "max_generations": 2, "seed": 1, "progress": False}


@pytest.mark.slow
def test_a_server_exports_repeats_and_compares(network_file, tmp_path, capsys):
    with Server("--workers", 1, SPECTRABC_HOME=tmp_path / "server") as server:
        client = spectrabc.Client(f"{server.url}/api/v1/", token="not to be pickled")
        run = client.fit(network_file, **SMALL, giant_component=True, columns="2,1")
        for format in ("csv", "json"):
            file = tmp_path / f"run.{format}"
            assert command(capsys, "export", run.id, "-o", file, "--server", server.url)[0] == 0
            answer = server.http.get(f"/runs/{run.id}/export", params={"format": format})
            assert answer.content == file.read_bytes()
            assert format in answer.headers["Content-Type"]
            assert f'"network-{run.id}.{format}"' in answer.headers["Content-Disposition"]

        again = client.fit(network_file, config=tmp_path / "run.json", progress=False)
        assert again.to_frame().equals(run.to_frame())
        assert b"not to be pickled" not in pickle.dumps(run)
        assert pickle.loads(pickle.dumps(run)).particles() == run.particles()

        assert spectrabc.plan_calibration(run).run_id == run.id
        assert spectrabc.predict(run, simulations=19, progress=False).run_id == run.id
        assert any(f"resume {run.id} --server" in text for text in run.warnings)

        served = server.get("/comparison", run=[run.id, again.id], label=["a", "b"])
        found = spectrabc.compare(run.id, again.id, labels=["a", "b"], server=client)
        assert served == found.model_dump(mode="json")
        assert found == spectrabc.compare(run, again, labels=["a", "b"])
        for path, status in [
            (f"/runs/{run.id}/export?format=xml", 422),
            (f"/runs/{run.id}/export?format=csv&generation=9", 404),
            ("/runs/nothing/export", 404),
            (f"/comparison?run={run.id}", 422),
        ]:
            assert server.http.get(path).status_code == status


@pytest.mark.parametrize(
    ("name", "stem"),
    [
        ('a"; x=1\r\nSet-Cookie: b.tsv', "a-x-1-Set-Cookie-b"),
        ("../../up.tsv", "run"),
        ("C:\\data\\酵母 é.tsv.gz", "C-data-酵母-é"),
        ("x" * 300, "x" * 60),
        (None, "run"),
    ],
)
def test_a_name_stays_text_in_a_download_header(name, stem):
    network = SimpleNamespace(name=name)
    run = SimpleNamespace(id="3f6a", provenance=SimpleNamespace(network=network))
    header = download("", "text/csv", run, "csv").headers["Content-Disposition"]
    assert header.isascii()
    assert header.isprintable()
    message = Message()
    message["Content-Disposition"] = header
    _, *names = message.get_params(header="Content-Disposition")
    assert {key for key, _ in names} == {"filename"}
    assert collapse_rfc2231_value(names[-1][1]) == f"{stem}-3f6a.csv"
