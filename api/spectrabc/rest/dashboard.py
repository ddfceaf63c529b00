"""What the dashboard's pages ask for. These routes are no part of the documented interface."""

import hashlib
from functools import partial
from typing import Annotated, Any

from fastapi import APIRouter, Query

from spectrabc.documents.comparison import check_count
from spectrabc.present.figures.style import model_colours
from spectrabc.present.glossary import in_words
from spectrabc.present.pages.sections import Sections, comparison_sections, sections_of
from spectrabc.present.run_view import RunView, shown_calibration
from spectrabc.readers import read_network
from spectrabc.readers.examples import YEAST_GENOME_SIZE, yeast_screens
from spectrabc.rest.quota import WITHIN_QUOTA
from spectrabc.rest.wire import Service
from spectrabc_scheduler.jobs import analyses
from spectrabc_scheduler.jobs.fit import runs
from spectrabc_scheduler.jobs.fit.repeating import chosen_options
from spectrabc_scheduler.store import networks
from spectrabc_shared.errors import InputError
from spectrabc_shared.jobs.kinds import Job
from spectrabc_shared.problem.builtin_models import DEFAULT_MODELS
from spectrabc_shared.problem.catalogue import catalogue
from spectrabc_shared.problem.models import Parameter
from spectrabc_shared.problem.observation import IMPERFECT, joint_assay
from spectrabc_shared.problem.priors import parse_prior
from spectrabc_shared.problem.resolving import resolve
from spectrabc_shared.problem.screens import sensitivity_priors, unnumbered
from spectrabc_shared.problem.spec import FitRequest
from spectrabc_shared.results.run import Document, Run, Worker
from spectrabc_shared.types import Screen

router = APIRouter(prefix="/dashboard", include_in_schema=False)


class RunPage(Document, frozen=True):
    run: Run
    jobs: list[Job]
    """Those of every generation, without their results."""
    calibration: str | None
    """The job whose calibration the sections show."""
    version: str
    content: Sections | None
    """None if the asker has this version."""


class Fleet(Document, frozen=True):
    workers: list[Worker]
    outage: str | None
    """Ends the sentence "The broker ...". The workers are then unknown."""


@router.get("/choices")
def list_choices() -> dict[str, Any]:
    """The models and the parameters that the form offers."""
    colours = model_colours(catalogue())
    models = [
        {
            "name": name,
            "description": in_words(name, catalogue()),
            "colour": colours[name],
            "default": name in DEFAULT_MODELS,
            "parameters": list(map(_described, model.parameters)),
        }
        for name, model in catalogue().items()
    ]
    assay = list(map(_described, IMPERFECT.parameters))
    # With several screens, sensitivity is no parameter of the assay, but it takes a prior.
    meaning = f"a loguniform range for the {assay[0]['meaning']}"
    (usual,) = sensitivity_priors((Screen(edges=1),)).values()
    shared: list[dict[str, Any]] = []
    of_screen = [assay[0] | {"meaning": meaning, "prior": str(usual)}]
    for each in joint_assay(1).parameters:
        stem = unnumbered(each.name)
        (shared if stem == each.name else of_screen).append(_described(each) | {"name": stem})
    return {"models": models, "assay": assay, "shared": shared, "ofScreen": of_screen}


def _described(parameter: Parameter) -> dict[str, Any]:
    """A prior that depends on the data is unknown until `list_defaults` gives it."""
    prior = None if callable(parameter.prior) else str(parse_prior(parameter.prior))
    fields = ("name", "meaning", "lower", "upper")
    return {name: getattr(parameter, name) for name in fields} | {"prior": prior}


@router.post("/defaults/{network_id}")
def list_defaults(network_id: str, form: dict[str, Any], service: Service) -> dict[str, str]:
    """By field, the defaults that depend on the others. An unfinished form has none."""
    try:
        with service.database.read() as connection:
            spec = resolve(FitRequest.parse(form), networks.summary(connection, network_id))
    except InputError:
        return {}
    priors = {
        f"{c.name}.{name}": prior for c in spec.candidates for name, prior in c.priors.items()
    }
    assay = spec.stated_assay_priors()
    found = {f"priors.{key}": str(prior) for key, prior in (priors | assay).items()}
    if degree := spec.observation.max_mean_degree:
        found["max_mean_degree"] = f"{degree:.3g}"
    return found | {"min_acceptance": f"{spec.min_acceptance:g}"}


@router.get("/runs/{run_id}")
def get_run_page(run_id: str, service: Service, known: str = "", calibration: str = "") -> RunPage:
    """The sections are built only when they differ from those of the version `known`."""
    run = runs.get(service.database, run_id)
    jobs = analyses.of_run(service.database, run.id, earlier=True)
    shown = shown_calibration(run, jobs, calibration)
    state = run.model_dump_json(exclude={"seconds", "progress", "name"})
    state += " ".join(job.id for job in [*jobs, shown] if job and job.result)
    current, content = hashlib.sha256(state.encode()).hexdigest()[:16], None
    if known != current:
        particles = partial(runs.particles, service.database)
        content = sections_of(RunView.gather(run, jobs, particles, calibration))
    return RunPage(
        run=run,
        jobs=[job.model_copy(update={"result": None}) for job in jobs],
        calibration=shown.id if shown else None,
        version=current,
        content=content,
    )


@router.get("/runs/{run_id}/form")
def get_filled_form(run_id: str, service: Service) -> dict[str, Any]:
    run = runs.get(service.database, run_id)
    return {"network": run.provenance.network, "options": chosen_options(run)}


@router.post("/example", dependencies=WITHIN_QUOTA)
def add_example(service: Service) -> dict[str, Any]:
    """Keep the yeast screens as uploads, each and together, and give the form that fits them."""
    screens = [read_network(file) for file in yeast_screens()]
    with service.database.write() as connection:
        ids = [networks.add(connection, each, uploaded=True).id for each in screens]
        network = networks.pooled(connection, ids, uploaded=True)
    options = {"genome_size": YEAST_GENOME_SIZE, "name": "Four screens of yeast"}
    return {"network": network, "options": options}


@router.get("/comparison")
def get_comparison_page(service: Service, run: Annotated[list[str], Query()]) -> Sections:
    check_count(len(run))
    return comparison_sections([runs.get(service.database, each) for each in run])


@router.get("/workers")
async def get_fleet(service: Service) -> Fleet:
    return Fleet(workers=service.fleet.workers(), outage=service.fleet.outage)
