"""Fits at epsilon 0 beside the exact posterior, from every growth history of five proteins."""

import argparse
import sys
from pathlib import Path

import common
import numpy as np

sys.path.insert(0, str(Path(__file__).parents[1]))

from tests.calibration import exact


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--particles", type=int, default=30_000)
    particles, gaps = parser.parse_args().particles, []
    for seed, (case, (edges, scheme, distance)) in enumerate(exact.CASES.items()):
        options = {"observation": scheme, "distance": distance, "epsilon": 0, "seed": seed}
        run, _ = common.fresh_fit(
            edges, genome_size=exact.GENOME_SIZE, particles=particles, workers=1, **options
        )
        probabilities, moments = exact.posterior(edges, scheme, 4, distance)
        print(f"{case}, {scheme}, {distance}")
        for name, p in probabilities.items():
            found = run.models[name]
            gaps.append((found.probability - p) / found.standard_error)
            print(f"  {name:5} {p:.3f}  {found.probability:.3f} ± {found.standard_error:.3f}")
        for (model, name), (mean, _) in moments.items():
            found = run.models[model].parameters[name]
            gaps.append((found.mean - mean) / found.standard_error)
    print(
        f"{len(gaps)} probabilities and means are off by {np.sqrt(np.mean(np.square(gaps))):.2f} "
        f"standard errors in root mean square, and by {np.abs(gaps).max():.1f} at most."
    )


if __name__ == "__main__":
    main()
