"""Errors under a learned distance allow for the distance that another seed would learn."""

import numpy as np
import pytest

from spectrabc_scheduler.smc.evidence import bayes_factors
from spectrabc_scheduler.smc.intervals import with_intervals
from spectrabc_scheduler.smc.learner_error import learner_factor, with_learner
from spectrabc_scheduler.smc.population import weighted_mean
from spectrabc_scheduler.smc.schedule import drift
from spectrabc_shared.problem.spec import Candidate
from spectrabc_shared.results.run import GenerationSummary, ModelSummary

TRIALS = 400
PAIR = [Candidate(name=name, version=1, probability=0.5, priors={}) for name in "AB"]


def models(count, ess, factor):
    def model(own):
        error = factor * np.sqrt(count * (ess - count) / ess**3)
        return ModelSummary(
            probability=own / ess, standard_error=error, particles=own, ess=own, parameters={}
        )

    return with_intervals({"A": model(count), "B": model(ess - count)}, [1 / ess] * 2, factor)


@pytest.mark.parametrize("truth", [0.1, 0.5])
def test_an_interval_holds_the_mean_over_learners_where_sampling_error_alone_does_not(truth):
    """Each learner's own probability varies by an SD of 0.06 at a half, as on H. pylori."""
    rng, ess = np.random.default_rng(0), 600
    counts = rng.binomial(ess, rng.beta(70 * truth, 70 * (1 - truth), TRIALS)).tolist()

    def held(factor):
        found = (models(count, ess, factor)["A"] for count in counts)
        return np.mean([each.lower <= truth <= each.upper for each in found])

    least = 0.95 - 3 * np.sqrt(0.95 * 0.05 / TRIALS)
    assert held(1) < least < held(learner_factor(ess))


def test_more_particles_do_not_remove_the_learners_part_of_a_means_error():
    values = np.random.default_rng(0).normal(size=100_000)
    ones = np.ones(len(values))
    _, error = weighted_mean(values, ones, with_learner(ones, learner_factor(len(values))))
    assert error == pytest.approx(50**-0.5, rel=4 / np.sqrt(2 * len(values)))


def test_generations_with_one_learner_are_compared_by_their_sampling_error():
    def generation(count):
        rates = dict.fromkeys(["epsilon", "simulations", "acceptance", "weighted_acceptance"], 1)
        factor = learner_factor(1000)
        found = models(count, 1000, factor)
        return GenerationSummary(**rates, ess=1000, learner_factor=factor, models=found)

    assert drift([generation(500), generation(650)])
    assert not drift([generation(500), generation(550)])


@pytest.mark.parametrize("ess", [600, 30_000])
def test_a_rare_rival_stays_clearly_behind_and_its_interval_never_narrows(ess):
    factor = learner_factor(ess)
    found = models(1, ess, factor)
    assert found["A"].upper >= models(1, ess, 1)["A"].upper
    rival = bayes_factors(found, PAIR, factor)["A"]
    assert rival.value < rival.upper < 0.05


def test_a_factors_interval_allows_for_the_learner():
    plain, wide = (bayes_factors(models(270, 600, k), PAIR, k)["A"] for k in (1, 3))
    assert wide.lower < plain.lower < plain.upper < 1 < wide.upper
