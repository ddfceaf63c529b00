"""Whole networks from a run's posterior, as files."""

import csv
from pathlib import Path

import numpy as np

from spectrabc.documents.files import drafting, write_edges, writing
from spectrabc.documents.frames import resample
from spectrabc.engines import Server, engine
from spectrabc.keywords import FilePath
from spectrabc.readers.paths import user_path
from spectrabc_scheduler.jobs.predict.planning import require_regrowable
from spectrabc_shared.errors import InputError
from spectrabc_shared.results.run import Run, require_posterior, starting_epsilon
from spectrabc_worker.loading import load_experiment

_MOST_NETWORKS = 10_000
_INDEX = "networks.csv"


def regrow(
    run: str | Run, folder: FilePath, *, networks: int = 20, server: Server = None
) -> list[Path]:
    """Write equally probable whole networks from a run's posterior, and return their files.

    Each is the network behind an accepted simulation, as two tab-separated columns of node
    numbers. `networks.csv` gives each file's model and parameters. The folder must be new or empty.
    They are grown in this process, even for a server's run.
    """
    if not 1 <= networks <= _MOST_NETWORKS:
        raise InputError(f"networks: must be from 1 to {_MOST_NETWORKS:,}, not {networks}")
    place, found = user_path(folder), engine(server, run=run).show(run)
    require_posterior(found)
    require_regrowable(found)
    spec, particles = found.provenance.settings, found.particles()
    problem, models = spec.problem(found.provenance.network.edges), spec.joint_candidates()
    fewest, most = problem.allowed_edges(starting_epsilon(found.generations))
    experiment, names = load_experiment(problem, most), [each.name for each in models]
    chosen = resample([each.weight for each in particles], networks, spec.seed)
    with writing(place):
        place.mkdir(parents=True, exist_ok=True)
        if any(place.iterdir()):
            raise InputError(f"{place} is not empty. Give a new folder.")
    files: list[Path] = []
    rows = []
    for number, particle in enumerate((particles[row] for row in chosen), 1):
        model, seed = names.index(particle.model), particle.seed + particle.repeat
        theta = np.array([particle.parameters[name] for name in models[model].priors])
        whole, sample = experiment.run(model, theta, seed)
        if whole is None or sample is None or not fewest <= len(sample) <= most:
            for file in files:
                file.unlink()
            raise InputError(f"{particle.model} no longer grows the networks that it grew then.")
        files.append(place / f"network-{number:0{len(str(networks))}}.tsv")
        write_edges(files[-1], whole)
        own = {"file": files[-1].name, "model": particle.model, "seed": seed, "edges": len(whole)}
        # A parameter that is named like one of these columns must not replace it.
        rows.append(own | {f"{n}_" if n in own else n: v for n, v in particle.parameters.items()})
    with drafting(place / _INDEX) as draft, draft.open("w", newline="") as index:
        writer = csv.DictWriter(index, dict.fromkeys(name for row in rows for name in row))
        writer.writeheader()
        writer.writerows(rows)
    return files
