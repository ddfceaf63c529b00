import sqlite3
from concurrent.futures import ProcessPoolExecutor
from contextlib import closing
from multiprocessing import get_context
from threading import Timer

import pytest
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext
from sqlalchemy import func, select, text

from spectrabc_scheduler.jobs.fit import runs
from spectrabc_scheduler.store import schema
from spectrabc_scheduler.store.database import Database
from spectrabc_shared.errors import InputError, NotFoundError
from tests.scheduler import toy


def test_the_migrations_add_up_to_the_declared_schema(database):
    with database.read() as connection:
        context = MigrationContext.configure(connection)
        assert context.get_current_revision() == schema.REVISION
        assert compare_metadata(context, schema.metadata) == []


def open_and_list(folder):
    with Database.in_folder(folder) as database:
        return runs.newest(database)


@pytest.mark.slow
def test_several_processes_can_create_the_database_at_once(tmp_path):
    folders = [tmp_path / str(i // 4) for i in range(24)]
    with ProcessPoolExecutor(4, get_context("spawn")) as pool:
        assert list(pool.map(open_and_list, folders)) == [[]] * 24


def test_a_new_database_is_waited_for_while_another_process_creates_it(tmp_path):
    file = tmp_path / "spectrabc.db"
    with closing(sqlite3.connect(file, isolation_level=None, check_same_thread=False)) as creator:
        creator.execute("PRAGMA auto_vacuum = INCREMENTAL")
        creator.execute("BEGIN IMMEDIATE")
        release = Timer(0.3, creator.rollback)
        release.start()
        try:
            assert open_and_list(tmp_path) == []
        finally:
            release.join()


def test_a_database_from_a_newer_release_is_left_alone(database, home):
    with database.write() as connection:
        connection.execute(text("UPDATE alembic_version SET version_num = '9999'"))
    with pytest.raises(InputError, match="newer spectrabc"):
        Database.in_folder(home)


def test_a_home_that_cannot_be_used_is_named(tmp_path):
    (tmp_path / "spectrabc.db").write_text("These are somebody's notes, not a database. " * 9)
    for folder in (tmp_path, tmp_path / "spectrabc.db" / "inside a file"):
        with pytest.raises(InputError, match="SPECTRABC_HOME"):
            Database.in_folder(folder)


def test_deleting_the_last_run_of_a_network_leaves_nothing(database):
    spec = toy.spec({"one": toy.UNIT}, max_simulations=400)
    first, second = toy.fit(database, spec), toy.fit(database, spec)
    runs.delete(database, first.id)
    assert runs.get(database, second.id[:9]) == second
    runs.delete(database, second.id)
    with database.read() as connection:
        for table in schema.metadata.tables.values():
            assert connection.scalar(select(func.count()).select_from(table)) == 0


@pytest.mark.parametrize("run_id", ["", "%", "_", "' OR 1=1 --"])
def test_an_id_is_never_a_pattern(database, run_id):
    toy.start(database, toy.spec({"one": toy.UNIT}))
    with pytest.raises(NotFoundError):
        runs.get(database, run_id)
