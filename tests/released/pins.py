"""What the golden tests measure. `python -m tests.released.pins fits` pins the fits again.

Only integers are pinned, since the last bits of an eigenvalue differ between processors. Such a
bit changes an integer only if a random draw or a distance falls within rounding of a threshold.
"""

import hashlib
import json
import os
import sys
import tempfile
from pathlib import Path

import numpy as np

import spectrabc
from spectrabc_shared.problem.catalogue import find_model
from spectrabc_shared.types import Observation
from spectrabc_worker.observation.schemes import observe

HERE = Path(__file__).parent
NETWORK = HERE / "store" / "network.tsv"

GENOME_SIZE, SAMPLE_SIZE, SEED = 400, 120, 2012
SCHEMES = ("uniform", "detected", "giant")
PARAMETERS = {
    "DA": {"delta": 0.4, "alpha": 0.25},
    "DAC": {"delta": 0.4, "alpha": 0.25},
    "LPA": {"m": 2.5},
    "SF": {"m": 2.5, "omega": 1.0},
    "DACL": {"delta": 0.4, "alpha": 0.25, "p": 0.7, "m": 2.5},
    "DACR": {"delta": 0.4, "alpha": 0.25, "p": 0.7, "m": 2.5},
    "BJ": {
        "p_dup": 0.15,
        "delta_prime": 0.7,
        "p_clink": 8e-3,
        "p_add": 0.025,
        "delta": 25e-5,
        "alpha1": 8e-5,
        "alpha2": 2e-4,
    },
}
FITS = {
    "adjacency": {"particles": 30, "max_generations": 4},
    "laplacian": {"particles": 20, "max_generations": 3, "distance": "laplacian"},
    "exact": {"particles": 20, "max_generations": 3, "scoring": "exact", "repeats": 2},
}


def growth(model):
    """The network that `simulate` returns, the one that a fit grows, and the latter's samples."""
    spec, parameters = find_model(model), PARAMETERS[model]
    whole = spec.load()(GENOME_SIZE, np.array(spec.theta(parameters)), SEED, GENOME_SIZE**2).copy()
    networks = {"simulated": spectrabc.simulate(model, GENOME_SIZE, parameters, seed=SEED)}
    networks["whole"] = whole
    for scheme in SCHEMES:
        observation = Observation(scheme=scheme, genome_size=GENOME_SIZE, sample_size=SAMPLE_SIZE)
        networks[scheme] = observe(whole, observation, SEED)
    return {name: _digest(edges) for name, edges in networks.items()}


def _digest(edges):
    """The order of the edges counts, since the giant scheme's sample depends on it."""
    digest = hashlib.sha256(np.ascontiguousarray(edges, "<i4").tobytes()).hexdigest()
    return f"{len(edges)} edges, {digest[:16]}"


def fit(name):
    options = {"genome_size": 500, "seed": SEED, "device": "cpu", "check": False}
    options |= {"distance": "adjacency", "assay": "perfect"} | FITS[name]
    return accepted(spectrabc.fit(NETWORK, workers=1, progress=False, **options))


def accepted(run):
    """For each generation, the proposals that it took, and the model and seed of each particle."""
    return [
        {
            "simulations": generation.simulations,
            "accepted": " ".join(f"{each.model}:{each.seed}" for each in run.particles(number)),
        }
        for number, generation in enumerate(run.generations, 1)
    ]


def pinned(what):
    return json.loads((HERE / f"{what}.json").read_text())


if __name__ == "__main__":
    measure, cases = {"growth": (growth, PARAMETERS), "fits": (fit, FITS)}[sys.argv[1]]
    with tempfile.TemporaryDirectory() as os.environ["SPECTRABC_HOME"]:
        os.environ.pop("SPECTRABC_DATABASE_URL", None)
        found = {case: measure(case) for case in cases}
    (HERE / f"{sys.argv[1]}.json").write_text(json.dumps(found, indent=2) + "\n")
