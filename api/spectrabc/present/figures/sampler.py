"""Figures of the model probabilities, and of the sampler's diagnostics."""

import math
from collections.abc import Sequence
from typing import Any

from spectrabc.present.figures import vl
from spectrabc.present.figures.figure import Figure
from spectrabc.present.figures.style import INK, MUTED, Spec
from spectrabc.present.wording import probability
from spectrabc_shared.results.run import GenerationSummary, ModelSummary, Run, ranked

_LEGEND = {"symbolOpacity": 1, "labelLimit": 110}
_SHAPES = ["circle", "square", "diamond", "triangle-up", "triangle-down", "cross", "triangle-left"]


def probability_columns(models: Sequence[ModelSummary]) -> dict[str, list[Any]]:
    """Each probability, with its 95% interval, and both in words."""
    columns = vl.columns(models, "probability", "standard_error", "lower", "upper")
    return columns | {"estimate": [probability(each) for each in models]}


def _probability(field: str) -> Spec:
    axis = {"values": [0, 0.25, 0.5, 0.75, 1], "format": ".2~f"}
    return vl.number(field, "Posterior probability", axis, domain=[0, 1])


def probabilities(run: Run) -> Figure:
    names = ranked(run.models)
    models = [run.models[name] for name in names]
    labels = [probability(each, 2).partition(" (")[0] for each in models]  # Short, for a phone.
    data = vl.table(model=names, label=labels, **probability_columns(models))
    bars = {
        "x": _probability("probability"),
        "color": vl.by_model(names, legend=None),
        "tooltip": vl.tips(model="", estimate=""),
    }
    label = {"x": _probability("upper"), "text": {"field": "label"}}
    spec = {
        **vl.WIDE,
        "height": 40 * len(names),
        "data": data,
        "encoding": {"y": vl.category("model", names, labelColor=INK, labelFontSize=12)},
        "layer": [
            vl.mark("bar", bars, height={"band": 0.6}),
            vl.mark("rule", vl.interval("x", _probability("lower")), color=INK, strokeWidth=1.5),
            vl.mark("text", label, align="left", dx=6),
        ],
    }
    caption = "At the last tolerance. Black lines are 95% Monte Carlo intervals."
    return Figure("Model probabilities", spec, caption)


def probabilities_by_epsilon(run: Run) -> Figure:
    names = list(run.models)
    data = vl.table(
        epsilon=[each.epsilon for each in run.generations for _ in names],
        generation=[number for number, _ in enumerate(run.generations, 1) for _ in names],
        model=names * len(run.generations),
        **probability_columns([each.models[name] for each in run.generations for name in names]),
    )
    x = _epsilon(run.generations, "Tolerance epsilon, falling", reverse=True)
    if run.learning:  # Its epsilons are of two kinds, which cannot share an axis.
        x = _generation(len(run.generations))
    points = {
        "y": _probability("probability"),
        "shape": {"field": "model", "scale": {"domain": names, "range": _SHAPES}},
        "tooltip": vl.tips(model="", epsilon=".4~g", estimate=""),
    }
    shared = {"x": x, "color": vl.by_model(names, legend=_LEGEND)}
    layers = [
        vl.mark("area", shared | vl.interval("y", _probability("lower")), opacity=0.18),
        vl.mark("line", shared | {"y": _probability("probability")}, strokeWidth=1.8),
        vl.mark("point", shared | points, filled=True, size=42, opacity=1),
    ]
    caption = (
        "One point for each generation, with its 95% interval as a band. The answer has "
        "settled if the lines are level at the right."
    )
    if run.learning:
        change = vl.table(generation=[run.learning.generation - 0.5])
        layers.append(vl.mark("rule", {"x": x}, change, color=MUTED, strokeDash=[4, 3]))
        caption += " Left of the dashed line the distance is spectral, and right of it learned."
    spec = {**vl.WIDE, "height": 210, "data": data, "layer": layers}
    return Figure("Probabilities as the tolerance falls", spec, caption)


def diagnostics(run: Run) -> Figure:
    generations, particles = run.generations, run.provenance.settings.particles
    data = vl.table(
        generation=range(1, len(generations) + 1),
        epsilon=[each.epsilon for each in generations],
        accepted=[each.acceptance for each in generations],
        ESS=[each.ess for each in generations],
        simulations=[each.simulations for each in generations],
    )
    x = _generation(len(generations))
    tips = vl.tips(generation="d", epsilon=".4~g", accepted=".2%", ESS=",.0f", simulations=",")
    shares = {"format": "~%", "values": [1e-4, 1e-3, 0.01, 0.1, 1]}
    least = min(0.1, *(each.acceptance / 1.25 for each in generations))  # For two ticks or more.
    kinds = {"Spectral epsilon" if run.learns else "Tolerance epsilon": slice(None)}
    if run.learning:
        first = run.learning.generation - 1
        kinds = {"Spectral epsilon": slice(first), "Learned epsilon": slice(first, None)}
    heights = [
        *(_epsilon(generations[own], title) for title, own in kinds.items()),
        vl.number(
            "accepted", "Proposals accepted", shares, type="log", domain=[least, 1], nice=False
        ),
        vl.number("ESS", "Effective sample size", domain=[0, particles]),
    ]
    point = {"color": MUTED, "size": 28}
    encodings = [{"x": x, "tooltip": tips, "y": y} for y in heights]
    views = [vl.PANEL | vl.mark("line", each, color=MUTED, point=point) for each in encodings]
    for view, own in zip(views, kinds.values(), strict=False):
        view["data"] = {"values": data["values"][own]}
    caption = (
        "Each generation lowers the tolerance, and so accepts fewer proposals. The effective "
        f"sample size (ESS) is what its {particles:,} weighted particles are worth."
    )
    return Figure("The sampler, by generation", vl.panels(views, len(views), data=data), caption)


def _generation(count: int) -> Spec:
    stride = math.ceil(count / 8)
    ticks = {"values": list(range(stride, count + 1, stride)), "tickCount": 40}
    axis = ticks | {"format": "d", "grid": False}
    return vl.number("generation", "Generation", axis, domain=[0.7, count + 0.3], nice=False)


def _epsilon(generations: Sequence[GenerationSummary], title: str, reverse: bool = False) -> Spec:
    """A log scale, unless the last tolerance is 0."""
    epsilons = [each.epsilon for each in generations]
    lowest, highest = min(epsilons), max(epsilons)
    if lowest > 0:
        scale: Spec = {"type": "log", "domain": [lowest / 1.25, highest * 1.25]}
        shown = vl.log_ticks(*scale["domain"])
    else:
        knee = min((each for each in epsilons if each), default=1)
        scale = {"type": "symlog", "constant": knee, "domain": [0, max(highest * 1.25, knee)]}
        shown = [0, *vl.log_ticks(knee, highest)]
    axis = {"values": shown if len(shown) > 1 else epsilons, "format": ",.4~r", "tickCount": 40}
    return vl.number("epsilon", title, axis, **scale, nice=False, reverse=reverse)
