"""Several screens of one network, against plain versions of their definitions."""

from collections import Counter
from itertools import combinations

import numpy as np
import pytest
from scipy import stats

import spectrabc
from spectrabc_shared.problem.statistics import screen_statistics as names_of_statistics
from spectrabc_shared.types import Sample, Screen
from spectrabc_worker.observation import joint
from spectrabc_worker.summaries.overlaps import screen_statistics
from tests.statistics import assert_mean, assert_same_distribution
from tests.worker import plain_screens

NODES = 300
WHOLE = spectrabc.simulate("DACL", NODES, {"delta": 0.4, "p": 0.5, "m": 6}, seed=1)
TRUE = {tuple(sorted(pair)) for pair in WHOLE.tolist()}
OWN = [(0.2, 0.5, 1.0, 0.8, 0.3), (0.0, 1.0, 0.0, 1.0, 1.0), (0.4, 0.7, 1.5, 0.7, 1.0)]


def theta(shared):
    return np.concatenate([shared, *OWN])


def pairs_of(pooled, screen):
    return {(u, v) for u, v, screens in pooled.tolist() if screens >> screen & 1}


def measured(screens):
    degrees = [Counter(node for pair in each for node in pair) for each in screens]
    return [
        *(len(a & b) for a, b in combinations(screens, 2)),
        *(len(a.keys() & b.keys()) for a, b in combinations(degrees, 2)),
        len(set.intersection(*screens)),
        *(len(each) for each in degrees),
        *(max(each.values()) for each in degrees),
        *(len(each & TRUE) for each in screens),
    ]


@pytest.mark.parametrize("shared", [(0.0, 0.5), (1.5, 0.0), (1.5, 0.8)])
def test_the_screens_and_their_overlaps_are_those_of_the_plain_version(shared):
    rng, plain, fast = np.random.default_rng(1), [], []
    sizes = [90, 140, 70]
    for seed in range(400):
        ease = plain_screens.detectabilities(WHOLE, NODES, *shared, rng)
        found = [
            plain_screens.screen(WHOLE, NODES, ease, None, own, rng, size)
            for own, size in zip(OWN, sizes, strict=True)
        ]
        plain.append(measured(found))
        pooled = joint.report(WHOLE, NODES, theta(shared), seed, [Screen(size) for size in sizes])
        fast.append(measured([pairs_of(pooled, k) for k in range(3)]))
    assert_same_distribution(plain, fast)


def test_each_screen_has_its_size_and_the_union_is_a_simple_graph():
    sizes = [100, len(WHOLE) - 5, 60]  # The second must find even the hardest interactions.
    pooled = joint.report(WHOLE, NODES, theta((3.0, 0.5)), 1, [Screen(size) for size in sizes])
    assert [len(pairs_of(pooled, k)) for k in range(3)] == sizes
    assert len({(u, v) for u, v, _ in pooled.tolist() if u < v}) == len(pooled)
    assert pairs_of(pooled, 1) < TRUE


@pytest.mark.parametrize(
    ("second", "possible"),
    [
        (Screen(len(WHOLE)), True),
        (Screen(len(WHOLE) + 1), False),
        (Screen(len(WHOLE) // 4, (0.2, 0.3)), True),
        (Screen(len(WHOLE) // 4, (0.3, 1.0)), False),
        (Screen(len(WHOLE) // 4, (0.01, 0.2)), False),
    ],
)
def test_a_screen_is_impossible_outside_its_prior_of_sensitivity(second, possible):
    assert bool(len(joint.report(WHOLE, NODES, theta((1, 1)), 1, [Screen(50), second]))) == possible


def test_running_to_the_size_gives_the_posterior_of_a_log_uniform_sensitivity():
    """Draw the share screened from its prior, and weigh it by the chance of a screen of one
    size. The share's posterior must be that of the screens which are run to that size."""
    rng, size, limits = np.random.default_rng(2), 60, (0.1, 0.5)
    shares, turns = rng.uniform(0.05, 1, 1500), rng.random((1500, NODES))
    tested = (turns[:, WHOLE].max(axis=2) < shares[:, None]).sum(axis=1)
    # A sensitivity rounds to this size with a chance that the prior gives exactly.
    prior, tested = stats.loguniform(*limits), tested.clip(min=1)
    chance = prior.cdf((size + 0.5) / tested) - prior.cdf((size - 0.5) / tested)
    by_running = [
        share
        for seed, share in enumerate(shares)
        if len(
            joint.report(
                WHOLE, NODES, np.array([0, 0, 0, 1, 0, share, 1]), seed, [Screen(size, limits)]
            )
        )
    ]
    assert_mean(np.array(by_running), np.average(shares, weights=chance))
    with pytest.raises(AssertionError):  # The chance under a uniform prior.
        assert_mean(np.array(by_running), np.average(shares, weights=(chance > 0) / tested))


def test_one_more_even_screen_adds_its_share_of_what_is_unseen():
    perfect, screens = np.array([0, 0, *[0, 1, 0, 1, 1] * 2], float), [Screen(200), Screen(300)]
    found = [joint.yields(joint.Screening(WHOLE, NODES, perfect, k), screens) for k in range(200)]
    unseen = (1 - 200 / len(WHOLE)) * (1 - 300 / len(WHOLE))
    for k, screen in enumerate(screens):
        assert_mean([each["new_interactions"][k] for each in found], screen.edges * unseen)
        assert {each["sensitivity"][k] for each in found} == {screen.edges / len(WHOLE)}


def test_the_statistics_are_what_their_names_say():
    pooled = joint.report(WHOLE, NODES, theta((1.5, 0.5)), 3, [Screen(150)] * 3)
    screens = [pairs_of(pooled, k) for k in range(3)]
    degrees = [Counter(node for pair in each for node in pair) for each in screens]
    times = [Counter(item for each in sets for item in set(each)) for sets in (screens, degrees)]
    expected = []
    for own, degree in zip(screens, degrees, strict=True):
        ends = {pair: sorted(degree[node] for node in pair) for pair in own}
        repeated = [pair for pair in own if times[0][pair] > 1]
        expected += [
            len(degree),
            sum(d == 1 for d in degree.values()),
            sum(d**2 for d in degree.values()),
            max(degree.values()),
            sum(each == [1, 1] for each in ends.values()),
            sum(each[0] > 1 for each in ends.values()),
            len(repeated),
            sum(ends[pair][0] for pair in repeated),
            sum(times[1][node] == 1 for node in degree),
        ]
    for i, j in combinations(range(3), 2):
        both = degrees[i].keys() & degrees[j].keys()
        among = sum(set(pair) <= both for k in (i, j) for pair in screens[k])
        expected += [len(screens[i] & screens[j]), len(both), among]
    expected += [sum(n >= least for n in each.values()) for each in times for least in (2, 3)]
    assert len(expected) == len(set(names_of_statistics(3)))
    assert np.expm1(screen_statistics(Sample(pooled, NODES))) == pytest.approx(expected)
