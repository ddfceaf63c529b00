"""Which figures a run has, and their names."""

import re
from collections.abc import Iterable, Iterator

from spectrabc.present.figures import calibration, checks, prediction, sampler
from spectrabc.present.figures.figure import Figure
from spectrabc.present.figures.posterior import PosteriorFigures
from spectrabc.present.figures.style import model_colours
from spectrabc.present.run_view import RunView
from spectrabc_shared.jobs.calibration import ALL_MODELS, Calibration
from spectrabc_shared.jobs.prediction import Prediction
from spectrabc_shared.results.run import ranked

_Named = Iterator[tuple[str, Figure]]


def figures_of(view: RunView) -> dict[str, Figure]:
    """By names that are safe for files. A figure with nothing to show is left out."""
    if not view.run.generations:
        return {}
    found = dict(_of_run(view))
    if view.prediction:
        found.update(_of_prediction(view.prediction, list(view.run.models)))
    if view.calibration:
        found.update(_of_calibration(view.calibration))
    return found


def slugs(models: Iterable[str]) -> dict[str, str]:
    """What stands for each model in a figure's name: its letters and digits, joined by _."""
    found: dict[str, str] = {}
    for model in models:
        slug = "_".join(re.findall(r"[A-Za-z0-9]+", model))[:40] or "model"
        taken = slug.lower() in map(str.lower, found.values())
        found[model] = f"{slug}-{len(found) + 1}" if taken else slug
    return found


def _of_run(view: RunView) -> _Named:
    run, names = view.run, slugs(view.run.models)
    if len(run.models) > 1:
        yield "probabilities", sampler.probabilities(run)
        yield "probabilities-by-epsilon", sampler.probabilities_by_epsilon(run)
    yield "sampler", sampler.diagnostics(run)
    for model in ranked(run.models):
        if run.models[model].probability > 0:
            posterior = PosteriorFigures(run, model, view.particles)
            if posterior.margins:
                yield f"marginals-{names[model]}", posterior.marginals()
            if len(posterior.margins) > 1:
                yield f"pairs-{names[model]}", posterior.pairs()
    if run.assay and (assay := PosteriorFigures(run, None, view.particles)).margins:
        yield "assay", assay.marginals()


def _of_prediction(found: Prediction, models: list[str]) -> _Named:
    yield "whole-network", prediction.whole_network(found, models)
    if len(found.by_sensitivity) > 1:
        yield "size-by-sensitivity", prediction.size_by_sensitivity(found)
    yield "sample-degrees", prediction.sample_degrees(found, models)
    yield "whole-degrees", prediction.whole_degrees(found, models)
    fit = found.fit_checks
    colour = model_colours(models)[fit.model]
    if fit.checks:
        yield "checks", checks.statistics(fit, colour)
    if fit.spectra:
        yield "spectra", checks.spectra(fit, colour)
    if fit.tolerance:
        yield "tolerance", checks.tolerance(fit.tolerance, colour, found.learned)


def _of_calibration(found: Calibration) -> _Named:
    if len(found.models) > 1 and found.confusion:
        yield "confusion", calibration.confusion(found)
    if found.checks():
        yield "coverage", calibration.coverage(found)
    for model, slug in slugs([*found.models, ALL_MODELS]).items():
        if model in found.checks():
            yield f"recovery-{slug}", calibration.recovery(found, model)
            yield f"ranks-{slug}", calibration.ranks(found, model)
