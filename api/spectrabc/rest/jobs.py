"""Routes for the jobs that describe a run or a network."""

from typing import Annotated

from fastapi import APIRouter, Path, Response

from spectrabc.rest.quota import WITHIN_QUOTA
from spectrabc.rest.wire import Service, problems
from spectrabc_scheduler.jobs import analyses
from spectrabc_scheduler.jobs.calibrate.planning import make_plan
from spectrabc_scheduler.jobs.fit import runs
from spectrabc_shared.jobs.calibration import CalibrationPlan, CalibrationRequest
from spectrabc_shared.jobs.kinds import ANALYSES, Job, JobKind
from spectrabc_shared.options import Options
from spectrabc_shared.results.run import Document

router = APIRouter(tags=["Jobs"])

_REFUSALS = problems(400, 404, 409, 413)


def _add_route(kind: JobKind[Options, Document]) -> None:
    def submit(
        subject: Annotated[str, Path(alias=f"{kind.subject}_id")],
        service: Service,
        response: Response,
        request: Options | None = None,
    ) -> Job:
        request = request or kind.request.parse({})
        job = analyses.submit(service.database, kind.name, subject, request)
        service.wake()
        response.headers["Location"] = f"/api/v1/jobs/{job.id}"
        return job

    submit.__annotations__["request"] = kind.request | None
    router.post(
        f"/{kind.subject}s/{{{kind.subject}_id}}/{kind.route}",
        name=f"submit_{kind.route.removesuffix('s')}",
        description=f"{kind.description} The same request finds the same job, and resumes it.",
        status_code=202,
        responses=_REFUSALS,
        dependencies=WITHIN_QUOTA,
    )(submit)


for _kind in ANALYSES:
    _add_route(_kind)


@router.post("/runs/{run_id}/calibrations/plan", responses=_REFUSALS)
def plan_calibration(
    run_id: str, service: Service, request: CalibrationRequest | None = None
) -> CalibrationPlan:
    """The settings and the expected cost of a calibration, with nothing started."""
    return make_plan(runs.get(service.database, run_id), request or CalibrationRequest.parse({}))


@router.get("/runs/{run_id}/jobs", responses=problems(404))
def list_jobs(run_id: str, service: Service) -> list[Job]:
    """The predictions and calibrations of the run's present posterior, newest first."""
    return analyses.of_run(service.database, run_id)


@router.get("/jobs/{job_id}", responses=problems(404))
def get_job(job_id: str, service: Service) -> Job:
    """A job's status, progress and result. A fit's job has the id of its run."""
    return analyses.get(service.database, job_id)


@router.post("/jobs/{job_id}/cancel", responses=problems(404, 409))
def cancel_job(job_id: str, service: Service) -> Job:
    """Stop a job. Submitting it again goes on with it."""
    return analyses.cancel(service.database, job_id)
