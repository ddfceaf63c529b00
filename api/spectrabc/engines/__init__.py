"""Where jobs run and are stored: `Embedded` on this machine, or a server behind a `Client`.

Each engine is slow to import, so only the chosen one is, and `spectrabc --help` loads neither.
"""

from collections.abc import Sequence
from typing import Protocol, Unpack

from spectrabc_shared.errors import InputError
lazy from spectrabc.engines.client import Client
lazy from spectrabc.engines.embedded import Embedded
lazy from spectrabc.keywords import FilePath, FitKeywords, StoppingKeywords
lazy from spectrabc.present.text.progress import JobWatcher, Watcher
lazy from spectrabc.results import Result
lazy from spectrabc_shared.jobs.kinds import Job, JobKind
lazy from spectrabc_shared.options import Options
lazy from spectrabc_shared.results.run import Document, Particle, Run

type Server = str | Client | None


class Engine(Protocol):
    """What the functions and commands call. A run is its document, its id, or the id's start."""

    def fit(
        self,
        network: FilePath | Sequence[FilePath],
        *,
        config: FilePath | None = None,
        progress: bool | Watcher = True,
        **options: Unpack[FitKeywords],
    ) -> Result: ...

    def resume(
        self,
        run: str | Run,
        *,
        progress: bool | Watcher = True,
        **options: Unpack[StoppingKeywords],
    ) -> Result: ...

    def analyse[Answer: Document](
        self,
        kind: JobKind[Options, Answer],
        run: str | Run,
        request: Options,
        progress: bool | JobWatcher,
    ) -> Answer:
        """Wait for an analysis of a run. One that has finished before is not repeated."""

    def show(self, run: str | Run) -> Result: ...
    def runs(self) -> list[Result]: ...
    def rename(self, run: str | Run, name: str | None) -> Result: ...
    def cancel(self, run: str | Run) -> Result: ...
    def delete(self, run: str | Run) -> str: ...
    def jobs(self, run: str | Run) -> list[Job]: ...
    def particles(self, run: str | Run, generation: int | None = None) -> list[Particle]: ...


def engine(server: Server, workers: int | None = None, run: str | Run | None = None) -> Engine:
    """A client of `server`, or else of the server that `run` came from, or else this machine."""
    if client := client_of(server, run, workers):
        return client
    return Embedded(workers)


def client_of(
    server: Server, run: str | Run | None = None, workers: int | None = None
) -> Client | None:
    """None if the work belongs on this machine."""
    remote = server or (run._server if isinstance(run, Result) else None)
    if remote is None and server is None:
        return None
    if workers is not None:
        raise InputError("--workers does not go with --server, which has workers of its own.")
    return remote if isinstance(remote, Client) else Client(str(server))
