"""Compare BJ with its paper's figures, and its cost with its events and with DAC.

    python benchmarks/banerjee_jost.py [--networks 100]

Costs are CPU time, with the two models taking turns on the same seeds.
"""

import argparse
import time

import numpy as np

import spectrabc
from spectrabc_shared.limits import MAX_EDGES
from spectrabc_shared.problem.builtin_models import BJ, DAC
from spectrabc_worker.growth.banerjee_jost import evolve
from spectrabc_worker.summaries.statistics import transitivity
from spectrabc_worker.summaries.structure import nullity

PAPER = np.array([712.97, 161.07, 43.69, 0.02793])
READINGS = {
    "BJ": {},
    "an edge is lost with chance delta, not from each end": {"delta": 0.000125},
    "no gain or loss of edges": {"delta": 0, "alpha1": 0, "alpha2": 0},
}
RATES = np.array([each.name not in ("delta_prime", "p_clink") for each in BJ.parameters])


def figures(n_networks):
    print("| giant component of 500 | edges | m1 | maximum degree | transitivity |")
    print("|---|---|---|---|---|\n| the paper |", " | ".join(f"{x:g}" for x in PAPER), "|")
    for name, values in READINGS.items():
        rows = []
        for seed in range(n_networks):
            edges = spectrabc.simulate("BJ", 500, values, seed=seed)
            hub = np.bincount(edges.reshape(-1)).max()
            rows.append([len(edges), nullity(edges, 500), hub, transitivity(edges, 500)])
        means, errors = np.mean(rows, axis=0), np.std(rows, axis=0, ddof=1) / np.sqrt(n_networks)
        cells = [
            f"{mean:.{places}f} ± {error:.{places}f} ({mean / paper - 1:+.1%})"
            for mean, error, paper, places in zip(means, errors, PAPER, (1, 1, 1, 4), strict=True)
        ]
        print(f"| {name} |", " | ".join(cells), "|")


def against_dac(n_networks, nodes=1589):
    sides = {
        "DAC": (DAC.load(), DAC),
        "BJ, as in a fit": (BJ.load(), BJ),
        "BJ until its giant component is so large": (BJ.load_simulate(), BJ),
    }
    seconds = dict.fromkeys(sides, 0.0)
    for seed in range(-1, n_networks):  # The first round compiles.
        for name, (grow, model) in sides.items():
            theta, started = np.array(model.theta({})), time.process_time()
            grow(nodes, theta, abs(seed), nodes**2 // 2)
            seconds[name] += (time.process_time() - started) * (seed >= 0)
    print(f"\n| {nodes:,} nodes, default parameters | ms | times DAC |\n|---|---|---|")
    for name, spent in seconds.items():
        print(f"| {name} | {1e3 * spent / n_networks:.2f} | {spent / seconds['DAC']:.1f} |")


def by_events(n_networks):
    print("\n| nodes | rates | events | ns an event |\n|---|---|---|---|")
    for nodes, scale in (500, 1), (1589, 1), (1589, 1e-6), (6532, 1), (20_000, 1):
        theta = np.array(BJ.theta({})) * np.where(RATES, scale, 1)
        seeds, started = range(max(2, n_networks * 500 // nodes)), time.process_time()
        events = [evolve(nodes, 0, theta, s, MAX_EDGES, 8 * nodes, 10**15)[3] for s in seeds]
        cost = 1e9 * (time.process_time() - started) / sum(events)
        print(f"| {nodes:,} | x {scale:g} | {np.mean(events):,.0f} | {cost:.0f} |")


def main():
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("--networks", type=int, default=100)
    n_networks = parser.parse_args().networks
    figures(n_networks)
    against_dac(n_networks)
    by_events(n_networks)


if __name__ == "__main__":
    main()
