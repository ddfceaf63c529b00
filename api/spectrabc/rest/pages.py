"""Routes for people: the dashboard's shell, and the report."""

import mimetypes
from functools import partial
from typing import Annotated, get_args

from fastapi import APIRouter, Query, Request, Response
from fastapi.responses import HTMLResponse
from starlette.staticfiles import StaticFiles
from starlette.types import Scope

from spectrabc.present.pages import vega
from spectrabc.present.pages.report import report_html
from spectrabc.present.pages.templating import ASSETS, render
from spectrabc.present.run_view import RunView
from spectrabc.readers.options import Format
from spectrabc.rest.downloads import download
from spectrabc.rest.guard import ASSETS_PATH
from spectrabc.rest.wire import Service, problems
from spectrabc_scheduler.jobs import analyses
from spectrabc_scheduler.jobs.fit import runs
from spectrabc_shared import limits
from spectrabc_shared.jobs.calibration import CalibrationRequest
from spectrabc_shared.problem.spec import FitRequest

router = APIRouter(tags=["Runs"])
public = APIRouter(include_in_schema=False)

_POLICY = (
    "default-src 'none'; script-src 'self'; style-src 'self'; connect-src 'self'; "
    "img-src 'self' data: blob:; base-uri 'none'; form-action 'none'; frame-ancestors 'none'"
)
_HTML = {200: {"content": {"text/html": {"schema": {"type": "string"}}}}}


class Assets(StaticFiles):
    def __init__(self) -> None:
        super().__init__(directory=ASSETS)
        # Windows' registry may call these text/plain, which a browser will not run or apply.
        mimetypes.add_type("text/javascript", ".js")
        mimetypes.add_type("text/css", ".css")

    async def get_response(self, path: str, scope: Scope) -> Response:
        """A browser must ask again each time, or an upgrade would mix old and new modules."""
        response = await super().get_response(path, scope)
        response.headers["Cache-Control"] = "no-cache"
        return response


@public.get("/")
def get_dashboard(request: Request) -> HTMLResponse:
    page = render(
        "dashboard.html",
        needs_token=request.app.state.needs_token,
        vega_version=vega.VERSION,
        formats=get_args(Format),
        most_screens=limits.MAX_SCREENS,
        fit=FitRequest.model_json_schema()["properties"],
        calibration=CalibrationRequest.model_json_schema()["properties"],
    )
    return HTMLResponse(page, headers={"Content-Security-Policy": _POLICY})


@public.get(f"{ASSETS_PATH}/vega.js")
def get_vega() -> Response:
    """The page asks for it by version, so a browser may keep it."""
    kept = {"Cache-Control": "max-age=31536000, immutable"}
    return Response(vega.bundle(), media_type="text/javascript", headers=kept)


@router.get("/runs/{run_id}/report", response_class=Response, responses=problems(404, 409) | _HTML)
def download_report(
    run_id: str,
    service: Service,
    calibration: Annotated[str, Query(description="A job's id. By default, the largest.")] = "",
) -> Response:
    """One HTML file. It starts no job, and shows the prediction and calibration that are done."""
    run = runs.get(service.database, run_id)
    jobs = analyses.of_run(service.database, run.id, earlier=True)
    view = RunView.gather(run, jobs, partial(runs.particles, service.database), calibration)
    return download(report_html(view).encode(errors="replace"), "text/html", run, "html")
