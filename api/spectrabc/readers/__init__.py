"""Turn a file, a graph or a table into a `Network`, with an account of what was left out.

A reader only says what each row of its format means, as `Pairs`. One function, `build_network`,
then filters, counts and orders them, so that every format and interface follows the same rules.
"""

import os
from collections.abc import Mapping
from typing import BinaryIO, Unpack, cast

from spectrabc.keywords import ReadKeywords, documented
from spectrabc.readers.options import ReadOptions
from spectrabc_shared.problem.network import Network
lazy from spectrabc.readers.files import read_file, read_path
lazy from spectrabc.readers.memory import read_object
lazy from spectrabc.readers.sources import screens_in
lazy from spectrabc_shared.problem.pooling import pool_screens

__all__ = ["ReadOptions", "read_network", "read_upload", "split_reading"]


@documented(ReadOptions)
def read_network(source: object, **options: Unpack[ReadKeywords]) -> Network:
    """Read a path, a NetworkX graph, a SciPy sparse matrix or a table of edges.

    A list of them is several screens of one organism, which are pooled by their proteins' names.
    So is a pattern such as "screens/*.tsv", whose files are taken in order of name.

    Raises `InputError`, naming the cause, if the source is unreadable or ambiguous.
    """
    chosen = ReadOptions.parse(options)
    return pool_screens([_read_one(each, chosen) for each in screens_in(source)])


def _read_one(source: object, options: ReadOptions) -> Network:
    if isinstance(source, str | os.PathLike):
        return read_path(os.fsdecode(source), options)
    return read_object(source, options)


def split_reading(options: Mapping[str, object]) -> tuple[dict[str, object], ReadKeywords]:
    """The options that are not the reader's, and those that are."""
    others = dict(options)
    reading = {name: others.pop(name) for name in ReadOptions.model_fields if name in others}
    return others, cast(ReadKeywords, reading)


def read_upload(file: BinaryIO, name: str, options: ReadOptions) -> Network:
    """Read an open, seekable file from its start. `name` is only a label."""
    return read_file(file, name, options)
