"""The imperfect assay, against a plain reference and against what its parameters mean."""

from collections import Counter

import numpy as np
import pytest
from scipy import optimize, stats

import spectrabc
from spectrabc_shared.problem.resolving import resolve
from spectrabc_shared.problem.spec import FitRequest
from spectrabc_worker.loading import load_experiment
from spectrabc_worker.observation.assay import LEVELS, report
from spectrabc_worker.tasks.prediction import SampleSource
from tests.statistics import Z, assert_mean

NODES = 300
WHOLE = spectrabc.simulate("DACL", NODES, seed=1)
TRUE = {frozenset(edge) for edge in WHOLE.tolist()}
SCREENS = [(0.3, 0.25, 0.4, 1.5), (0.9, 0.1, 1.0, 2.0), (1.0, 0.0, 0.2, 0.0), (0.1, 0.5, 0.7, 0.0)]


def plain_report(edges, n_nodes, theta, rng):
    """Each bait tests each of its interactions in turn."""
    sensitivity, false_share, bait_share, bait_spread = theta
    levels = stats.lognorm(bait_spread or 1e-12).ppf((np.arange(LEVELS) + 0.5) / LEVELS)

    def share_reported(rate):
        end = 1 - bait_share + bait_share * np.exp(-rate * levels).mean()
        return (1 - end**2) / (1 - (1 - bait_share) ** 2)

    rate = (
        1e9
        if sensitivity == 1
        else optimize.brentq(lambda r: share_reported(r) - sensitivity, 0, 1e9)
    )
    activity = rng.choice(levels, n_nodes) * (rng.random(n_nodes) < bait_share)
    finds = rng.random(edges.shape) < 1 - np.exp(-rate * activity[edges])
    reports = {
        frozenset(edge): tuple(edge if by_u and (not by_v or rng.random() < 0.5) else edge[::-1])
        for edge, (by_u, by_v) in zip(edges.tolist(), finds.tolist(), strict=True)
        if by_u or by_v
    }
    n_false = int(len(reports) * false_share / (1 - false_share) + rng.random())
    for bait in rng.choice(n_nodes, n_false, p=activity / activity.sum()) if n_false else ():
        if (prey := rng.integers(n_nodes)) != bait:
            reports.setdefault(frozenset((bait, prey)), (bait, prey))
    return np.array(list(reports.values()), np.int32).reshape(-1, 2)


def measures(reports):
    degrees = np.bincount(reports.ravel(), minlength=1)
    true = sum(frozenset(edge) in TRUE for edge in reports.tolist())
    return (
        true,
        len(reports) - true,
        len(set(reports[:, 0])),
        np.count_nonzero(degrees),
        degrees.max(),
    )


@pytest.mark.parametrize("theta", SCREENS)
def test_it_agrees_with_the_plain_reference(theta):
    rng, count = np.random.default_rng(0), 200
    ours = np.array(
        [measures(report(WHOLE, NODES, np.array(theta), seed)) for seed in range(count)]
    )
    plain = np.array([measures(plain_report(WHOLE, NODES, theta, rng)) for _ in range(count)])
    error = np.hypot(stats.sem(ours), stats.sem(plain))
    assert (np.abs(ours.mean(axis=0) - plain.mean(axis=0)) <= Z * error).all()


@pytest.mark.parametrize("theta", SCREENS)
def test_sensitivity_is_the_share_of_the_tested_interactions_that_is_reported(theta):
    sensitivity, _, bait_share, spread = theta
    screen = np.array([sensitivity, 0, bait_share, spread])
    found = [len(report(WHOLE, NODES, screen, seed)) for seed in range(3000)]
    assert_mean(found, sensitivity * (1 - (1 - bait_share) ** 2) * len(WHOLE))


def test_false_share_is_the_share_of_the_reports_that_is_false():
    """In a genome so large that a false report seldom repeats another."""
    screen, shares = np.array([0.5, 0.3, 1, 0]), []
    for seed in range(100):
        true, false, *_ = measures(report(WHOLE, 100_000, screen, seed))
        shares.append(false / (true + false))
    assert_mean(shares, 0.3)


@pytest.mark.parametrize("theta", [*SCREENS, (1e-3, 0.9, 1e-6, 3), (0.999999, 0.9, 1, 3)])
def test_the_reports_are_a_simple_graph(theta):
    for seed in range(20):
        reports = report(WHOLE, NODES, np.array(theta), seed)
        pairs = {frozenset(edge) for edge in reports.tolist()}
        assert len(pairs) == len(reports)
        assert all(len(pair) == 2 and pair <= set(range(NODES)) for pair in pairs)


def test_simulate_gives_what_such_a_screen_would_report():
    perfect, thinned = (
        spectrabc.simulate("DACL", NODES, {"sensitivity": s}, seed=1) for s in (1, 0.3)
    )
    assert measures(perfect)[:2] == (len(WHOLE), 0)
    assert stats.binomtest(measures(thinned)[0], len(WHOLE), 0.3).pvalue > 2 * stats.norm.sf(Z)
    with pytest.raises(spectrabc.InputError, match=r"false_share must lie between 0 and 0\.9"):
        spectrabc.simulate("DACL", NODES, {"false_share": 1})


def test_the_fit_and_its_checks_take_only_samples_with_about_the_baits_of_the_data():
    request = FitRequest(genome_size=NODES, screened=NODES, models="DACL")
    data = spectrabc.read_network(WHOLE).summary().model_copy(update={"baits": 60})
    problem = resolve(request, data).problem(len(WHOLE))
    experiment, source = load_experiment(problem, 1e4), SampleSource(problem, 1e4)
    for bait_share, possible in (0.08, False), (0.23, True), (0.6, False):
        theta = np.array([0.4, 0.25, 0.7, 3, 1, 0, bait_share, 0])
        fitted = any(experiment.sample(0, theta, seed) is not None for seed in range(20))
        checked = source.first_sample(0, theta, 0, Counter()) is not None
        assert (fitted, checked) == (possible, possible)
