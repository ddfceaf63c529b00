"""The expected cost of a fit, with no run started."""

from collections.abc import Iterator, Sequence
from typing import Unpack

from rich.console import RenderableType

from spectrabc.engines import Server, client_of
from spectrabc.engines.inline import run_stages
from spectrabc.engines.pool import plan_pool
from spectrabc.keywords import FilePath, FitKeywords, documented
from spectrabc.present.text.cost import cost_report
from spectrabc.readers import ReadOptions, read_network
from spectrabc.readers.config import fit_options
from spectrabc.results import Printed
from spectrabc_scheduler.jobs.cost import job
from spectrabc_scheduler.jobs.stages import JobFailedError
from spectrabc_shared.errors import InputError
from spectrabc_shared.jobs.cost import FitCost
from spectrabc_shared.problem.spec import FitRequest
from spectrabc_shared.protocol.tasks import TaskResult, TimedTask
lazy from spectrabc_worker.devices import open_backend
lazy from spectrabc_worker.tasks.dispatch import run_task


class FitPlan(Printed, FitCost, frozen=True):
    workers: int | None = None
    """Those of this machine. None for a server, whose workers are shared."""

    def __rich__(self) -> RenderableType:
        return cost_report(self, self.workers)


@documented(FitRequest, ReadOptions)
def plan_fit(
    network: object,
    *,
    config: FilePath | None = None,
    server: Server = None,
    workers: int | None = None,
    progress: bool = True,
    **options: Unpack[FitKeywords],
) -> FitPlan:
    """The expected time and memory of `fit` with these arguments, from a short pilot.

    With `server`, a URL or a `Client`, the pilot runs on its workers. Otherwise nothing is stored.
    """
    request, reading = fit_options(config, options, network)
    if client := client_of(server, workers=workers):
        return FitPlan(**dict(client.cost(network, request, reading, progress)))
    pool, observed = plan_pool(request.device, workers), read_network(network, **reading)
    spec = job.plan(None, observed.summary(), request)
    pool.check_memory(spec, observed)

    def run(tasks: Sequence[TimedTask]) -> Iterator[TaskResult]:
        return (run_task(task, open_backend(pool.kind)) for task in tasks)

    try:
        cost = run_stages(job.stages(spec, observed.reports), run, progress)
    except JobFailedError as error:
        raise InputError(str(error)) from None
    return FitPlan(**dict(cost), workers=pool.processes)
