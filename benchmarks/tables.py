"""Inference for many data sets from one table of simulations, with a fit's own parts.

The data sets and the table are drawn alike from the prior, and kept if their edges are within the
learned distance's range. That looks at the data alone, so right posteriors stay right. A fit adapts
its proposal to one data set and comes nearer, so these posteriors are wider than a fit's.
"""

import pickle
import time
from dataclasses import dataclass, replace

import numpy as np
from scipy import stats

from spectrabc_scheduler.smc.adjustment import adjusted, adjusted_values
from spectrabc_scheduler.smc.bank import Bank
from spectrabc_scheduler.smc.population import Population, select
from spectrabc_scheduler.smc.proposal import State, build_proposal
from spectrabc_scheduler.smc.recycling import Weighted, pooled
from spectrabc_scheduler.smc.reserve import Reserve
from spectrabc_shared.problem.network import NetworkSummary
from spectrabc_shared.problem.resolving import resolve
from spectrabc_shared.problem.spec import FitRequest
from spectrabc_shared.problem.statistics import STATISTICS
from spectrabc_shared.types import Sample
from spectrabc_worker.distances.spectral import ADJACENCY
from spectrabc_worker.learning import features, perceptron
from spectrabc_worker.learning.distance import Learner
from spectrabc_worker.loading import load_experiment
from spectrabc_worker.spectra.backend import CpuBackend

SIZES = {"700": (706, 1365, 1589), "2000": (2000, 5000, 4000)}  # Proteins, interactions, genome.
NEAREST, BACKEND = 100, CpuBackend()


def default_spec(size, assay):
    nodes, edges, genome_size = SIZES[size]
    network = NetworkSummary(format="none", id="", nodes=nodes, edges=edges, components=2)
    request = FitRequest(genome_size=genome_size, distance="learned", assay=assay, seed=0)
    spec = resolve(request, network)
    return spec, spec.problem(edges).model_copy(update={"distance": "learned"})


@dataclass
class Table:
    rows: Population
    whole_edges: np.ndarray
    features: np.ndarray
    spectra: np.ndarray
    seconds: dict
    """CPU time for each row: to `simulate` it, and to find its `features` and its `spectrum`."""

    def first(self, count, start=0):
        rows = np.arange(start, min(start + count, len(self.features)))
        columns = (self.whole_edges[rows], self.features[rows], self.spectra[rows])
        return Table(self.rows.at(rows), *columns, self.seconds)

    def extended(self, other):
        """Without spectra."""
        rows = pooled(Weighted(self.rows, 1), Weighted(other.rows, 1)).population
        sizes = np.concatenate([self.whole_edges, other.whole_edges])
        found = np.vstack([self.features, other.features])
        return Table(rows, sizes, found, np.empty((len(found), 0)), self.seconds)


def simulate(spec, problem, count, seed, spectra=False, change=None, assay=None):
    """`change` may edit each block of draws, and `assay` stands in for the run's."""
    reserves = [Reserve.empty(len(each.free), 0) for each in spec.joint_candidates()]
    prior = build_proposal(spec.model_copy(update={"seed": seed}), State(1, [], reserves), 0, None)
    fewest, most = problem.allowed_edges(0)
    experiment, size = load_experiment(problem, most), problem.observation.sample_size
    if assay:
        experiment._assay = assay
    kept, wholes, found, sorted_values, spent = [], [], [], [], np.zeros(3)
    while len(wholes) < count:
        clock, draws = [time.process_time()], prior.draw_block(len(kept))
        draws, rows, samples = change(draws) if change else draws, [], []
        for row, own in enumerate(draws.seed.tolist()):
            whole, edges = experiment.run(draws.model[row], draws.theta[row], own)
            if edges is not None and fewest <= len(edges) <= most:
                rows.append(row)
                wholes.append(len(whole))
                samples.append(Sample(edges, size, own))
        kept.append((draws, np.array(rows, int)))
        clock.append(time.process_time())
        found.append(features.features(samples, BACKEND))
        clock.append(time.process_time())
        if spectra:  # As precise as a fit needs at a hundredth of its first epsilon.
            values = ADJACENCY.estimate(samples, problem.n_edges, problem.n_edges / 50, BACKEND)
            sorted_values += [each.astype(np.float32) for each in values]
        spent += np.diff([*clock, time.process_time()])
    total = len(wholes)
    rows = Population(**vars(select(kept)), weight=np.ones(total), distance=np.zeros((total, 1)))
    seconds = dict(zip(["simulate", "features", "spectrum"], spent / total, strict=True))
    values = np.array(sorted_values) if spectra else np.empty((total, 0))
    return Table(rows, np.array(wholes), np.vstack(found), values, seconds).first(count)


def stored(path, make):
    if not path.exists():
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(pickle.dumps(make()))
    return pickle.loads(path.read_bytes())


def learned(spec, table):
    """Train on the first half. Return the learner, and the half that is left."""
    half = len(table.features) // 2
    taught = table.first(half)
    bank = Bank(taught.rows, 1.0, 0, taught.features, taught.whole_edges)
    targets, inputs = bank.targets(spec.joint_candidates()), taught.features[: bank.trained_on]
    arrays = {
        prefix + name: values
        for prefix, columns in (("quick ", inputs[:, : len(STATISTICS)]), ("full ", inputs))
        for name, values in perceptron.train(columns, targets, 0).items()
    }
    return Learner(arrays), table.first(half, start=half)


def nearest(summaries, queries, among=None, count=NEAREST):
    """For each query, the nearest rows; `among` says, by query and row, which may be taken."""
    gaps = np.sum(summaries**2, axis=1) - 2 * queries @ summaries.T
    return np.argpartition(gaps if among is None else np.where(among, gaps, np.inf), count)[
        :, :count
    ]


def posteriors(spec, learner, table, tests, near):
    """For each data set, its `near` rows with their parameters adjusted as a fit's are."""
    rows, data = (learner.estimates(each.features) for each in (table, tests))
    candidates, weight = spec.joint_candidates(), np.ones(near.shape[1])
    return [
        adjusted(select([(table.rows, own)]), weight, rows[own] - each, candidates)
        for own, each in zip(near, data, strict=True)
    ]


def sizes(learner, table, tests, near):
    """For each data set, the whole edges of its `near` rows, adjusted as a fit's are."""
    rows, data = (learner.estimates(each.features) for each in (table, tests))
    weight = np.ones(near.shape[1])
    return np.array(
        [
            adjusted_values(table.whole_edges[own], table.rows.model[own], weight, rows[own] - each)
            for own, each in zip(near, data, strict=True)
        ]
    )


def parameter(spec, rows, name, quantiles=False):
    """One value a row; NaN where the row's model has no such parameter."""
    values, source = np.full(len(rows.model), np.nan), rows.unit if quantiles else rows.theta
    for m, candidate in enumerate(spec.joint_candidates()):
        if name in candidate.priors:
            values[rows.model == m] = source[rows.model == m, [*candidate.priors].index(name)]
    return values


def covered(draws, truths, mass=0.95):
    """The data sets, how many of their intervals hold the truth, and the intervals' ends."""
    known = ~np.isnan(truths) & ~np.isnan(draws).all(axis=1)
    tails = [(1 - mass) / 2, (1 + mass) / 2]
    lower, upper = np.nanquantile(draws[known], tails, axis=1, method="weibull")
    return known.sum(), np.sum((lower <= truths[known]) & (truths[known] <= upper)), lower, upper


def coverage(draws, truths):
    """In words, with the two-sided binomial test of the 95% intervals."""
    total, held, lower, upper = covered(draws, truths)
    half = covered(draws, truths, 0.5)[1]
    return (
        f"{held} of {total} (p = {stats.binomtest(held, total, 0.95).pvalue:.2g}), width "
        f"{np.median(upper - lower):.2f}; 50% intervals {half / total:.0%}"
    )


def with_theta(spec, values):
    """A `change` that sets these of the assay's parameters, each from a function of a generator."""

    def change(draws):
        theta, rng = draws.theta.copy(), np.random.default_rng(draws.seed[0])
        first = np.array([len(each.priors) for each in spec.candidates])[draws.model]
        theta[np.arange(len(first))[:, None], first[:, None] + np.arange(4)] = values(
            rng, len(first)
        )
        return replace(draws, theta=theta)

    return change
