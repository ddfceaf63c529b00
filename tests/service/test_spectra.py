"""The spectrum as a job on a server."""

import networkx as nx
import pytest

import spectrabc
from tests.command import wait_for
from tests.service.stack import Server


@pytest.mark.slow
def test_the_job_gives_what_python_gives(network_file, tmp_path):
    other_file = tmp_path / "other.tsv"
    nx.write_edgelist(nx.petersen_graph(), other_file, delimiter="\t", data=False)
    options = {"models": ["DAC", "WS"], "realisations": 25, "width": 0.05}
    with Server("--workers", 1, SPECTRABC_HOME=tmp_path / "served") as server:
        first, other = (server.upload(file)["id"] for file in (network_file, other_file))

        def submit(**request):
            return server.http.post(f"/networks/{first}/spectra", json=request)

        def ended(answer):
            assert answer.status_code == 202
            path = f"/jobs/{answer.json()['id']}"
            wait_for(lambda: server.get(path)["status"] not in ("queued", "running"))
            return server.get(path)

        job = ended(submit(networks=[other], **options))
        alone = spectrabc.spectrum(network_file, other_file, **options)
        assert job["result"] == alone.model_dump(mode="json")
        assert submit(networks=[other], **options).json()["id"] == job["id"]

        plain = ended(server.http.post(f"/networks/{other}/spectra"))["result"]
        assert (plain["nodes"], plain["m1"], plain["models"]) == (10, 0, [])
        failed = ended(submit(models=["BJ"], parameters={"p_dup": 0, "p_add": 0}))
        assert failed["status"] == "failed"
        assert "never reaches" in failed["error"]

        assert submit(networks=["missing"]).status_code == 404
        assert submit(models=["XYZ"]).status_code == 422
        assert submit(width=0).status_code == 422
        assert server.stop() == 0
        assert "Traceback" not in server.log


@pytest.mark.slow
def test_the_function_uses_a_server_and_its_runs(network_file, tmp_path):
    small = {"particles": 20, "max_generations": 1, "seed": 1, "check": False, "progress": False}
    method = {"models": "DAC", "distance": "adjacency", "assay": "imperfect"}
    options = {"models": "rewired", "realisations": 3, "progress": False}
    with Server("--workers", 1, SPECTRABC_HOME=tmp_path / "served") as server:
        url = server.url
        run = spectrabc.Client(url).fit(network_file, genome_size=500, **small, **method)
        served = spectrabc.spectrum(network_file, network_file, server=url, **options)
        assert served == spectrabc.spectrum(network_file, network_file, **options)
        assert spectrabc.spectrum(network_file, run=run, **options).models[1].run_id == run.id
        with pytest.raises(spectrabc.InputError, match="no run"):
            spectrabc.spectrum(network_file, run="missing", server=url)
