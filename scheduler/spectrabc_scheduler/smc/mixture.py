"""One model's proposal on the unit cube: Gaussians about its particles, mixed with its prior."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from spectrabc_scheduler.smc.kernels import covariances
from spectrabc_scheduler.smc.population import Population
from spectrabc_shared.types import Floats, Kernel

# A model with fewer particles than this also uses those of earlier generations. Falling back on
# its prior would forget where it fits, and give its next particle an enormous weight.
_FEWEST = 60
_MOST = 1000  # More centres would cost time and change little.
_FOR_DENSITY = 200
_NEAREST = 20  # So many particles a dimension count in full, however far they lie.
_BEYOND = 0.1  # What the other particles beyond the new epsilon count for.
_PRIOR_PARTICLES = 1.0  # The prior has the chance of so many particles, which bounds every weight.


@dataclass(frozen=True)
class Mixture:
    centres: Floats
    factors: Floats
    """The Cholesky factor of each Gaussian's covariance."""
    chances: Floats
    prior_chance: float

    def draw(self, rng: np.random.Generator, count: int) -> Floats:
        unit = rng.random((count, self.centres.shape[1]))
        chosen = np.searchsorted(np.cumsum(self.chances), rng.random(count), side="right")
        moved = chosen < len(self.chances)
        noise = rng.standard_normal(unit[moved].shape)
        steps = np.einsum("iab,ib->ia", self.factors[chosen[moved]], noise)
        unit[moved] = self.centres[chosen[moved]] + steps
        return unit

    def density(self, unit: Floats) -> Floats:
        """The density inside the cube. The prior's part keeps it from underflowing to zero."""
        dimension = unit.shape[1]
        inverses = np.linalg.inv(self.factors)
        heights = self.chances * np.linalg.det(inverses) / (2 * np.pi) ** (dimension / 2)
        density = np.full(len(unit), self.prior_chance)
        for start in range(0, len(unit), 32):  # In slices that stay in the processor's cache.
            offsets = [unit[start : start + 32, [b]] - self.centres[:, b] for b in range(dimension)]
            squares = sum(
                sum(inverses[:, a, b] * offsets[b] for b in range(a + 1)) ** 2
                for a in range(dimension)
            )
            density[start : start + 32] += np.sum(heights * np.exp(-0.5 * squares), axis=-1)
        return density

    def volume(self) -> float:
        """The share of the prior that this proposal covers: its particles' mean of 1 / density."""
        if not len(self.centres):
            return 1.0
        return float(np.average(1 / self.density(self.centres[:100]), weights=self.chances[:100]))


def prior_mixture(dimension: int) -> Mixture:
    return Mixture(np.empty((0, dimension)), np.empty((0, dimension, dimension)), np.empty(0), 1.0)


def latest_particles(
    history: Sequence[Population], model: int, dimension: int
) -> tuple[Floats, Floats, Floats]:
    """The `unit`, `weight` and `distance` of a model's latest particles."""
    unit, weight, distance = np.empty((0, dimension)), np.empty(0), np.empty(0)
    seeds = np.empty(0, np.int64)  # A recycled particle is in several generations.
    for population in reversed(history):
        unseen = (population.model == model) & ~np.isin(population.seed, seeds)
        own = np.flatnonzero(unseen)[: _FEWEST if len(unit) else _MOST]
        if len(unit) >= _FEWEST:
            break
        if len(own):
            unit = np.concatenate([unit, population.unit[own, :dimension]])
            seeds = np.concatenate([seeds, population.seed[own]])
            relative = population.weight[own] / population.weight[own].mean()
            weight = np.concatenate([weight, relative])
            distance = np.concatenate([distance, population.distance[own].min(axis=1)])
    return unit, weight, distance


def build_mixture(
    kernel: Kernel, unit: Floats, weight: Floats, distance: Floats, epsilon: float
) -> Mixture:
    """Centre on these particles. With none, this is the prior."""
    dimension = unit.shape[1]
    if not unit.size:
        return prior_mixture(dimension)
    # The particles within the new epsilon show where it leads, if there are enough to show it.
    enough = min(1.0, max(0.3, _NEAREST * dimension / len(unit)))
    weight = weight * np.where(
        distance <= max(epsilon, np.quantile(distance, enough)), 1.0, _BEYOND
    )
    prior_chance = _PRIOR_PARTICLES / (len(unit) + _PRIOR_PARTICLES)
    factors = np.linalg.cholesky(covariances(kernel, unit, weight)).astype(np.float64)
    # The most effective samples come from a proposal that goes as the root of the posterior. That
    # favours the thin ends of a ridge, where a particle would otherwise take an outsize weight.
    some = slice(_FOR_DENSITY)
    rough = Mixture(unit[some], factors[some], weight[some] / weight[some].sum(), prior_chance)
    chances = weight / np.sqrt(rough.density(unit))
    return Mixture(unit, factors, (1 - prior_chance) * chances / chances.sum(), prior_chance)
