"""How the scheduler plans and runs each kind of job that the shared package declares."""

from collections.abc import Callable
from typing import NamedTuple, cast

from pydantic import BaseModel
from sqlalchemy import Connection

from spectrabc_scheduler.jobs.calibrate.job import CalibrationJob
from spectrabc_scheduler.jobs.calibrate.planning import make_plan
from spectrabc_scheduler.jobs.checked_fit import CheckedFit
from spectrabc_scheduler.jobs.cost import job as cost
from spectrabc_scheduler.jobs.predict.job import PredictionJob
from spectrabc_scheduler.jobs.predict.planning import plan
from spectrabc_scheduler.jobs.spectrum import job as spectrum
from spectrabc_scheduler.jobs.stages import StagedJob
from spectrabc_scheduler.store.jobs import Lease
from spectrabc_shared.jobs.kinds import CALIBRATE, COST, FIT, PREDICT, SPECTRUM, JobKind
from spectrabc_shared.options import Options
from spectrabc_shared.problem.network import NetworkSummary
from spectrabc_shared.problem.resolving import resolve
from spectrabc_shared.results.run import Document, Run

# A planner resolves a request to the settings that are stored with the job.
type RunPlanner[Request: Options] = Callable[[Run, Request], BaseModel]
type NetworkPlanner[Request: Options] = Callable[[Connection, NetworkSummary, Request], BaseModel]
type JobFactory = Callable[[Lease], StagedJob]


class OnRun(NamedTuple):
    plan: RunPlanner[Options]
    job: JobFactory


class OnNetwork(NamedTuple):
    plan: NetworkPlanner[Options]
    job: JobFactory


# These two check a planner against its kind's request, which one table of all kinds cannot say.
def _on_run[Request: Options](
    kind: JobKind[Request, Document], plan: RunPlanner[Request], job: JobFactory
) -> tuple[str, OnRun]:
    return kind.name, OnRun(cast(RunPlanner[Options], plan), job)


def _on_network[Request: Options](
    kind: JobKind[Request, Document], plan: NetworkPlanner[Request], job: JobFactory
) -> tuple[str, OnNetwork]:
    return kind.name, OnNetwork(cast(NetworkPlanner[Options], plan), job)


IMPLEMENTATIONS = dict[str, OnRun | OnNetwork](
    [
        _on_network(FIT, lambda _, network, request: resolve(request, network), CheckedFit),
        _on_run(PREDICT, plan, PredictionJob),
        _on_run(CALIBRATE, make_plan, CalibrationJob),
        _on_network(SPECTRUM, spectrum.plan, spectrum.SpectraJob),
        _on_network(COST, cost.plan, cost.CostJob),
    ]
)
