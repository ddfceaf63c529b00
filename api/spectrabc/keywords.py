"""The keywords of the public functions, as an editor and a type checker see them.

An option is defined once, with its default and its description, as a field of a request such as
`FitRequest`. The command line, REST and `help()` all read it there. This module adds only the
types that Python callers may pass, and a test holds each class to its request.
"""

import inspect
import os
import textwrap
from collections.abc import Callable, Mapping, Sequence
from typing import Literal, TypedDict, get_args

from spectrabc_shared.options import Options
from spectrabc_shared.types import Device, Kernel, ModelMove, Scoring
lazy from spectrabc_shared.problem.models import ModelSpec
lazy from spectrabc_shared.problem.priors import Prior
lazy from spectrabc_shared.results.run import Run

FilePath = str | os.PathLike[str]
# An alias is not evaluated, and so leaves its import until more than a reader is needed.
type Models = str | ModelSpec | Sequence[str | ModelSpec]
type Priors = Mapping[str, str | float | Prior | Mapping[str, object]]
type RunOrId = str | Run


class ReadKeywords(TypedDict, total=False):
    format: str | None
    taxon: int | None
    min_score: float | None
    score_column: str | int | None
    columns: str | Sequence[str | int] | None
    sheet: str | int | None
    keep_types: str | Sequence[str]
    keep_names: str | Sequence[str]
    keep_all: bool
    giant_component: bool


class StoppingKeywords(TypedDict, total=False):
    epsilon: float | None
    min_acceptance: float | None
    max_generations: int | None
    max_simulations: int | None
    max_time: float | None


class FitKeywords(StoppingKeywords, ReadKeywords, total=False):
    name: str | None
    genome_size: int
    models: Models
    model_priors: Mapping[str, float]
    priors: Priors
    observation: str
    screened: int | None
    seed: int | None
    particles: int
    repeats: int
    distance: str
    assay: str
    baits: int | None
    max_mean_degree: float | None
    scoring: Scoring
    device: Device
    check: bool | None
    kernel: Kernel
    model_move: ModelMove
    epsilons: str | Sequence[float]


class PredictionKeywords(TypedDict, total=False):
    simulations: int | None
    seed: int | None
    model: str | None


class CalibrationKeywords(TypedDict, total=False):
    data_sets: int
    particles: int
    edge_factor: float
    epsilon: float | None
    max_simulations: int
    max_time: float | None
    scoring: Scoring | None
    seed: int | None


class SpectrumKeywords(ReadKeywords, total=False):
    labels: Sequence[str] | None
    models: Models | None
    run: RunOrId | None
    parameters: Mapping[str, float] | None
    match_density: bool | None
    width: float | None
    realisations: int | None
    eigenvalues: Literal["auto", "exact", "estimated"] | None
    seed: int | None


def documented[Function: Callable[..., object]](
    *requests: type[Options],
) -> Callable[[Function], Function]:
    """Spell out a function's `**options: Unpack[...]` in its signature and its docstring."""

    def spell_out(function: Function) -> Function:
        signature = inspect.signature(function)
        *parameters, rest = signature.parameters.values()
        types = get_args(rest.annotation)[0].__annotations__
        lines = [inspect.getdoc(function) or "", "", "Other Parameters", "-" * 16]
        for request in requests:
            for name, field in request.user_fields().items():
                default = None if field.is_required() else field.default
                keyword = rest.replace(name=name, kind=rest.KEYWORD_ONLY, default=default)
                parameters.append(keyword.replace(annotation=types[name]))
                lines.append(name if default is None else f"{name} : default {default!r}")
                lines.append(textwrap.indent(textwrap.fill(field.description or ""), "    "))
        function.__dict__["__signature__"] = signature.replace(parameters=parameters)
        function.__doc__ = "\n".join(lines)
        return function

    return spell_out


def given(options: Mapping[str, object]) -> dict[str, object]:
    """The options that are not None, which stands for the default."""
    return {name: value for name, value in options.items() if value is not None}
