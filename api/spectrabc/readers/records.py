"""Which rows of a table are interactions, and what each calls its proteins."""

import re
from dataclasses import dataclass

import numpy as np

from spectrabc.readers import cells
from spectrabc.readers.columns import ABSENT, Column, Mask
from spectrabc.readers.grid import Grid
from spectrabc.readers.header import Layout
from spectrabc_shared.errors import InputError

_TOTAL = re.compile(r"(grand )?totals?:?", re.I)
_HEADERS = (("source", "target"), ("bait", "prey"), ("from", "to"))
_NODE_HEADER = re.compile(r"((participant|node|vertex|protein|gene)s?[ _]?)?(id|name)?", re.I)
_GAP = re.compile(r"[\s,;]+")
_WHOLE_NUMBER = re.compile(r"\d+(\.0+)?|\d(\.\d+)?[eE]\+\d\d?")
_TRAILING_COMMENT = re.compile(r"\s#(\s+\D.*)?$")
_WRAPPINGS = (("(", "", ")"), ("[", "", "]"), ("", ":", ""))


@dataclass(frozen=True)
class Table:
    """A table whose header and protein columns are settled."""

    format: str
    grid: Grid
    layout: Layout
    proteins: tuple[int, int]
    from_database: bool = False
    guessed: bool = False
    """Whether the protein columns were worked out, not given."""


def read_records(table: Table, places: list[int]) -> dict[int, Column]:
    """Read the columns at `places`, without blank rows, comments, totals and repeated headers."""
    grid = table.grid
    # The first cell tells a comment. A database's first column may be a serial number, and dear.
    extra = [] if table.from_database else [0, *([2] if _is_bare_list(table) else [])]
    places = list(dict.fromkeys([*table.proteins, *places, *extra]))
    raw = dict(zip(places, grid.columns(table.layout.start, places), strict=True))
    grid.check_ending(table.layout.start)
    columns = {place: column.map(cells.clean) for place, column in raw.items()}

    first, second = (columns[place] for place in table.proteins)
    no_first = ~first.where(bool)
    records = ~no_first | second.where(bool)
    if grid.remarks:
        records &= ~_remarks(table, columns)
        records[_start_of_nodes(first, second, records) :] = False
        for names in _HEADERS:
            _refuse(table, records & _rows_of(first, second, *names), "starts a second table")
    _check_filled(table, no_first & records, second, records)
    if grid.separator:
        _check_widths(table, raw, records)
    return columns if records.all() else {p: column[records] for p, column in columns.items()}


def _start_of_nodes(first: Column, second: Column, records: Mask) -> int:
    """Where a table of nodes starts below the edges, as in Pathway Commons' extended SIF."""
    headers = records & first.where(lambda cell: cell and _NODE_HEADER.fullmatch(cell))
    for row in np.flatnonzero(headers)[:1].tolist():
        above = np.arange(len(records)) < row
        known = {*first[above].values, *second[above].values}
        nodes, labels = first[records & ~above], {*second[records & ~above].values}
        listed = len(nodes) == len({*nodes.values}) < 2 * len(known.intersection(nodes.values))
        if listed and known.isdisjoint(labels - {*nodes.values} - cells.MISSING):
            return int(row)
    return len(records)


def _check_filled(table: Table, blank: Mask, second: Column, records: Mask) -> None:
    """Ids go missing on both sides, and a bait written once for all its preys on one."""
    n_blank, n_rows = np.count_nonzero(blank), np.count_nonzero(records)
    most = 2 * n_blank >= n_rows > 3
    many = table.guessed and n_blank > 2 and 10 * n_blank >= n_rows
    if most or (many and n_blank > 4 * np.count_nonzero(records & ~second.where(bool))):
        numbers = ",".join(str(place + 1) for place in table.proteins)
        raise InputError(
            f"column {table.layout.label(table.proteins[0])} is empty in {n_blank:,} of "
            f"{n_rows:,} rows; if a blank stands for the protein above it, fill the column down"
            + ("" if most else f"; to drop these rows, pass --columns {numbers}")
        )


def _remarks(table: Table, columns: dict[int, Column]) -> Mask:
    first, second = (columns[place] for place in table.proteins)
    remarks = np.zeros(len(first), np.bool_)
    if 0 in columns:
        remarks |= columns[0].where(lambda cell: cells.is_remark(cell) or _TOTAL.fullmatch(cell))
    if table.layout.header:
        remarks |= _repeated_headers(table, columns)
    elif len(first) > 10 and second.at(0) == str(len(first) - 1):
        # Some programs start a list with its numbers of nodes and edges.
        rest = np.arange(len(first)) > 0
        remarks[0] |= first.at(0) == str(len({*first[rest].values, *second[rest].values}))
    return remarks


def _repeated_headers(table: Table, columns: dict[int, Column]) -> Mask:
    first, second = (columns[place] for place in table.proteins)
    names = [*map(table.layout.label, table.proteins)]
    rows = _rows_of(first, second, *names)
    if not rows.any():
        return rows
    # Under pandas' header 0,1, the row 0,1 may be an edge. Then only the index tells them apart.
    others = {*first[~rows].values, *second[~rows].values}
    if others.isdisjoint(names) and not all(map(cells.is_number, others - cells.MISSING)):
        return rows
    if 0 not in columns or 0 in table.proteins:
        return np.zeros_like(rows)
    return rows & columns[0].where(table.layout.header[0].__eq__)


def _rows_of(first: Column, second: Column, left: str, right: str) -> Mask:
    if left.lower() not in map(str.lower, first.values):
        return np.zeros(len(first), np.bool_)
    rows = first.where(lambda name: name.lower() == left.lower())
    return rows & second.where(lambda name: name.lower() == right.lower())


def _is_bare_list(table: Table) -> bool:
    """Whether a third cell would suggest that a separator has cut a name in two."""
    sample = table.layout.sample
    mostly_pairs = 10 * sum(len(row) == 2 for row in sample) > 9 * len(sample)
    unnamed = len(table.layout.header) < 3
    return table.guessed and table.grid.separator in (" ", ",") and mostly_pairs and unnamed


def _check_widths(table: Table, raw: dict[int, Column], records: Mask) -> None:
    if table.from_database:
        short = records & raw[max(raw)].where(ABSENT.__eq__)
        _refuse(table, short, "has too few columns; the file may be truncated or damaged")
        return
    lone = raw[max(table.proteins)].where(ABSENT.__eq__)
    if lone.any():
        unsplit = raw[0].where(lambda cell: _is_unsplit_row(cell, table.layout.width))
        _refuse(table, records & lone & unsplit, "does not use the separator of the other rows")
    names = {cell for row in table.layout.sample for cell in row}
    for place, row in zip(table.grid.places, table.grid.head[: table.layout.start], strict=False):
        ends = {*_GAP.split(row[0].strip())[:2]}
        known = ends <= names or (ends & names and all(map(cells.is_code, ends)))
        if known and _is_unsplit_row(row[0], table.layout.width):
            raise InputError(f"line {place + 1:,} does not use the separator of the other rows")
    if _is_bare_list(table):
        third = raw[2].map(cells.clean)
        long = third.where(lambda c: c and c[0] not in "#{" and not cells.is_number(c))
        _refuse(table, records & long, "has more than two names; mend it, or name the --format")


def _is_unsplit_row(cell: str, width: int) -> bool:
    """Whether a lone cell is a row typed with another separator, rather than a remark."""
    parts = _GAP.split(cell.strip())
    return 1 < len(parts) <= width and not re.match(r"[*#%]|\S+: |Table ", cell)


def _refuse(table: Table, rows: Mask, problem: str) -> None:
    if rows.any():
        line = table.grid.places[table.layout.start] + int(rows.argmax()) + 1
        raise InputError(f"line {line:,} {problem}")


def protein_names(first: Column, second: Column) -> tuple[Column, Column]:
    """Name each protein by the first of the ids in its cell."""
    first, second = _unwrapped(first.map(_uncommented), second.map(_uncommented))
    whole = {*first.values, *second.values} - cells.MISSING
    if all(map(_WHOLE_NUMBER.fullmatch, whole)):
        # pandas writes 7 as 7.0 in a column that has a gap, and NumPy as 7.000e+00.
        short = {name: cells.as_text(float(name)) for name in whole if not name.isdecimal()}
    else:
        short = {name: _first_id(name) for name in whole if "|" in name or ";" in name}
        if len(short) == len(whole) > 2 * len(set(short.values())):
            return first, second  # What comes first is a shared prefix, not an id.
    return first.map(lambda n: short.get(n, n)), second.map(lambda n: short.get(n, n))


def _uncommented(cell: str) -> str:
    """`Clone #3` is a name, and `MYC # check this` is a name and a comment."""
    return _TRAILING_COMMENT.sub("", cell).rstrip() if "#" in cell else cell


def _first_id(cell: str) -> str:
    ids = [cells.clean(part) for part in re.split("[|;]", cell) if part.strip()] or [""]
    from_fasta = len(ids) > 1 and ids[0] in ("sp", "tr", "gi", "ref")
    return ids[from_fasta]


def _unwrapped(first: Column, second: Column) -> tuple[Column, Column]:
    """Take off the punctuation of `(A, B)` or `A: B`, which would make two nodes of each name."""
    for opening, middle, closing in _WRAPPINGS:
        wrapped = all(name.startswith(opening) and name.endswith(middle) for name in first.values)
        if wrapped and all(name.endswith(closing) for name in second.values):
            left = [name.removeprefix(opening).removesuffix(middle) for name in first.values]
            right = [name.removesuffix(closing) for name in second.values]
            first, second = Column(left, first.codes), Column(right, second.codes)
            return first.map(cells.clean), second.map(cells.clean)
    return first, second
