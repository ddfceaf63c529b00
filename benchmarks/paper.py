"""Repeat the experiments of Thorne and Stumpf (2012), at the default settings and priors.

Fits are kept in STORE, so the same command goes on after any interruption. It ends by printing
the tables, and drawing the figures, of docs/validation.md. Every seed is its data set's number.
"""

from pathlib import Path

import common
import paper_findings

import spectrabc
from spectrabc_shared.problem.builtin_models import DEFAULT_MODELS
from spectrabc_shared.types import Observation
from spectrabc_worker.observation.schemes import observe

NODES, TRUTH = 5000, {"delta": 0.4, "alpha": 0.25, "p": 0.7, "m": 3.0}
SPECIES = {"hpylori": "H. pylori", "ecoli": "E. coli", "yeast": "yeast", "fly": "fly"}
WAYS = {
    "uniform": {"observation": "uniform"},
    "detected": {"observation": "detected"},
    "BJ": {"observation": "detected", "models": [*DEFAULT_MODELS, "BJ"]},
}


def known_network(seed, percent=100):
    """A DACR network, and the options that tell a fit how much of it was screened."""
    screened = NODES * percent // 100
    whole = spectrabc.simulate("DACR", NODES, TRUTH, seed=seed)
    sample = observe(whole, Observation("uniform", NODES, screened), seed)
    return sample, {"genome_size": NODES, "screened": screened, "seed": seed}


def experiments(folder):
    """Each fit's experiment, its label there, its network and its options."""
    for percent in (100, 75, 50, 25):
        sample, options = known_network(0, percent)
        yield "recovery", f"{percent}%", sample, options | {"models": ["DACR"]}
    for way, options in WAYS.items():
        for name, label in SPECIES.items():
            path, genome_size = common.species(folder, name)
            yield way, label, path, options | {"genome_size": genome_size, "seed": 0}
    for seed in range(10):
        yield "choice", str(seed), *known_network(seed)


def main():
    options = common.parser(__doc__)
    options.add_argument("store", type=Path, help="a folder for the fits and the figures")
    options.add_argument("--particles", type=int, default=250)
    options.add_argument("--workers", type=int)
    arguments = options.parse_args()
    runs = {}
    for experiment, label, network, settings in experiments(arguments.folder):
        name = f"{experiment} {label} {arguments.particles}"
        run = common.kept_fit(
            arguments.store,
            name,
            network,
            arguments.workers,
            particles=arguments.particles,
            check=False,
            **settings,
        )
        print(
            f"{name}: {run.outcome}, {run.simulations:,} proposals, {run.seconds:.0f} s; findings:",
            *(each.code for each in run.findings),
            flush=True,
        )
        runs.setdefault(experiment, {})[label] = run
    paper_findings.present(runs, TRUTH, arguments.store)


if __name__ == "__main__":
    main()
