"""Whether a source is one network or several screens. Nothing is read to tell."""

import os
from collections.abc import Mapping
from numbers import Number

import numpy as np

from spectrabc.readers.paths import matching, user_path
from spectrabc_shared import limits
from spectrabc_shared.errors import InputError
from spectrabc_shared.problem.pooling import check_screen_count

FLAT_LIST = (
    "Give several screens as one flat list, such as [first, second, third] or sorted(paths)."
)


def screens_in(source: object) -> list[object]:
    """The networks in a list, or else the source alone. A pattern stands for its files."""
    listed = [source]
    if isinstance(source, list | tuple) and source:
        # An inner list of two files would pass for an interaction. A table's first rows tell.
        if any(map(_lists_networks, source[: limits.MAX_SCREENS])):
            raise InputError(FLAT_LIST)
        if not any(map(_is_row, source)):
            listed = list(source)
    screens = [each for item in listed for each in matching(item)]
    check_screen_count(len(screens))
    return screens


def _is_row(item: object) -> bool:
    if isinstance(item, list):  # A list of many pairs is a table of its own.
        return len(item) <= 3 or not isinstance(item[0], tuple | list)
    if isinstance(item, np.ndarray):
        return item.ndim < 2
    return item is None or isinstance(item, tuple | set | frozenset | Mapping | Number)


def _lists_networks(item: object) -> bool:
    return isinstance(item, list | tuple) and bool(item) and all(map(_is_network, item))


def _is_network(item: object) -> bool:
    """Whether it could be no protein's name. A file without a suffix could be."""
    if isinstance(item, str):
        return "." in item and (matching(item) != [item] or user_path(item).is_file())
    if isinstance(item, list):
        return not _is_row(item)
    is_table = len(getattr(item, "shape", ())) == 2
    return is_table or isinstance(item, os.PathLike) or hasattr(item, "edges")
