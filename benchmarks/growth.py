"""The CPU time that each model takes to grow an edge, from 10 thousand to a million edges.

    python benchmarks/growth.py [--rounds 7] [--models DACR BJ]

Networks get larger in two ways: with more nodes at the default parameters, and with more edges
among 6,500 nodes. BJ is only made denser, since with more nodes its events grow as their square:
banerjee_jost.py times those. The sizes take turns, and each figure is the best of its rounds.
The last row is the machine's cost of one random read, in as much memory as such a network takes.
"""

import argparse
import time

import numba
import numpy as np

from spectrabc_shared.problem.catalogue import catalogue

SIZES, NODES = (10**4, 10**5, 10**6), 6500
BJ_EDGES = 1.28e7  # Among 6,500 nodes, for each unit of alpha2.


def nanoseconds_an_edge(grow, nodes, theta, size, repeats):
    """As in a fit, the limit on edges is not far above their number."""
    started = time.process_time()
    edges = sum(len(grow(nodes, theta, 1 + seed, 3 * size // 2)) for seed in range(repeats))
    return 1e9 * (time.process_time() - started) / edges


@numba.njit
def follow(successors, steps):
    place = 0
    for _ in range(steps):
        place = successors[place]
    return place


def nanoseconds_a_read(size, steps=10**6):
    order = np.random.default_rng(0).permutation(4 * size)  # An edge takes four int32 values.
    successors = np.empty(len(order), np.int32)
    successors[order] = np.roll(order, 1)
    follow(successors, steps)
    started = time.process_time()
    follow(successors, steps)
    return 1e9 * (time.process_time() - started) / steps


def show(model, way, rounds):
    costs = np.min(rounds, axis=0)
    cells = " | ".join(f"{cost:.1f}" for cost in costs)
    print(f"| {model} | {way} | {cells} | {max(costs) / min(costs):.1f} |", flush=True)


def reaching(size, edges_at, low, high):
    """By bisection, the value at which the first seed's network has `size` edges."""
    for _ in range(14):
        middle = np.sqrt(low * high)
        low, high = (middle, high) if edges_at(middle) < size else (low, middle)
    return high


def more_nodes(model, size):
    grow, theta = model.load(), np.array(model.theta({}))
    return int(reaching(size, lambda n: len(grow(int(n), theta, 1, size)), 100, 2 * 10**6)), theta


def denser(model, size):
    if model.name == "BJ":
        return NODES, np.array(model.theta({"alpha2": size / BJ_EDGES}))
    grow, by_m = model.load(), "m" in [each.name for each in model.parameters]

    def theta(x):
        return np.array(model.theta({"m": x} if by_m else {"delta": 1 - x}))

    limits = (0.01, 500) if by_m else (0.05, 1)
    return NODES, theta(reaching(size, lambda x: len(grow(NODES, theta(x), 1, size)), *limits))


def main():
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("--rounds", type=int, default=7)
    parser.add_argument("--models", nargs="+", default=list(catalogue()))
    arguments = parser.parse_args()
    print("| Model | Larger by | ns an edge at 10⁴ | 10⁵ | 10⁶ | Most over least |")
    for model in map(catalogue().__getitem__, arguments.models):
        ways = {"density": denser} | ({} if model.name == "BJ" else {"nodes": more_nodes})
        edges_a_round = 10**5 if model.name == "BJ" else 10**6
        for name, way in ways.items():
            cases = [(*way(model, size), size, max(1, edges_a_round // size)) for size in SIZES]
            rounds = [
                [nanoseconds_an_edge(model.load(), *case) for case in cases]
                for _ in range(arguments.rounds)
            ]
            show(model.name, name, rounds)
    show("A read", "", [list(map(nanoseconds_a_read, SIZES)) for _ in range(arguments.rounds)])


if __name__ == "__main__":
    main()
