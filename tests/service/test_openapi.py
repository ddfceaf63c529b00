"""Requests made up from the OpenAPI document, against Postgres, which is the stricter store."""

import subprocess
import sys

import pytest

from tests.service.stack import Server


@pytest.mark.slow
def test_schemathesis_finds_no_server_error(postgres, redis, network_file, tmp_path):
    urls = {"SPECTRABC_DATABASE_URL": postgres.new_database(), "SPECTRABC_BROKER_URL": redis.url}
    with Server(**urls) as server:  # With no workers, so that the runs it submits cost nothing.
        network_id = server.upload(network_file)["id"]
        run_id = server.submit(network_file, genome_size=500, distance="adjacency", assay="perfect")
        # Real ids in half of the requests take them past the 404s.
        (tmp_path / "schemathesis.toml").write_text(
            f'[dictionaries.networks]\nvalues = ["{network_id}"]\n'
            f'[dictionaries.runs]\nvalues = ["{run_id}"]\n'
            "[parameters]\n"
            '"body.network_id" = { dictionary = "networks", probability = 0.8 }\n'
            '"path.run_id" = { dictionary = "runs", probability = 0.5 }\n'
        )
        checks = "not_a_server_error,status_code_conformance,response_schema_conformance"
        done = subprocess.run(
            [
                *(sys.executable, "-m", "schemathesis.cli", "run"),
                *(f"{server.url}/openapi.json", "--checks", checks, "--max-examples", "25"),
                *("--phases", "examples,coverage,fuzzing", "--generation-deterministic"),
                *("--suppress-health-check", "all"),
            ],
            cwd=tmp_path,
            capture_output=True,
            text=True,
        )
        print(done.stdout[-3000:])
        assert done.returncode == 0, done.stdout + done.stderr
        # It got as far as submitting runs of its own. It may well have deleted ours.
        assert {run["id"] for run in server.get("/runs")["items"]} - {run_id}
        assert "Traceback" not in server.log
