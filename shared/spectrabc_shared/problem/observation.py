"""How a whole network becomes data: an assay reports edges, and a scheme cuts out a sample."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cache
from typing import Literal

from spectrabc_shared import limits
from spectrabc_shared.errors import InputError
from spectrabc_shared.problem import screens
from spectrabc_shared.problem.models import Parameter
from spectrabc_shared.problem.network import NetworkSummary
from spectrabc_shared.problem.priors import Fixed, Prior, Uniform, parse_prior
from spectrabc_shared.problem.registry import Registry
from spectrabc_shared.types import Assay, Observation, Scheme

SAMPLES: Mapping[Scheme, str] = {
    "detected": "the first {:,} proteins found to have a partner as they were screened at random",
    "giant": "a connected component of {:,} proteins among those screened at random",
    "uniform": "{:,} proteins chosen at random, with or without partners",
    "pooled": "the reports of several screens, each as large as its file, among all {:,} proteins",
}
SCHEMES_VERSION = 1
"""Raise this if a seed would cut another sample. Stored runs could then not be regrown."""

# An assay may lose nearly every edge, so the data do not bound the whole network, and the prior
# must. By default it allows this mean degree, which is four times yeast's by the highest published
# estimate, or this many times the data's edges if that is more.
_MOST_MEAN_DEGREE, _MOST_EDGE_FACTOR = 50, 8


@dataclass(frozen=True)
class AssaySpec:
    """What an experiment reports of the true edges. Its parameters are inferred with a model's.

    `version` changes whenever the same seed would report other edges.
    """

    name: str
    version: int
    description: str
    """Completes "The screen was assumed to ..."."""
    parameters: Sequence[Parameter] = ()
    report: Assay | str | None = None
    """The function, or `module:function`. None reports the true edges."""


PERFECT = AssaySpec("perfect", 1, "find every interaction among its proteins, and no false one")


def _or_perfect(
    name: str, meaning: str, bounds: tuple[float, float], prior: str, perfect: float
) -> Parameter:
    """Without the atom a perfect screen would lie on the boundary, outside every interval."""
    return Parameter(name, meaning, *bounds, f"{prior} or {perfect} with chance 0.2", perfect)


# Two-hybrid screens find 10 to 25% of what they test, and a quarter or more of their reports can
# be false (Huang, Jedynak and Bader 2007). Compilations find more, so sensitivity's prior goes on
# to 1. Many screens test few baits (Rain et al. 2001), of very uneven yield.
IMPERFECT = AssaySpec(
    "imperfect",
    1,
    "test some of its proteins as baits, miss some of their interactions, and report false ones",
    (
        _or_perfect(
            "sensitivity",
            "share of the tested interactions that is reported",
            (1e-3, 1),
            "loguniform(0.1, 1)",
            1,
        ),
        _or_perfect(
            "false_share", "share of the reports that is false", (0, 0.9), "uniform(0, 0.5)", 0
        ),
        _or_perfect(
            "bait_share",
            "share of the proteins that was tested as baits",
            (1e-6, 1),
            "uniform(0.05, 1)",
            1,
        ),
        _or_perfect(
            "bait_spread", "SD of the logarithm of a bait's activity", (0, 3), "uniform(0, 2)", 0
        ),
    ),
    "spectrabc_worker.observation.assay:report",
)
ASSAYS = Registry("assay", IMPERFECT, PERFECT)
OF_EACH_SCREEN = (*IMPERFECT.parameters[1:], *screens.ADDED)
"""With several screens. Sensitivity is not among them, since it follows from a screen's size."""


@cache
def joint_assay(n_screens: int) -> AssaySpec:
    """The imperfect assay for each of several screens."""
    own = (screens.for_screen(p, k + 1) for k in range(n_screens) for p in OF_EACH_SCREEN)
    return AssaySpec(
        IMPERFECT.name,
        2,
        "cover part of the genome, test some of those proteins as baits, miss some of their "
        "interactions, and report false ones. All shared each interaction's detectability, each to "
        "its own degree",
        [*screens.SHARED, *own],
        "spectrabc_worker.observation.joint:report",
    )


def describe_sample(observation: Observation) -> str:
    return SAMPLES[observation.scheme].format(observation.sample_size)


def declared_assay(observation: Observation) -> AssaySpec:
    several = len(observation.screens)
    return joint_assay(several) if several else ASSAYS[observation.assay]


def assay_for(observation: Observation) -> AssaySpec:
    """The run's assay. Raises `InputError` unless a seed gives the same sample here as then."""
    assay = declared_assay(observation)
    if (observation.version, observation.assay_version) != (SCHEMES_VERSION, assay.version):
        raise InputError(
            f"The run used version {observation.version} of the observation schemes and "
            f"{observation.assay_version} of the {assay.name} assay, but the versions here are "
            f"{SCHEMES_VERSION} and {assay.version}. Fit again, or use the release that made it."
        )
    return assay


def choose_observation(
    network: NetworkSummary,
    genome_size: int,
    scheme: Scheme | Literal["auto"],
    screened: int | None,
    assay: AssaySpec,
    max_mean_degree: float | None,
) -> Observation:
    if genome_size < network.nodes:
        raise InputError(
            f"The genome size ({genome_size:,}) is smaller than the network, "
            f"which has {network.nodes:,} proteins."
        ).about("genome_size")
    if network.screens:
        scheme = "pooled"
    elif scheme == "auto":
        if screened is not None or genome_size == network.nodes:
            scheme = "uniform"
        else:
            scheme = "giant" if network.components == 1 else "detected"
    if screened is not None and scheme != "uniform":
        raise InputError(f"`screened` goes with the uniform observation, not with {scheme}.")
    if screened is not None and not network.nodes <= screened <= genome_size:
        raise InputError(
            f"`screened` ({screened:,}) must lie between the network's {network.nodes:,} "
            f"proteins and the genome size ({genome_size:,})."
        )
    if scheme == "giant" and network.components > 1:
        raise InputError(
            f"The giant observation gives one component, but this network has "
            f"{network.components:,}. Keep only its giant component, or observe it as detected."
        ).about("observation")
    size = genome_size if scheme == "pooled" else screened or network.nodes
    chosen = Observation(scheme, genome_size, size, SCHEMES_VERSION, assay.name, assay.version)
    if assay.report is None:
        if max_mean_degree is not None:
            raise InputError("`max_mean_degree` goes with an imperfect assay.")
        return chosen
    # Only a uniform sample tells the density of the whole.
    implied = chosen.whole_edges(network.edges) if scheme == "uniform" else 0
    limit = max(_MOST_MEAN_DEGREE * genome_size / 2, _MOST_EDGE_FACTOR * network.edges, 3 * implied)
    if max_mean_degree is not None and (limit := max_mean_degree * genome_size / 2) < network.edges:
        raise InputError(
            f"`max_mean_degree` ({max_mean_degree:g}) allows {limit:,.0f} interactions in all, "
            f"and the network alone has {network.edges:,}."
        )
    limit = min(round(limit), genome_size * (genome_size - 1) // 2, limits.MAX_GROWN_EDGES)
    return replace(chosen, edge_limit=limit, baits=network.baits if assay is IMPERFECT else None)


def bait_priors(observation: Observation, tested: int | None) -> dict[str, Prior]:
    """What is known of `bait_share`: from the baits `tested`, or else from those in the file."""
    genome, sample = observation.genome_size, observation.sample_size
    if tested is None:
        # The file's baits are matched in each sample. The prior need only reach so few.
        least = (observation.baits or genome) / genome
        reach = f"loguniform({least / 2:g}, 1) or 1 with chance 0.2"
        return {"bait_share": parse_prior(reach)} if least < 0.1 else {}
    if observation.assay != IMPERFECT.name:
        raise InputError("`baits` goes with the imperfect assay.")
    if not (observation.baits or 1) <= tested <= genome:
        fewest = f"the {observation.baits:,} that the file shows" if observation.baits else "1"
        raise InputError(
            f"`baits` ({tested:,}) must lie between {fewest} and the genome size ({genome:,})."
        )
    # They are among the proteins screened, of which only a uniform sample tells the number.
    least = min(tested / (sample if observation.scheme == "uniform" else genome), 1)
    most = min(tested / sample, 1)
    return {"bait_share": Uniform(lower=least, upper=most) if least < most else Fixed(value=most)}
