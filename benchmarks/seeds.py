"""Whether the intervals of the models' probabilities hold, over many seeds, against a long run.

In each case the leading model changes on the way, or several stay close to the end. Results are
kept in STORE, so the same command goes on after any interruption.
"""

from functools import partial
from pathlib import Path

import common
import numpy as np

import spectrabc

REFERENCE_PARTICLES, NOTABLE = 5000, 0.05


def thinned(model, nodes, values, seed):
    """A network of which a random half is kept, and which so fits no model exactly."""
    return spectrabc.simulate(model, nodes, values | {"sensitivity": 0.5}, seed=seed)


def posterior(network, **options):
    with common.inline_fit(network, **common.PUBLISHED, **options) as (run, seconds, _):
        return run.model_dump(mode="json", include={"models", "generations"}) | {"cpu": seconds}


def main():
    options = common.parser(__doc__)
    options.add_argument("store", type=Path)
    options.add_argument("--seeds", type=int, default=20)
    arguments = options.parse_args()
    cases = {
        "small": (thinned("DACR", 250, {"delta": 0.3, "p": 0.8}, 0), 250, 8.0),
        "hpylori": (*common.species(arguments.folder, "hpylori"), 50.0),
        # This is the first seed that gives about 1,800 edges, the size that the epsilon suits.
        "thinned": (thinned("DAC", 800, {"delta": 0.4, "alpha": 0.25}, 3), 800, 6.5),
    }
    for case, (network, genome_size, epsilon) in cases.items():

        def fit(particles, seed, case=case, network=network, size=genome_size, epsilon=epsilon):
            settings = {"genome_size": size, "epsilon": epsilon, "particles": particles}
            compute = partial(posterior, network, seed=seed, **settings)
            return common.kept(arguments.store, f"{case} {particles} {seed}", compute)

        reference = fit(REFERENCE_PARTICLES, 1000)
        for particles in (100, 1000):
            fits = [fit(particles, seed)["models"] for seed in range(arguments.seeds)]
            surest = max(model["lower"] for each in fits for model in each.values())
            print(f"{case}, {particles} particles: the highest lower limit is {surest:.2f}")
            for name, truth in reference["models"].items():
                if truth["probability"] >= NOTABLE:
                    least = min(g["models"][name]["probability"] for g in reference["generations"])
                    lower, upper = (
                        np.array([f[name][k] for f in fits]) for k in ("lower", "upper")
                    )
                    held = np.sum((lower <= truth["probability"]) & (truth["probability"] <= upper))
                    print(
                        f"  {name:<5} {truth['probability']:.3f} ± {truth['standard_error']:.3f} "
                        f"(least {least:.3f}): held by {held} of {len(fits)}, "
                        f"median width {np.median(upper - lower):.2f}",
                        flush=True,
                    )


if __name__ == "__main__":
    main()
