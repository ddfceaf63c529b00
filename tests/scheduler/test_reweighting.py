"""Results reweighted to other priors agree with new fits under those priors."""

from types import SimpleNamespace

import numpy as np
import pytest

import spectrabc
from spectrabc_scheduler.jobs.predict.other_priors import other_priors
from spectrabc_scheduler.smc import reweighting
from spectrabc_scheduler.smc.population import Population
from spectrabc_scheduler.smc.proposal import parameter_values
from spectrabc_shared.problem.priors import parse_prior
from spectrabc_shared.problem.resolving import resolve
from spectrabc_shared.problem.spec import FitRequest
from tests.api import in_process
from tests.statistics import Z

SCREEN = {"delta": 0.5, "alpha": 0.3, "p": 0.7, "m": 2, "sensitivity": 0.5}
DATA = spectrabc.simulate("DACL", 200, SCREEN, seed=1)
OPTIONS = {"genome_size": 200, "models": "DAC,DACL,LPA", "assay": "imperfect", "screened": 200}
NAMES = ["central", "narrower", "simpler", "low_sensitivity", "high_sensitivity"]
NAMES += ["few_baits", "many_baits"]


def spec(**options):
    request = FitRequest(**OPTIONS | options, distance="adjacency")
    return resolve(request, spectrabc.read_network(DATA).summary())


def from_the_prior(candidates, size, rng):
    model = rng.choice(len(candidates), size, p=[each.probability for each in candidates])
    unit = rng.random((size, max(len(each.priors) for each in candidates)))
    theta = parameter_values(candidates, model, unit)
    return Population(model, unit, theta, model, np.full(size, 1 / size), np.zeros((size, 1)))


@pytest.mark.parametrize(
    "priors", [{}, {"m": "loguniform(0.1, 9)", "sensitivity": "beta(2, 3, 0.1, 1)", "p": 0.5}]
)
def test_a_reweighted_prior_is_the_other_prior(priors):
    old, rng = spec(priors=priors), np.random.default_rng(1)
    drawn = from_the_prior(old.joint_candidates(), 20_000, rng)
    assert [each.name for each in reweighting.alternatives(old)] == NAMES
    for other in reweighting.alternatives(old):
        assert all(parse_prior(str(prior)) == prior for prior in other.priors.values())
        new = spec(priors=priors | other.priors, model_priors=other.model_priors)
        direct = from_the_prior(new.joint_candidates(), 20_000, rng)
        weight = reweighting.ratios(old.joint_candidates(), drawn, other)
        for m, candidate in enumerate(old.joint_candidates()):
            largest = reweighting.largest_ratio(candidate, other)
            assert 0.9 * largest <= weight[drawn.model == m].max() <= 1.01 * largest
        weight /= weight.sum()
        ours, theirs = (np.hstack([p.theta, p.theta**2, p.model[:, None]]) for p in (drawn, direct))
        variance = weight**2 @ (ours - weight @ ours) ** 2 + theirs.var(axis=0) / len(theirs)
        assert np.all(np.abs(weight @ ours - theirs.mean(axis=0)) <= Z * np.sqrt(variance) + 1e-9)


def reweighted(population, upper=1.0):
    """`upper` is the run's own bound for any model without particles."""
    counts = np.bincount(population.model, minlength=3).tolist()
    fitted = {
        each.name: SimpleNamespace(particles=count, upper=upper)
        for each, count in zip(spec().candidates, counts, strict=True)
    }
    return other_priors(spec(), population, fitted, lambda _: None, 1.0)


@pytest.mark.parametrize("upper", [0.002, 0.07])
def test_a_model_without_particles_keeps_the_runs_bound_times_what_the_prior_could_add(upper):
    drawn = from_the_prior(spec().joint_candidates(), 3000, np.random.default_rng(1))
    found = {
        each.name: each for each in reweighted(drawn.at(np.flatnonzero(drawn.model < 2)), upper)
    }
    # Half of the prior's smooth part, and none of its atom: a weight is doubled, or a little more.
    assert 1.7 * upper < found["high_sensitivity"].models["LPA"].upper < 3 * upper


def test_a_prior_far_from_the_particles_gets_no_numbers():
    sensitive = spec(priors={"sensitivity": "uniform(0.9, 1)"}).joint_candidates()
    population = from_the_prior(sensitive, 1000, np.random.default_rng(1))
    found = {each.name: each for each in reweighted(population)}
    assert (found["low_sensitivity"].ess, found["low_sensitivity"].models) == (0, {})
    assert sum(m.probability for m in found["high_sensitivity"].models.values()) == pytest.approx(1)


@pytest.mark.slow
def test_reweighting_agrees_with_new_fits(database, tmp_path):
    def predicted(seed, **priors):
        method = {"distance": "adjacency", "epsilons": [300, 100, 40], "particles": 400}
        run = in_process.fit(database, DATA, **OPTIONS, **method, **priors, seed=seed)
        return run, spectrabc.predict(run, progress=False)

    first, found = predicted(1)
    assert [each.name for each in found.other_priors if each.models] == NAMES
    for seed, other in enumerate(found.other_priors, 2):
        run, again = predicted(seed, priors=other.priors, model_priors=other.model_priors)
        pairs = [(m, run.models[name], "probability") for name, m in other.models.items()]
        for ours, theirs, field in [*pairs, (other.edges, again.full_network.edges, "mean")]:
            gap = getattr(ours, field) - getattr(theirs, field)
            error = np.hypot(ours.standard_error, theirs.standard_error)
            print(f"{other.name} {field} {getattr(ours, field):.3f}: {gap / (error or 1):+.1f} SE")
            assert abs(gap) <= Z * error
    low, high = (each.edges for each in found.other_priors[3:5])
    assert low.mean - high.mean > Z * np.hypot(low.standard_error, high.standard_error)
    assert "How much the priors decide" in str(found)
    page = spectrabc.report(first, tmp_path / "report.html", progress=False).read_text()
    assert "sensitivity ~ loguniform(0.1, 0.32)" in page
