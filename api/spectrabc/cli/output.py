"""What commands print: text for people, or one JSON document for programs."""

import json
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from typer import Exit

from spectrabc_shared.words import printable

_INTERRUPTED = 130


def emit(as_json: bool, document: Any, readable: Any) -> None:
    """`document` may hold pydantic models; `readable` is a string or anything that Rich prints."""
    if as_json:
        print(json.dumps(document, indent=2, default=lambda model: model.model_dump(mode="json")))
    else:
        from rich.console import Console

        console = Console(highlight=False, markup=False, emoji=False)
        if not console.is_terminal:
            console.width = 200  # A file or a pipe has no edge to wrap at.
        console.print(readable)


def fail(message: str) -> None:
    print(f"Error: {printable(message)}", file=sys.stderr)


@contextmanager
def interruptible() -> Iterator[None]:
    """On Ctrl-C, say how to go on, and exit as a shell expects."""
    try:
        yield
    except KeyboardInterrupt as interrupt:
        print("", *getattr(interrupt, "__notes__", ["Interrupted."]), sep="\n", file=sys.stderr)
        raise Exit(_INTERRUPTED) from None
