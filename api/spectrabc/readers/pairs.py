"""The one place where rows become a simple graph, and every row left out is counted."""

import re
from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, field

import numpy as np
from numpy.typing import NDArray

from spectrabc.readers import cells, relations
from spectrabc.readers.columns import Column, Mask, enforce
from spectrabc.readers.options import ReadOptions
from spectrabc_shared import limits
from spectrabc_shared.errors import InputError
from spectrabc_shared.problem.network import Network, Reading, component_labels
from spectrabc_shared.types import Edges

_REASONS = ("negative", "genetic", "protein_dna", "not_protein", "not_physical", "unknown_type")
_NOT_PROTEIN_ID = re.compile(
    r"(chebi|chembl( compound)?|pubchem|drugbank|rnacentral|reactome|complex( ?portal)?):", re.I
)
_INFLUENZA = frozenset({"HA", "NP", "PA", "PB1", "PB2", "M1", "M2", "NS1", "NS2", "NEP"})
_PUNCTUATION = "()[]{}'\",;:*†‡"
_KNOWN_ROLES = 0.9  # The least share of the kept rows that must name a bait.
_SPREADSHEET_DATE = re.compile(r"\d{4}-\d\d-\d\d.*|\d\d?-(Mar|Sep|Oct|Nov|Dec|Feb|Apr)(-\d+)?")


@dataclass
class Pairs:
    """What a reader found: two names a row, and whatever else its format says of each row."""

    format: str
    first: Column
    second: Column
    excluded: dict[str, Mask] = field(default_factory=dict)
    types: dict[str, Column] = field(default_factory=dict)
    """Columns that may say what type of interaction a row is, by their names."""
    taxa: tuple[NDArray[np.int32], NDArray[np.int32]] | None = None
    scores: NDArray[np.float64] | None = None
    score_column: str = ""
    baits: tuple[Mask, Mask] | None = None
    """Whether the first protein of each row was the bait, and whether the second was."""
    n_declared: int = 0
    """Nodes that the file lists, whether or not a row names them."""
    columns: list[str] = field(default_factory=list)
    named: bool = False
    """Whether the source itself says which columns are the proteins."""
    bare: bool = False
    """Whether the names come from text, in which a bare NA is R's missing value."""
    sheet: str | None = None
    notes: list[str] = field(default_factory=list)

    def exclude(self, reason: str, rows: Mask) -> None:
        self.excluded[reason] = self.excluded.get(reason, np.False_) | rows

    def rename(self, names: Mapping[str, str]) -> None:
        sides = self.first, self.second
        self.first, self.second = (side.map(lambda name: names.get(name, name)) for side in sides)


def prefer_labels(pairs: Pairs, labels: dict[str, str]) -> Pairs:
    """Name nodes by their labels if each has its own. A node `Unknown` is marked in any case."""
    used = Counter(labels.get(node, "") for node in {*pairs.first.values, *pairs.second.values})
    hubs = {n: x for n, x in labels.items() if used[x] == 1 and cells.PLACEHOLDER.fullmatch(x)}
    pairs.rename(labels if len(used.keys() - cells.MISSING) == used.total() else hubs)
    return pairs


def build_network(
    pairs: Pairs, options: ReadOptions, name: str | None = None, sha256: str | None = None
) -> Network:
    _blank_placeholders(pairs, options)
    dropped_types = {} if options.keep_all else _exclude_types(pairs, options)
    names = sorted({*pairs.first.values, *pairs.second.values} - cells.MISSING)
    node_of = dict.fromkeys(cells.MISSING, -1) | {name: i for i, name in enumerate(names)}
    first, second = (c.apply(node_of.__getitem__, np.int32) for c in (pairs.first, pairs.second))
    kept = np.ones(len(first), np.bool_)
    dropped = {}
    filters = {"missing_id": (first < 0) | (second < 0), **_filters(pairs, options)}
    for reason, rows in (filters | {"self_loops": first == second}).items():
        dropped[reason] = int(np.count_nonzero(kept & rows))
        kept &= ~rows
    edges = _distinct_edges(first[kept], second[kept])
    dropped["duplicates"] = int(np.count_nonzero(kept)) - len(edges)
    if not len(edges):
        raise InputError(_why_empty(pairs, dropped, dropped_types))

    n_listed = max(len(names), pairs.n_declared)
    names, edges = _without_isolated(names, edges)
    dropped["proteins_without_partner"] = n_listed - len(names)
    if pairs.bare:
        _check_punctuation(names)
    labels = component_labels(edges, len(names))
    sizes = np.bincount(labels)
    components = int(np.count_nonzero(sizes))
    if options.giant_component:
        inside = labels[edges[:, 0]] == sizes.argmax()
        dropped["outside_giant_component"] = int(np.count_nonzero(~inside))
        dropped["proteins_outside_giant_component"] = len(names) - int(sizes.max())
        (names, edges), components = _without_isolated(names, edges[inside]), 1
    advice = "after filters; --taxon or --min-score may bring the network under it"
    enforce(len(names), limits.MAX_NODES, f"{len(names):,} proteins are", advice)
    enforce(len(edges), limits.MAX_EDGES, f"{len(edges):,} interactions are", advice)

    reading = Reading(
        format=pairs.format,
        name=name,
        sha256=sha256,
        rows=len(first),
        dropped={reason: count for reason, count in dropped.items() if count},
        dropped_types=dropped_types,
        columns=pairs.columns,
        sheet=pairs.sheet,
        options=options.chosen(),
        notes=[*pairs.notes, *_row_notes(pairs, kept), *_name_notes(names)],
    )
    return Network(tuple(names), edges, components, reading, _count_baits(pairs, kept, names))


def _blank_placeholders(pairs: Pairs, options: ReadOptions) -> None:
    names = {*pairs.first.values, *pairs.second.values}
    found = set(filter(cells.PLACEHOLDER.fullmatch, names - cells.MISSING))
    # Among other proteins of influenza, NA is the neuraminidase.
    if pairs.bare and (cells.QUOTED_NA in names or len(names & _INFLUENZA) < 2):
        found |= names & {"NA"}
    if found := found - {*options.keep_names}:
        pairs.n_declared -= len(found)
        listed = ", ".join(sorted(found)[:5])
        pairs.notes.append(f"Taken for missing ids: {listed}; --keep-names reads one as a protein.")
    pairs.rename(dict.fromkeys(found, "") | {cells.QUOTED_NA: "NA"})


def _exclude_types(pairs: Pairs, options: ReadOptions) -> dict[str, int]:
    """Exclude what is not known to be physical, and return the commonest types with their rows."""
    for side in (pairs.first, pairs.second):
        pairs.exclude("not_protein", side.where(_NOT_PROTEIN_ID.match))
    counts, left = Counter[str](), np.ones(len(pairs.first), np.bool_)
    for name, column in pairs.types.items():
        reasons = relations.exclusions(name, column, options.keep_types)
        for reason in set(reasons.values) - {""}:
            pairs.exclude(reason, reasons.where(reason.__eq__))
        rows = left & reasons.where(bool)
        for code, count in zip(*np.unique(column.codes[rows], return_counts=True), strict=True):
            counts[relations.type_name(column.values[code])] += int(count)
        left &= ~rows
    return dict(sorted(counts.items(), key=lambda item: (-item[1], item[0]))[:20])


def _count_baits(pairs: Pairs, kept: Mask, names: list[str]) -> int | None:
    """A bait counts even if its own rows score too low, since it was still screened."""
    if pairs.baits is None or np.mean((pairs.baits[0] | pairs.baits[1])[kept]) < _KNOWN_ROLES:
        return None
    baits = {*pairs.first[pairs.baits[0]].values, *pairs.second[pairs.baits[1]].values}
    return len(baits.intersection(names))


def _filters(pairs: Pairs, options: ReadOptions) -> dict[str, Mask]:
    """The rows that each reason drops. A row counts under the first that applies."""
    reasons = () if options.keep_all else _REASONS
    filters = {reason: pairs.excluded[reason] for reason in reasons if reason in pairs.excluded}
    if options.taxon is not None:
        if pairs.taxa is None or not pairs.taxa[0].any():
            raise InputError("--taxon needs taxonomy ids, and this network has none")
        filters["other_taxon"] = (pairs.taxa[0] != options.taxon) | (pairs.taxa[1] != options.taxon)
    if options.min_score is None or not pairs.score_column:
        options.refuse("score_column", source="anything but --min-score on columns or attributes")
    if options.min_score is not None:
        if pairs.scores is None or np.isnan(pairs.scores).all():
            raise InputError("--min-score needs confidence scores, and this network has none")
        low, high = np.nanmin(pairs.scores), np.nanmax(pairs.scores)
        if low < 0 or high > 1:
            raise InputError(
                f"--min-score needs scores from 0 to 1, and these run from {low:g} to {high:g}"
            )
        filters["no_score"] = np.isnan(pairs.scores)
        filters["low_score"] = pairs.scores < options.min_score
    return filters


def _distinct_edges(first: NDArray[np.int32], second: NDArray[np.int32]) -> Edges:
    keys = np.minimum(first, second).astype(np.int64) << 32
    keys |= np.maximum(first, second)
    keys.sort()
    keys = np.concatenate([keys[:1], keys[1:][keys[1:] != keys[:-1]]])
    edges = np.empty((len(keys), 2), np.int32)
    edges[:, 0], edges[:, 1] = keys >> 32, keys & 0xFFFFFFFF
    return edges


def _without_isolated(names: list[str], edges: Edges) -> tuple[list[str], Edges]:
    linked = np.zeros(len(names), np.bool_)
    linked[edges] = True
    renumbered = np.cumsum(linked, dtype=np.int32) - 1
    return [names[node] for node in np.flatnonzero(linked).tolist()], renumbered[edges]


def _why_empty(pairs: Pairs, dropped: dict[str, int], types: dict[str, int]) -> str:
    if not len(pairs.first):
        return "the network is empty: there are no interactions"
    counts = ", ".join(f"{count:,} {reason}" for reason, count in dropped.items() if count)
    message = f"no physical protein-protein interaction is left; rows dropped: {counts}"
    if types:
        listed = ", ".join(f"{count:,} {name!r}" for name, count in types.items())
        message += f"; by type: {listed}; --keep-types keeps the types that it is given"
    if any(dropped.get(reason) for reason in _REASONS):
        message += "; --keep-all keeps rows of every type, and negative ones"
    if dropped.get("other_taxon"):
        message += f"; {_commonest(_species(pairs, slice(None)))}"
    return message


def _species(pairs: Pairs, rows: Mask | slice) -> list[tuple[int, int]]:
    """Each taxon with the number of rows that name it, commonest first."""
    if pairs.taxa is None:
        return []
    first, second = (side[rows] for side in pairs.taxa)
    taxa, counts = np.unique(np.concatenate([first, second[second != first]]), return_counts=True)
    return [(int(taxa[i]), int(counts[i])) for i in np.argsort(-counts, kind="stable") if taxa[i]]


def _commonest(species: list[tuple[int, int]]) -> str:
    listed = ", ".join(f"{count:,} of {taxon}" for taxon, count in species[:5])
    return f"rows by taxon: {listed}" + (", ..." if len(species) > 5 else "")


def _row_notes(pairs: Pairs, kept: Mask) -> list[str]:
    notes = []
    if pairs.excluded.get("unknown_type", np.False_).any():
        notes.append("Rows of an unknown type are dropped; --keep-types keeps the physical ones.")
    if len(species := _species(pairs, kept)) > 1:
        listed = _commonest(species)
        notes.append(f"{len(species)} species are present ({listed}); --taxon keeps one.")
    if pairs.format == "string" and pairs.scores is not None:
        low = np.count_nonzero(kept & (pairs.scores < 0.4))
        said = f"{low:,} rows have a low STRING score, under 0.4; --min-score 0.4 drops them."
        notes += [said] if low else []
    return notes


def _punctuated(names: list[str]) -> list[str]:
    """Those that differ from another name only by punctuation at their ends."""
    stems = [name.strip(_PUNCTUATION) for name in names]
    uses = Counter(stems)
    return [
        name for name, stem in zip(names, stems, strict=True) if name != stem and uses[stem] > 1
    ]


def _check_punctuation(names: list[str]) -> None:
    """A few such names may be real, as U2A' is. Many mean that each protein is counted twice."""
    if len(found := _punctuated(names)) > max(3, len(names) / 10):
        raise InputError(
            f"{len(found):,} names differ from others only by brackets, quotes or other marks, "
            f"such as {' and '.join(found[:2])}; remove these, so that each protein has one name"
        )


def _name_notes(names: list[str]) -> list[str]:
    """Names are never changed on a guess, but those that look like accidents are pointed out."""
    spelling = {name.lower().rstrip("."): name for name in names}
    spaced = [name for name in names if " " in name]
    suspects = {
        "are read as proteins, though they may mark missing values": [
            name for name in names if name.lower() in cells.NULL_WORDS
        ],
        "differ from others only in letter case or a full stop, and are kept apart": [
            name for name in names if spelling[name.lower().rstrip(".")] != name
        ],
        "differ from others only by marks at their ends, and are kept apart": _punctuated(names),
        "look like dates, which spreadsheets make of genes such as SEPT2": [
            name for name in names if _SPREADSHEET_DATE.fullmatch(name)
        ],
        "look like lists, and are each read as one protein": [
            " ".join(name.split()) for name in names if ", " in name or "\n" in name
        ],
        "look like remarks, and are read as proteins": [
            name for name in spaced if name.count(" ") > 1 and 10 * len(spaced) < len(names)
        ],
        "hold bytes that are not UTF-8, shown as escapes": [n for n in names if "\\x" in n],
    }
    return [f"Some names {what}: {', '.join(of[:3])}." for what, of in suspects.items() if of]
