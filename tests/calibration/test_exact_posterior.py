"""The whole pipeline, on networks small enough for every growth history to be listed."""

import pytest

import spectrabc
from tests.calibration import exact
from tests.statistics import Z


@pytest.mark.parametrize("model", exact.MODELS)
def test_the_listed_histories_are_all_there_are(model):
    assert sum(chance.sum() for chance in exact.grown(model)[1].values()) == pytest.approx(1, 1e-12)


@pytest.mark.parametrize(("case", "learned"), [*((c, False) for c in exact.CASES), ("path", True)])
@pytest.mark.slow
@pytest.mark.usefixtures("without_pool")
def test_a_fit_at_epsilon_zero_gives_the_exact_posterior(case, learned):
    """On four proteins the adjacency spectrum tells every graph apart, as the statistics do."""
    edges, scheme, distance = exact.CASES[case]
    run = spectrabc.fit(
        edges,
        genome_size=exact.GENOME_SIZE,
        observation=scheme,
        distance="learned" if learned else distance,
        epsilon=0,
        particles=2000,
        assay="perfect",
        seed=1,
        check=False,
        progress=False,
    )
    probabilities, moments = exact.posterior(edges, scheme, 4, distance)
    assert (run.epsilon, run.stop_reason) == (0, "target_epsilon")
    # At epsilon 0 every learner has the same posterior, so judge by sampling error alone.
    z = Z / run.generations[-1].learner_factor
    for name, probability in probabilities.items():
        found = run.models[name]
        assert abs(found.probability - probability) <= z * found.standard_error
    for (model, name), (mean, _) in moments.items():
        found = run.models[model].parameters[name]
        assert abs(found.mean - mean) <= z * found.standard_error
    # The data must matter, or the prior itself would pass.
    assert any(
        abs(p - 1 / 6) > 2 * z * run.models[m].standard_error for m, p in probabilities.items()
    )


@pytest.mark.slow
@pytest.mark.usefixtures("without_pool")
def test_the_exact_posterior_holds_with_an_imperfect_assay():
    edges, scheme, _ = exact.CASES["path"]
    priors = {
        "sensitivity": "uniform(0.1, 1)",
        "bait_share": 0.6,
        "bait_spread": 0,
        "false_share": 0,
    }
    options = {"epsilon": 0, "particles": 2000, "seed": 1, "check": False, "progress": False}
    run = spectrabc.fit(
        edges, genome_size=5, observation=scheme, assay="imperfect", priors=priors, **options
    )
    probabilities, sensitivity = exact.posterior_with_assay(edges, scheme, 4, 0.6)
    for name, probability in probabilities.items():
        found = run.models[name]
        assert abs(found.probability - probability) <= Z * found.standard_error
    found = run.assay.parameters["sensitivity"]
    assert abs(found.mean - sensitivity) <= Z * found.standard_error < abs(sensitivity - 0.55)
