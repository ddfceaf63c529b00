"""What is particular to Postgres: its connections, and what its errors mean."""

import time
from collections.abc import Callable, Generator, Iterator
from contextlib import closing, contextmanager
from functools import partial
from typing import Any

import psycopg
from sqlalchemy import URL, Connection, create_engine, event

from spectrabc_shared.errors import InputError, NoSpaceError, StoreError
from spectrabc_shared.settings import TIMEOUTS

_DEFAULTS = {
    # Otherwise a database in SQL_ASCII gives its text as bytes.
    "client_encoding": "utf8",
    # An unreachable database must raise an error in seconds, not hang.
    "connect_timeout": "5",
    "keepalives_idle": "5",
    "keepalives_interval": "2",
    "keepalives_count": "3",
    "tcp_user_timeout": "15000",
}
# Behind a pooler the client's process id is made up, so any other statement must stand for it.
# Waiting for a lock is no work, unless it is the advisory one that another's migration holds.
_AT_WORK = """
    SELECT coalesce(bool_or(works) FILTER (WHERE pid = %s), bool_or(works))
    FROM pg_stat_activity, LATERAL (
        SELECT state = 'active'
            AND (wait_event_type IS DISTINCT FROM 'Lock' OR wait_event = 'advisory')
    ) AS session (works)
    WHERE datname = current_database() AND usename = session_user AND pid <> pg_backend_pid()
"""
# A session that froze in mid-statement still counts as active. This is in units of the time-out.
_LONGEST_STATEMENT = 30


class Postgres:
    """Nothing is kept in a session, since a pooler may give each transaction a different one."""

    def __init__(self, url: URL):
        url = url.set(drivername="postgresql+psycopg", query=_DEFAULTS | dict(url.query))
        self.engine = create_engine(url, pool_pre_ping=True, pool_size=10, max_overflow=10)
        event.listen(self.engine, "do_connect", _connect)
        self._reader = self.engine.execution_options(isolation_level="REPEATABLE READ")

    @contextmanager
    def read(self) -> Iterator[Connection]:
        with self._reader.begin() as connection:
            yield connection

    @contextmanager
    def write(self) -> Iterator[Connection]:
        with self.engine.begin() as connection:
            # A process that freezes inside a transaction must not keep its run's row locked.
            connection.exec_driver_sql("SET LOCAL idle_in_transaction_session_timeout = '15s'")
            yield connection

    def explain(self, error: BaseException, cause: str) -> InputError:
        if isinstance(error, psycopg.errors.DiskFull):
            return NoSpaceError("has a full disk", cause)
        return StoreError("cannot be reached", cause)

    def check_space(self) -> None:
        """Only a write can tell."""

    def release_reserve(self) -> None:
        """Deleting marks rows in place, and so needs none."""

    def shrink(self) -> None:
        """Autovacuum makes the space usable again."""


class _Connection(psycopg.Connection[Any]):
    """A frozen server's kernel still answers keepalives, and libpq has no other time-out.

    A long statement is as silent as a frozen server, so a second connection asks which it is.
    """

    another: Callable[[], _Connection] | None = None

    def wait(self, gen: Any, *arguments: Any, **options: Any) -> Any:
        try:
            return super().wait(_unless_silent(gen, self._at_work), *arguments, **options)
        except TimeoutError:
            self.pgconn.finish()
            raise psycopg.OperationalError(f"no answer in {TIMEOUTS.database:g} s") from None

    def _at_work(self) -> bool:
        if self.another is None:
            return False
        try:
            with closing(self.another()) as asking:
                return asking.execute(_AT_WORK, [self.info.backend_pid]).fetchall() == [(True,)]
        except psycopg.OperationalError as error:
            return "too many" in str(error) or "slots are reserved" in str(error)  # Only busy.


def _unless_silent(
    exchange: Generator[Any, Any, Any], at_work: Callable[[], bool]
) -> Generator[Any, Any, Any]:
    """Psycopg resumes an exchange with what its socket is ready for, or with 0 after a pause.

    Time alone proves nothing, since it may be this process that stood still. So it also asks.
    """
    ready, seems_idle = None, False
    answered = heard = asked = time.monotonic()
    while True:
        try:
            ready = yield exchange.send(ready)
        except StopIteration as stop:
            return stop.value
        if ready:
            answered = heard = asked = time.monotonic()
            seems_idle = False
        elif seems_idle and time.monotonic() - heard > TIMEOUTS.database:
            raise TimeoutError
        elif time.monotonic() - asked > TIMEOUTS.database / 4:
            overlong = asked - answered >= _LONGEST_STATEMENT * TIMEOUTS.database
            if not (seems_idle := overlong or not at_work()):
                heard = time.monotonic()
            asked = time.monotonic()


def _connect(_: Any, __: Any, arguments: list[Any], options: dict[str, Any]) -> _Connection:
    connect = partial(_Connection.connect, *arguments, prepare_threshold=None, **options)
    connection = connect()
    connection.another = connect
    return connection
