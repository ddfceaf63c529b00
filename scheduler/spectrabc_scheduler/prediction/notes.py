"""What a reader must know before trusting a prediction."""

from collections.abc import Iterator

import numpy as np

from spectrabc_scheduler.prediction.averaging import Ensemble
from spectrabc_scheduler.smc.population import Population
from spectrabc_shared.analyses.prediction import FitChecks
from spectrabc_shared.documents import GenerationSummary

_NOTABLE = 0.05
_FEW = 20  # Effective particles.


def notes(
    ensemble: Ensemble, population: Population, summary: GenerationSummary, checks: FitChecks
) -> Iterator[str]:
    yield from _whole_network(ensemble)
    if (accepted := int(np.isfinite(population.distance).sum())) > len(ensemble.weight):
        yield (
            f"Of {accepted:,} accepted simulations, {len(ensemble.weight):,} were taken at random "
            "and regrown."
        )
    if summary.models[checks.model].ess < _FEW:
        yield (
            f"Fewer than {_FEW} effective particles describe {checks.model}, so its intervals and "
            "checks are rough. More particles would help."
        )
    yield from _checks(checks, ensemble.complete)
    if checks.fits is False and (rest := 1 - summary.models[checks.model].probability) >= _NOTABLE:
        yield (
            f"Only {checks.model} was checked. The other models have a probability of {rest:.2f} "
            "together; to check one, fit it alone."
        )
    names = [name for model in summary.models.values() for name in model.parameters]
    if len(set(names)) < len(names):
        yield (
            "A parameter's meaning differs between the models that share it, so its average is a "
            "rough guide. Each model's own estimate is in the run's result."
        )


def _whole_network(ensemble: Ensemble) -> Iterator[str]:
    small = ensemble.too_small
    if ensemble.complete:
        yield "Every protein was observed, so the whole network is the data."
    elif small.all():
        yield (
            "Every accepted network has fewer interactions, or fewer proteins with partners, than "
            "the data alone. The whole network is given as the data, which is only a lower bound."
        )
    elif small.any():
        yield (
            f"The whole network leaves out {small.sum():,} of {len(small):,} accepted networks "
            f"({ensemble.weight[small].sum():.1%} of the weight), which have fewer interactions, "
            "or fewer proteins with partners, than the data alone."
        )


def _checks(checks: FitChecks, complete: bool) -> Iterator[str]:
    if checks.fits is False and not complete:
        yield (
            "The intervals assume that one of the models made the data. The winning one does not "
            "fit, so the truth may well lie outside them."
        )
    if checks.fits is not None and checks.usable < (1 - _NOTABLE) * checks.simulations:
        causes = {
            "too few connected proteins to give the data": checks.no_sample,
            "far too many interactions": checks.runaway,
        }
        lost = ", and ".join(f"{count:,} had {cause}" for cause, count in causes.items() if count)
        yield f"Of {checks.simulations:,} fresh simulations, {lost}. The checks leave those out."
    if checks.checks and "m1" not in checks.checks:
        yield "m1 was not checked, since the networks are too large and dense for an exact rank."
