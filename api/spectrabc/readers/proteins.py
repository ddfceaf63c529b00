"""Which two columns of a table hold the proteins. Where that is in doubt, the user is asked."""

import re
from itertools import chain, combinations, pairwise

from spectrabc.readers import cells
from spectrabc.readers.cells import key
from spectrabc.readers.header import NUMBERED, Layout, NamedPair, named_pairs, words
from spectrabc.readers.relations import is_relation
from spectrabc_shared.errors import InputError

_NOT_A_NAME = re.compile(
    r"score|weight|confidence|tax|taxid|taxon|taxonomy|organism|species|type|role|screen|assay|rep"
    r"|replicate|count|length|degree|value|method|experiment|description|alias|aliases|synonyms"
    r"|alt|pmid|pubmed|year|start|end|position|database|annotation|sequence|function|domain"
    r"|complex|cluster|chr|chromosome|family"
)
# Words for what names a protein, from the most stable to the least.
_IDS = (
    re.compile("uniprot(kb)?|acc|accessions?"),
    re.compile("ids?|identifiers?|ensembl|entrez|orf|locus|systematic"),
    re.compile("(protein|interactor|participant|node)s?"),
    re.compile("(gene)?symbols?|names?|genes?"),
)
_COMPLEX = re.compile(r"complex(es)?|subunits?|members|clusters?")
_INDEX = re.compile(r"|index|idx|row|no|nr|n|number|unnamed 0|id|(edge|interaction|row) id")
_CYTOSCAPE_EDGE = re.compile(r".+ \(.+\) .+")
_FLAGS = frozenset({"true", "false", "yes", "no", "+"})


def named_columns(layout: Layout, columns: tuple[str, str]) -> tuple[int, int]:
    first, second = (place_of(layout, name) for name in columns)
    if first == second:
        raise InputError("--columns names the same column twice")
    return first, second


def place_of(layout: Layout, name: str) -> int:
    if name.isdecimal() and len(name) < 9 and 1 <= int(name) <= layout.width:
        return int(name) - 1
    for spell in (str, str.lower):
        places = [i for i, cell in enumerate(layout.header) if spell(cell) == spell(name)]
        if len(places) > 1:
            raise InputError(f"{len(places)} columns are called {name!r}; give --columns numbers")
        if places:
            return places[0]
    listed = describe(layout, list(range(layout.width)))
    raise InputError(f"there is no column {name!r}; the columns are {listed}")


def protein_columns(layout: Layout) -> tuple[tuple[int, int], list[str]]:
    """Return the two columns, and a note if others would have served."""
    kinds = {place: _kind(layout.column(place)) for place in range(min(layout.width, 100))}
    usable = [place for place, kind in kinds.items() if kind]
    described = [p for p in usable if not any(map(_NOT_A_NAME.fullmatch, words(layout.label(p))))]
    if pairs := [pair for pair in named_pairs(layout.header) if _holds_names(layout, pair, kinds)]:
        named, notes = _best_named(layout, pairs)
        _check_rivals(layout, named, described, kinds)
        _check_partner_lists(layout, named)
        return named, notes
    _check_shape(layout, usable)
    filled = [place for place in kinds if any(layout.column(place))]
    measures = (all(cells.number(value) % 1 > 0 for value in layout.column(p)) for p in filled)
    few = len(layout.sample) < 4 and not any(measures)
    only = len(filled) == 2 and (few or layout.shared(*filled))
    found = (filled[0], filled[1]) if only else _by_content(layout, described, kinds)
    if found is None or not layout.shared(*found):
        _check_complexes(layout, found or ())
    if found is None or (len(filled) > 2 and _are_flags(layout, found)):
        raise _ambiguous(layout, usable if len(usable) > 1 else filled)
    _check_rivals(layout, found, described, kinds)
    _check_partner_lists(layout, found)
    if len(layout.sample) > 50 and not layout.shared(*found):
        return found, ["The two columns share no name at the top; check that both hold proteins."]
    return found, []


def _check_shape(layout: Layout, usable: list[int]) -> None:
    """Refuse by name the exports that pass for tables, but have no two columns of proteins."""
    seconds = layout.column(1)
    if seconds[0].isdecimal() and any(cell.startswith("{") for cell in seconds):
        raise InputError(
            "this is a multiline adjacency list of NetworkX; save the graph with write_edgelist"
        )
    for place in usable:
        named = layout.label(place).lower() in ("name", "shared name")
        if named and all(map(_CYTOSCAPE_EDGE.fullmatch, layout.column(place))):
            raise InputError(
                "this is a Cytoscape edge table, with both proteins in one cell; export the "
                "network as SIF or GraphML, or pass --columns if two other columns hold them"
            )


def _listed_ids(cell: str) -> list[str]:
    """The ids of a cell that holds several, or else none."""
    ids = re.findall(r"[^;,|\s]+", cell)
    return ids if len(ids) > 1 and all(map(cells.is_code, ids)) else []


def _check_partner_lists(layout: Layout, chosen: tuple[int, int]) -> None:
    """Several ids in a cell name one protein, unless the table shows that they are its partners."""
    for place, opposite in (chosen, chosen[::-1]):
        own, other = layout.column(place), layout.column(opposite)
        lists = {cell: ids for cell in own if (ids := _listed_ids(cell))}
        if len(lists) < 3 or 3 * len(lists) < len({*own}):
            continue
        alone = {*own, *other} - cells.MISSING
        named_alone = sum(not alone.isdisjoint({*ids} - {ids[0]}) for ids in lists.values())
        row_for_each = len({*other}) == len(other) < 3 * len(lists)
        ragged = len({*map(len, lists.values())}) > 2 and not any(map(_listed_ids, other))
        if 2 * named_alone > len(lists) or (row_for_each and ragged):
            raise InputError(
                f"column {layout.label(place)} seems to list several partners in a cell, such as "
                f"{next(iter(lists))[:60]!r}; give each pair a row of its own, or pass --columns "
                f"{chosen[0] + 1},{chosen[1] + 1} if each cell names one protein"
            )


def _check_complexes(layout: Layout, chosen: tuple[int, ...]) -> None:
    lists = [sum(bool(_listed_ids(cell)) for cell in layout.column(p)) for p in chosen]
    one_sided = lists and not min(lists) and 2 * max(lists) > len(layout.sample)
    # A line of members for each complex: the lines vary in length, and no name comes twice.
    names = {cell for row in layout.sample for cell in row if not cells.is_number(cell)}
    sizes = [*map(len, layout.sample)]
    lines = len({*sizes, len(layout.header) or sizes[0]}) > 2 and len(names) == sum(sizes)
    if one_sided or lines or any(map(_COMPLEX.fullmatch, chain(*map(words, layout.header)))):
        raise InputError(
            "this is a list of complexes, not of pairs, and does not say which members interact; "
            "if two columns do hold pairs, pass --columns"
        )


def _check_rivals(
    layout: Layout, chosen: tuple[int, int], described: list[int], kinds: dict[int, str]
) -> None:
    """Refuse two columns that share no name if two others do, whatever the header says."""
    if layout.shared(*chosen):
        return
    places = [p for p in described[:20] if p in chosen or not _is_index(layout, p)]
    # Counts and categories share values too, but not with a column of proteins.
    varied = {p for p in places if kinds[p] == "text" and not _is_label(layout, p)}
    for a, b in combinations(places, 2):
        if kinds[a] == kinds[b] and {a, b} & {*chosen, *varied} and layout.shared(a, b):
            raise _ambiguous(layout, sorted({*chosen, a, b}))
    if 0 in chosen and 2 in varied and layout.may_have_row_names():
        raise _ambiguous(layout, sorted({*chosen, 1, 2}))


def _kind(column: list[str]) -> str:
    """Return "text" or "integer", or "" for measures, flags and types of interaction."""
    values = {value for value in column if value not in cells.MISSING}
    known = {value for value in values if not cells.is_blank(value)} or values
    if all(value.lower() in _FLAGS or is_relation(value) for value in known):
        return ""
    if all(cells.is_number(value) for value in known):
        return "integer" if all(cells.number(value).is_integer() for value in known) else ""
    return "" if all(value.startswith("{") or value.endswith("}") for value in known) else "text"


def _holds_names(layout: Layout, pair: NamedPair, kinds: dict[int, str]) -> bool:
    if any(map(_NOT_A_NAME.fullmatch, pair.stem)) or not all(kinds[p] for p in pair.places):
        return False
    numbered = [p for p, name in enumerate(layout.header) if NUMBERED.fullmatch(key(name))]
    if len(numbered) > 2 and {*pair.places} <= {*numbered}:
        return False
    return layout.width == 2 or not _are_flags(layout, pair.places)


def _are_flags(layout: Layout, places: tuple[int, int]) -> bool:
    values = {value for place in places for value in layout.column(place)}
    return len(layout.sample) > 2 and values <= {"0", "1", ""}


def _best_named(layout: Layout, pairs: list[NamedPair]) -> tuple[tuple[int, int], list[str]]:
    def stability(pair: NamedPair) -> int:
        stem = pair.stem or ("protein",)
        return next((i for i, kind in enumerate(_IDS) if any(map(kind.fullmatch, stem))), len(_IDS))

    def gaps(pair: NamedPair) -> int:
        names, missing = chain(*map(layout.column, pair.places)), cells.PLACEHOLDER.fullmatch
        return sum(" " in n or cells.is_blank(n) or bool(missing(n)) for n in names)

    ids = sorted((pair for pair in pairs if stability(pair) < len(_IDS)), key=stability)
    best = [min(ids, key=gaps)] if ids and len({pair.sides for pair in pairs}) == 1 else pairs
    # A third member, as in protein1, protein2, protein3, makes a row something other than a pair.
    rivals = [
        place
        for place, name in enumerate(map(words, layout.header))
        if name[-1:] in (("3",), ("c",)) and name[:-1] == pairs[0].stem
        if pairs[0].stem
    ]
    if len(best) != 1 or rivals:
        candidates = sorted({*rivals, *(place for pair in pairs for place in pair.places)})
        raise _ambiguous(layout, candidates)
    _check_one_block(layout, best[0].places)
    others = [",".join(map(layout.label, pair.places)) for pair in pairs if pair != best[0]]
    notes = [f"The proteins are also named in {'; '.join(others)}; --columns chooses."]
    return best[0].places, notes if others else []


def _check_one_block(layout: Layout, places: tuple[int, int]) -> None:
    """A long table is often printed as blocks side by side, each under the same header."""
    for place in places:
        twins = [p for p, name in enumerate(layout.header[:100]) if name == layout.label(place)]
        others = [p for p in twins if p not in places and not _renames(layout, p, place)]
        if any(layout.shared(other, p) for other in others for p in places):
            raise InputError(
                f"{len(twins)} columns are called {layout.label(place)!r}; if they are blocks of "
                "one table, put each below the last, or else choose two with --columns numbers"
            )


def _renames(layout: Layout, place: int, original: int) -> bool:
    """Whether a column gives the same proteins as another, under other ids or the same ones."""
    names, originals = layout.column(place), layout.column(original)
    return len({*zip(names, originals, strict=True)}) == len({*originals})


def _by_content(layout: Layout, usable: list[int], kinds: dict[int, str]) -> tuple[int, int] | None:
    text = [place for place in usable if kinds[place] == "text"]
    if len(usable) > 2 and _is_index(layout, usable[0]):
        varied = [place for place in usable[1:] if len(set(layout.column(place))) > 1]
        unrelated = not any(layout.shared(usable[0], place) for place in usable[1:3])
        if len(text) > 1 or layout.header or (unrelated and layout.shared(*usable[1:3])):
            usable = usable[1:]
        elif len(varied) > 1 and not set(layout.column(usable[2])) <= {"0", "1"}:
            return None  # Row numbers and two nodes, or two nodes and a weight.
    if len(usable) < 2:
        return None
    first, second, *rest = usable
    linked = [
        (a, b)
        for a, b in combinations(usable[:20], 2)
        if kinds[a] == kinds[b] and layout.shared(a, b)
    ]
    if kinds[first] == kinds[second] == "integer":
        if len(text) > 1 and (first, second) not in linked:
            return (text[0], text[1]) if len(text) == 2 else None
        # Lists of neighbours vary in length, and sets of proteins overlap in every column.
        lists = len({len(row) for row in layout.sample}) > 2
        rival = any(kinds[a] == "text" for a, _ in linked)
        apart = rest and (first, second) not in linked and any(first not in p for p in linked)
        # A few numbers between two columns of nodes are the types of a SIF file.
        sizes = [len(set(layout.column(place))) for place in usable[:3]]
        typed = rest and (first, rest[0]) in linked and 4 * sizes[1] < min(sizes[0], sizes[2])
        return None if lists or rival or apart or typed else (first, second)
    if len(text) == 2:
        return text[0], text[1]
    linked = [(a, b) for a, b in linked if kinds[a] == "text"]
    if len(linked) == 1:
        categories = linked[0][0] != text[0] and all(_is_label(layout, p) for p in linked[0])
        return None if categories else linked[0]
    if not linked and len(text) > 2 and all(_is_label(layout, place) for place in text[2:]):
        return text[0], text[1]
    return (first, second) if not rest and layout.shared(first, second) else None


def _is_index(layout: Layout, place: int) -> bool:
    if place < len(layout.header) and _INDEX.fullmatch(" ".join(words(layout.header[place]))):
        return len(set(layout.column(place))) == len(layout.sample)
    numbers = [cells.number(value) for value in layout.column(place)]
    if len(numbers) > 20:
        numbers.sort()  # Sorting a data frame shuffles its index.
    return len(numbers) > 1 and all(b - a == 1 for a, b in pairwise(numbers))


def _is_label(layout: Layout, place: int) -> bool:
    """Whether a column holds a few categories or prose, such as a method or a remark."""
    values = [value for value in layout.column(place) if value]
    return 3 * len(set(values)) <= len(layout.sample) or all(" " in value for value in values)


def describe(layout: Layout, places: list[int]) -> str:
    def one(place: int) -> str:
        if layout.label(place) != str(place + 1):
            return f"{place + 1} ({layout.label(place)[:40]})"
        return f"{place + 1} ({next(filter(None, layout.column(place)), '')[:30]}, ...)"

    return ", ".join(map(one, places[:12])) + (", ..." if len(places) > 12 else "")


def _ambiguous(layout: Layout, candidates: list[int]) -> InputError:
    """Suggest two columns only if they share names with each other, and with no third."""
    kinds = {place: _kind(layout.column(place)) for place in candidates[:20]}
    named = [p for p in kinds if kinds[p] == "text"] or [p for p in kinds if kinds[p]]
    linked = [pair for pair in combinations(named, 2) if layout.shared(*pair)]
    advice = "choose with --columns"
    if len({*chain(*linked)}) < 2 * len(linked):
        advice += ", or pass --format adjlist if a row is a protein and its partners"
    elif linked := [pair for pair in linked if not all(_is_label(layout, p) for p in pair)]:
        a, b = max(linked, key=lambda pair: len({*layout.column(pair[0]), *layout.column(pair[1])}))
        advice += f", such as --columns {a + 1},{b + 1}"
    return InputError(
        f"cannot tell which two columns hold the proteins; the candidates are "
        f"{describe(layout, candidates)}; {advice}"
    )
