"""How the model probabilities and the whole network's size move under other priors."""

from collections.abc import Callable, Mapping

import numpy as np

from spectrabc_scheduler.smc import reweighting
from spectrabc_scheduler.smc.intervals import UPPER_FOR_NONE, with_intervals
from spectrabc_scheduler.smc.population import Population, effective_size, weighted_mean
from spectrabc_shared.jobs.other_priors import FEWEST_TO_REWEIGHT, OtherPrior
from spectrabc_shared.problem.spec import RunSpec
from spectrabc_shared.results.run import Estimate, ModelSummary
from spectrabc_shared.types import Floats


def other_priors(
    spec: RunSpec,
    population: Population,
    fitted: Mapping[str, ModelSummary],
    size: Callable[[Floats], Estimate | None],
    learner_factor: float,
) -> list[OtherPrior]:
    """`size` estimates the edges, given a factor for each particle's weight."""
    found, candidates = [], spec.joint_candidates()
    # The weight of a particle that each model may have missed, as the run itself reckoned it.
    unseen = np.array([0.0 if m.particles else m.upper / UPPER_FOR_NONE for m in fitted.values()])
    np.maximum.at(unseen, population.model, population.weight)
    for other in reweighting.alternatives(spec):
        factor = reweighting.ratios(candidates, population, other)
        weight = population.weight * factor
        ess = effective_size(weight[weight > 0])
        enough = ess >= FEWEST_TO_REWEIGHT
        missed = unseen * [reweighting.largest_ratio(each, other) for each in candidates]
        found.append(
            OtherPrior(
                name=other.name,
                description=other.description,
                priors={name: str(prior) for name, prior in other.priors.items()},
                model_priors=dict(other.model_priors),
                ess=ess,
                models=_models(spec, population, weight, missed, learner_factor) if enough else {},
                edges=size(factor) if enough else None,
            )
        )
    return found


def _models(
    spec: RunSpec, population: Population, weight: Floats, unseen: Floats, learner_factor: float
) -> dict[str, ModelSummary]:
    models = {}
    for m, candidate in enumerate(spec.candidates):
        own = (population.model == m) & (weight > 0)
        probability, error = weighted_mean(own.astype(float), weight, learner_factor)
        models[candidate.name] = ModelSummary(
            probability=min(probability, 1.0),
            standard_error=error,
            particles=int(own.sum()),
            ess=effective_size(weight[own]),
            parameters={},
        )
    return with_intervals(models, (unseen / weight.sum()).tolist(), learner_factor)
