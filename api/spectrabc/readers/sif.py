"""Cytoscape's SIF: a source, a type of interaction, and one or more targets.

An adjacency list is the same without the type.
"""

from collections.abc import Iterator
from itertools import takewhile

from spectrabc.readers import cells
from spectrabc.readers.columns import Row, take_columns
from spectrabc.readers.grid import Grid
from spectrabc.readers.pairs import Pairs
from spectrabc.readers.relations import is_method, is_relation, names_types
from spectrabc_shared.errors import InputError

# Types that a file separated by spaces would cut up.
_PHRASES = frozenset(
    {"interacts with", "interact with", "in complex with", "binds to", "reacts with"}
    | {"physical interaction", "direct interaction", "genetic interaction", "physical association"}
)


def is_sif(grid: Grid) -> bool:
    rows = [_tidied(row) for row in grid.head if len(row) > 1 and not cells.is_comment(row[0])]
    full = [row for row in rows if len(row) > 2]
    if 2 * len(full) <= len(rows) or _has_attributes(full):
        return False
    sources, types = {row[0] for row in full}, {row[1] for row in full}
    targets = {cell for row in full for cell in row[2:]}
    top, below = full[0], {cell for row in full[1:] for cell in row}
    if below.isdisjoint(top) and (names_types(top[1]) or not is_relation(top[1])):
        return False  # A header.
    if 2 * sum(is_relation(row[1]) for row in full) > len(full):
        return True
    # Types of the user's own never name a node. They are few, unless rows have several targets.
    own = all(type[:1].isalpha() for type in types) and not types & (sources | targets)
    few = 3 * len(types) <= len(full) and any(len(row) == 3 for row in full)
    ragged = len({*map(len, full)}) > 1
    if ragged and all(map(str.islower, types)) and all(map(cells.is_code, sources)):
        return own
    several = ragged or not sources.isdisjoint(cell for row in full for cell in row[3:])
    return own and (few or several) and bool(sources & targets)


def _tidied(row: Row) -> Row:
    """Without a trailing comment, and with a type such as `interacts with` as one cell."""
    if len(row) < 4:
        return row
    row = [*row[:2], *takewhile(lambda cell: cell != "#" and cell[:2] != "# ", row[2:])]
    for end in (3, 4):
        if len(row) > end and (type := " ".join(row[1:end])).lower() in _PHRASES:
            return [row[0], type, *row[end:]]
    return row


def _typed_rows(grid: Grid) -> Iterator[Row]:
    types = {row[1] for row in map(_tidied, grid.head) if len(row) > 2}
    for row in grid.rows():
        # A line with another separator would pass for a protein with no partner.
        words = _tidied(row[0].split()) if len(row) == 1 else []
        unsplit = len(words) > 2 and words[1] in types and all(map(cells.is_code, words[2:]))
        yield words if unsplit else _tidied(row)


def _has_attributes(rows: list[Row]) -> bool:
    """Whether the cells after the first target are scores, remarks or categories."""
    later = [cell for row in rows for cell in row[3:]]
    if any(cells.is_number(cell) and not cell.isdecimal() for cell in later):
        return True
    names = {cell for row in rows for cell in (row[0], row[2])}
    if any(" " in cell for cell in later) and not any(" " in name for name in names):
        return True
    # Assays or papers that are given for only some rows would pass for further targets.
    cited = all(map(cells.is_number, later)) and not any(map(cells.is_number, names))
    assays = all(is_method(cell) and cell != "tap" for cell in later)  # That is a gene of the fly.
    if later and (cited or (assays and names.isdisjoint(later))):
        return True
    if len(rows) < 2 or any(len(row) != len(rows[0]) for row in rows) or not later:
        return False
    if all(map(cells.is_number, later)) or 2 * len(set(later)) <= len(later):
        return all(map(cells.is_number, names)) or not names & set(later)
    return len(rows) > 9 and not names & set(later)


def read_sif(grid: Grid, format: str = "sif") -> Pairs:
    lone: set[str] = set()
    start = 2 if format == "sif" else 1

    def records() -> Iterator[Row]:
        rows = _typed_rows(grid) if format == "sif" else grid.rows()
        for line, row in enumerate(rows, grid.places[0] + 1):
            filled = [cell for cell in row if cell.strip()]
            if not filled or cells.is_comment(filled[0]):
                continue
            if len(filled) == 1:
                lone.add(cells.clean(filled[0]))
            elif len(row) <= start:
                raise InputError(f"line {line:,} of this SIF file has a type but no target")
            else:
                for target in [cell for cell in row[start:] if cell.strip()] or [""]:
                    yield row[0], target, row[1] if format == "sif" else ""

    if not grid.head:
        raise InputError("the network is empty: there are no interactions")
    first, second, types = (c.map(cells.clean) for c in take_columns(records(), (0, 1, 2)))
    listed = lone.union(first.values, second.values) - cells.MISSING
    pairs = Pairs(format, first, second, n_declared=len(listed), named=True, bare=grid.remarks)
    pairs.types["interaction type"] = types
    return pairs
