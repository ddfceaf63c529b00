"""Bayes factors from a generation's model probabilities.

A factor is the ratio of two models' sums of weights, each over its prior probability. The sums
share no particle, so by the delta method the variance of its logarithm is 1/ESS + 1/ESS, with
each model's own effective sample size. A learned distance adds an error of its own.
"""

import math
from collections.abc import Mapping, Sequence
from statistics import NormalDist

from spectrabc_shared.problem.spec import Candidate
from spectrabc_shared.results.run import BayesFactor, ModelSummary, ranked

_Z = NormalDist().inv_cdf(0.975)


def bayes_factors(
    models: Mapping[str, ModelSummary], candidates: Sequence[Candidate], learner_factor: float
) -> dict[str, BayesFactor]:
    """Each model against the most probable one."""
    leader = ranked(models)[0]
    priors = {each.name: each.probability for each in candidates}
    evidence = {name: model.probability / priors[name] for name, model in models.items()}
    factors = {}
    for name, model in models.items():
        bound = model.upper / models[leader].lower * priors[leader] / priors[name]
        if not model.particles:
            factors[name] = BayesFactor(against=leader, lower=0.0, upper=bound)
            continue
        value = evidence[name] / evidence[leader]
        variance = 0.0 if name == leader else 1 / model.ess + 1 / models[leader].ess
        log_error = learner_factor * math.sqrt(variance)
        upper = value * math.exp(_Z * log_error)
        factors[name] = BayesFactor(
            against=leader,
            value=value,
            standard_error=value * log_error,
            lower=value * math.exp(-_Z * log_error),
            # With the learner's error, a rare model's logarithm is far from normal.
            upper=min(upper, bound) if learner_factor > 1 else upper,
        )
    return factors
