"""What the user asks of a fit, and the complete specification that it resolves to."""

import secrets
from collections.abc import Mapping
from itertools import pairwise
from typing import Annotated, Any, Literal

import pydantic
from pydantic import AfterValidator, BaseModel, BeforeValidator, Field, FiniteFloat

from spectrabc_shared import limits
from spectrabc_shared.options import Options
from spectrabc_shared.problem import screens
from spectrabc_shared.problem.builtin_models import DEFAULT_MODELS
from spectrabc_shared.problem.catalogue import find_model
from spectrabc_shared.problem.distances import ADJACENCY, DISTANCES, LEARNED
from spectrabc_shared.problem.models import ModelSpec
from spectrabc_shared.problem.network import Fingerprint
from spectrabc_shared.problem.observation import ASSAYS
from spectrabc_shared.problem.priors import Fixed, Prior
from spectrabc_shared.types import Device, Kernel, ModelMove, Observation, Scoring
from spectrabc_shared.wire import Message, ModelRef

Epsilon = Annotated[FiniteFloat, Field(ge=0)]
Seed = Annotated[int, Field(ge=0, le=limits.MAX_SEED)]
Seconds = Annotated[FiniteFloat, Field(gt=0)]
Count = Annotated[int, Field(ge=1, le=limits.MAX_SEED)]

COMMAS = BeforeValidator(
    lambda value: [part.strip() for part in value.split(",")] if isinstance(value, str) else value
)
ONE_MODEL = BeforeValidator(lambda value: [value] if isinstance(value, ModelSpec) else value)

ModelName = Annotated[
    str,
    BeforeValidator(
        lambda given: find_model(given).name if isinstance(given, ModelSpec) else given
    ),
]
"""In Python a `ModelSpec` may stand for its name, and is then registered."""


DistanceName = Annotated[
    str,
    AfterValidator(lambda name: name if name == "auto" else DISTANCES[name].name),
    Field(json_schema_extra={"enum": ["auto", *DISTANCES]}),
]
AssayName = Annotated[
    str,
    AfterValidator(lambda name: ASSAYS[name].name),
    Field(json_schema_extra={"enum": [*ASSAYS]}),
]


def new_seed() -> int:
    return secrets.randbelow(10**9)


def _tidy_name(name: str | None) -> str | None:
    words = " ".join((name or "").split())
    if not words.isprintable():
        raise ValueError("a name cannot hold control characters")
    return words or None


RunName = Annotated[
    Annotated[str, Field(max_length=limits.MAX_NAME_LENGTH)] | None, AfterValidator(_tidy_name)
]


class Stopping(Options, frozen=True):
    """When a run ends. These are the options that `resume` may change."""

    epsilon: Epsilon | None = Field(
        None, description="The last tolerance. Turns the acceptance rule off."
    )
    min_acceptance: Annotated[float, Field(gt=0, le=1)] | None = Field(
        None,
        description="Stop after a generation that accepts less than this share. By default "
        f"{LEARNED.min_acceptance} with the learned distance, or else {ADJACENCY.min_acceptance}.",
    )
    max_generations: Count | None = Field(None, description="Stop at this many generations in all.")
    max_simulations: Count | None = Field(None, description="Stop at this many proposals in all.")
    max_time: Seconds | None = Field(None, description="Stop after this many seconds.")


class Naming(Options, frozen=True):
    name: RunName = Field(description="The run's new name. Null or empty removes it.")


class FitSettings(Stopping, frozen=True):
    """The options that a request and its specification hold in the same form."""

    particles: int = Field(1000, ge=2, le=limits.MAX_PARTICLES, description="Per generation.")
    repeats: int = Field(1, ge=1, le=limits.MAX_REPEATS, description="Simulations per proposal.")
    scoring: Scoring = Field("fast", description="Estimate the distance, or solve it.")
    device: Device = Field("auto", description="The kind of worker that may score this run.")
    kernel: Kernel = Field("full", description="How parameters are perturbed.")
    model_move: ModelMove = Field("balanced", description="How models are proposed.")
    epsilons: Annotated[list[Epsilon], Field(max_length=1000), COMMAS] = Field(
        [], description="Tolerances to use in turn, in place of the median rule."
    )
    check: bool = Field(True, description="End with the check of fit and the network's size.")
    expected_network: Fingerprint | None = Field(
        None, description="From an export: the run warns if its network is another."
    )

    @pydantic.field_validator("epsilons")
    @classmethod
    def _check_falling(cls, epsilons: list[float]) -> list[float]:
        if any(later >= earlier for earlier, later in pairwise(epsilons)):
            raise ValueError("each tolerance must be below the one before it")
        return epsilons


class FitRequest(FitSettings, frozen=True):
    """The options of a fit: the same on the command line, in a config file and in Python."""

    internal = ("expected_network",)

    name: RunName = Field(None, description="A name for the run, to find it by.")
    genome_size: int = Field(
        ge=2, le=limits.MAX_GENOME_SIZE, description="The organism's proteins."
    )
    models: Annotated[list[ModelName], Field(min_length=1), COMMAS, ONE_MODEL] = Field(
        list(DEFAULT_MODELS), description="The growth models to fit."
    )
    model_priors: dict[str, Annotated[FiniteFloat, Field(ge=1e-12, le=1e12)]] = Field(
        {}, description="Relative prior weights of models; one that is left out weighs 1."
    )
    priors: dict[str, Prior] = Field(
        {}, description="By parameter (m) or by model (DACL.m): uniform(0,30), beta(2,2) or 0.5."
    )
    observation: Literal["auto", "detected", "giant", "uniform"] = Field(
        "auto", description="How the data were cut from the whole network."
    )
    distance: DistanceName = Field(
        "auto",
        description="How networks are compared. `auto` is learned, or adjacency (the published "
        "method) if a tolerance or exact scoring is given.",
    )
    assay: AssayName = Field(
        "imperfect",
        description="Infer what the screen missed and invented, or assume that it is perfect.",
    )
    baits: Count | None = Field(None, description="Proteins that the screen tested as baits.")
    max_mean_degree: Annotated[FiniteFloat, Field(gt=0)] | None = Field(
        None,
        description="The prior's limit on the whole network's density. By default, 50 or more.",
    )
    screened: Count | None = Field(None, description="Proteins that the experiment tested.")
    seed: Seed | None = Field(None, description="Makes the result repeatable. By default, random.")

    @pydantic.model_validator(mode="before")
    @classmethod
    def _normalise(cls, fields: Any) -> Any:
        return flatten_priors(as_exported(fields)) if isinstance(fields, Mapping) else fields


def as_exported(fields: Mapping[str, Any]) -> Mapping[str, Any]:
    """An export of release 0.1 names no assay, since that release knew only the perfect one."""
    return {"assay": "perfect", **fields} if fields.get("expected_network") else fields


def flatten_priors(fields: Mapping[str, Any]) -> dict[str, Any]:
    """TOML reads the key DACL.m as a table within a table; make it one key again."""
    if not isinstance(fields.get("priors"), Mapping):
        return dict(fields)
    flat: dict[str, Any] = {}
    for key, value in fields["priors"].items():
        if isinstance(value, Mapping) and value and not value.keys() & {"kind", "lower", "upper"}:
            flat |= {f"{key}.{name}": prior for name, prior in value.items()}
        else:
            flat[key] = value
    return {**fields, "priors": flat}


class Candidate(BaseModel, frozen=True):
    """A model in a run, with its prior probability and its parameters' priors in order."""

    name: str
    version: int
    probability: float
    weight: float = Field(1.0, description="Its prior weight, as it was given.")
    priors: dict[str, Prior]
    capped: list[str] = Field(
        [], description="Free parameters whose prior stops short of their largest possible value."
    )

    @property
    def free(self) -> list[str]:
        return [name for name, prior in self.priors.items() if not isinstance(prior, Fixed)]


class Problem(Message, frozen=True):
    """What a worker needs to simulate the data, which have `n_edges`, and to compare with them."""

    models: list[ModelRef]
    observation: Observation
    distance: str
    n_edges: int

    def allowed_edges(self, epsilon: float) -> tuple[float, float]:
        """The fewest and the most that an accepted sample can have."""
        return DISTANCES[self.distance].allowed_edges(self.n_edges, epsilon)

    def whole_size(self) -> float:
        """Roughly the nodes and edges of a whole network, which set the cost of growing one."""
        return self.observation.genome_size + self.observation.whole_edges(self.n_edges)


class RunSpec(FitSettings, frozen=True):
    """Everything that determines a run's numbers, with no default left open."""

    candidates: list[Candidate]
    observation: Observation
    assay_priors: dict[str, Prior] = Field({})
    distance: str = "adjacency"
    min_acceptance: float = ADJACENCY.min_acceptance
    seed: int

    @property
    def estimates(self) -> bool:
        """Whether its distances are estimated, so that it ends with an audit."""
        known = self.distance in DISTANCES  # A run must open without the code that it added.
        return self.scoring == "fast" and known and DISTANCES[self.distance].spectral

    @property
    def learns(self) -> bool:
        return DISTANCES[self.distance].starts_as is not None

    def joint_candidates(self) -> list[Candidate]:
        """What the sampler moves: each model's own parameters, and then the assay's."""
        return [
            each.model_copy(update={"priors": each.priors | self.assay_priors})
            for each in self.candidates
        ]

    def stated_assay_priors(self) -> dict[str, Prior]:
        """With those of several screens' sensitivities, which the sampler does not draw."""
        return self.assay_priors | screens.sensitivity_priors(self.observation.screens)

    def model_refs(self) -> list[ModelRef]:
        return [
            ModelRef(name=c.name, version=c.version, n_parameters=len(c.priors))
            for c in self.candidates
        ]

    def problem(self, n_edges: int) -> Problem:
        """Under the distance that the run starts with."""
        return Problem(
            models=self.model_refs(),
            observation=self.observation,
            distance=DISTANCES[self.distance].starts_as or self.distance,
            n_edges=n_edges,
        )
