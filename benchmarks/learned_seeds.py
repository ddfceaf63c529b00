"""How much default fits of one network differ between seeds, beside the errors that they state.

Each seed learns its own distance and stops at its own tolerance, so no long run can be the
reference, as it is in seeds.py. Each fit is compared with the mean of the others. Results are kept
in STORE.
"""

import argparse
from functools import partial
from pathlib import Path

import common
import numpy as np

NOTABLE = 0.05


def default_fit(path, **options):
    with common.inline_fit(path, whole=True, **options) as (run, _, _):
        return run.model_dump(mode="json")


def spread(label, found, key):
    values, errors = (np.array([each[k] for each in found]) for k in (key, "standard_error"))
    ratio = values.std(ddof=1) / np.sqrt(np.mean(errors**2))
    return (
        f"{label:<14} mean {values.mean():.5g}, from {values.min():.5g} to {values.max():.5g}; "
        f"SD {values.std(ddof=1):.3g}, {ratio:.1f} times the stated error"
    )


def main():
    options = argparse.ArgumentParser(description=__doc__)
    options.add_argument("file", type=Path)
    options.add_argument("genome_size", type=int)
    options.add_argument("store", type=Path)
    options.add_argument("--seeds", type=int, default=10)
    options.add_argument("--particles", type=int, default=1000)
    given = options.parse_args()
    fit = partial(default_fit, given.file, genome_size=given.genome_size, particles=given.particles)
    runs = [
        common.kept(given.store, f"{given.file.name} {given.particles} {k}", partial(fit, seed=k))
        for k in range(given.seeds)
    ]
    print("Winners:", *(run["winner"] for run in runs))
    print("Learner factors:", *(f"{run['generations'][-1]['learner_factor']:.1f}" for run in runs))
    means = {}
    for name in runs[0]["models"]:
        found = [run["models"][name] for run in runs]
        values, lower, upper = (
            np.array([each[k] for each in found]) for k in ("probability", "lower", "upper")
        )
        means[name], others = values.mean(), (values.sum() - values) / (len(runs) - 1)
        if means[name] >= NOTABLE:
            held = np.sum((lower <= others) & (others <= upper))
            print(f"{spread(name, found, 'probability')}; held by {held} of {len(runs)}")
    leader = max(means, key=means.get)
    for owners in ([run["models"][leader] for run in runs], [run["assay"] for run in runs]):
        for name in owners[0]["parameters"]:
            found = [each["parameters"][name] for each in owners]
            posterior = np.mean([each["sd"] for each in found])
            print(f"{spread(name, found, 'mean')}; posterior SD {posterior:.3g}")
    print(spread("interactions", [run["check"]["edges"] for run in runs], "mean"))


if __name__ == "__main__":
    main()
