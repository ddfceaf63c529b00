"""A fit's expected cost as a job. The pilot is short, so a stopped one starts again."""

from collections.abc import Generator

from sqlalchemy import Connection

from spectrabc_scheduler.jobs.cost.extrapolation import expected_cost
from spectrabc_scheduler.jobs.cost.pilot import Pilot
from spectrabc_scheduler.jobs.stages import Ending, Stage, TaskList
from spectrabc_scheduler.store import networks
from spectrabc_scheduler.store.jobs import Lease
from spectrabc_shared.jobs.cost import FitCost
from spectrabc_shared.problem.network import NetworkSummary
from spectrabc_shared.problem.resolving import resolve
from spectrabc_shared.problem.spec import FitRequest, RunSpec
from spectrabc_shared.protocol.tasks import TimedTask
from spectrabc_shared.types import Edges


def plan(_: Connection | None, network: NetworkSummary, request: FitRequest) -> RunSpec:
    """The seed is fixed, so that the same request finds the same job."""
    return resolve(request.model_copy(update={"seed": request.seed or 0}), network)


def stages(spec: RunSpec, edges: Edges) -> Generator[TaskList[TimedTask], None, FitCost]:
    return expected_cost(spec, (yield from Pilot(spec, edges).stages()))


class CostJob:
    def __init__(self, lease: Lease):
        self._lease, self._spec = lease, RunSpec.model_validate_json(lease.job.spec)
        self.device = self._spec.device
        self.max_time: float | None = None

    def stages(self) -> Generator[Stage, None, Ending]:
        with self._lease.database.read() as connection:
            edges = networks.edges(connection, self._lease.job.network_id)
        return Ending(result=(yield from stages(self._spec, edges)))
