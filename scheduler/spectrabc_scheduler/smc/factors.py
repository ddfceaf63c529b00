"""A proposal in independent factors: one for a model's parameters, and one for each screen's.

Several screens give a particle twenty parameters or more. A mixture of Gaussians in so many is
lumpy, and a few particles then take most of the weight. But given the network the screens are
independent, and their parameters mean the same under every model. So each screen has a small
mixture of its own, about the particles of all the models.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from spectrabc_scheduler.smc.mixture import Mixture, build_mixture
from spectrabc_scheduler.smc.population import Population
from spectrabc_shared.problem.screens import OWN, numbered
from spectrabc_shared.problem.spec import RunSpec
from spectrabc_shared.types import Floats

_FROM_PRIOR = 0.05  # Of a screen's draws. The factors' weights multiply, so each must be bounded.
_MOST, _TRIALS = 1000, 8192


@dataclass(frozen=True)
class Truncated:
    """A mixture that is drawn again until it lies in the cube. Drawing all the factors again
    would take exponentially long."""

    mixture: Mixture

    @property
    def dimension(self) -> int:
        return int(self.mixture.centres.shape[1])

    def draw(self, rng: np.random.Generator, count: int) -> Floats:
        found = np.empty((0, self.dimension))
        while len(found) < count:
            found = np.vstack([found, self._inside(rng, 3 * count)])
        return found[:count]

    def density(self, unit: Floats) -> Floats:
        return self.mixture.density(unit) / self._share

    @cached_property
    def volume(self) -> float:
        return self.mixture.volume() * self._share

    @cached_property
    def _share(self) -> float:
        """Its error is the same for every model, and so cancels in the weights."""
        return len(self._inside(np.random.default_rng(0), _TRIALS)) / _TRIALS

    def _inside(self, rng: np.random.Generator, count: int) -> Floats:
        unit = self.mixture.draw(rng, count)
        inside: Floats = unit[np.all((unit >= 0) & (unit <= 1), axis=1)]
        return inside


@dataclass(frozen=True)
class Factored:
    own: Mixture
    screens: Sequence[Truncated]

    def draw(self, rng: np.random.Generator, count: int) -> Floats:
        own = self.own.draw(rng, count)
        return np.hstack([own, *(each.draw(rng, count) for each in self.screens)])

    def density(self, unit: Floats) -> Floats:
        start = self.own.centres.shape[1]
        density = self.own.density(unit[:, :start])
        for screen in self.screens:
            density *= screen.density(unit[:, start : start + screen.dimension])
            start += screen.dimension
        return density

    def volume(self) -> float:
        return self.own.volume() * float(np.prod([each.volume for each in self.screens]))


def screen_factors(spec: RunSpec, last: Population) -> list[Truncated]:
    """One for each screen with a free parameter. Theirs are the last of a particle's."""
    candidates, found = spec.joint_candidates(), []
    model, weight = last.model[:_MOST], last.weight[:_MOST]
    for k in range(1, len(spec.observation.screens) + 1):
        if names := [name for own in OWN if (name := numbered(own, k)) in candidates[0].free]:
            columns = np.array([[each.free.index(name) for name in names] for each in candidates])
            unit = np.take_along_axis(last.unit[:_MOST], columns[model], axis=1)
            mixture = build_mixture(spec.kernel, unit, weight, np.zeros(len(unit)), 0.0)
            chances = (1 - _FROM_PRIOR) * mixture.chances / mixture.chances.sum()
            found.append(Truncated(replace(mixture, chances=chances, prior_chance=_FROM_PRIOR)))
    return found
