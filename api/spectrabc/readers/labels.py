"""Rows that list a pair only to say that it does not interact."""

import math
import re
from collections.abc import Callable

import numpy as np

from spectrabc.readers import cells
from spectrabc.readers.cells import key
from spectrabc.readers.columns import Column
from spectrabc.readers.header import NUMBERED
from spectrabc.readers.pairs import Pairs
from spectrabc.readers.records import Table, read_records

_LABEL = re.compile(r"(class|true)?label|class|(is)?interact(s|ing|ion)|(is)?positive|result")
_ENTRY = re.compile(r"weight|value|freq")
_PLUSES = ("+", "++", "+++", "++++")
_WORDS = {
    **dict.fromkeys(("true", "t", "yes", "y", "positive", "pos"), 1.0),
    **dict.fromkeys(("false", "f", "no", "n", "negative", "neg"), 0.0),
}


def truth(cell: str) -> float:
    """1 for a word of assent, 0 for one of denial, or else the cell's number or NaN."""
    return _WORDS.get(cell.lower(), cells.number(cell))


def _truth_among(values: list[str]) -> Callable[[str], float]:
    """`-` and `none` are blanks, but for a column in which they stand against `+` or `strong`."""
    used, own = {value.lower() for value in values}, {}
    if "-" in used and not used.isdisjoint(_PLUSES):
        own = dict.fromkeys(_PLUSES, 1.0) | {"-": -1.0}
    elif not used.isdisjoint(("strong", "weak")):
        own = {"strong": 1.0, "medium": 1.0, "moderate": 1.0, "weak": 1.0, "none": 0.0}
    return lambda cell: own.get(cell.lower(), truth(cell))


def label_columns(table: Table) -> list[int]:
    """The columns that may be labels. Scores are left unread, since they are slow to read."""
    found = {place: _truths(table.layout.column(place)) for place in _candidates(table)}
    return [place for place, truths in found.items() if truths <= {-1, 0, 1} or 0 in truths]


def exclude_negatives(
    table: Table, columns: dict[int, Column], pairs: Pairs, *, keep_all: bool
) -> None:
    candidates = _candidates(table)
    melted = bool(candidates) and _lists_every_pair(pairs.first, pairs.second)
    if melted and (unread := [place for place in candidates if place not in columns]):
        columns = columns | read_records(table, unread)
    for place in (place for place in candidates if place in columns):
        column, label = columns[place], table.layout.label(place)
        name, found = key(label), _truths(column.values)
        is_label = bool(_LABEL.fullmatch(name))
        truths = column.apply(_truth_among(column.values), np.float64)
        if found == {-1, 1}:
            # These may be activation and inhibition, unless they label pairs or a screen's results.
            screened = any("bait" in key(each) for each in pairs.columns)
            signed = name in ("interaction", "result") and not screened
            rows, sure = truths < 0, is_label and not signed
        elif melted and found and None not in found and not is_label:
            rows, sure = np.nan_to_num(truths) == 0, True
        else:
            unnamed = bool(_ENTRY.fullmatch(name) or NUMBERED.fullmatch(name))
            rows = truths == 0
            sure = (is_label and found <= {0, 1}) or (unnamed and found == {0, 1})
            if not (is_label or _ENTRY.fullmatch(name) or found == {0, 1}):
                continue
        if sure:
            pairs.exclude("negative", rows)
        if rows.any() and not keep_all:
            value = column.at(int(rows.argmax()))
            said = f"{np.count_nonzero(rows):,} row(s) with {value!r} in column {label}"
            pairs.notes.append(
                f"{said} are taken not to interact; --keep-all keeps them."
                if sure
                else f"{said} are kept; remove them if they are pairs that do not interact."
            )


def _truths(values: list[str]) -> set[float | None]:
    """None stands for any other text."""
    read = _truth_among(values)
    truths = {cell: read(cell) for cell in set(values)}
    found: set[float | None] = {value for value in truths.values() if not math.isnan(value)}
    if any(math.isnan(value) and not cells.is_blank(cell) for cell, value in truths.items()):
        found.add(None)
    return found


def _candidates(table: Table) -> list[int]:
    """Columns named as labels or entries, or the only one there is beside the pair."""
    if table.from_database:
        return []
    layout = table.layout
    others = [place for place in range(min(layout.width, 100)) if place not in table.proteins]
    names = {place: key(layout.label(place)) for place in others}
    named = [p for p in others if _LABEL.fullmatch(names[p]) or _ENTRY.fullmatch(names[p])]
    rest = [p for p in others if p > 0 or 1 < len(set(layout.column(p))) < len(layout.sample)]
    return named or (rest if len(rest) == 1 and "negative" not in names[rest[0]] else [])


def _lists_every_pair(first: Column, second: Column) -> bool:
    """Whether the rows are the cells of a matrix, or of one of its triangles."""
    left, right = set(first.values), set(second.values)
    size = len(left | right)
    needed = max(min(len(left) * len(right), size * (size - 1) // 2), 9)
    if min(len(left), len(right)) < 3 or len(first) < needed:
        return False
    return len(np.unique(first.codes.astype(np.int64) << 32 | second.codes)) >= needed
