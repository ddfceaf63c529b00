"""Time `spectrum` against NetworkX on yeast, and measure the error of estimated curves.

    python benchmarks/spectrum.py FOLDER [--repeats 3] [--only speed error]

Both sides get one thread. They alternate, and the median is reported. NetworkX is handed the giant
component and finds only its eigenvalues; spectrabc reads the file and gives the whole answer.
"""

import statistics
import subprocess
import sys
import time

from common import parser, species

# isort: split
import networkx as nx
import numpy as np

import spectrabc


def timed(function):
    started = time.perf_counter()
    result = function()
    return time.perf_counter() - started, result


def speed(path, repeats):
    graph = nx.Graph(spectrabc.read_network(path, giant_component=True).edges.tolist())
    command = [sys.executable, "-m", "spectrabc", "spectrum", str(path), "--json"]
    sides = {
        "networkx.normalized_laplacian_spectrum": lambda: nx.normalized_laplacian_spectrum(graph),
        "spectrabc.spectrum": lambda: spectrabc.spectrum(path, progress=False),
        "the command, start-up included": lambda: subprocess.check_output(command),
        "with estimated eigenvalues": lambda: spectrabc.spectrum(
            path, eigenvalues="estimated", progress=False
        ),
    }
    rounds = [[timed(side) for side in sides.values()] for _ in range(repeats)]
    medians = [statistics.median(s for s, _ in runs) for runs in zip(*rounds, strict=True)]
    print(f"| {len(graph):,} nodes | seconds | speed-up |\n|---|---|---|")
    for name, seconds in zip(sides, medians, strict=True):
        print(f"| {name} | {seconds:.2f} | {medians[0] / seconds:.1f} |")
    theirs, exact, _, estimated = (result for _, result in rounds[0])
    for name, found in ("exact", exact), ("estimated", estimated):
        gap = np.abs(found.eigenvalues - theirs).max()
        print(f"Largest error of an {name} eigenvalue: {gap:.1e}")
    print(
        f"Largest error of the estimated curve: {curve_error(estimated, exact):.2%} of its peak\n"
    )


def curve_error(estimated, exact):
    return np.abs(np.subtract(estimated.curve, exact.curve)).max() / max(exact.curve)


def error(path):
    options = {"models": "DAC,DACL,BJ,null", "progress": False}
    exact = spectrabc.spectrum(path, eigenvalues="exact", **options)
    print(f"| at {exact.nodes:,} nodes | largest error of the mean curve, of its peak |\n|---|---|")
    for ours, truth in zip(spectrabc.spectrum(path, **options).models, exact.models, strict=True):
        print(f"| {ours.label} | {curve_error(ours, truth):.2%} |")


def main():
    options = parser(__doc__.partition("\n")[0])
    options.add_argument("--repeats", type=int, default=3)
    options.add_argument(
        "--only", nargs="+", choices=["speed", "error"], default=["speed", "error"]
    )
    arguments = options.parse_args()
    small, _ = species(arguments.folder, "hpylori")
    for eigenvalues in "exact", "estimated":  # Compile the kernels.
        spectrabc.spectrum(small, eigenvalues=eigenvalues, progress=False)
    if "speed" in arguments.only:
        speed(species(arguments.folder, "yeast")[0], arguments.repeats)
    if "error" in arguments.only:
        error(small)


if __name__ == "__main__":
    main()
