"""Several screens of one organism as one network, which records who reported each interaction."""

import hashlib
import math
from collections import Counter
from collections.abc import Sequence
from itertools import combinations, permutations
from string import ascii_lowercase, ascii_uppercase, digits

import numpy as np

from spectrabc_shared import limits
from spectrabc_shared.errors import InputError, LimitError
from spectrabc_shared.problem.network import (
    Network,
    Overlap,
    Reading,
    ScreenSummary,
    component_labels,
)
from spectrabc_shared.types import Edges, Longs
from spectrabc_shared.words import listed

# Shares of the smaller file. Species have a few gene symbols in common. A database holds nearly all
# of a source, less what its mapping of names lost, whereas a new screen repeats well under half.
_FEWEST_NAMES, _MOST_REPEATED, _MOST_COVERED = 0.05, 0.8, 0.95
_MOST_UNMATCHABLE = 0.1  # Of a file's proteins. Each loses the overlap of its interactions.
_FORMS = str.maketrans(ascii_uppercase + ascii_lowercase + digits, "A" * 26 + "a" * 26 + "9" * 10)


def pool_screens(screens: Sequence[Network]) -> Network:
    """Proteins are matched by name. A single screen is returned as it is.

    Raises `InputError` for screens whose overlap would give a wrong size.
    """
    if len(screens) == 1:
        return screens[0]
    _check_parts(screens)
    names = sorted({name for each in screens for name in each.names})
    number = {name: k for k, name in enumerate(names)}
    # Both lists of names are sorted, so each row still has its lower end first.
    own = [np.array([number[name] for name in each.names])[each.edges] for each in screens]
    keys = [edges[:, 0] * len(names) + edges[:, 1] for edges in own]
    union, places = np.unique(np.concatenate(keys), return_inverse=True)
    if len(union) > limits.MAX_EDGES:
        raise LimitError(f"Together the screens pass the limit of {limits.MAX_EDGES:,} edges.")
    bits = np.repeat(1 << np.arange(len(keys)), [len(each) for each in keys])
    found_by = np.bincount(places, bits).astype(np.int64)
    proteins = [np.bincount(edges.ravel(), minlength=len(names)) > 0 for edges in own]
    overlaps = [
        Overlap(
            screens=(i + 1, j + 1),
            proteins=int(np.sum(proteins[i] & proteins[j])),
            interactions=int(np.sum(found_by >> i & found_by >> j & 1)),
        )
        for i, j in combinations(range(len(screens)), 2)
    ]
    summaries = [ScreenSummary(**dict(each.summary())) for each in screens]
    labels = [each.label(k) for k, each in enumerate(summaries, 1)]
    if len(set(labels)) < len(labels):
        labels = [f"{label} ({k})" for k, label in enumerate(labels, 1)]
    _check_names(screens, labels, overlaps)
    _check_forms(screens, labels)
    _check_repeats(screens, labels, overlaps)
    edges = np.column_stack(np.divmod(union, len(names))).astype(np.int32)
    _check_related(edges, found_by, labels)
    return Network(
        names=tuple(names),
        edges=edges,
        components=len(np.unique(component_labels(edges, len(names)))),
        reading=_reading([each.reading for each in screens], labels),
        found_by=found_by.astype(np.int32),
        screens=summaries,
        overlaps=overlaps,
    )


def check_screen_count(count: int) -> None:
    if count > limits.MAX_SCREENS:
        raise InputError(f"The limit is {limits.MAX_SCREENS} screens, and {count:,} were given.")


def _check_parts(screens: Sequence[Network]) -> None:
    check_screen_count(len(screens))
    if any(each.screens for each in screens):
        raise InputError("One of these networks is already several screens. Give each by itself.")
    if any(each.reading.options.get("giant_component") for each in screens):
        raise InputError(
            "Several screens must each be whole, since their overlaps are counted. "
            "Do not keep only the giant component."
        )


def _check_names(
    screens: Sequence[Network], labels: Sequence[str], overlaps: Sequence[Overlap]
) -> None:
    """Shared names must link every screen to the first, if need be through others."""
    linked = {0}
    for overlap in list(overlaps) * len(screens):
        pair = {k - 1 for k in overlap.screens}
        fewest = _FEWEST_NAMES * min(screens[k].n_nodes for k in pair)
        if overlap.proteins >= fewest and pair & linked:
            linked |= pair
    if len(linked) == len(screens):
        return
    odd = min(set(range(len(screens))) - linked)
    ours, theirs = set(screens[odd].names), {name for k in linked for name in screens[k].names}
    folded = len({name.casefold() for name in ours} & {name.casefold() for name in theirs})
    cause = "They may use other identifiers, or be of another species"
    if folded >= max(_FEWEST_NAMES * len(ours), 2 * len(ours & theirs)):
        cause = "They differ in upper and lower case"
    examples = [each.names[each.n_nodes // 2] for each in (screens[odd], screens[0])]
    raise InputError(
        f"{labels[odd]} shares only {len(ours & theirs):,} of its {len(ours):,} proteins' names "
        f"with {listed(labels[k] for k in sorted(linked))}. {cause}: compare {examples[0]!r} with "
        f"{examples[1]!r}. Screens are matched by name, so give them all the same kind."
    )


def _check_forms(screens: Sequence[Network], labels: Sequence[str]) -> None:
    """Two kinds of name can overlap in part, as gene symbols do with the systematic names that
    genes without one keep. A form, such as AAA99, is then common in one file and not in another."""
    forms = [Counter(name.translate(_FORMS) for name in each.names) for each in screens]
    for own, other in permutations(range(len(screens)), 2):
        size, rival = screens[own].n_nodes, screens[other]
        # A form is missing by chance unless the other file should have had about ten of it.
        common = {form for form, count in forms[own].items() if count * rival.n_nodes >= 10 * size}
        missing = common - forms[other].keys()
        odd = [name for name in screens[own].names if name.translate(_FORMS) in missing]
        if len(odd) >= _MOST_UNMATCHABLE * size:
            raise InputError(
                f"{len(odd):,} of the {size:,} proteins in {labels[own]} have names of a form that "
                f"{labels[other]} never uses: compare {odd[len(odd) // 2]!r} with "
                f"{rival.names[rival.n_nodes // 2]!r}. They could not be matched, and the "
                "interactome would seem too large. Give all the screens one kind of name."
            )


def _check_repeats(
    screens: Sequence[Network], labels: Sequence[str], overlaps: Sequence[Overlap]
) -> None:
    for overlap in overlaps:
        small, large = sorted((k - 1 for k in overlap.screens), key=lambda k: screens[k].n_edges)
        shared = f"{overlap.interactions:,} of the {screens[small].n_edges:,} interactions"
        why = "The overlap of screens tells the interactome's size only if each was done afresh"
        if overlap.interactions >= _MOST_REPEATED * screens[large].n_edges:
            raise InputError(
                f"{labels[large]} repeats {labels[small]}: it has {shared}. {why}, so give only "
                "one of the two."
            )
        if overlap.interactions >= _MOST_REPEATED * screens[small].n_edges:
            raise InputError(
                f"{labels[large]} contains {labels[small]}, as a database does its sources: it "
                f"has {shared}. {why}, so give only one of the two."
            )


def _check_related(edges: Edges, found_by: Longs, labels: Sequence[str]) -> None:
    """Files that number their proteins share names, which mean nothing. They then share only as
    many interactions as a random graph with the same degrees would (Chung and Lu 2002).
    A file that was put together from the others shares nearly all."""
    for k, label in enumerate(labels):
        own, others = found_by & 1 << k > 0, found_by != 1 << k
        degrees = np.bincount(edges[others].ravel(), minlength=edges.max() + 1)
        chance = np.minimum(degrees[edges[own]].prod(axis=1) / degrees.sum(), 1).sum()
        shared = int(np.sum(own & others))
        if shared >= _MOST_COVERED * own.sum():
            raise InputError(
                f"The other screens hold {shared:,} of the {own.sum():,} interactions in {label}, "
                "as the sources of a database would. Leave it out."
            )
        if shared <= chance + 2 * math.sqrt(chance):
            raise InputError(
                f"{label} shares {shared:,} of its {own.sum():,} interactions with the rest, and "
                f"an unrelated network would share about {chance:,.0f}. Either its names stand for "
                "other proteins, as row numbers do, or it overlaps too little to tell the "
                "interactome's size. Fit it by itself."
            )


def _reading(parts: Sequence[Reading], labels: Sequence[str]) -> Reading:
    """The screens' totals, and the options that they have in common."""
    hashes = [each.sha256 or "" for each in parts]
    return Reading(
        format="screens",
        name=" + ".join(labels),
        sha256=hashlib.sha256("".join(hashes).encode()).hexdigest() if all(hashes) else None,
        rows=sum(each.rows for each in parts),
        dropped=sum((Counter(each.dropped) for each in parts), Counter[str]()),
        options={
            name: value
            for name, value in parts[0].options.items()
            if all(each.options.get(name) == value for each in parts)
        },
        notes=[
            f"{label}: {note}"
            for label, each in zip(labels, parts, strict=True)
            for note in each.notes
        ],
    )
