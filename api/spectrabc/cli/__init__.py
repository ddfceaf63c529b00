"""The command line. Commands import what they need as they run, so that `--help` is quick."""

import atexit
import errno
import gc
import io
import logging
import os
import signal
import sys
from collections.abc import Iterator
from contextlib import contextmanager
lazy from importlib.metadata import version

import typer

from spectrabc.cli import analyses, comparing, fitting, networks, reporting, service, stored
from spectrabc.cli.options import with_flags
from spectrabc_shared.errors import InputError
from spectrabc_shared.words import printable

# In the order of `--help`, a line for each purpose.
_COMMANDS = (
    *(fitting.demo, networks.examples, networks.inspect, fitting.fit),
    *(stored.runs, stored.show, stored.rename, fitting.resume, stored.cancel, stored.delete),
    *(analyses.predict, analyses.regrow, analyses.calibrate),
    *(reporting.report, comparing.compare, comparing.export),
    *(networks.spectrum, networks.simulate, networks.distance, networks.models),
    *(service.serve, service.worker),
)
_GROWING = (
    *(fitting.fit, fitting.resume, analyses.predict, analyses.regrow, analyses.calibrate),
    *(reporting.report, networks.spectrum, networks.simulate, networks.models, service.serve),
)


def _print_version(wanted: bool) -> None:
    if wanted:
        print(f"spectrabc {version('spectrabc')}")
        raise typer.Exit


def _root(
    version: bool = typer.Option(
        False, "--version", callback=_print_version, is_eager=True, help="Show the version."
    ),
) -> None:
    """Infer which process of evolution best explains a protein interaction network."""


def _app(arguments: list[str]) -> typer.Typer:
    app = typer.Typer(
        callback=_root,
        no_args_is_help=True,
        add_completion=False,
        pretty_exceptions_enable=False,
        rich_markup_mode=None,
        context_settings={"help_option_names": ["-h", "--help"]},
    )
    chosen = next((word for word in arguments if not word.startswith("-")), None)
    for command in _COMMANDS:
        app.command()(with_flags(command, command.__name__ == chosen, command in _GROWING))
    return app


@contextmanager
def _compile_notices_once() -> Iterator[None]:
    """This process and each of its pools may compile kernels, and each would say so."""
    log, said = logging.getLogger("spectrabc_worker.compiled.caching"), set[str]()

    def is_new(record: logging.LogRecord) -> bool:
        new = record.getMessage() not in said
        said.add(record.getMessage())
        return new

    log.addFilter(is_new)
    try:
        yield
    finally:
        log.removeFilter(is_new)


@_compile_notices_once()
def main() -> None:
    # Work is spread by process. BLAS threads would only spin, and take the cores from it.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    # Collecting garbage during imports, and again at exit, is a fifth of a short command.
    gc.set_threshold(50_000)
    atexit.register(gc.freeze)
    # Batch systems and containers stop a job with SIGTERM: treat it as Ctrl-C.
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    for stream in (sys.stdout, sys.stderr):
        # Windows gives files and pipes a legacy code page, which lacks some of what is printed.
        if isinstance(stream, io.TextIOWrapper) and not stream.isatty():
            stream.reconfigure(encoding="utf-8", errors=stream.errors)
    try:
        _app(sys.argv[1:])(prog_name="spectrabc")
    except InputError as error:
        print(f"Error: {printable(str(error))}", file=sys.stderr)
        sys.exit(2)
    except OSError as error:
        if error.errno not in (errno.EMFILE, errno.ENOSPC):
            raise
        hint = " Raise the limit with `ulimit -n`." if error.errno == errno.EMFILE else ""
        print(f"Error: {error.strerror}.{hint}", file=sys.stderr)
        sys.exit(2)
