"""Effective samples per CPU second on H. pylori, beside pyABC. Each side has one process.

pyABC gets our simulators, priors and tolerance rule, and NumPy's eigvalsh. A whole run of that
takes about half an hour, and is kept in STORE. One run's ESS is a matter of luck, so --quick-runs
shows how it varies, in runs that take our scorer in place of eigvalsh and are not timed.
"""

import logging
import os
import tempfile
import time
from collections import defaultdict
from contextlib import chdir
from functools import partial
from pathlib import Path

import common
import numpy as np
import pyabc

import spectrabc
from spectrabc_shared.problem.catalogue import find_model
from spectrabc_shared.problem.distances import DISTANCES
from spectrabc_shared.problem.resolving import resolve
from spectrabc_shared.problem.spec import FitRequest
from spectrabc_worker.distances.base import make_scorer
from spectrabc_worker.distances.spectral import ADJACENCY
from spectrabc_worker.observation.experiment import growth_cap
from spectrabc_worker.observation.schemes import observe
from spectrabc_worker.spectra.backend import CpuBackend
from spectrabc_worker.spectra.eigenvalues import Graph

PARTICLES, EPSILON, FAR = 300, 30.0, 1e9


class Tolerance(pyabc.MedianEpsilon):
    """The median rule, ending at exactly EPSILON."""

    def __call__(self, t):
        self.now = max(super().__call__(t), EPSILON)
        return self.now


def run_pyabc(network, genome_size, dense):
    """Return the proposals simulated, the CPU time, the final ESS and the model probabilities."""
    spec = resolve(FitRequest(genome_size=genome_size, **common.PUBLISHED), network.summary())
    observed = common.dense_spectrum(network.edges, network.n_nodes)
    first = 2.0 * network.n_edges
    cap = growth_cap(
        DISTANCES["adjacency"].allowed_edges(network.n_edges, first)[1], spec.observation
    )
    tolerance = Tolerance(first, weighted=False)

    def simulate(candidate, parameters):
        seed = np.random.randint(2**53)  # noqa: NPY002 (the generator that pyABC uses)
        theta = np.array([parameters[name] for name in candidate.priors])
        edges = find_model(candidate.name).load()(genome_size, theta, seed, cap)
        sample = observe(edges, spec.observation, seed) if len(edges) <= cap else None
        if sample is None:
            return {"d": FAR}
        if dense:
            return {
                "d": ADJACENCY.between(common.dense_spectrum(sample, network.n_nodes), observed)
            }
        scorer = make_scorer(
            "adjacency",
            observed,
            (network.n_nodes, network.n_edges),
            tolerance.now,
            "fast",
            CpuBackend(),
        )
        scores = (
            scorer.score([Graph(sample, scorer.target.n_nodes, seed)])
            if scorer.admits(sample)
            else []
        )
        return {"d": min([FAR, *scores])}

    def prior(candidate):
        widths = {name: each.upper for name, each in candidate.priors.items()}
        return pyabc.Distribution(**{k: pyabc.RV("uniform", 0, v) for k, v in widths.items()})

    tolerance.now = first
    for candidate in spec.candidates:  # Load the kernels before the clock starts.
        simulate(candidate, dict.fromkeys(candidate.priors, 0.5))
    sampler = pyabc.ABCSMC(
        [pyabc.FunctionModel(partial(simulate, c), name=c.name) for c in spec.candidates],
        [prior(candidate) for candidate in spec.candidates],
        lambda x, _: x["d"],
        population_size=PARTICLES,
        eps=tolerance,
        sampler=pyabc.SingleCoreSampler(),
    )
    # Inside a checkout, pyABC would ask Git for the commit, which needs a recent Git.
    with tempfile.TemporaryDirectory() as folder, chdir(folder):
        sampler.new(f"sqlite:///{folder}/pyabc.db", {"d": 0.0})
        started = time.process_time()
        history = sampler.run(minimum_epsilon=EPSILON)
        seconds = time.process_time() - started
        weights = history.get_weighted_distances()["w"].to_numpy()
        shares = history.get_model_probabilities(history.max_t)["p"]
        models = {spec.candidates[m].name: share for m, share in shares.items()}
        return (
            int(history.total_nr_simulations),
            seconds,
            weights.sum() ** 2 / (weights @ weights),
            models,
        )


def completed_pyabc(*arguments, **options):
    """pyABC fails when a model is left with too few particles. Such runs are not charged to it."""
    for _ in range(10):
        try:
            return run_pyabc(*arguments, **options)
        except (AssertionError, np.linalg.LinAlgError) as error:
            print(f"pyABC failed, and starts again: {error}", flush=True)
    raise SystemExit("pyABC failed ten times running")


def show(label, proposals, seconds, ess, models):
    shares = "  ".join(f"{name} {share:.2f}" for name, share in models.items() if share >= 0.005)
    print(
        f"{label:<8}{proposals:>9,} proposals {seconds:7.1f} s  ESS {ess:4.0f}  {shares}",
        flush=True,
    )


def compare_scorings(results):
    """Pool each scoring's runs, and give the gap between them in Monte Carlo standard errors."""
    estimates = {}
    for scoring, runs in results.items():
        for name in ("DAC", "DACL", "SF"):
            models = [run["models"][name] for run in runs]
            found = {f"P({name})": [(m["probability"], m["standard_error"]) for m in models]}
            for parameter in models[0]["parameters"] if name != "SF" else ():
                fits = [each["parameters"][parameter] for each in models]
                found[f"{name} {parameter}"] = [
                    (each["mean"], each["standard_error"]) for each in fits
                ]
            for label, pairs in found.items():
                values, errors = np.transpose(pairs)
                pooled = values.mean(), np.linalg.norm(errors) / len(errors)
                estimates.setdefault(label, {})[scoring] = pooled
    for label, both in estimates.items():
        (fast, fast_error), (exact, exact_error) = both["fast"], both["exact"]
        print(
            f"{label:<11} fast {fast:.3f} ± {fast_error:.3f}, exact {exact:.3f} ± {exact_error:.3f}"
            f": {abs(fast - exact) / np.hypot(fast_error, exact_error):.1f} standard errors apart"
        )


def our_fit(path, genome_size, scoring, seed):
    """The whole command in an empty store, with its start-up and its audit."""
    options = {"genome-size": genome_size, "particles": PARTICLES, "epsilon": EPSILON, "seed": seed}
    options |= common.PUBLISHED | {"scoring": scoring, "workers": 1}
    with tempfile.TemporaryDirectory() as home:
        os.environ["SPECTRABC_HOME"] = home
        flags = (f"--{name}={value}" for name, value in options.items())
        run, _, seconds, _ = common.measured("fit", path, "--no-check", *flags)
    return run, seconds


def main():
    options = common.parser(__doc__)
    options.add_argument("store", type=Path)
    for name, count in {"pyabc": 1, "quick": 10, "fast": 10, "exact": 2}.items():
        options.add_argument(f"--{name}-runs", type=int, default=count)
    given = options.parse_args()
    logging.getLogger("ABC").setLevel(logging.ERROR)
    path, genome_size = common.species(given.folder, "hpylori")
    peer = partial(completed_pyabc, spectrabc.read_network(path), genome_size)
    common.warm_up()

    totals, results, yields = defaultdict(int), defaultdict(list), []
    for k in range(given.pyabc_runs):
        proposals, seconds, ess, models = common.kept(
            given.store, f"pyABC {k}", partial(peer, dense=True)
        )
        show("pyABC", proposals, seconds, ess, models)
        totals["pyABC"] += np.array([ess, seconds, proposals])
    for k in range(given.quick_runs):
        found = common.kept(given.store, f"pyABC quick {k}", partial(peer, dense=False))
        show("quick", *found)
        yields.append((found[2], found[0]))
    for scoring, runs in (("fast", given.fast_runs), ("exact", given.exact_runs)):
        for seed in range(runs):
            run, seconds = our_fit(path, genome_size, scoring, seed)
            models = {name: model["probability"] for name, model in run["models"].items()}
            results[scoring].append(run)
            show(scoring, run["simulations"], seconds, run["ess"], models)
            totals[scoring] += np.array([run["ess"], seconds, run["simulations"]])
    rates = {label: ess / seconds for label, (ess, seconds, _) in totals.items()}
    if yields:
        (ess, proposals), whole = np.sum(yields, axis=0), totals["pyABC"]
        rates["pyABC, at the quick runs' ESS a proposal"] = ess / proposals * whole[2] / whole[1]
    for label, rate in rates.items():
        print(f"{label}: {rate:.3f} effective samples a second, {rate / rates['pyABC']:.1f} x")
    if len(results) == 2:
        compare_scorings(results)


if __name__ == "__main__":
    main()
