"""Weighted summaries of the regrown networks and of the parameters, over models and within each."""

from collections.abc import Mapping, Sequence
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import NDArray

from spectrabc_scheduler.jobs.predict.checks import Columns
from spectrabc_scheduler.jobs.predict.draws import Accepted
from spectrabc_scheduler.smc.adjustment import adjusted_values
from spectrabc_scheduler.smc.population import (
    Population,
    effective_size,
    weighted_interval,
    weighted_mean,
)
from spectrabc_shared.jobs.prediction import (
    AveragedParameter,
    DegreeBand,
    FullNetwork,
    ModelPrediction,
    SampleDegrees,
    SizeAtSensitivity,
)
from spectrabc_shared.problem.catalogue import find_model, parameter_labels
from spectrabc_shared.problem.models import Parameter
from spectrabc_shared.problem.spec import Candidate
from spectrabc_shared.results.run import Estimate, ModelSummary
from spectrabc_shared.types import Floats, Longs, Observation

Mask = NDArray[np.bool_]

_WHOLE = ("edges", "max_degree", "transitivity", "proteins_with_partners", "degrees")
_RANGES = 5  # Of sensitivity, with equal weights. More would leave each too few particles.


class Ensemble:
    """The regrown networks, one a row, with their weights. `data` has one row.

    Under a perfect assay the whole network contains the data, so one with fewer interactions or
    fewer proteins with partners is left out, however near its sample came. If none is left, or if
    every protein was observed, the data stand for the whole. A hub is one protein, and no reason
    to drop a network, so a maximum degree below the data's is raised to it.
    """

    def __init__(
        self,
        observation: Observation,
        bins: Longs,
        data: Columns,
        regrown: Columns,
        accepted: Accepted,
        factors: Floats,
    ):
        self._estimate = partial(estimate, factors=factors)
        self._genome_size, self._bins = observation.genome_size, bins
        draws, self.weight, self._particle = accepted
        self._model = draws.model
        self._observed, self._samples = data["degrees"], regrown["sample_degrees"]
        self._reports, self._true_share = data["edges"][0], regrown["true_share"]
        self.perfect = perfect = observation.perfect
        self.complete = perfect and observation.sample_size == observation.genome_size
        self.too_small: Mask = perfect & (
            (regrown["edges"] < data["edges"])
            | (regrown["proteins_with_partners"] < data["proteins_with_partners"])
        )
        self._known, self.hub_raised = bool(self.complete or self.too_small.all()), 0.0
        if self._known:
            self._whole = {name: np.repeat(data[name], len(self.weight), axis=0) for name in _WHOLE}
            self._possible = np.ones(len(self.weight), bool)
        else:
            self._whole, self._possible = dict(regrown), ~self.too_small
            if perfect:
                low = (regrown["max_degree"] < data["max_degree"])[self._possible]
                self.hub_raised = float(np.average(low, weights=self.weight[self._possible]))
                self._whole["max_degree"] = np.maximum(regrown["max_degree"], data["max_degree"])

    def full_network(self, among: Mask | bool = True) -> FullNetwork:
        rows = self._possible & among
        whole, weight = {name: self._whole[name][rows] for name in _WHOLE}, self.weight[rows]
        partnered, particle = whole["proteins_with_partners"], self._particle[rows]
        size = _bins_in_use(self._whole["degrees"][self._possible])
        true = self._reports * self._true_share[rows]

        def summarised(values: Floats) -> Estimate:
            found = self._estimate(values, weight, particle)
            return found.model_copy(update={"ess": None}) if self._known else found

        return FullNetwork(
            proteins=self._genome_size,
            edges=summarised(whole["edges"]),
            max_degree=summarised(whole["max_degree"]),
            transitivity=summarised(whole["transitivity"]),
            isolated_share=summarised(1 - partnered / self._genome_size),
            proteins_with_partners=summarised(partnered),
            degree_distribution=DegreeBand(**self._band(whole["degrees"][:, :size], weight)),
            # A sample need only be near the data, so a network may be a little smaller than they.
            seen_share=summarised(true / np.maximum(whole["edges"], true).clip(min=1)),
            false_reports=None if self.perfect else summarised(self._reports - true),
        )

    def by_sensitivity(self, sensitivity: Floats) -> list[SizeAtSensitivity]:
        """`sensitivity` has a value for each row. A perfect one is a range by itself."""
        shares = np.arange(1, _RANGES) / _RANGES
        cuts = np.quantile(sensitivity, shares, weights=self.weight, method="inverted_cdf")
        group = np.searchsorted(np.append(cuts, 1.0), sensitivity, side="right")
        return [
            SizeAtSensitivity(
                sensitivity=self._estimate(
                    sensitivity[rows], self.weight[rows], self._particle[rows]
                ),
                probability=self.weight[rows].sum(),
                edges=self._estimate(
                    self._whole["edges"][rows], self.weight[rows], self._particle[rows]
                ),
            )
            for rows in (group == each for each in np.unique(group))
        ]

    def reweighted_edges(self, factor: Floats) -> Estimate | None:
        """With each particle's weight multiplied by its `factor`. None if no network is left."""
        weight = self.weight * factor[self._particle]
        rows = self._possible & (weight > 0)
        if not rows.any():
            return None
        found = self._estimate(self._whole["edges"][rows], weight[rows], self._particle[rows])
        return found.model_copy(update={"ess": None}) if self._known else found

    def sample_degrees(self, among: Mask | slice = slice(None)) -> SampleDegrees:
        size = max(_bins_in_use(self._samples), _bins_in_use(self._observed))
        return SampleDegrees(
            **self._band(self._samples[among, :size], self.weight[among]),
            observed=self._shares(self._observed[:, :size])[0].tolist(),
        )

    def by_model(self, summaries: Mapping[str, ModelSummary]) -> dict[str, ModelPrediction]:
        """`summaries` are in the order of the run's candidates."""
        found = {
            name: ModelPrediction(
                probability=summary.probability,
                lower=summary.lower,
                upper=summary.upper,
                networks=int(own.sum()),
                ess=self._effective_particles(own & self._possible),
                full_network=self.full_network(own),
                degree_distribution=self.sample_degrees(own),
            )
            for m, (name, summary) in enumerate(summaries.items())
            if ((own := self._model == m) & self._possible).any()
        }
        return dict(sorted(found.items(), key=lambda item: -item[1].probability))

    def _effective_particles(self, rows: Mask) -> float:
        return effective_size(np.bincount(self._particle[rows], self.weight[rows]).astype(float))

    def _band(self, counts: Longs, weight: Floats) -> dict[str, Any]:
        shares, size = self._shares(counts), counts.shape[1]
        first, last = self._bins[:size], self._bins[1 : size + 1] - 1
        lower, upper = np.transpose([weighted_interval(column, weight) for column in shares.T])
        curves = {
            "degree": np.sqrt(first * last),
            "first": first,
            "last": last,
            "mean": np.average(shares, axis=0, weights=weight),
            "lower": lower,
            "upper": upper,
        }
        return {name: curve.tolist() for name, curve in curves.items()}

    def _shares(self, counts: Longs) -> Floats:
        widths = np.diff(self._bins)[: counts.shape[1]]
        shares: Floats = counts / np.maximum(counts.sum(axis=1, keepdims=True), 1) / widths
        return shares


def adjusted_columns(regrown: Columns, accepted: Accepted, offsets: Floats) -> Columns:
    """Every measure but the degree distributions, whose bins must stay those of one network."""
    particles = accepted.draws.model, accepted.weight, offsets[accepted.particle]
    return {
        name: values if name.endswith("degrees") else adjusted_values(values, *particles)
        for name, values in regrown.items()
    }


def _bins_in_use(counts: Longs) -> int:
    return int(np.flatnonzero(counts.any(axis=0)).max(initial=0)) + 1


def estimate(values: Floats, weight: Floats, particle: Longs, factors: Floats) -> Estimate:
    """The error is that of the particles' own means, since their repeats share parameters.

    `factors`, by particle, scale the errors for the adjustment and the learner.
    """
    present, group = np.unique(particle, return_inverse=True)
    total = np.bincount(group, weight).astype(float)
    # About the first value, so that a constant comes out exactly.
    means = np.bincount(group, weight * (values - values[0])) / total
    shift, error = weighted_mean(means, total, factors[present])
    lower, upper = weighted_interval(values, weight)
    median, _ = weighted_interval(values, weight, mass=0)
    return Estimate(
        mean=values[0] + shift,
        median=median,
        lower=lower,
        upper=upper,
        standard_error=error,
        ess=effective_size(total),
    )


def parameters(
    population: Population, factors: Floats, candidates: Sequence[Candidate]
) -> dict[str, AveragedParameter]:
    """Each parameter's posterior, over the models in which it means the same.

    Where a name stands for several mechanisms, the most probable keeps it, and the others add
    their models to it.
    """
    declared = {
        (candidate.name, each.name): (m, column, each)
        for m, candidate in enumerate(candidates)
        if (population.model == m).any()
        for column, each in enumerate(find_model(candidate.name).parameters)
    }
    groups: dict[tuple[str, str], list[tuple[int, int, Parameter]]] = {}
    for pair, label in parameter_labels(declared).items():
        groups.setdefault((label, declared[pair][2].mechanism), []).append(declared[pair])
    found = []
    for (label, _), parts in groups.items():
        values = np.concatenate([population.theta[population.model == m, k] for m, k, _ in parts])
        rows = np.concatenate([np.flatnonzero(population.model == m) for m, *_ in parts])
        weight = population.weight[rows]
        averaged = AveragedParameter(
            **dict(estimate(values, weight, rows, factors)),
            meaning=parts[0][2].meaning,
            models=[candidates[m].name for m, *_ in parts],
            probability=min(weight.sum(), 1.0),
        )
        found.append((label, parts[0][2].name, averaged))
    named: dict[str, AveragedParameter] = {}
    for label, name, each in sorted(found, key=lambda item: -item[2].probability):
        is_plain = label == name and name not in named
        named[name if is_plain else f"{name} ({', '.join(each.models)})"] = each
    return dict(sorted(named.items()))
