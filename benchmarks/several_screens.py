"""Several screens fitted together: on simulated sets, and on the four maps of yeast.

`sets` fits simulated sets of two to four screens, and the first screen of each by itself. The two
have different default priors of sensitivity, so they are also compared under two common ones.
`left-out` fits three of the yeast maps, and predicts their overlap with the fourth.
Every fit runs on one core, and its result is kept in STORE.
"""

import argparse
import sys
from collections import Counter
from functools import partial
from itertools import combinations
from pathlib import Path

import common
import numpy as np
from scipy import stats

import spectrabc
from spectrabc_scheduler.smc.population import weighted_interval
from spectrabc_scheduler.store import generations
from spectrabc_shared.problem.builtin_models import DEFAULT_MODELS
from spectrabc_shared.problem.observation import joint_assay
from spectrabc_shared.problem.priors import parse_prior
from spectrabc_shared.problem.resolving import resolve
from spectrabc_shared.problem.screens import SHARED
from spectrabc_shared.problem.spec import FitRequest
from spectrabc_worker.loading import load_experiment
from spectrabc_worker.observation import joint

ROOT = Path(__file__).parents[1]
sys.path.insert(0, str(ROOT))
from tests.worker import plain_screens  # noqa: E402

YEAST, YEAST_GENOME = sorted((ROOT / "examples" / "yeast").glob("*.tsv")), 5900
GENOME, SIZES = 1500, (200, 1500)
DRAWS_EACH, PROTEIN_SLACK = 100, 1.1
FROM_A_TENTH = {"sensitivity": "loguniform(0.1, 1)"}
FROM_A_THOUSANDTH = {"sensitivity": "loguniform(0.001, 1)"}
COMPARED = {
    "the defaults": ("Together", "One screen"),
    "both from 10%": ("Together, from 10%", "One, from 10%"),
    "both from 0.1%": ("Together", "One, from 0.1%"),
}


def own_parameters(rng):
    """One screen's, from the default priors."""
    parameters = joint_assay(1).parameters[len(SHARED) :]
    return [float(parse_prior(each.prior).quantile(rng.random(1))[0]) for each in parameters]


def simulated_set(number):
    """Every six sets have each number of screens, with and without shared detectability.

    The network and the assays come from the default priors, and the sensitivities from the range
    of two-hybrid screens. A set is drawn again if its sizes are out of range, or if it is refused.
    """
    rng, count, shares = np.random.default_rng(number), 2 + number % 3, number % 2
    any_data = spectrabc.read_network(spectrabc.simulate("DAC", 300, seed=0)).summary()
    spec = resolve(FitRequest(genome_size=GENOME), any_data)
    experiment, refused = load_experiment(spec.problem(any_data.edges), 0), 0
    while True:
        model = rng.integers(len(DEFAULT_MODELS))
        theta = [p.quantile(rng.random(1))[0] for p in spec.candidates[model].priors.values()]
        if (whole := experiment.grow(model, np.array(theta), int(rng.integers(2**31)))) is None:
            continue
        shared = shares * rng.uniform(0.5, 4), rng.random()
        assays = [(rng.uniform(0.1, 0.25), own_parameters(rng)) for _ in range(count)]
        screens = plain_screens.simulate(whole, GENOME, shared, assays, rng)
        if all(SIZES[0] <= len(each) <= SIZES[1] for each in screens):
            try:
                spectrabc.read_network(screens)
            except spectrabc.InputError:
                refused += 1
                continue
            known = {"truth": len(whole), "spread": shared[0], "refused": refused}
            return screens, known | {"sensitivity": [each[0] for each in assays]}


def capture_recapture(screens):
    """Lincoln and Petersen's estimate over all pairs, and Chao's (1987), with 95% intervals."""
    pairs = list(combinations(map(set, screens), 2))
    shared = sum(len(a & b) for a, b in pairs)
    plain, factor = sum(len(a) * len(b) for a, b in pairs) / shared, np.exp(1.96 / shared**0.5)
    times = Counter(Counter(pair for each in screens for pair in each).values())
    ratio, part = times[1] / max(times[2], 1), 1 - 1 / len(screens)
    unseen = part * times[1] * ratio / 2
    variance = times[2] * ratio**2 * (part / 2 + part**2 * ratio + part**2 * ratio**2 / 4)
    spread = np.exp(1.96 * np.sqrt(np.log1p(variance / unseen**2)))
    return {
        "Lincoln-Petersen": [plain, plain / factor, plain * factor],
        "Chao": [times.total() + unseen * each for each in (1, 1 / spread, spread)],
    }


def whole_fit(network, **options):
    with common.inline_fit(network, whole=True, **options) as (run, seconds, _):
        return run.model_dump(mode="json") | {"cpu": seconds}


def size_of(run):
    return [run["check"]["edges"][key] for key in ("median", "lower", "upper")]


def sets(store, particles, count):
    rows = []
    for number in range(count):
        screens, known = simulated_set(number)
        fit = partial(whole_fit, genome_size=GENOME, particles=particles, seed=number)
        ways = {
            "Together": partial(fit, screens),
            "One screen": partial(fit, screens[0]),
            "Together, from 10%": partial(fit, screens, priors=FROM_A_TENTH),
            "One, from 10%": partial(fit, screens[0], priors=FROM_A_TENTH),
            "One, from 0.1%": partial(fit, screens[0], priors=FROM_A_THOUSANDTH),
        }
        runs = {
            way: common.kept(store, f"set {number} {particles} {way}", make)
            for way, make in ways.items()
        }
        sizes = {way: size_of(run) for way, run in runs.items()}
        rows.append(known | {"run": runs["Together"], "sizes": sizes | capture_recapture(screens)})
        found = {way: np.round(each).tolist() for way, each in sizes.items()}
        seconds = [round(run["cpu"]) for run in runs.values()]
        print(number, known["truth"], found, seconds, flush=True)
    groups = {f"{k} screens": [r for r in rows if len(r["sensitivity"]) == k] for k in (2, 3, 4)}
    groups["independent"] = [row for row in rows if not row["spread"]]
    groups["shared detectability"] = [row for row in rows if row["spread"]]
    for name, group in {**groups, "all": rows}.items():
        print(f"{name}: {len(group)} sets")
        truth, widths = np.array([row["truth"] for row in group]), {}
        for way in rows[0]["sizes"]:
            middle, lower, upper = np.transpose([row["sizes"][way] for row in group])
            widths[way], errors = np.log(upper / lower), np.log(middle / truth)
            print(
                f"  {way:<18} held {np.sum((lower <= truth) & (truth <= upper))}, a factor of "
                f"{np.exp(np.median(widths[way])):.2f} wide, estimate over truth "
                f"{np.exp(np.median(errors)):.2f}, RMS log error {np.mean(errors**2) ** 0.5:.2f}"
            )
        for priors, (several, one) in COMPARED.items():
            ratios = widths[several] / widths[one]
            lower, upper = stats.quantile_test(ratios).confidence_interval()
            print(
                f"  ratio of log widths, with {priors}: "
                f"{np.median(ratios):.2f} (95%: {lower:.2f} to {upper:.2f})"
            )
    held = [
        screen["sensitivity"]["lower"] <= truth <= screen["sensitivity"]["upper"]
        for row in rows
        for screen, truth in zip(row["run"]["check"]["screens"], row["sensitivity"], strict=True)
    ]
    spreads = [row["run"]["assay"]["parameters"]["detectability_spread"] for row in rows]
    within = [s["lower"] <= r["spread"] <= s["upper"] for s, r in zip(spreads, rows, strict=True)]
    print(f"Held: sensitivity {sum(held)} of {len(held)}, detectability_spread {sum(within)}")
    print(f"Verdicts: {Counter(row['run']['check']['fits'] for row in rows)}")
    print(f"Sets refused, and drawn again: {sum(row['refused'] for row in rows)}")


def named_pairs(file):
    network = spectrabc.read_network(file)
    return [(network.names[u], network.names[v]) for u, v in network.edges]


def predicted_overlap(left, particles):
    """Screen each particle's network once more, with the assay drawn from its prior.

    The new screen has the interactions of the one left out, and its proteins within a tenth.
    """
    others, target = [file for file in YEAST if file != left], spectrabc.read_network(left)
    options = {"genome_size": YEAST_GENOME, "particles": particles, "seed": 0}
    with common.inline_fit(others, whole=True, **options) as (run, _, database):  # noqa: SIM117
        with database.read() as connection:
            found = generations.population(connection, run.id, len(run.generations))
    problem, rng = run.provenance.settings.problem(1), np.random.default_rng(0)
    experiment, overlaps, weights = load_experiment(problem, 0), [], []
    for model, theta, seed, weight in zip(
        found.model, found.theta, found.seed.tolist(), found.weight, strict=True
    ):
        whole, pooled = experiment.run(model, theta, seed)
        shared = theta[problem.models[model].n_parameters :][: len(SHARED)]
        assays = np.concatenate([shared, *(own_parameters(rng) for _ in range(DRAWS_EACH))])
        screening, known = joint.Screening(whole, YEAST_GENOME, assays, seed), pooled[:, :2]
        for k in range(DRAWS_EACH):
            new = screening.run(k, target.n_edges, len(others) + k).reports
            ratio = len(np.unique(new)) / target.n_nodes
            if len(new) == target.n_edges and 1 / PROTEIN_SLACK <= ratio <= PROTEIN_SLACK:
                overlaps.append(len(known) + len(new) - len(joint.pool([known, new])))
                weights.append(weight)
    overlaps, weights = np.array(overlaps), np.array(weights)
    return {
        "observed": len({*named_pairs(left)} & {p for file in others for p in named_pairs(file)}),
        "median": weighted_interval(overlaps, weights, 0)[0],
        "interval": weighted_interval(overlaps, weights),
        "draws": len(overlaps),
        "size": size_of(run.model_dump()),
        "fits": run.check.fits,
    }


def left_out(store, particles):
    print("All four:", capture_recapture([named_pairs(file) for file in YEAST]))
    for file in YEAST:
        label = f"without {file.stem} {particles}"
        print(
            label,
            common.kept(store, label, partial(predicted_overlap, file, particles)),
            flush=True,
        )


def main():
    options = argparse.ArgumentParser(description=__doc__)
    options.add_argument("mode", choices=["sets", "left-out"])
    options.add_argument("store", type=Path)
    options.add_argument("--particles", type=int, default=1000)
    options.add_argument("--sets", type=int, default=42)
    given = options.parse_args()
    modes = {"sets": partial(sets, count=given.sets), "left-out": left_out}
    modes[given.mode](given.store, given.particles)


if __name__ == "__main__":
    main()
