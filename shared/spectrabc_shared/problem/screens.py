"""The parameters that several screens add to the assay, their names and their emphasis."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

from spectrabc_shared.errors import InputError
from spectrabc_shared.problem.models import Parameter
from spectrabc_shared.problem.priors import LogUniform, Prior
from spectrabc_shared.problem.statistics import overlap_columns
from spectrabc_shared.types import Observation, Screen

# Two-hybrid maps of yeast need a spread of about 3. A lower limit would cut the size short.
SPREAD = Parameter(
    "detectability_spread",
    "SD of the logarithm of an interaction's detectability, which all screens share",
    0,
    6,
    "uniform(0, 4) or 0 with chance 0.2",
    0,
)
SHARED = (
    SPREAD,
    Parameter(
        "protein_effect",
        "how much the ease of finding an interaction comes from its proteins (1) or the pair (0)",
        0,
        1,
        "uniform(0, 1)",
        0,
    ),
)
SCREENED_SHARE = Parameter(
    "screened_share",
    "share of the genome that was screened",
    1e-6,
    1,
    "uniform(0.05, 1) or 1 with chance 0.2",
    1,
)
# Screens by one method are alike, and as many again may differ from them by any amount.
LOADING = Parameter(
    "loading",
    "how closely the screen follows the shared detectability, from not at all (0) to fully (1)",
    0,
    1,
    "uniform(0, 1) or 1 with chance 0.5",
    1,
)
ADDED = (SCREENED_SHARE, LOADING)
"""What a screen has among several, and not alone."""
OWN = ("false_share", "bait_share", "bait_spread", *(each.name for each in ADDED))
"""Each screen's parameters, in order."""


class Emphasis(NamedTuple):
    """Factors for what the learned distance estimates: parameters by name, and the size.

    `anchors` are the columns of statistics that count directly. They share the size's factor.
    """

    parameters: Mapping[str, float] = {}
    size: float = 1.0
    anchors: Sequence[int] = ()


EVEN = Emphasis()


def emphasis(observation: Observation) -> Emphasis:
    """The screens' many parameters would take most of the tolerance, and leave the size as wide
    as one screen does. So together they count as one assay, and the size as all the rest.

    The overlaps are the evidence for that size. As a few statistics among many they would hardly
    count, and a fit could settle on simulations that overlap far less than the data do.
    """
    if not (count := len(observation.screens)):
        return EVEN
    names = (numbered(name, k + 1) for k in range(count) for name in OWN)
    return Emphasis(dict.fromkeys(names, count**-0.5), 4.0, overlap_columns(count))


def numbered(name: str, screen: int) -> str:
    """A parameter's name for one screen. They count from 1, in the order given."""
    return f"{name}_{screen}"


def for_screen(parameter: Parameter, screen: int) -> Parameter:
    return replace(parameter, name=numbered(parameter.name, screen))


def unnumbered(name: str) -> str:
    """The name without its screen's number, if it has one."""
    stem, _, number = name.rpartition("_")
    return stem if number.isdigit() and stem in (*OWN, "sensitivity") else name


def with_sensitivity(screen: Screen, prior: Prior | None, name: str) -> Screen:
    """`name` is the one under which the prior was given."""
    if prior is None:
        return screen
    if not isinstance(prior, LogUniform) or prior.upper > 1:
        raise InputError(
            f"With several screens, a screen's sensitivity follows from its size. Its prior can "
            f"only be a range, up to 1, such as loguniform(0.05, 0.3), and not {prior}."
        ).about(f"priors.{name}")
    return replace(screen, sensitivity=(prior.lower, prior.upper))


def sensitivity_priors(screens: tuple[Screen, ...]) -> dict[str, Prior]:
    ranges = (screen.sensitivity for screen in screens)
    return {
        numbered("sensitivity", k): LogUniform(lower=lower, upper=upper)
        for k, (lower, upper) in enumerate(ranges, 1)
    }
