"""What a growth model declares, and the catalogue of those that are installed."""

import pkgutil
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import cache
from importlib.metadata import entry_points
from typing import NamedTuple

from pydantic import BaseModel

from spectrabc_shared.errors import InputError
from spectrabc_shared.priors import Prior
from spectrabc_shared.types import Grow


class DataSize(NamedTuple):
    """The sizes that a default prior may depend on."""

    nodes: int
    edges: int
    genome_size: int


class ParameterDescription(BaseModel, frozen=True):
    name: str
    meaning: str
    lower: float
    upper: float
    default: float


class ModelDescription(BaseModel, frozen=True):
    """A model as the catalogue lists it."""

    name: str
    version: int
    description: str
    parameters: list[ParameterDescription]


@dataclass(frozen=True)
class Parameter:
    """`lower` and `upper` bound the values that mean anything; a prior must lie within them."""

    name: str
    meaning: str
    lower: float
    upper: float
    prior: Prior | Callable[[DataSize], Prior]
    default: float
    """What `simulate` uses when given no value."""

    def default_prior(self, size: DataSize) -> Prior:
        return self.prior(size) if callable(self.prior) else self.prior


@dataclass(frozen=True)
class ModelSpec:
    """A growth model. `version` changes whenever the same seed would grow another network."""

    name: str
    version: int
    description: str
    parameters: tuple[Parameter, ...]
    grow: Grow | str
    """The function, or `module:function` so that listing models imports no compiler."""
    simulate: Grow | str | None = None
    """What `simulate` calls in place of `grow`, for a model whose size means something else."""

    def load(self) -> Grow:
        return _function(self.grow)

    def load_simulate(self) -> Grow:
        return _function(self.simulate or self.grow)

    def describe(self) -> ModelDescription:
        return ModelDescription.model_validate(self, from_attributes=True)

    def theta(self, values: Mapping[str, float]) -> list[float]:
        """Check `values`, and return them in this model's order with defaults for the rest."""
        known = [parameter.name for parameter in self.parameters]
        for name in values:
            if name not in known:
                raise InputError(
                    f"{self.name} has no parameter {name!r}; it has {', '.join(known)}."
                )
        theta = [float(values.get(each.name, each.default)) for each in self.parameters]
        for parameter, value in zip(self.parameters, theta, strict=True):
            if not parameter.lower <= value <= parameter.upper:
                raise InputError(
                    f"{parameter.name} must lie between {parameter.lower:g} and "
                    f"{parameter.upper:g}, not {value:g}."
                )
        return theta


def _function(given: Grow | str) -> Grow:
    return pkgutil.resolve_name(given) if isinstance(given, str) else given


@cache
def catalogue() -> dict[str, ModelSpec]:
    """Every installed model, in order of name."""
    models = [point.load() for point in entry_points(group="spectrabc.models")]
    return {model.name: model for model in sorted(models, key=lambda model: model.name)}


def find_model(name: str) -> ModelSpec:
    """Look a model up, in any letter case."""
    for known, model in catalogue().items():
        if known.casefold() == name.casefold():
            return model
    raise InputError(f"Unknown model {name!r}. The models are {', '.join(catalogue())}.")


def register_model(model: ModelSpec) -> None:
    raise NotImplementedError
