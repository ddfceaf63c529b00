"""Several screens over REST, and on the whole service."""

import pytest

import spectrabc
from tests.api.test_screens import OPTIONS, SCREENS
from tests.command import wait_for
from tests.service.stack import Server, Worker
from tests.worker import plain_screens


@pytest.fixture
def files(tmp_path):
    return plain_screens.written(tmp_path, SCREENS)


def test_network_ids_are_pooled_as_files_are(home, files):
    with Server("--workers", 1, SPECTRABC_HOME=home) as server:
        ids = [server.upload(file)["id"] for file in files]
        pooled = server.http.post("/networks/pooled", json={"network_ids": ids})
        assert pooled.json() == spectrabc.read_network(files).summary().model_dump(mode="json")
        for body, status, cause in [
            ({"network_ids": [ids[0], ids[0]]}, 422, "repeats"),
            ({"network_ids": [ids[0], "absent"]}, 404, "no network 'absent'"),
            ({"network_ids": []}, 422, "at least 1"),
            ({"network_ids": ids * 3}, 422, "The limit is 8 screens, and 9 were given"),
            ({"network_ids": ids, "network_id": ids[0]}, 422, "either network_id or network_ids"),
            ({}, 422, "either network_id or network_ids"),
        ]:
            answer = server.http.post("/runs", json={"genome_size": 300, **body})
            assert answer.status_code == status
            assert cause in answer.json()["detail"]
        client = spectrabc.Client(server.url)
        assert client._upload(files[0].with_name("*.tsv"), {}) == pooled.json()["id"]
        with pytest.raises(spectrabc.InputError, match="The limit is 8 screens"):
            client.fit(["absent.tsv"] * 9, genome_size=300)
        run = server.http.post("/runs", json={"network_ids": ids, **OPTIONS}).json()
        assert run["provenance"]["network"] == pooled.json()
        server.cancel(run["id"])
        assert server.http.delete(f"/networks/{ids[0]}").status_code == 200
        assert server.run(run["id"])["provenance"]["network"] == pooled.json()


@pytest.mark.slow
def test_two_workers_give_the_embedded_bits(postgres, redis, files, fitted_once, monkeypatch):
    folder, local = fitted_once("screens", files, **OPTIONS)
    monkeypatch.setenv("SPECTRABC_HOME", str(folder))
    assert local.learning.generation < len(local.generations)
    urls = {"SPECTRABC_DATABASE_URL": postgres.new_database(), "SPECTRABC_BROKER_URL": redis.url}
    with Server(**urls) as server, Worker(redis.url), Worker(redis.url):
        wait_for(lambda: len(server.get("/workers")) == 2)
        served = spectrabc.Client(server.url).fit(files, progress=False, **OPTIONS)
        assert served.status == "finished", served.error
        assert (served.generations, served.check) == (local.generations, local.check)
        assert served.particles() == local.particles()
        wait_for(lambda: all(worker["simulations"] for worker in server.get("/workers")), 10)
