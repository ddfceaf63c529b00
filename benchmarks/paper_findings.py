"""The tables and figures of paper.py. `runs` holds fits by experiment, and then by label."""

import numpy as np

from spectrabc.present.figures.figure import Figure
from spectrabc.present.figures.style import INK, model_colours
from spectrabc.present.figures.vl import by_model
from spectrabc_shared.results.run import ranked

_WAYS = {"uniform": "uniform (the paper's)", "detected": "detected", "BJ": "detected, with BJ"}


def present(runs, truth, folder):
    _table(["Screened", "Epsilon", "ESS", *truth], _recovery_rows(runs["recovery"]))
    _table(["Model", "Mean probability", "Range", "First in"], _choice_rows(runs["choice"]))
    species = {
        f"{label}, {words}": runs[way][label]
        for label in runs["uniform"]
        for way, words in _WAYS.items()
    }
    _table(["Fit", "Epsilon", "ESS", "Models", "The leader's parameters"], _species_rows(species))
    choice = {f"Data set {label}": run for label, run in runs["choice"].items()}
    every = runs["recovery"] | species | choice
    _table(["Fit", "Under the plain rule", "As it ended", "Proposals"], _stop_rows(every))
    shares = [
        each.ess / run.provenance.settings.particles
        for run in every.values()
        for each in run.generations
    ]
    thin = sum(share < 0.1 for share in shares)
    print(f"\nOf {len(shares)} generations, {thin} had an ESS under a tenth of their particles.")
    _recovery_figure(runs["recovery"], truth).save(folder / "recovery.svg")
    _shares_figure(choice).save(folder / "choice.svg")
    _shares_figure(species).save(folder / "species.svg")


def _table(header, rows):
    print()
    for cells in [header, ["---"] * len(header), *rows]:
        print(f"| {' | '.join(cells)} |")


def _estimate(parameter):
    return f"{parameter.mean:.2g} ({parameter.lower:.2g} to {parameter.upper:.2g})"


def _recovery_rows(runs):
    for label, run in runs.items():
        estimates = map(_estimate, run.models["DACR"].parameters.values())
        yield [label, f"{run.epsilon:.3g}", f"{run.ess:.0f}", *estimates]


def _choice_rows(runs):
    names = list(next(iter(runs.values())).models)
    shares = np.array([[run.models[name].probability for name in names] for run in runs.values()])
    for m in np.argsort(-shares.mean(axis=0)):
        own, wins = shares[:, m], np.sum(shares.argmax(axis=1) == m)
        yield [names[m], f"{own.mean():.2f}", f"{own.min():.2f} to {own.max():.2f}", str(wins)]


def _species_rows(runs):
    for label, run in runs.items():
        ordered = [(name, run.models[name]) for name in ranked(run.models)]
        models = [
            f"{name} {model.probability:.2f} ± {model.standard_error:.2f}"
            for name, model in ordered
            if model.particles
        ]
        free = [f"{name} {_estimate(p)}" for name, p in ordered[0][1].parameters.items() if p.sd]
        yield [label, f"{run.epsilon:.3g}", f"{run.ess:.0f}", ", ".join(models), ", ".join(free)]


def _stop_rows(runs):
    """The fits that went on because their choice was open, and where they would have stopped."""

    def leader(generation):
        name = ranked(generation.models)[0]
        return f"{name} {generation.models[name].probability:.2f} at {generation.epsilon:.3g}"

    for label, run in runs.items():
        limit, made = run.provenance.settings.min_acceptance, run.generations[0].simulations
        for each in run.generations[1:-1]:
            made += each.simulations
            if each.acceptance < limit and each.weighted_acceptance < 2 * limit:
                cost = f"{run.simulations / made:.1f} times"
                yield [label, leader(each), leader(run.generations[-1]), cost]
                break


def _recovery_figure(runs, truth):
    panels, colour = [], model_colours(["DACR"])["DACR"]
    for name, value in truth.items():
        rows = [
            {"screened": label, **run.models["DACR"].parameters[name].model_dump()}
            for label, run in runs.items()
        ]
        title = None if panels else "Screened"
        y = {"field": "screened", "type": "nominal", "sort": None, "title": title}
        x = {"field": "lower", "type": "quantitative", "title": name, "scale": {"zero": False}}
        interval = {"y": y, "x": x, "x2": {"field": "upper"}}
        layers = [
            {"mark": {"type": "rule", "color": colour, "strokeWidth": 3}, "encoding": interval},
            {
                "mark": {"type": "circle", "color": colour, "size": 90, "opacity": 1},
                "encoding": {"y": y, "x": x | {"field": "mean"}},
            },
            {
                "mark": {"type": "rule", "color": INK, "strokeDash": [3, 3]},
                "encoding": {"x": {"datum": value}},
            },
        ]
        panels.append({"width": 140, "height": 110, "data": {"values": rows}, "layer": layers})
    return Figure("Recovery", {"hconcat": panels})


def _shares_figure(runs):
    rows = [
        {"fit": label, "model": name, "probability": model.probability}
        for label, run in runs.items()
        for name, model in run.models.items()
    ]
    x = {"field": "probability", "type": "quantitative", "title": "Posterior probability"}
    encoding = {
        "y": {"field": "fit", "type": "nominal", "sort": None, "title": None},
        "x": x | {"scale": {"domain": [0, 1]}},
        "color": by_model(sorted({row["model"] for row in rows})),
    }
    return Figure(
        "Models", {"width": 440, "data": {"values": rows}, "mark": "bar", "encoding": encoding}
    )
