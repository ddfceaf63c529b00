"""Summaries of a population, with their Monte Carlo errors."""

import numpy as np

from spectrabc_scheduler.smc.intervals import UPPER_FOR_NONE, with_intervals
from spectrabc_scheduler.smc.learner_error import learner_factor, with_learner
from spectrabc_scheduler.smc.population import (
    Population,
    effective_size,
    weighted_interval,
    weighted_mean,
)
from spectrabc_scheduler.smc.proposal import Proposal, State
from spectrabc_shared.problem.screens import SPREAD
from spectrabc_shared.problem.spec import Candidate, RunSpec
from spectrabc_shared.results.run import (
    AssaySummary,
    GenerationSummary,
    ModelSummary,
    ParameterSummary,
)
from spectrabc_shared.types import Floats

_LEAST_UNSEEN = 0.1  # Of a particle. A reserve's bound is an extrapolation, and no proof.
_TOP = 0.1
_PRIOR_GAP, _PRIOR_SPREAD, _FEWEST_TO_COMPARE = 0.1, 0.85, 20
_LEAST_FALL = 0.02  # In probability. A smaller one would take many generations to matter.


def summarise(
    spec: RunSpec,
    state: State,
    proposal: Proposal,
    population: Population,
    epsilon: float,
    evidence: float,
    simulations: int,
    recycled: int = 0,
    factors: Floats | None = None,
) -> GenerationSummary:
    """`simulations` are those drawn from `proposal`. They gave all but the first `recycled`
    particles. `factors` are the adjustment's `error_factors`, given under a learned distance."""
    candidates, new = spec.candidates, population.model[recycled:]
    ess = effective_size(population.weight)
    learner = 1.0 if factors is None else learner_factor(ess)
    factors = np.ones(len(population.model)) if factors is None else with_learner(factors, learner)
    accepted = np.bincount(new, minlength=len(candidates))
    drawn = proposal.draw_block(0).model[:simulations]
    shares = np.bincount(drawn, minlength=len(candidates)) / len(drawn)
    rates = accepted / np.maximum(shares * simulations, np.maximum(accepted, 1))
    # A reserve may show that a model is too far off for a particle of its typical weight.
    unseen = proposal.typical_weights(evidence, simulations) * (len(new) / len(population.model))
    for m in state.trailing:
        most = candidates[m].probability * state.reserves[m].evidence(epsilon, evidence, errors=2)
        unseen[m] = min(unseen[m], most / evidence / UPPER_FOR_NONE)
    np.maximum.at(unseen, population.model, population.weight)
    unseen = unseen.clip(min=_LEAST_UNSEEN / spec.particles)
    models = {c.name: _model(population, factors, learner, m, c) for m, c in enumerate(candidates)}
    return GenerationSummary(
        epsilon=epsilon,
        simulations=simulations,
        acceptance=len(new) / simulations,
        evidence=evidence,
        weighted_acceptance=float(np.sum(population.probabilities(len(candidates)) * rates)),
        leader_fading=_leader_fading(population),
        ess=ess,
        learner_factor=learner,
        models=with_intervals(models, unseen.tolist(), learner),
        assay=_assay(population, factors, spec) if spec.assay_priors else None,
    )


def _assay(population: Population, factors: Floats, spec: RunSpec) -> AssaySummary:
    """Over all models, since they describe one experiment."""
    rows, joint, parameters = np.arange(len(population.model)), spec.joint_candidates(), {}
    for name in spec.assay_priors:
        column = np.array([list(each.priors).index(name) for each in joint])[population.model]
        unit = None
        if name in joint[0].free:
            free = np.array([each.free.index(name) for each in joint])[population.model]
            unit = population.unit[rows, free]
        capped = name == SPREAD.name and spec.assay_priors[name].upper < SPREAD.upper
        values = population.theta[rows, column]
        parameters[name] = _parameter(values, unit, population.weight, factors, capped)
    return AssaySummary(parameters=parameters)


def _leader_fading(population: Population) -> bool:
    """Lower epsilon to a random one of the accepted distances: does the leader lose by it?"""
    weight, distance = population.weight, population.distance
    leads = population.model == np.bincount(population.model, weight).argmax()
    if leads.all():
        return False
    accepted = np.isfinite(distance)
    cuts = np.sort(distance[accepted])
    kept = np.sum(1 - np.searchsorted(cuts, distance) / len(cuts), axis=1) / accepted.sum(axis=1)
    own, rivals, overall = (
        np.average(kept[among], weights=weight[among]) for among in (leads, ~leads, slice(None))
    )
    variance = np.average((kept - overall) ** 2, weights=weight)
    noise = np.sqrt(
        variance / effective_size(weight[leads]) + variance / effective_size(weight[~leads])
    )
    fall = weight[leads].sum() * (1 - own / overall)
    return bool(fall > _LEAST_FALL and rivals - own > 2 * noise)


def _model(
    population: Population, factors: Floats, learner: float, m: int, candidate: Candidate
) -> ModelSummary:
    own = population.model == m
    weight, parameters = population.weight[own], {}
    probability, error = weighted_mean(own.astype(float), population.weight, learner)
    for column, name in enumerate(candidate.priors if own.any() else ()):
        unit = population.unit[own, candidate.free.index(name)] if name in candidate.free else None
        values = population.theta[own, column]
        parameters[name] = _parameter(values, unit, weight, factors[own], name in candidate.capped)
    return ModelSummary(
        probability=min(probability, 1.0),
        standard_error=error,
        particles=len(weight),
        ess=effective_size(weight),
        parameters=parameters,
    )


def _parameter(
    values: Floats, unit: Floats | None, weight: Floats, factors: Floats, capped: bool
) -> ParameterSummary:
    """`unit` holds the values as quantiles of the prior. A fixed parameter has none."""
    # About the first value, so that a fixed parameter comes out exactly.
    shift, error = weighted_mean(values - values[0], weight, factors)
    mean = float(values[0] + shift)
    lower, upper = weighted_interval(values, weight)
    return ParameterSummary(
        mean=mean,
        sd=float(np.sqrt(np.average((values - mean) ** 2, weights=weight))),
        lower=lower,
        upper=upper,
        standard_error=error,
        presses_limit=capped and unit is not None and _presses(unit, weight),
        uninformed=unit is not None and _is_prior(unit, weight),
    )


def _presses(unit: Floats, weight: Floats) -> bool:
    """Whether the top tenth of the prior holds clearly more than a tenth of the posterior.

    A flat posterior reaches the limit too, but only because the data say nothing.
    """
    share, _ = weighted_mean((unit > 1 - _TOP).astype(float), weight)
    noise = np.sqrt(_TOP * (1 - _TOP) / effective_size(weight))
    return bool(share > _TOP + max(0.05, 3 * noise))


def _is_prior(unit: Floats, weight: Floats) -> bool:
    """Whether the quantiles are nearly uniform, by their spread and by Kolmogorov's distance."""
    ess, order = effective_size(weight), np.argsort(unit)
    gap = np.abs(np.cumsum(weight[order]) / weight.sum() - unit[order]).max()
    variance = np.average((unit - np.average(unit, weights=weight)) ** 2, weights=weight)
    # Sampling alone gives a gap of about 0.9 / sqrt(ESS), and a uniform's variance is 1/12.
    near = gap < _PRIOR_GAP + 0.9 / np.sqrt(ess) and 12 * variance > _PRIOR_SPREAD**2
    return bool(near and ess >= _FEWEST_TO_COMPARE)
