"""Writing a file whole or not at all."""

import errno
import os
import re
import secrets
import shutil
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

lazy import numpy as np

from spectrabc_shared.errors import InputError
lazy from spectrabc_shared.types import Edges

_DESCRIPTORS = re.compile(r"/dev/fd|/proc/\d+(/task/\d+)?/fd")
_ROWS = 65_536  # Formatted at once, which is nine times as fast as row by row.


def write_whole(file: Path, content: bytes) -> None:
    with drafting(file) as draft:
        draft.write_bytes(content)


def write_edges(file: Path, edges: Edges) -> None:
    """Two tab-separated columns. NumPy compresses a file whose name ends in `.gz` or the like."""
    blocks = (edges[start : start + _ROWS] for start in range(0, len(edges), _ROWS))
    texts = ["\n".join(["%d\t%d"] * len(each)) % tuple(each.ravel().tolist()) for each in blocks]
    with drafting(file) as draft:
        np.savetxt(draft, np.array(texts, object), fmt="%s")


@contextmanager
def drafting(file: Path) -> Iterator[Path]:
    """Give a path to write to, which replaces `file` only once it is complete and on the disk."""
    with writing(file):
        if _is_stream(file):
            yield file
        else:
            with _replacing(Path(os.path.realpath(file)), file.suffix) as draft:
                yield draft


@contextmanager
def writing(path: Path) -> Iterator[None]:
    """Turn a failure to write the user's file or folder into an `InputError`."""
    try:
        yield
    except OSError as error:
        raise InputError(f"Cannot write {path}: {error.strerror}.") from None


def _is_stream(file: Path) -> bool:
    """A pipe, a device, or an open descriptor such as /dev/stdout, whatever file that leads to.

    Whoever holds the descriptor would never see a file that was renamed into its place.
    """
    if not file.is_file():
        return file.exists()
    while not _DESCRIPTORS.fullmatch(os.path.realpath(file.parent)):
        if not file.is_symlink():
            return False
        file = file.parent / file.readlink()
    return True


@contextmanager
def _replacing(file: Path, suffix: str) -> Iterator[Path]:
    if file.exists() and not os.access(file, os.W_OK):
        raise PermissionError(errno.EACCES, os.strerror(errno.EACCES))
    # The suffix that the user gave, since some writers choose their format by it.
    draft = file.with_name(f".spectrabc-{secrets.token_hex(4)}{suffix}")
    try:
        draft.touch(exist_ok=False)
        _copy_access(file, draft)
        yield draft
        with draft.open("rb+") as written:
            os.fsync(written.fileno())  # Some file systems report a full disk only now.
        draft.replace(file)
    finally:
        draft.unlink(missing_ok=True)


def _copy_access(file: Path, draft: Path) -> None:
    """As far as may be: there may be no older file, and only root can give a file away."""
    with suppress(OSError):
        shutil.copymode(file, draft)
    if sys.platform != "win32":
        with suppress(OSError):
            os.chown(draft, -1, file.stat().st_gid)
            os.chown(draft, file.stat().st_uid, -1)
