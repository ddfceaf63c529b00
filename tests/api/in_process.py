"""Fits and commands inside the test's own process, which spares the imports and the pool."""

from contextlib import nullcontext
from unittest import mock

import pytest

from spectrabc import Result, read_network
from spectrabc.cli import main
from spectrabc.engines.pool import Pool
from spectrabc.readers.config import fit_options
from spectrabc_scheduler.jobs.fit import runs
from spectrabc_shared.problem.resolving import resolve
from spectrabc_worker.tasks.dispatch import run_task
from tests.scheduler import toy

PUBLISHED = {"distance": "adjacency", "assay": "perfect"}


class Inline(toy.Shuffler):
    def poll(self, timeout):
        return [(ticket, run_task(self.waiting.pop(ticket))) for ticket in list(self.waiting)]


def instead_of_pool():
    """Within this, the public functions run their tasks here, and start no process."""
    return mock.patch.object(Pool, "start", side_effect=lambda quiet: nullcontext(Inline()))


def start(database, source, config=None, **options):
    """With the published distance and assay, which are the quickest, unless told otherwise."""
    request, reading = fit_options(config, options if config else PUBLISHED | options)
    network = read_network(source, **reading)
    return runs.start(database, network, resolve(request, network.summary()), request.name)


def drive(lease, steps=None):
    return Result.of(toy.drive(lease, Inline(), steps))


def fit(database, source, config=None, **options):
    return drive(start(database, source, config, **options))


def command(capsys, *arguments):
    """The exit code, standard output and standard error."""
    with pytest.MonkeyPatch.context() as patch, pytest.raises(SystemExit) as stop:  # noqa: PT012
        patch.setattr("sys.argv", ["spectrabc", *map(str, arguments)])
        patch.setattr("signal.signal", lambda *_: None)
        main()
    return (stop.value.code, *capsys.readouterr())
