"""Which feature is timed through which interface on which network."""

from dataclasses import dataclass
from itertools import cycle, product

from spectrabc_shared.problem.catalogue import catalogue

from .networks import MEAN_DEGREE, Shape

INTERFACES = ("cli", "python", "rest")
ABOUT_A_RUN = ("predict", "report", "calibrate")
_WITHOUT_A_ROUTE = ("simulate", "distance")
_METHODS = [f"{d}-{s}" for d, s in product(("adjacency", "laplacian"), ("fast", "exact"))]
_MOST_SOLVED = 5_000

TINY = Shape(300, "sparse", 100)
SCANT = Shape(300, "dense", 5)
SMALL = Shape(1_000, "sparse", 5)
MIDDLE = Shape(2_000, "dense", 25)
LARGE = Shape(5_000, "sparse", 50)
HUGE = Shape(20_000, "sparse", 100)
LARGEST = Shape(20_000, "dense", 100)


@dataclass(frozen=True)
class Case:
    feature: str
    variant: str
    """A model, a scoring, or a distance and a scoring."""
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
    """Everything on every network, but for dense solves that would take minutes each."""
    variants = {
        "read": [""],
        "simulate": ["DAC"],
        "distance": ["exact", "fast"],
        "spectrum": [""],
        "fit": [*_METHODS, *catalogue()],
    } | {feature: [""] for feature in ABOUT_A_RUN}
    sizes = {(each.nodes, each.percent) for each in (TINY, SCANT, SMALL, MIDDLE, LARGE, HUGE)}
    shapes = [Shape(n, density, percent) for n, percent in sorted(sizes) for density in MEAN_DEGREE]
    return [
        Case(feature, variant, shape, interface)
        for feature in variants
        for variant, shape, interface in product(variants[feature], shapes, INTERFACES)
        if not (interface == "rest" and feature in _WITHOUT_A_ROUTE)
        and not (variant.endswith("exact") and shape.nodes > _MOST_SOLVED)
    ]


def options_of(case, seed, scale):
    """The keywords of the case's Python function."""
    if case.feature == "fit":
        return fit_options(case.shape, case.variant, seed, scale)
    if case.feature == "calibrate":
        budget = fit_options(case.shape, "adjacency-fast", seed, scale)["max_simulations"]
        return {"data_sets": 12 * scale, "particles": 20, "max_simulations": 2 * budget}
    return {"scoring": case.variant} if case.feature == "distance" else {}


def fit_options(shape, variant, seed, scale):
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


def growth_parameters(shape):
    """DAC's, for about the shape's mean degree at 20,000 nodes."""
    return {"delta": {"sparse": 0.53, "dense": 0.42}[shape.density], "alpha": 0.3}
