"""Runs as pandas and ArviZ hold data. Both libraries are in the optional extra `frames`."""

from collections.abc import Sequence
from importlib import import_module
from typing import Any

import numpy as np

from spectrabc.documents.comparison import Comparison
from spectrabc.documents.exports import particle_columns
from spectrabc_shared.errors import InputError
from spectrabc_shared.jobs.prediction import FullNetwork, Prediction
from spectrabc_shared.problem.screens import numbered
from spectrabc_shared.results.run import Estimate, ModelSummary, Particle, Run, ranked

_DRAWS = 1000  # Enough for a density plot or an interval.


def particle_frame(run: Run, particles: Sequence[Particle]) -> Any:
    columns = particle_columns(run, particles)
    floats = {name: float for name in columns if name not in ("model", "seed")}
    return _optional("pandas").DataFrame(columns).astype(floats)


def generation_frame(run: Run) -> Any:
    rows = [
        {"generation": number, "epsilon": generation.epsilon}
        | _model_row(name, model)
        | {"distance": run.distance_in(number)}
        for number, generation in enumerate(run.generations, 1)
        for name, model in generation.models.items()
    ]
    return _optional("pandas").DataFrame(rows)


def comparison_frame(comparison: Comparison) -> Any:
    rows = [
        {"run": run.id, "label": run.label}
        | owner
        | {"parameter": parameter}
        | (estimate.model_dump(include={"mean", "sd", "lower", "upper"}) if estimate else {})
        for run in comparison.runs
        for owner, parameters in [
            *((_model_row(name, model), model.parameters) for name, model in run.models.items()),
            *([({"model": None}, run.assay.parameters)] if run.assay else []),
        ]
        for parameter, estimate in parameters.items() or [(None, None)]
    ]
    return _optional("pandas").DataFrame(rows)


def prediction_frame(prediction: Prediction) -> Any:
    wholes: list[tuple[str | None, float, FullNetwork]] = [(None, 1.0, prediction.full_network)]
    wholes += [(name, m.probability, m.full_network) for name, m in prediction.models.items()]
    rows = [
        {"model": model, "probability": probability, "quantity": name} | estimate.model_dump()
        for model, probability, whole in wholes
        for name, estimate in whole
        if isinstance(estimate, Estimate)
    ]
    rows += [
        {"model": None, "probability": 1.0, "quantity": numbered(name, k)} | estimate.model_dump()
        for k, screen in enumerate(prediction.screens, 1)
        for name, estimate in screen
        if isinstance(estimate, Estimate)
    ]
    return _optional("pandas").DataFrame(rows)


def inference_data(
    run: Run, particles: Sequence[Particle], model: str | None, draws: int | None
) -> Any:
    arviz, name = _optional("arviz"), _model_with_particles(run, model)
    summary, own = run.models[name], [each for each in particles if each.model == name]
    draws = max(_DRAWS, len(own)) if draws is None else draws
    if draws < 1:
        raise InputError(f"draws must be at least 1, not {draws}.")
    if not own[0].parameters:
        raise InputError(f"{name} has no parameters.")
    rows = resample([each.weight for each in own], draws, run.provenance.settings.seed)
    drawn = [own[row] for row in rows]
    groups = {
        "posterior": {
            parameter: np.array([[each.posterior[parameter] for each in drawn]])
            for parameter in own[0].parameters
        },
        "sample_stats": {"distance": np.array([[each.distance for each in drawn]])},
    }
    data = arviz.from_dict(groups)
    data.attrs.update(run=run.id, model=name, probability=summary.probability, epsilon=run.epsilon)
    data.attrs.update(probability_lower=summary.lower, probability_upper=summary.upper)
    for holder in (data, data.posterior):
        holder.attrs.update(ess=summary.ess, particles=len(own))
    return data


def resample(weights: Sequence[float], draws: int, seed: int) -> list[int]:
    """Systematic resampling, shuffled so that copies do not look like a stuck chain."""
    rng, ends = np.random.default_rng(seed), np.cumsum(weights)
    rows = np.searchsorted(ends, ends[-1] * (rng.random() + np.arange(draws)) / draws)
    return [int(row) for row in rng.permutation(rows)]


def _model_with_particles(run: Run, model: str | None) -> str:
    if model is None:
        return ranked(run.models)[0]
    usable = [name for name, summary in run.models.items() if summary.particles]
    for name in usable:
        if name.casefold() == model.casefold():
            return name
    raise InputError(f"Run {run.id} has particles of {', '.join(usable)}, and none of {model!r}.")


def _model_row(name: str, model: ModelSummary) -> dict[str, Any]:
    """In a comparison, `lower` and `upper` are a parameter's."""
    interval = {"probability_lower": model.lower, "probability_upper": model.upper}
    return {"model": name, **model.model_dump(exclude={"parameters", "lower", "upper"}), **interval}


def _optional(library: str) -> Any:
    try:
        return import_module(library)
    except ModuleNotFoundError as error:
        raise ModuleNotFoundError(
            f"This needs {library}, which is optional. Install spectrabc with the extra `frames`, "
            f"or run: pip install {library}",
            name=library,
        ) from error
