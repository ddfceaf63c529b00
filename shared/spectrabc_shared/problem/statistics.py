"""What the learned distance measures in a sample, in words and in order."""

from itertools import combinations

STATISTICS = (
    "number of interactions",
    "number of components",
    "proteins outside the largest component",
    "proteins with 1 partner",
    "proteins with 2 partners",
    "proteins with 3 or 4 partners",
    "proteins with 5 to 8 partners",
    "proteins with 9 to 16 partners",
    "proteins with over 16 partners",
    "second moment of the degrees",
    "third moment of the degrees",
    "maximum degree",
    "degrees of the five largest hubs",
    "number of triangles",
    "proteins in triangles",
    "number of 4-cycles",
    "proteins in 4-cycles",
    "proteins that are another's only partner",
    "most proteins with one and the same only partner",
    "proteins with the same partners as another",
    "size of the largest matching",
    "proteins in the 2-core",
    "depth of the deepest core",
    "assortativity",
    "spread of the partners' degrees",
)
SPECTRUM_POINTS = 12
"""Each spectrum follows, as the means of this many runs of its sorted eigenvalues."""

OUTLINES = (*["adjacency spectrum"] * SPECTRUM_POINTS, *["Laplacian spectrum"] * SPECTRUM_POINTS)

_OF_A_SCREEN = (
    "proteins",
    "proteins with 1 partner",
    "second moment of the degrees",
    "maximum degree",
    "isolated pairs",
    "interactions between proteins with other partners",
    "interactions that another screen repeats",
    "degrees at the repeated interactions",
    "proteins that no other screen has",
)
_OF_A_PAIR = ("interactions shared by", "proteins shared by", "interactions among the proteins of")


def screen_statistics(n_screens: int) -> list[str]:
    """With several screens, `STATISTICS` describe their union, and these come next."""
    numbers = range(1, n_screens + 1)
    return [
        *(f"{name} in screen {k}" for k in numbers for name in _OF_A_SCREEN),
        *(
            f"{name} screens {i} and {j}"
            for i, j in combinations(numbers, 2)
            for name in _OF_A_PAIR
        ),
        *(
            f"{what} in at least {k} screens"
            for what in ("interactions", "proteins")
            for k in numbers[1:]
        ),
    ]


def overlap_columns(n_screens: int) -> list[int]:
    """The features that count interactions found by more than one screen."""
    starts = (_OF_A_PAIR[0], "interactions in at least")
    return [k for k, name in enumerate(feature_names(n_screens)) if name.startswith(starts)]


def feature_names(n_screens: int = 0) -> tuple[str, ...]:
    return (*STATISTICS, *screen_statistics(n_screens), *OUTLINES)
