"""The summary of a job's data under its distance, found once and then stored."""

from collections.abc import Generator

from spectrabc_scheduler.jobs.stages import Stage, TaskList
from spectrabc_scheduler.store import networks
from spectrabc_scheduler.store.jobs import Lease
from spectrabc_shared import limits
from spectrabc_shared.problem.distances import DISTANCES
from spectrabc_shared.problem.spec import Problem
from spectrabc_shared.protocol.tasks import ObserveTask, Summary
from spectrabc_shared.types import Device, Floats, Scoring


def observed_summary(
    lease: Lease, problem: Problem, device: Device, scoring: Scoring = "fast"
) -> Generator[Stage, None, Floats]:
    size, distance = problem.observation.sample_size, problem.distance
    network_id = lease.job.network_id
    # A user's distance has no version, so a stored summary might come from its earlier code.
    lasts = distance not in DISTANCES.added
    with lease.database.read() as connection:
        n_nodes = networks.summary(connection, network_id).nodes
        exact = limits.solves_data(n_nodes, scoring)
        key = f"{size} {'exact' if exact else 'fine'} {distance}"
        if lasts and (stored := networks.spectrum(connection, network_id, key)) is not None:
            return stored
        edges = networks.edges(connection, network_id)
    task = ObserveTask(edges=edges, n_nodes=size, distance=distance, exact=exact, device=device)
    (summary,) = yield from TaskList("spectrum", [task]).run()
    assert isinstance(summary, Summary)
    if not lasts:
        return summary.values
    with lease.write() as connection:
        return networks.add_spectrum(connection, network_id, key, summary.values)
