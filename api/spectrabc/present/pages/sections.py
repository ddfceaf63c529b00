"""A run's results as sections of HTML, for the report and for the dashboard."""

from collections.abc import Sequence
from functools import partial

from pydantic import BaseModel

from spectrabc.documents.comparison import compare_runs
from spectrabc.present import other_priors, screens
from spectrabc.present.answers import answers, next_steps, other_notes
from spectrabc.present.comparison import AGREEMENT, LEGEND, tables
from spectrabc.present.figures.catalogue import figures_of, slugs
from spectrabc.present.figures.comparison import comparison_figure
from spectrabc.present.figures.prediction import POOLED, QUANTITIES
from spectrabc.present.figures.style import Spec, model_colours
from spectrabc.present.findings import FrontEnd, sentences
from spectrabc.present.glossary import M1, glosses, meanings
from spectrabc.present.learning import learning_sentences
from spectrabc.present.pages.methods import ending, methods
from spectrabc.present.pages.templating import render
from spectrabc.present.run_view import RunView
from spectrabc_shared.problem.catalogue import catalogue
from spectrabc_shared.results.run import Run, ranked

_TITLES = {
    "summary": "Summary",
    "screens": "Screens",
    "models": "Models",
    "parameters": "Parameters",
    "checks": "Checks of fit",
    "prediction": "Predictions",
    "priors": other_priors.TITLE,
    "calibration": "Calibration",
    "sampler": "Sampler",
    "methods": "Methods",
}


class Section(BaseModel, frozen=True):
    name: str
    title: str
    html: str


class Sections(BaseModel, frozen=True):
    sections: list[Section]
    figures: dict[str, Spec]
    """By the names in the sections' `data-figure` attributes."""


def sections_of(view: RunView, front_end: FrontEnd = "page") -> Sections:
    run, figures = view.run, figures_of(view)
    check, definitions = view.check(), view.definitions()
    candidates = [candidate.name for candidate in run.provenance.settings.candidates]
    needs = {
        "summary": run.generations or (run.warnings and run.status not in ("queued", "running")),
        "screens": run.provenance.network.screens,
        "models": len(run.models) > 1,
        "checks": view.prediction,
        "prediction": view.prediction,
        "priors": view.prediction and view.prediction.other_priors,
        "calibration": view.calibration,
        "methods": True,
    }
    context = {
        **vars(view),
        "sentences": partial(sentences, front_end=front_end),
        "figures": figures,
        "answers": answers(run, check, definitions, front_end) if run.models else [],
        "next_steps": list(next_steps(run, check, front_end)),
        "notes": other_notes(run, check, front_end),
        "learning": list(learning_sentences(run)),
        "definitions": definitions,
        "meanings": meanings(run),
        "check": check,
        "screen_table": screens.screen_table,
        "screens_legend": screens.LEGEND,
        "m1": M1,
        "ending": ending(run),
        "ranked": ranked(run.models),
        "colours": model_colours(candidates),
        "slugs": slugs(candidates),
        "methods": methods(view),
        "quantities": QUANTITIES,
        "pooled": POOLED,
        "prior_table": other_priors.prior_table,
    }
    return Sections(
        sections=[
            Section(name=name, title=title, html=render(f"sections/{name}.html", **context))
            for name, title in _TITLES.items()
            if needs.get(name, run.generations)
        ],
        figures={name: figure.to_dict() for name, figure in figures.items()},
    )


def comparison_sections(runs: Sequence[Run]) -> Sections:
    """The runs' advice is left to their own pages, which have the controls."""
    found = compare_runs(runs)
    explained = (each for run in runs for each in glosses(run, run.models))
    figures = {"comparison": comparison_figure(found)}
    html = render(
        "sections/comparison.html",
        comparison=found,
        tables=tables(found),
        agreement=AGREEMENT,
        legend=LEGEND,
        meanings=list(dict.fromkeys(explained)),
        definitions=catalogue(),
        sentences=partial(sentences, front_end="report"),
        figures=figures,
    )
    return Sections(
        sections=[Section(name="comparison", title="Side by side", html=html)],
        figures={name: figure.to_dict() for name, figure in figures.items()},
    )
