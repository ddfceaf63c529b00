"""Figures of one model's parameters: their posteriors, over their priors."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import combinations

import numpy as np
from numpy.typing import NDArray

from spectrabc.present.figures import vl
from spectrabc.present.figures.figure import Figure
from spectrabc.present.figures.style import FAINT, INK, MUTED, Spec, model_colours
from spectrabc.present.wording import chance
from spectrabc_scheduler.smc.population import effective_size
from spectrabc_shared.problem.priors import Beta, Fixed, LogUniform, Uniform, WithAtom
from spectrabc_shared.problem.screens import OWN, SHARED
from spectrabc_shared.results.run import FEWEST_FOR_INTERVAL, Particle, Run
from spectrabc_shared.types import Floats, Longs

_MOST_POINTS = 500  # Particles in a panel. More would hide each other, and swell the page.
_MOST_PAIRS = 15  # All the pairs of six parameters, in five rows of panels.
_PRIOR_BINS = 80  # About two pixels to a bin, so that the prior looks smooth.
_LATTICE = (np.arange(11) + 0.5) / 11  # The prior's quantiles at which grey dots are drawn.


@dataclass(frozen=True)
class _Margin:
    """One free parameter. Its axis spans the prior, and is logarithmic if that is log-uniform."""

    name: str
    prior: Uniform | LogUniform | Beta | WithAtom
    values: Floats

    @property
    def spread(self) -> Uniform | LogUniform | Beta:
        """The part of the prior that has a density."""
        return self.prior.rest if isinstance(self.prior, WithAtom) else self.prior

    @property
    def logarithmic(self) -> bool:
        return isinstance(self.spread, LogUniform) and self.prior.lower > 0

    @property
    def at_atom(self) -> NDArray[np.bool_]:
        return np.equal(
            self.values, self.prior.atom if isinstance(self.prior, WithAtom) else np.nan
        )

    def channel(self, field: str) -> Spec:
        kind, limits = "log" if self.logarithmic else "linear", [self.prior.lower, self.prior.upper]
        axis: Spec = {"grid": False, "titleLimit": 180}
        if self.logarithmic:
            ticks = vl.log_ticks(*limits)
            axis |= {"format": "~g"} | (
                {"values": ticks, "tickCount": 40} if 1 < len(ticks) < 6 else {}
            )
        return vl.number(field, self.name, axis, type=kind, domain=limits, nice=False)

    def edges(self, bins: int) -> Floats:
        space = np.geomspace if self.logarithmic else np.linspace
        return space(self.prior.lower, self.prior.upper, bins + 1, dtype=np.float64)

    def prior_heights(self, bins: int) -> Floats:
        shares = np.linspace(0, 1, 4001)
        mass = 1 - self.prior.chance if isinstance(self.prior, WithAtom) else 1
        below = np.interp(self.edges(bins), self.spread.quantile(shares), shares)
        return np.diff(below) * bins * mass

    def histogram(self, weights: Floats) -> tuple[Floats, Floats]:
        """Edges and heights. As in Scott's rule, bins narrow with the cube root of the ESS."""
        grid = self.edges(1000)
        places = np.interp(self.values, grid, np.linspace(0, 1, len(grid)))
        sd = np.sqrt(weights @ (places - weights @ places) ** 2)
        width = float(2.5 * sd * np.sum(weights**2) ** (1 / 3))
        bins = round(1 / min(max(width, 1 / 80), 1 / 12))
        masses, _ = np.histogram(places, bins, (0, 1), weights=weights * ~self.at_atom)
        return self.edges(bins), masses * bins


class PosteriorFigures:
    """The weighted particles of one model that has some or, with no model, the assay's of all."""

    def __init__(self, run: Run, model: str | None, particles: Sequence[Particle]):
        own = [particle for particle in particles if model in (None, particle.model)]
        weights, spec = np.array([particle.weight for particle in own]), run.provenance.settings
        priors = next((c.priors for c in spec.candidates if c.name == model), spec.assay_priors)
        summary = run.assay if model is None else run.models[model]
        self._model, self._found = model or "the assay", summary.parameters if summary else {}
        self._colour = MUTED if model is None else model_colours(run.models)[model]
        self._given = "over all models" if model is None else "given this model"
        self._weights = weights / weights.sum()
        self._columns = len(OWN) if model is None and spec.observation.screens else 4
        last = [each.name for each in SHARED] if model is None else []
        self.margins = [
            _Margin(name, prior, np.array([particle.posterior[name] for particle in own]))
            # Several screens' own come first, so that each has a row of panels.
            for name, prior in sorted(priors.items(), key=lambda item: item[0] in last)
            if not isinstance(prior, Fixed)
        ]

    def marginals(self) -> Figure:
        title = f"Parameters of {self._model}"
        caption = (
            f"Densities, {self._given}. The black line is the central 95% interval, and its dot "
            "the mean."
        )
        if any(margin.logarithmic for margin in self.margins):
            caption += " On a logarithmic axis, the density is that of the logarithm."
        if any(isinstance(margin.prior, WithAtom) for margin in self.margins):
            caption += " An exact value has no density, so its probability is written above."
        views = [self._marginal(margin) for margin in self.margins]
        return Figure(title, vl.panels(views, self._columns, 8, title=title), caption)

    def pairs(self) -> Figure:
        title = f"Pairs of parameters of {self._model}"
        rows, weights = _thinned(self._weights)
        values = {f"p{k}": each.values[rows].tolist() for k, each in enumerate(self.margins)}
        pairs = list(combinations(range(len(self.margins)), 2))
        caption = (
            "A coloured dot is a particle, with an area that shows its weight. The grey dots "
            "each stand for an equal share of the prior."
        )
        if len(pairs) > _MOST_PAIRS:
            covariance = np.cov([m.values for m in self.margins], aweights=self._weights, bias=True)
            sd = np.sqrt(covariance.diagonal()).clip(1e-150)
            strength = np.abs(covariance / np.outer(sd, sd))
            pairs = sorted(sorted(pairs, key=lambda pair: -strength[pair])[:_MOST_PAIRS])
            caption += f" These are the {_MOST_PAIRS} most correlated pairs."
        size = min(14 * (_MOST_POINTS / len(rows)) ** 0.4 * len(rows) * weights.max(), 260)
        views = [self._pair(first, second, [weights.max(), size]) for first, second in pairs]
        data = vl.table(weight=weights.tolist(), **values)
        return Figure(title, vl.panels(views, 3, title=title, data=data), caption)

    def _marginal(self, margin: _Margin) -> Spec:
        colours = {"Posterior": self._colour, "Prior": FAINT}
        edges, heights = margin.histogram(self._weights)
        prior_edges, prior = margin.edges(_PRIOR_BINS), margin.prior_heights(_PRIOR_BINS)
        found = self._found[margin.name]
        top = 1.08 * max(heights.max(), prior.max())
        thin = effective_size(self._weights) < FEWEST_FOR_INTERVAL
        lower, upper = (found.mean, found.mean) if thin else (found.lower, found.upper)
        summary = vl.table(x=[lower], upper=[upper], mean=[found.mean], height=[top])
        y = vl.hidden("height") | {"scale": {"nice": False}}
        axes = {"x": margin.channel("x"), "y": y}
        layers = [
            vl.histogram(prior_edges, prior, axes | {"color": vl.key(colours, "Prior")}, 1),
            vl.histogram(edges, heights, axes | {"color": vl.key(colours, "Posterior")}, 0.8),
            vl.mark("rule", axes | vl.interval("x", axes["x"]), summary, strokeWidth=1.5),
            vl.mark("circle", {"x": margin.channel("mean"), "y": y}, summary, color=INK, opacity=1),
        ]
        view = {**vl.PANEL, "width": 180, "layer": layers}
        if isinstance(margin.prior, WithAtom):
            exact = chance(float(self._weights @ margin.at_atom), 2)
            words = f"Exactly {margin.prior.atom:g}: {exact} (prior {margin.prior.chance:g})"
            view["title"] = vl.heading(words) | {"fontWeight": "normal", "fontSize": 11}
        return view

    def _pair(self, first: int, second: int, largest: list[float]) -> Spec:
        """`largest` is the greatest weight, and the area of its dot."""
        across, up = self.margins[first], self.margins[second]
        lattice = vl.table(
            x=across.prior.quantile(_LATTICE).repeat(len(_LATTICE)).tolist(),
            y=up.prior.quantile(_LATTICE).tolist() * len(_LATTICE),
        )
        prior = {"x": across.channel("x"), "y": up.channel("y")}
        area = {"domain": [0, largest[0]], "range": [0, largest[1]]}
        particles = {
            "x": across.channel(f"p{first}"),
            "y": up.channel(f"p{second}"),
            "size": {"field": "weight", "type": "quantitative", "scale": area, "legend": None},
        }
        layers = [
            vl.mark("circle", prior, lattice, color=FAINT, size=10, opacity=1),
            vl.mark("circle", particles, color=self._colour, opacity=0.5),
        ]
        return {**vl.PANEL, "height": 180, "layer": layers}


def _thinned(weights: Floats) -> tuple[Longs, Floats]:
    """The rows to draw and their weights. Too many are thinned by systematic resampling."""
    if len(weights) <= _MOST_POINTS:
        return np.arange(len(weights)), weights
    picks = np.searchsorted(weights.cumsum(), (np.arange(_MOST_POINTS) + 0.5) / _MOST_POINTS)
    rows, counts = np.unique(picks, return_counts=True)
    return rows, counts / _MOST_POINTS
