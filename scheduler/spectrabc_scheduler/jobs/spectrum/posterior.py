"""The draws from a run's posterior that are laid over a network."""

import numpy as np
from sqlalchemy import Connection

from spectrabc_scheduler.jobs.fit.document import document
from spectrabc_scheduler.jobs.predict.planning import require_regrowable
from spectrabc_scheduler.store import generations, jobs
from spectrabc_shared.errors import InputError
from spectrabc_shared.jobs.spectra import PosteriorOverlay, SpectraRequest
from spectrabc_shared.problem.network import NetworkSummary
from spectrabc_shared.results.run import require_posterior, starting_epsilon


def posterior_overlay(
    connection: Connection, network: NetworkSummary, request: SpectraRequest
) -> PosteriorOverlay | None:
    if request.run is None:
        return None
    run = document(connection, jobs.get(connection, request.run))
    require_posterior(run)
    if run.provenance.network.screens:
        raise InputError(
            f"Run {run.id} fitted several screens together, so its samples are not those of one "
            "file. Its prediction lays their spectra over those of the screens' union."
        )
    require_regrowable(run)
    found = generations.population(connection, run.id, len(run.generations))
    rng = np.random.default_rng(request.seed)
    rows = rng.choice(len(found.weight), request.realisations, p=found.weight)
    fitted = run.provenance.network
    return PosteriorOverlay(
        run_id=run.id,
        same_network=(fitted.nodes, fitted.edges) == (network.nodes, network.edges),
        problem=run.provenance.settings.problem(fitted.edges),
        epsilon=starting_epsilon(run.generations),
        model=found.model[rows].tolist(),
        theta=found.theta[rows].tolist(),
    )
