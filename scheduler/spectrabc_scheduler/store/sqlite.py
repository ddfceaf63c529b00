"""What is particular to SQLite: its locks, its disk, and what its errors mean."""

import os
import shutil
import sqlite3
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path
from typing import Any

import psutil
from sqlalchemy import URL, Connection, NullPool, create_engine, event, exc

from spectrabc_shared.errors import ConflictError, InputError, NoSpaceError, StoreError
from spectrabc_shared.settings import TIMEOUTS

_RESERVE_BYTES = 8 * 2**20  # Twice what the log holds before it is merged into the database.
_NEARLY_FULL_BYTES = 2**20
_PAGES_A_STEP = 256


class Sqlite:
    """Deleting writes to the log first, so a file of zeros keeps some of the disk for that."""

    def __init__(self, folder: Path):
        self._folder, self._file = folder, folder.resolve() / "spectrabc.db"
        self._reserve = folder / "reserve"
        url = URL.create("sqlite", database=str(self._file))
        self.engine = create_engine(url, connect_args={"timeout": TIMEOUTS.database})
        event.listen(self.engine, "connect", _configure)
        self._read_only = create_engine(url, creator=self._open_read_only, poolclass=NullPool)
        self._keep_reserve()

    @contextmanager
    def read(self) -> Iterator[Connection]:
        try:
            connection = self.engine.connect()
        except exc.OperationalError as error:
            # Even a reader creates the log's index, which a full or read-only disk refuses.
            if _code(error.orig) == sqlite3.SQLITE_BUSY or not self._file.exists():
                raise
            connection = self._read_only.connect()
        with connection, connection.begin():
            connection.exec_driver_sql("BEGIN")
            yield connection

    @contextmanager
    def write(self) -> Iterator[Connection]:
        """SQLite ignores FOR UPDATE, so this takes the lock at once."""
        with self.engine.begin() as connection:
            connection.exec_driver_sql("BEGIN IMMEDIATE")
            yield connection

    def explain(self, error: BaseException, cause: str) -> InputError:
        code = _code(error)
        if code == sqlite3.SQLITE_BUSY:
            return StoreError("is locked by another process", self._holder())
        if code == sqlite3.SQLITE_READONLY or not os.access(self._folder, os.W_OK):
            return ConflictError(f"The runs in {self._folder} are read-only.")
        if code == sqlite3.SQLITE_FULL or self._free() < _NEARLY_FULL_BYTES:
            return self._full()
        if code == sqlite3.SQLITE_IOERR:  # This is all that SQLite says of a user's quota.
            return NoSpaceError("cannot be written, perhaps because of a disk quota", cause)
        return StoreError("cannot be used", cause)

    def check_space(self) -> None:
        if self._free() < _NEARLY_FULL_BYTES:
            raise self._full()

    def release_reserve(self) -> None:
        self._reserve.unlink(missing_ok=True)

    def shrink(self) -> None:
        """Return free pages to the file system. Any that cannot be are used for later runs."""
        with suppress(sqlite3.OperationalError), closing(self._open_to_shrink()) as connection:

            def ask(pragma: str) -> Any:
                return connection.execute(f"PRAGMA {pragma}").fetchone()[0]

            # Release 0.1 made files that can shrink only once they have been rewritten.
            if not ask("auto_vacuum") and 4 * ask("freelist_count") > ask("page_count"):
                connection.executescript("PRAGMA auto_vacuum = INCREMENTAL; VACUUM")
            for _ in range(0, ask("freelist_count") if ask("auto_vacuum") else 0, _PAGES_A_STEP):
                ask("wal_checkpoint(TRUNCATE)")  # In steps, so that the log stays small.
                connection.executescript(f"PRAGMA incremental_vacuum({_PAGES_A_STEP})")
            ask("wal_checkpoint(TRUNCATE)")
        self._keep_reserve()

    def _open_to_shrink(self) -> sqlite3.Connection:
        connection = sqlite3.connect(self._file, timeout=1)  # It holds up writers while it waits.
        _configure(connection, None)
        return connection

    def _open_read_only(self) -> sqlite3.Connection:
        """`immutable` needs no index of the log, but would ignore whatever the log holds."""
        log = self._file.with_name(f"{self._file.name}-wal")
        how = "mode=ro" if log.exists() and log.stat().st_size else "immutable=1"
        return sqlite3.connect(f"{self._file.as_uri()}?{how}", uri=True, isolation_level=None)

    def _keep_reserve(self) -> None:
        with suppress(OSError):
            if not self._reserve.exists() and self._free() > 2 * _RESERVE_BYTES:
                self._reserve.write_bytes(bytes(_RESERVE_BYTES))

    def _free(self) -> int:
        return shutil.disk_usage(self._folder).free

    def _full(self) -> NoSpaceError:
        return NoSpaceError(
            "has a full disk", f"free some space for {self._folder}, or delete runs"
        )

    def _holder(self) -> str:
        """SQLite does not say who has the lock, so name those who have the file open."""
        running, suspended = list[str](), list[str]()
        for process in psutil.process_iter():
            with suppress(psutil.Error):
                if process.pid != os.getpid() and any(
                    each.path == str(self._file) for each in process.open_files()
                ):
                    named = f"process {process.pid} ({' '.join(process.cmdline())[:200]})"
                    stopped = process.status() == psutil.STATUS_STOPPED
                    (suspended if stopped else running).append(named)
        if suspended:
            return f"it is open in the suspended {' and '.join(suspended)}. Resume or end that"
        return f"it is open in {' and '.join(running) or 'a process of another user or machine'}"


def _code(error: BaseException | None) -> int:
    """The primary result code, without its extension."""
    return int(getattr(error, "sqlite_errorcode", 0)) & 0xFF


def _configure(connection: Any, _: Any) -> None:
    connection.isolation_level = None  # Transactions begin where `read` and `write` say so.
    if not connection.execute("PRAGMA page_count").fetchone()[0]:  # Only an empty file can choose.
        connection.execute("PRAGMA auto_vacuum = INCREMENTAL")
    _use_log(connection)
    for pragma in (
        "synchronous = NORMAL",
        "foreign_keys = ON",
        "secure_delete = FAST",  # Some builds would log a page of zeros for each one deleted.
    ):
        connection.execute(f"PRAGMA {pragma}")


def _use_log(connection: sqlite3.Connection) -> None:
    """Turn on the write-ahead log, waiting for any process that is creating the same file.

    This statement reads before it writes, and SQLite never waits for a lock while it holds one.
    """
    deadline = time.monotonic() + TIMEOUTS.database
    while True:
        try:
            connection.execute("PRAGMA journal_mode = WAL")
            return
        except sqlite3.OperationalError as error:
            if _code(error) != sqlite3.SQLITE_BUSY or time.monotonic() > deadline:
                raise
        time.sleep(0.01)
