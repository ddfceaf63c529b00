"""Which feature is timed through which interface on which network."""

from dataclasses import dataclass
from itertools import cycle, product

from spectrabc_shared.problem.catalogue import catalogue

from .networks import MEAN_DEGREE, Shape

INTERFACES = ("cli", "python", "rest")
LEARNED = ("default", "screens")
"""Fits with the learned distance and the imperfect assay, of one file or of several."""
_METHODS = [f"{d}-{s}" for d, s in product(("adjacency", "laplacian"), ("fast", "exact"))]
_MOST_NODES = 5_000  # For dense solves and learned fits.

TINY = Shape(300, "sparse", 100)
SCANT = Shape(300, "dense", 5)
SMALL = Shape(1_000, "sparse", 5)
MIDDLE = Shape(2_000, "dense", 25)
WHOLE = Shape(2_000, "sparse", 100)
"""The large input of the learned fits, whose bank has thousands of rows whatever the budget."""
LARGE = Shape(5_000, "sparse", 50)
HUGE = Shape(20_000, "sparse", 100)
LARGEST = Shape(20_000, "dense", 100)


@dataclass(frozen=True)
class Feature:
    function: str
    command: str
    variants: tuple = ("",)
    pooled: bool = False
    """Whether it takes a number of workers."""
    about_a_run: bool = False
    """Its variant then names the stored fit, by default `adjacency-fast`."""
    output: str | None = None
    """The file or folder that it writes."""
    interfaces: tuple = INTERFACES


_NO_ROUTE, _ANY_RUN = ("cli", "python"), ("", *LEARNED)
FEATURES = {
    "read": Feature("read_network", "inspect", ("", "screens")),
    "simulate": Feature("simulate", "simulate", ("DAC", "assay"), interfaces=_NO_ROUTE),
    "distance": Feature("distance", "distance", ("exact", "fast"), interfaces=_NO_ROUTE),
    "spectrum": Feature("spectrum", "spectrum", ("", "rewired")),
    "fit": Feature("fit", "fit", (*_METHODS, *catalogue(), *LEARNED), pooled=True),
    "cost": Feature("plan_fit", "fit --dry-run", LEARNED, pooled=True),
    "predict": Feature("predict", "predict", _ANY_RUN, pooled=True, about_a_run=True),
    "report": Feature(
        "report", "report", _ANY_RUN, pooled=True, about_a_run=True, output="report.html"
    ),
    "calibrate": Feature("calibrate", "calibrate", ("", "default"), pooled=True, about_a_run=True),
    "overlay": Feature("spectrum", "spectrum", ("default",), about_a_run=True),
    "regrow": Feature(
        "regrow", "regrow", LEARNED, about_a_run=True, output="networks", interfaces=_NO_ROUTE
    ),
    "compare": Feature("compare", "compare", LEARNED, about_a_run=True),
    "export": Feature("export", "export", LEARNED, about_a_run=True, output="particles.csv"),
}


@dataclass(frozen=True)
class Case:
    feature: str
    variant: str
    """One of its feature's, such as a model, or a distance and a scoring."""
    shape: Shape
    interface: str

    def __str__(self):
        parts = (self.feature, self.variant, self.shape, self.interface)
        return " ".join(str(part) for part in parts if part)


def covering_design():
    """Every feature meets each of its interfaces, both densities, and small and large networks.

    Every model, distance and scoring is fitted. A few cases repeat through all interfaces, to
    show what each interface itself costs.
    """
    rows = [
        ("read", "", {TINY: "cli", MIDDLE: "rest", HUGE: "python", LARGEST: "cli python rest"}),
        ("simulate", "DAC", {TINY: "cli", HUGE: "python", LARGEST: "cli python"}),
        ("distance", "exact", {TINY: "cli", MIDDLE: "python", LARGE: "cli"}),
        ("distance", "fast", {SCANT: "python", HUGE: "python", LARGEST: "cli"}),
        ("spectrum", "", {TINY: "cli", MIDDLE: "python", LARGE: "rest", LARGEST: "cli"}),
        ("fit", "adjacency-fast", {TINY: "cli python rest", HUGE: "python", LARGEST: "rest"}),
        ("fit", "laplacian-fast", {SCANT: "python", MIDDLE: "rest", HUGE: "cli"}),
        ("fit", "adjacency-exact", {SMALL: "cli"}),
        ("fit", "laplacian-exact", {TINY: "rest"}),
        ("predict", "", {TINY: "cli", MIDDLE: "rest", HUGE: "python"}),
        ("report", "", {TINY: "python", SMALL: "rest", MIDDLE: "cli"}),
        ("calibrate", "", {TINY: "cli rest", MIDDLE: "python"}),
        ("read", "screens", {TINY: "cli", MIDDLE: "rest", LARGEST: "cli python rest"}),
        ("simulate", "assay", {TINY: "cli", LARGEST: "python"}),
        ("spectrum", "rewired", {TINY: "cli rest", LARGE: "python"}),
        ("fit", "default", {TINY: "cli python rest", WHOLE: "cli"}),
        ("fit", "screens", {TINY: "python rest", WHOLE: "cli"}),
        ("cost", "default", {TINY: "python rest", LARGE: "cli"}),
        ("predict", "default", {TINY: "cli rest", WHOLE: "python"}),
        ("predict", "screens", {WHOLE: "cli"}),
        ("report", "default", {TINY: "rest python", WHOLE: "cli"}),
        ("calibrate", "default", {TINY: "python"}),
        ("overlay", "default", {TINY: "cli rest", WHOLE: "python"}),
        ("regrow", "default", {TINY: "cli", WHOLE: "python"}),
        ("compare", "default", {TINY: "cli", WHOLE: "python rest"}),
        ("export", "default", {TINY: "cli", WHOLE: "python rest"}),
    ]
    turns = zip(catalogue(), cycle([TINY, LARGE, SMALL, SCANT, MIDDLE]), cycle(INTERFACES))
    rows += [("fit", model, {shape: interface}) for model, shape, interface in turns]
    return [
        Case(feature, variant, shape, interface)
        for feature, variant, shapes in rows
        for shape, interfaces in shapes.items()
        for interface in interfaces.split()
    ]


def full_design():
    """Everything on every network, but for dense solves and learning that would take minutes."""
    sizes = {(each.nodes, each.percent) for each in (TINY, SCANT, SMALL, MIDDLE, LARGE, HUGE)}
    shapes = [Shape(n, density, percent) for n, percent in sorted(sizes) for density in MEAN_DEGREE]
    return [
        Case(name, variant, shape, interface)
        for name, feature in FEATURES.items()
        for variant, shape, interface in product(feature.variants, shapes, feature.interfaces)
        if shape.nodes <= _MOST_NODES or not variant.endswith(("exact", *LEARNED))
    ]


def options_of(case, seed, scale):
    """The keywords of the case's Python function."""
    match case.feature, case.variant:
        case "cost", _:
            return {"genome_size": case.shape.genome_size, "device": "cpu", "seed": seed}
        case "fit", variant if variant in LEARNED:
            return _learned_options(case.shape, variant, seed, scale)
        case "fit", variant:
            return _spectral_options(case.shape, variant, seed, scale)
        case "calibrate", _:
            budget = _spectral_options(case.shape, "adjacency-fast", seed, scale)["max_simulations"]
            return {"data_sets": 12 * scale, "particles": 20, "max_simulations": 2 * budget}
        case "predict", _:
            return {"seed": seed + 1}  # With the run's own, a checked fit has stored the answer.
        case "distance", scoring:
            return {"scoring": scoring}
        case "spectrum", "rewired":
            return {"models": "rewired", "realisations": 20 * scale}
    return {}


def _learned_options(shape, variant, seed, scale):
    """Unlike a budget, a high floor on acceptance ends the fit soon after it has learned."""
    usual = {"genome_size": shape.genome_size, "device": "cpu", "seed": seed}
    if variant == "default":  # Enough particles for a prediction to reweight to other priors.
        return usual | {"particles": 200 * scale, "min_acceptance": 0.06}
    # Screens accept far fewer proposals, so their prior is narrower.
    prior = {"models": "DAC,LPA", "max_mean_degree": 2 * MEAN_DEGREE[shape.density]}
    return usual | prior | {"particles": 50 * scale, "min_acceptance": 0.06}


def _spectral_options(shape, variant, seed, scale):
    """A few seconds of proposals, reckoned from sizes so that every machine does the same work."""
    method = variant if variant in _METHODS else "adjacency-fast"
    distance, scoring = method.split("-")
    degree = MEAN_DEGREE[shape.density]
    grown = shape.genome_size * (1 + degree / 2)
    scored = shape.nodes * (2 + degree / 2 * shape.percent / 100)
    microseconds = 100 + 0.05 * grown + 0.15 * scored
    if scoring == "exact":
        microseconds += 2e-5 * shape.nodes**3
    proposals = max(500, round(4e6 / microseconds, -2))
    return {
        "genome_size": shape.genome_size,
        "assay": "perfect",
        "check": False,  # The baseline has none, and `predict` would only find it stored.
        "particles": scale * int(min(max(proposals // 40, 20), 100)),
        "max_simulations": scale * int(proposals),
        "distance": distance,
        "scoring": scoring,
        "device": "cpu",
        "seed": seed,
    } | ({} if variant in _METHODS else {"models": variant})


def growth_parameters(shape, variant="DAC"):
    """DAC's, for about the shape's mean degree at 20,000 nodes."""
    assay = {"sensitivity": 0.3, "false_share": 0.1} if variant == "assay" else {}
    return {"delta": {"sparse": 0.53, "dense": 0.42}[shape.density], "alpha": 0.3} | assay
