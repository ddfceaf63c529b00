"""Monte Carlo intervals for the models' probabilities.

A model's sum of weights is a weighted Poisson count, which is close to a gamma variable of the
same mean and variance. Its upper limit allows for one more particle, of the largest weight that
the model might have had (Fay and Feuer 1997). So a model with no particles still gets a bound,
and a rare heavy weight is allowed for before it is seen.
"""

from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

lazy from scipy.special import betaincinv

from spectrabc_shared.results.run import ModelSummary

_TAIL = 0.025
UPPER_FOR_NONE = 3.7  # The upper 95% limit for a Poisson count of 0.


class WeightSum(NamedTuple):
    total: float
    variance: float
    unseen: float
    """The weight of a particle that the model may have missed."""

    @classmethod
    def together(cls, parts: Sequence[WeightSum]) -> WeightSum:
        totals, variances, unseen = zip(*parts, strict=True)
        return cls(sum(totals), sum(variances), max(unseen))


def with_intervals(
    models: Mapping[str, ModelSummary], unseen: Sequence[float], learner_factor: float = 1.0
) -> dict[str, ModelSummary]:
    """Set each probability's `lower` and `upper`."""
    # A gamma variable with an enormous variance has almost no tail, so the plain limits count too.
    plain, wide = (_limits(models, unseen, factor) for factor in (1.0, learner_factor))
    return {
        name: model.model_copy(update={"lower": min(a[0], b[0]), "upper": max(a[1], b[1])})
        for (name, model), a, b in zip(models.items(), plain, wide, strict=True)
    }


def _limits(
    models: Mapping[str, ModelSummary], unseen: Sequence[float], factor: float
) -> Iterator[tuple[float, float]]:
    sums = [
        WeightSum(each.probability, (factor * each.probability) ** 2 / (each.ess or 1), weight)
        for each, weight in zip(models.values(), unseen, strict=True)
    ]
    for m, own in enumerate(sums):
        lower = upper = 1.0
        if others := sums[:m] + sums[m + 1 :]:
            rivals = WeightSum.together(others)
            odds = _lower_limit(own, rivals)
            lower = 1 - 1 / (1 + odds) or odds  # The difference is 0 for odds under 1e-16.
            upper = 1 / (1 + _lower_limit(rivals, own))
        yield lower, upper


def _lower_limit(top: WeightSum, bottom: WeightSum) -> float:
    """Of the 95% interval for one sum over another."""
    if not top.total:
        return 0.0
    total, variance = bottom.total + bottom.unseen, bottom.variance + bottom.unseen**2
    # A ratio of two gamma variables is a scaled beta prime variable.
    share = float(betaincinv(top.total**2 / top.variance, total**2 / variance, _TAIL))
    return share / (1 - share) * (top.variance / top.total) / (variance / total)
