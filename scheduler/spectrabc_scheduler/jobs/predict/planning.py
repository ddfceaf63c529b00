"""A prediction's settings, and whether the run can still be regrown here."""

import json
from collections.abc import Sequence

from pydantic import BaseModel

from spectrabc_shared.errors import InputError
from spectrabc_shared.jobs.prediction import PredictionRequest
from spectrabc_shared.problem.catalogue import model_for
from spectrabc_shared.problem.observation import assay_for
from spectrabc_shared.results.run import FEWEST_FOR_INTERVAL, GenerationSummary, Run, ranked


class Settings(BaseModel, frozen=True):
    generation: int
    simulations: int
    seed: int


class SettingsForModel(Settings, frozen=True):
    """A check of another model than the leader."""

    model: str


def plan(run: Run, request: PredictionRequest) -> Settings:
    require_regrowable(run)
    seed = run.provenance.settings.seed if request.seed is None else request.seed
    settings = Settings(generation=len(run.generations), simulations=request.simulations, seed=seed)
    if request.model is None:
        return settings
    model = next((name for name in run.models if name.casefold() == request.model.casefold()), None)
    if model is None:
        raise InputError(f"Run {run.id} fitted {', '.join(run.models)}, not {request.model!r}.")
    if model == ranked(run.models)[0]:
        return settings
    if not any(each.models[model].particles for each in run.generations):
        raise InputError(f"No simulation of {model} came near the data. To check it, fit it alone.")
    return SettingsForModel(**dict(settings), model=model)


def read_settings(stored: str) -> Settings:
    fields = json.loads(stored)
    return (SettingsForModel if "model" in fields else Settings).model_validate(fields)


def best_generation(generations: Sequence[GenerationSummary], model: str) -> int:
    """The last that has enough particles of the model, or else the one that has most."""
    sizes = [min(each.models[model].ess, FEWEST_FOR_INTERVAL) for each in generations]
    return len(sizes) - sizes[::-1].index(max(sizes))


def require_regrowable(run: Run) -> None:
    """Raise `InputError` unless the run's seeds give, here, the networks that it accepted."""
    for model in run.provenance.settings.model_refs():
        model_for(model)
    assay_for(run.provenance.settings.observation)
