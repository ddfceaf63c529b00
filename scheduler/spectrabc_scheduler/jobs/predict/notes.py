"""What a reader must know before trusting a prediction."""

from collections.abc import Iterator
from functools import partial

import numpy as np

from spectrabc_scheduler.jobs.fit.caveats import (
    EASY_ACCEPTANCE,
    FEWEST_EFFECTIVE,
    NOTABLE,
    density_limit,
    reaches_limit,
)
from spectrabc_scheduler.jobs.predict.averaging import Ensemble
from spectrabc_scheduler.smc.population import Population
from spectrabc_shared.jobs.prediction import FitChecks, Prediction
from spectrabc_shared.results.findings import Finding
from spectrabc_shared.results.run import SETTLED, Run, RunCheck, ranked
from spectrabc_shared.types import Observation

note = partial(Finding.of, "notes")

_ON_SIZE = ("fully_observed", "all_too_small", "intervals_assume_fit", "leans_on_sensitivity")


def notes(
    found: Prediction, run: Run, ensemble: Ensemble, population: Population, checked_at: int
) -> Iterator[Finding]:
    summary, checks = run.generations[found.generation - 1], found.fit_checks
    ended = found.generation == len(run.generations) and run.stop_reason in SETTLED
    if found.epsilon and (not ended or summary.acceptance > EASY_ACCEPTANCE):
        yield note("unsettled_run", generation=found.generation)
    yield from _whole_network(ensemble)
    yield from _assay(found, run.provenance.settings.observation)
    if checked_at < found.generation:
        yield note("earlier_posterior", model=checks.model, generation=checked_at)
    if (accepted := int(np.isfinite(population.distance).sum())) > found.networks:
        yield note("subsampled", accepted=accepted, regrown=found.networks)
    if thin := [name for name, model in found.models.items() if model.ess < FEWEST_EFFECTIVE]:
        yield note("rough", models=thin, fewest=FEWEST_EFFECTIVE, checks_too=checks.model in thin)
    leader, *rivals = ranked(summary.models)
    if checks.fits is False and checks.model == leader:
        if not ensemble.complete:
            yield note("intervals_assume_fit")
        if rivals:
            yield note("others_unchecked", model=leader, rival=rivals[0])
    yield from _checks(checks)


def main_points(found: Prediction) -> RunCheck:
    """The verdict and the size, with the notes without which the size must not be quoted."""
    fit, whole = found.fit_checks, found.full_network
    return RunCheck(
        model=fit.model,
        fits=fit.fits,
        edges=whole.edges,
        seen_share=whole.seen_share,
        false_reports=whole.false_reports,
        screens=found.screens,
        findings=[*fit.findings, *(each for each in found.findings if each.code in _ON_SIZE)],
    )


def _assay(found: Prediction, observation: Observation) -> Iterator[Finding]:
    if observation.perfect:
        yield note("perfect_assay")
    if reaches_limit(found.full_network.edges, observation):
        yield density_limit("notes", observation)
    if len(ranges := [each for each in found.by_sensitivity if each.probability >= NOTABLE]) > 1:
        low, high = ranges[0], ranges[-1]
        yield note(
            "leans_on_sensitivity",
            low=low.sensitivity.median,
            edges_at_low=low.edges.mean,
            high=high.sensitivity.median,
            edges_at_high=high.edges.mean,
        )


def _whole_network(ensemble: Ensemble) -> Iterator[Finding]:
    small = ensemble.too_small
    if ensemble.complete:
        yield note("fully_observed")
    elif small.all():
        yield note("all_too_small")
    elif small.any():
        weight = float(ensemble.weight[small].sum())
        yield note("some_too_small", count=int(small.sum()), total=len(small), weight=weight)
    if ensemble.hub_raised >= NOTABLE:
        yield note("hub_raised", weight=ensemble.hub_raised)


def _checks(checks: FitChecks) -> Iterator[Finding]:
    if checks.checks and checks.usable < (1 - NOTABLE) * checks.simulations:
        lost = {"no_sample": checks.no_sample, "runaway": checks.runaway}
        yield note("lost_simulations", total=checks.simulations, **lost)
    if checks.checks and "m1" not in checks.checks:
        yield note("m1_unchecked")
