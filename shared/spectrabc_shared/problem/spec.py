"""What the user asks of a fit, and the complete specification that it resolves to."""

import secrets
from collections.abc import Mapping
from dataclasses import replace
from inspect import get_annotations
from itertools import pairwise
from typing import Annotated, Any, ClassVar, Literal, Self

import pydantic
from pydantic import AfterValidator, BaseModel, BeforeValidator, Field, FiniteFloat
from pydantic.fields import FieldInfo

from spectrabc_shared import limits
from spectrabc_shared.errors import InputError, invalid
from spectrabc_shared.problem import screens
from spectrabc_shared.problem.builtin_models import DEFAULT_MODELS
from spectrabc_shared.problem.catalogue import find_model
from spectrabc_shared.problem.distances import ADJACENCY, DISTANCES, LEARNED
from spectrabc_shared.problem.models import DataSize, ModelSpec, Parameter
from spectrabc_shared.problem.network import Fingerprint, NetworkSummary
from spectrabc_shared.problem.observation import (
    ASSAYS,
    IMPERFECT,
    OF_EACH_SCREEN,
    AssaySpec,
    bait_priors,
    choose_observation,
    joint_assay,
)
from spectrabc_shared.problem.priors import Fixed, Prior
from spectrabc_shared.types import Device, Observation, Scoring, Screen
from spectrabc_shared.wire import Message, ModelRef

Kernel = Literal["full", "local", "diagonal"]
ModelMove = Literal["balanced", "uniform"]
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


def _tidy_name(name: str | None) -> str | None:
    words = " ".join((name or "").split())
    if not words.isprintable():
        raise ValueError("a name cannot hold control characters")
    return words or None


RunName = Annotated[
    Annotated[str, Field(max_length=limits.MAX_NAME_LENGTH)] | None, AfterValidator(_tidy_name)
]


class Options(BaseModel, frozen=True, extra="forbid"):
    """A group of options as a user gives them. Each field is the one definition of its option."""

    internal: ClassVar[tuple[str, ...]] = ()
    """Fields that only programs set, which are neither flags nor documented keywords."""

    @classmethod
    def user_fields(cls) -> dict[str, FieldInfo]:
        """The options to offer, a subclass's own before those that it inherits."""
        names = (name for base in cls.__mro__ for name in get_annotations(base))
        offered = cls.model_fields.keys() - cls.internal
        return {name: cls.model_fields[name] for name in names if name in offered}

    @classmethod
    def parse(cls, fields: Mapping[str, Any]) -> Self:
        try:
            return cls.model_validate(fields)
        except pydantic.ValidationError as error:
            raise invalid(error.errors()) from None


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


class _Settings(Stopping, frozen=True):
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


class FitRequest(_Settings, frozen=True):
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


class RunSpec(_Settings, frozen=True):
    """Everything that determines a run's numbers, with no default left open."""

    candidates: list[Candidate]
    observation: Observation
    assay_priors: dict[str, Prior] = {}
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


def resolve(request: FitRequest, network: NetworkSummary) -> RunSpec:
    """Check a request against its network and the installed models, and fill in the defaults."""
    assay, genome_size = ASSAYS[request.assay], request.genome_size
    if network.screens:
        _refuse_for_screens(request)
        assay = joint_assay(len(network.screens))
    scheme, screened = request.observation, request.screened
    observation = choose_observation(
        network, genome_size, scheme, screened, assay, request.max_mean_degree
    )
    size = data_size(network, observation)
    if network.screens:
        request, observation = _by_screen(request, network, observation, size)
    if request.baits and "bait_share" in request.priors:
        raise InputError("`baits` sets the prior of bait_share, so give only one of the two.")
    priors = bait_priors(observation, request.baits) | request.priors
    distance = _distance(request)
    return RunSpec(
        **request.model_dump(include=_Settings.model_fields.keys() - {"min_acceptance"}),
        distance=distance,
        min_acceptance=request.min_acceptance or DISTANCES[distance].min_acceptance,
        candidates=_candidates(request, size, assay),
        observation=observation,
        assay_priors={p.name: _prior(p, priors.get(p.name), size) for p in assay.parameters},
        seed=new_seed() if request.seed is None else request.seed,
    )


def _refuse_for_screens(request: FitRequest) -> None:
    unlearned = "only the learned distance compares their overlaps"
    tolerance = "epsilon" if request.epsilon is not None else "epsilons"
    causes = {
        "assay": request.assay != IMPERFECT.name and "they differ only because each is imperfect",
        "distance": request.distance not in ("auto", LEARNED.name) and unlearned,
        "scoring" if request.scoring == "exact" else tolerance: _distance(request) != LEARNED.name
        and f"it chooses the adjacency distance, and {unlearned}",
        "observation": request.observation != "auto" and "each is cut to its own size",
        "screened": request.screened and "give each a prior, such as screened_share_1=0.5",
        "baits": request.baits and "give each a prior, such as bait_share_1=0.2",
    }
    for option, cause in causes.items():
        if cause:
            raise InputError(f"This `{option}` does not go with several screens: {cause}.").about(
                option
            )


def _by_screen(
    request: FitRequest, network: NetworkSummary, observation: Observation, size: DataSize
) -> tuple[FitRequest, Observation]:
    """Give a prior without a screen's number to every screen that has none of its own."""
    priors, found = dict(request.priors), []
    ids, expected = [each.id for each in network.screens], request.expected_network
    if expected and ids != expected.screen_ids and sorted(ids) == sorted(expected.screen_ids):
        order = (network.labels[ids.index(each)] for each in expected.screen_ids)
        raise InputError(f"These priors go by the screens' order, which was {', '.join(order)}.")
    # These are checked here, so that an error is about the name that the user gave.
    for_all = {
        p.name: _prior(p, priors.pop(p.name), size) for p in OF_EACH_SCREEN if p.name in priors
    }
    usual = priors.pop("sensitivity", None)
    for k, screen in enumerate(network.screens, 1):
        own = bait_priors(replace(observation, baits=screen.baits), None) | for_all
        priors = {screens.numbered(name, k): prior for name, prior in own.items()} | priors
        name = screens.numbered("sensitivity", k)
        given = (priors.pop(name), name) if name in priors else (usual, "sensitivity")
        found.append(screens.with_sensitivity(Screen(screen.edges), *given))
    return request.model_copy(update={"priors": priors}), replace(observation, screens=tuple(found))


def data_size(network: NetworkSummary, observation: Observation) -> DataSize:
    """A default prior reaches three times the density that the data imply. With an imperfect assay
    the data are counted as more, so that it reaches the limit on the whole network."""
    reach = (observation.edge_limit or 0) / 3 * (network.nodes / observation.genome_size) ** 2
    return DataSize(network.nodes, max(network.edges, round(reach)), observation.genome_size)


def _distance(request: FitRequest) -> str:
    if request.distance != "auto":
        return request.distance
    in_umeyamas_terms = (
        request.epsilon is not None or request.epsilons or request.scoring == "exact"
    )
    return ADJACENCY.name if in_umeyamas_terms else LEARNED.name


def new_seed() -> int:
    return secrets.randbelow(10**9)


def _prior(parameter: Parameter, chosen: Prior | None, size: DataSize, model: str = "") -> Prior:
    try:
        return parameter.allowed(chosen or parameter.default_prior(size))
    except InputError as error:
        error.about(".".join(filter(None, ["priors", model, parameter.name])))
        raise


def _candidates(request: FitRequest, size: DataSize, assay: AssaySpec) -> list[Candidate]:
    asked = {model.name: model for model in map(find_model, request.models)}
    # In one order, so that "DAC,DA" gives the same numbers as "DA,DAC".
    models = {name: asked[name] for name in sorted(asked)}
    weights = dict.fromkeys(models, 1.0)
    for name, weight in request.model_priors.items():
        weights[_among(models, name).name] = weight
    taken = {each.name for each in assay.parameters}
    chosen = _priors_by_model({k: v for k, v in request.priors.items() if k not in taken}, models)
    candidates = []
    for name, model in models.items():
        priors = {
            p.name: _prior(p, chosen.get((name, p.name)), size, name) for p in model.parameters
        }
        if both := sorted(taken & priors.keys()):
            raise InputError(f"{name} and the {assay.name} assay both have a parameter {both[0]}.")
        candidates.append(
            Candidate(
                name=name,
                version=model.version,
                probability=weights[name] / sum(weights.values()),
                weight=weights[name],
                priors=priors,
                capped=[
                    each.name
                    for each in model.parameters
                    if priors[each.name].lower < priors[each.name].upper < each.upper
                ],
            )
        )
    return candidates


def _among(models: dict[str, ModelSpec], name: str) -> ModelSpec:
    model = find_model(name)
    if model.name not in models:
        raise InputError(
            f"There is a prior for {model.name}, which is not among the models fitted."
        )
    return model


def _priors_by_model(
    priors: dict[str, Prior], models: dict[str, ModelSpec]
) -> dict[tuple[str, str], Prior]:
    chosen: dict[tuple[str, str], Prior] = {}
    for key in sorted(priors, key=lambda key: "." in key):  # A model's own prior wins.
        owner, _, name = key.rpartition(".")
        scope = [_among(models, owner)] if owner else list(models.values())
        pairs = [(model.name, each.name) for model in scope for each in model.parameters]
        known = dict.fromkeys(parameter for _, parameter in pairs)
        if name not in known and name in [p.name for p in IMPERFECT.parameters]:
            raise InputError(
                f"There is a prior for {key!r}. Give it as {name}, with the imperfect assay."
            )
        if name not in known and screens.unnumbered(name) != name:
            raise InputError(f"There is a prior for {key!r}, but no screen with that number.")
        if name not in known:
            raise InputError(
                f"There is a prior for {key!r}, but the parameters of "
                f"{', '.join(model.name for model in scope)} are {', '.join(known) or 'none'}."
            )
        meant = {p.meaning: m.name for m in scope for p in m.parameters if p.name == name}
        if len(meant) > 1:
            first, second, *_ = meant.values()
            raise InputError(
                f"{name} means different things in {first} and {second}. Give the prior to one "
                f"model, as {first}.{name}."
            )
        chosen |= {pair: priors[key] for pair in pairs if pair[1] == name}
    return chosen
