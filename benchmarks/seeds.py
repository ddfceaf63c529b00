"""Whether the reported Monte Carlo errors are true: H. pylori to epsilon 30, over many seeds.

Fits are kept in STORE, so the same command goes on after any interruption.
"""

from pathlib import Path

import common
import numpy as np


def main():
    options = common.parser(__doc__)
    options.add_argument("store", type=Path)
    options.add_argument("--seeds", type=int, default=20)
    options.add_argument("--workers", type=int)
    arguments = options.parse_args()
    path, genome_size = common.species(arguments.folder, "hpylori")
    runs = []
    for seed in range(arguments.seeds):
        settings = {"genome_size": genome_size, "epsilon": 30, "seed": seed}
        run = common.kept_fit(arguments.store, f"seed {seed}", path, arguments.workers, **settings)
        shares = (f"{name} {m.probability:.3f}" for name, m in run.models.items() if m.particles)
        print(seed, f"{run.simulations:,} proposals, ESS {run.ess:.0f}", *shares, flush=True)
        runs.append(run)
    print("Model   Mean     SD  Reported error: mean, least, most")
    for name in runs[0].models:
        chances, errors = np.transpose(
            [(run.models[name].probability, run.models[name].standard_error) for run in runs]
        )
        print(
            f"{name:<6}{chances.mean():6.3f} {chances.std(ddof=1):6.3f} "
            f"{errors.mean():6.3f} {errors.min():6.3f} {errors.max():6.3f}"
        )


if __name__ == "__main__":
    main()
