"""A server's quota, and Postgres as other people set it up."""

import os
import signal
import time
from contextlib import ExitStack
from types import SimpleNamespace

import pytest
from sqlalchemy import text
from starlette.testclient import TestClient

from spectrabc.rest.app import create_app
from spectrabc_scheduler.engine.service import Scheduler
from spectrabc_scheduler.store.database import Database
from spectrabc_shared import settings
from spectrabc_shared.errors import InputError, StoreError
from tests.scheduler import toy

SPEC = toy.spec({"one": toy.UNIT}, max_generations=3)


@pytest.mark.parametrize("store", ["sqlite", "postgres"])
def test_past_its_quota_a_server_takes_no_new_work_until_something_is_deleted(
    database, network_file, request, store
):
    if store == "postgres":
        database = Database.at(request.getfixturevalue("postgres").new_database())
    files = {"file": ("network.tsv", network_file.read_bytes())}
    with database:
        app = create_app(Scheduler(database, None), None, quota=30_000)
        http = TestClient(app, base_url="http://localhost/api/v1")
        network = http.post("/networks", files=files).raise_for_status().json()
        run = toy.fit(database, SPEC)
        for refused in (
            http.post("/networks", files=files),
            http.post("/runs", json={"network_id": network["id"], "genome_size": 500}),
            http.post(f"/runs/{run.id}/continue"),
            http.post(f"/runs/{run.id}/predictions"),
        ):
            assert (refused.status_code, "quota is 30,000" in refused.text) == (413, True)
        assert http.delete(f"/runs/{run.id}").is_success
        assert http.post("/networks", files=files).is_success


def test_a_quota_is_a_size(monkeypatch):
    assert settings.storage_quota() is None
    monkeypatch.setenv("SPECTRABC_STORAGE_QUOTA", "1.5GB")
    assert settings.storage_quota() == 1_500_000_000
    monkeypatch.setenv("SPECTRABC_STORAGE_QUOTA", "plenty")
    with pytest.raises(InputError, match="a size like"):
        settings.storage_quota()


def test_a_database_in_sql_ascii_keeps_any_text(postgres):
    spec = SPEC.model_copy(update={"max_generations": 1})
    with Database.at(postgres.new_database("ENCODING SQL_ASCII TEMPLATE template0")) as database:
        lease, delta = toy.start(database, spec), "\N{GREEK SMALL LETTER DELTA}"
        with lease.write(error=delta):
            pass
        run = toy.drive(lease)
    assert (run.status, run.error) == ("finished", delta)


def test_nothing_is_left_in_a_session_that_a_pooler_could_give_to_another_client(postgres):
    with Database.at(postgres.new_database()) as database:
        assert toy.fit(database, SPEC).status == "finished"
        with database.read() as connection:
            for left in ("pg_prepared_statements", "pg_settings WHERE source = 'session'"):
                names = connection.scalars(text(f"SELECT name FROM {left}"))
                assert [name for name in names if not name.startswith("transaction_")] == []


@pytest.fixture
def impatient(postgres, monkeypatch):
    """A database that counts as frozen after one second of silence."""
    with Database.at(postgres.new_database()) as database:
        short = settings.TIMEOUTS._replace(database=1.0)
        monkeypatch.setattr("spectrabc_scheduler.store.postgres.TIMEOUTS", short)
        yield database


def test_a_long_statement_is_not_taken_for_a_frozen_server(impatient):
    with impatient.write() as connection:
        assert connection.scalar(text("SELECT 7 FROM pg_sleep(2.5)")) == 7


def test_a_pause_of_the_client_is_not_taken_for_the_servers(impatient, monkeypatch):
    """As after Ctrl-Z: soon after the statement is sent, the clock leaps past the time-out."""

    def clock():
        return time.monotonic() + 5 * (time.monotonic() > leap)

    with impatient.read() as connection:
        leap = time.monotonic() + 0.4
        monkeypatch.setattr(
            "spectrabc_scheduler.store.postgres.time", SimpleNamespace(monotonic=clock)
        )
        assert connection.scalar(text("SELECT 7 FROM pg_sleep(1.5)")) == 7


def test_waiting_for_a_lock_is_given_up(impatient):
    with impatient.write() as holder:
        holder.execute(text("LOCK TABLE jobs"))
        with pytest.raises(StoreError, match="no answer"), impatient.read() as connection:
            connection.execute(text("SELECT count(*) FROM jobs"))


def test_a_statement_that_never_ends_is_given_up(impatient, monkeypatch):
    monkeypatch.setattr("spectrabc_scheduler.store.postgres._LONGEST_STATEMENT", 1)
    with pytest.raises(StoreError, match="no answer"), impatient.read() as connection:
        connection.execute(text("SELECT pg_sleep(20)"))


def test_a_frozen_session_is_given_up_though_its_server_answers(impatient):
    with pytest.raises(StoreError, match="no answer in 1 s"), ExitStack() as stack:  # noqa: PT012
        connection = stack.enter_context(impatient.read())
        session = connection.scalar(text("SELECT pg_backend_pid()"))
        stack.callback(os.kill, session, signal.SIGCONT)
        os.kill(session, signal.SIGSTOP)
        connection.execute(text("SELECT 1"))
