"""Runs side by side: a band for each run, and in it a line for each model across all panels."""

import textwrap
from functools import partial

from spectrabc.documents.comparison import Comparison
from spectrabc.present.figures import vl
from spectrabc.present.figures.figure import Figure
from spectrabc.present.figures.sampler import probability_columns
from spectrabc.present.figures.style import FAINT, INK, MUTED, Spec
from spectrabc.present.wording import chance_range
from spectrabc_scheduler.jobs.fit.caveats import NOTABLE
from spectrabc_shared.problem.catalogue import parameter_labels
from spectrabc_shared.results.run import FEWEST_FOR_INTERVAL, ModelSummary, ParameterSummary, ranked
from spectrabc_shared.words import printable

_LINE_HEIGHT, _PANEL_WIDTH, _PANELS_A_ROW = 13, 140, 6  # Pixels; six panels fill a page's width.
_CAPTION = (
    "Bars are posterior probabilities, with 95% Monte Carlo intervals. Points "
    f"are posterior means with 95% intervals, for models of probability {NOTABLE} or more. "
    "The assay's are over all models."
)


def comparison_figure(comparison: Comparison) -> Figure:
    estimates = _estimates(comparison)
    panels = [_probabilities(comparison), *(_parameter(*each) for each in estimates.items())]
    differing = "; ".join(d.subject[0].lower() + d.subject[1:] for d in comparison.differences)
    notes = [_CAPTION, *([f"These differ between the runs: {differing}."] if differing else [])]
    title, width = "Models and parameters, by run", 40 + 22 * min(len(panels), _PANELS_A_ROW)
    subtitle = [line for note in notes for line in textwrap.wrap(printable(note), width)]
    spec = {
        "title": {"text": title, "subtitle": subtitle, "offset": 12},
        "columns": _PANELS_A_ROW,
        "concat": [
            panel | _lines(comparison, labelled=place % _PANELS_A_ROW == 0)
            for place, panel in enumerate(panels)
        ],
    }
    return Figure(title, spec, " ".join(notes))


def _estimates(comparison: Comparison) -> dict[str, list[Spec]]:
    """The rows of each parameter's panel."""
    found = [
        (
            (model, name),
            {"run": printable(run.label), "model": model} | _drawn(estimate, summary.ess),
        )
        for run in comparison.runs
        for model, summary in run.models.items()
        if summary.probability >= NOTABLE
        for name, estimate in summary.parameters.items()
    ]
    labels = parameter_labels(pair for pair, _ in found)
    panels: dict[str, list[Spec]] = {label: [] for label in labels.values()}
    for pair, row in found:
        panels[labels[pair]].append(row)
    for run in comparison.runs:  # The assay's are over all models, and drawn on the leader's line.
        place = {"run": printable(run.label), "model": ranked(run.models)[0]}
        for name, estimate in run.assay.parameters.items() if run.assay else ():
            panels.setdefault(f"{name} (assay)", []).append(place | _drawn(estimate, run.ess))
    return panels


def _drawn(estimate: ParameterSummary, ess: float) -> Spec:
    """Too few particles give a point without an interval."""
    ends = ("lower", "upper") if ess < FEWEST_FOR_INTERVAL else ()
    return estimate.model_dump() | dict.fromkeys(ends, estimate.mean)


def _lines(comparison: Comparison, labelled: bool) -> Spec:
    """The size and the channels that every panel shares."""
    labels, models = [printable(run.label) for run in comparison.runs], comparison.models
    axis: Spec = {"labels": labelled, "labelColor": INK, "labelFontSize": 12, "labelLimit": 240}
    scale = {"type": "band", "domain": labels, "padding": 0}
    offsets = {"type": "band", "domain": models, "paddingOuter": 0.5}
    bands: Spec = {"labelPadding": 8, "grid": True, "gridColor": FAINT, "bandPosition": 1}
    return {
        "width": _PANEL_WIDTH,
        "height": len(labels) * (len(models) + 1) * _LINE_HEIGHT,
        "encoding": {
            "y": vl.category("run", labels, domain=True, **axis, **bands) | {"scale": scale},
            "yOffset": {"field": "model", "type": "nominal", "scale": offsets},
            "color": vl.by_model(models),
        },
    }


def _probabilities(comparison: Comparison) -> Spec:
    rows = []
    for run in comparison.runs:
        for name in comparison.models:
            row: Spec = {"run": printable(run.label), "model": name}
            if model := run.models.get(name):
                row |= {field: value for field, (value,) in probability_columns([model]).items()}
            words = f"{name} {_chances(model)}"
            rows.append(row | {"words": printable(words), "end": row.get("upper", 0)})
    x = partial(vl.number, title="Probability", axis={"tickCount": 2}, domain=[0, 1])
    label = {"x": x("end"), "text": {"field": "words"}, "color": {"value": MUTED}}
    layers = [
        vl.mark("bar", {"x": x("probability")}, height=_LINE_HEIGHT - 3),
        vl.mark("rule", vl.interval("x", x("lower")) | {"color": {"value": INK}}),
        vl.mark("text", label, align="left", dx=4, fontSize=10),
    ]
    return {"data": {"values": rows}, "layer": layers}


def _chances(model: ModelSummary | None) -> str:
    if model is None:
        return "not fitted"
    return "alone" if model.lower == 1 else chance_range(model.lower, model.upper)


def _parameter(name: str, rows: list[Spec]) -> Spec:
    x = partial(vl.number, title=printable(name), axis={"tickCount": 3, "labelFlush": False})
    layers = [
        vl.mark("rule", vl.interval("x", x("lower")), strokeWidth=2),
        vl.mark("circle", {"x": x("mean")}, size=45, opacity=1),
    ]
    return {"data": {"values": rows}, "layer": layers}
