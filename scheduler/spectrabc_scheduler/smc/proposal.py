"""The distribution that a generation proposes from: its draws, and its density."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from spectrabc_scheduler.smc.factors import Factored, screen_factors
from spectrabc_scheduler.smc.mixture import Mixture, build_mixture, latest_particles, prior_mixture
from spectrabc_scheduler.smc.model_moves import balanced_move, uniform_move, with_particles_for_all
from spectrabc_scheduler.smc.population import Draws, Population, select
from spectrabc_scheduler.smc.reserve import Reserve, trailing
from spectrabc_shared.limits import MAX_REPEATS, MAX_SEED
from spectrabc_shared.problem.priors import Fixed
from spectrabc_shared.problem.spec import Candidate, RunSpec
from spectrabc_shared.results.run import GenerationSummary
from spectrabc_shared.types import Floats, Kernel, Longs

BLOCK = 2048
"""Proposals are drawn in fixed blocks, so that batches of any size see the same ones."""
_RESERVES, _BANK = 2**31, 2**31 + 1  # Streams that no block's number reaches.


@dataclass(frozen=True)
class Proposal:
    candidates: Sequence[Candidate]
    seed: int
    stream: tuple[int, ...]
    """Tells its random numbers from those of the run's other proposals."""
    model_chances: Floats
    mixtures: Sequence[Mixture | Factored]

    def draw_block(self, block: int) -> Draws:
        """The `BLOCK` proposals from index `block * BLOCK` on: a function of its arguments alone.

        A draw outside the prior is dropped whole, model and all. What is left follows the
        untruncated mixture up to one constant, which cancels when the weights are normalised.
        """
        rng = np.random.default_rng([self.seed, *self.stream, block])
        model, unit = self._draw_inside(rng)
        while len(model) < BLOCK:
            more_models, more_units = self._draw_inside(rng)
            model = np.concatenate([model, more_models])[:BLOCK]
            unit = np.concatenate([unit, more_units])[:BLOCK]
        seeds = rng.integers(MAX_SEED - MAX_REPEATS, size=BLOCK)
        return Draws(model, unit, parameter_values(self.candidates, model, unit), seeds)

    def draw(self, start: int, stop: int) -> Draws:
        """The proposals with these indices."""
        blocks = range(start // BLOCK, -(-stop // BLOCK))
        draws = select([(self.draw_block(block), np.arange(BLOCK)) for block in blocks])
        return select([(draws, start % BLOCK + np.arange(stop - start))])

    def weigh(self, draws: Draws, distance: Floats, simulations: int) -> tuple[Population, float]:
        """Weight accepted draws by prior over proposal, and by their share of accepted repeats.

        Also returns the evidence: the chance that a draw from the prior would be accepted.
        """
        weight = np.isfinite(distance).mean(axis=1)
        for m, (candidate, mixture) in enumerate(zip(self.candidates, self.mixtures, strict=True)):
            if (own := draws.model == m).any():
                density = mixture.density(draws.unit[own, : len(candidate.free)])
                weight[own] *= candidate.probability / (self.model_chances[m] * density)
        population = Population(**vars(draws), weight=weight / weight.sum(), distance=distance)
        return population, float(weight.sum()) * self._inside / simulations

    def typical_weights(self, evidence: float, simulations: int) -> Floats:
        """What a particle of each model would weigh, if it lay where that model is proposed."""
        priors = np.array([each.probability for each in self.candidates])
        volumes = priors * [mixture.volume() for mixture in self.mixtures]
        weights: Floats = volumes / self.model_chances * self._inside / (simulations * evidence)
        return weights

    @cached_property
    def _inside(self) -> float:
        """The share of the untruncated mixture that lies within the prior, to about 1%."""
        return len(self._draw_inside(np.random.default_rng(self.seed))[0]) / BLOCK

    def _draw_inside(self, rng: np.random.Generator) -> tuple[Longs, Floats]:
        model = rng.choice(len(self.candidates), BLOCK, p=self.model_chances)
        unit = np.zeros((BLOCK, max(len(candidate.priors) for candidate in self.candidates)))
        for m, mixture in enumerate(self.mixtures):
            drawn = mixture.draw(rng, int(np.sum(model == m)))
            unit[model == m, : drawn.shape[1]] = drawn
        inside = np.all((unit >= 0) & (unit <= 1), axis=1)
        return model[inside], unit[inside]


def parameter_values(candidates: Sequence[Candidate], model: Longs, unit: Floats) -> Floats:
    """All the parameters, from the prior quantiles of the free ones."""
    theta = np.zeros_like(unit)
    for m, candidate in enumerate(candidates):
        own = model == m
        shares = iter(unit[own].T)
        for column, prior in enumerate(candidate.priors.values()):
            if isinstance(prior, Fixed):
                theta[own, column] = prior.value
            else:
                theta[own, column] = prior.quantile(next(shares))
    return theta


@dataclass(frozen=True)
class State:
    """What a generation starts from: all the earlier ones, and the reserves."""

    number: int
    history: Sequence[Population]
    reserves: Sequence[Reserve]

    @property
    def trailing(self) -> list[int]:
        return trailing(self.history[-1], len(self.reserves)) if self.history else []

    def mixtures(self, spec: RunSpec, epsilons: Sequence[float]) -> list[Mixture | Factored]:
        """For each model, aimed at its epsilon."""
        screens = screen_factors(spec, self.history[-1]) if self.history else []
        left = sum(each.dimension for each in screens)
        own = [self._mixture(spec.kernel, m, each, left) for m, each in enumerate(epsilons)]
        return [Factored(each, screens) if screens else each for each in own]

    def _mixture(self, kernel: Kernel, model: int, epsilon: float, left: int) -> Mixture:
        """Over all its free parameters but the last `left`."""
        own = self.reserves[model]
        dimension = own.unit.shape[1] - left
        if model in self.trailing and own.steers:
            return build_mixture(kernel, own.unit[:, :dimension], own.mass, own.distance, epsilon)
        return build_mixture(kernel, *latest_particles(self.history, model, dimension), epsilon)


def reserve_proposal(spec: RunSpec, state: State) -> Proposal:
    """The trailing models evenly, each aimed at its own tolerance."""
    chances = np.bincount(state.trailing, minlength=len(state.reserves)) / len(state.trailing)
    aimed = state.mixtures(spec, [own.tolerance for own in state.reserves])
    mixtures = [
        aimed[m] if chances[m] else prior_mixture(own.unit.shape[1])
        for m, own in enumerate(state.reserves)
    ]
    return Proposal(
        spec.joint_candidates(), spec.seed, (state.number, _RESERVES), chances, mixtures
    )


def bank_proposal(spec: RunSpec, state: State, epsilon: float) -> Proposal:
    """All the models evenly, so that the learner sees each where it comes nearest."""
    n_models = len(state.reserves)
    mixtures = state.mixtures(spec, [epsilon] * n_models)
    stream, chances = (state.number, _BANK), np.full(n_models, 1 / n_models)
    return Proposal(spec.joint_candidates(), spec.seed, stream, chances, mixtures)


def build_proposal(
    spec: RunSpec, state: State, epsilon: float, last: GenerationSummary | None
) -> Proposal:
    """The prior itself for the first generation, and a perturbation of the last after it."""
    candidates, history = spec.joint_candidates(), state.history
    mixtures = state.mixtures(spec, [epsilon] * len(candidates))
    chances = priors = np.array([candidate.probability for candidate in candidates])
    if last and spec.model_move == "uniform":
        chances = uniform_move(history[-1].probabilities(len(candidates)))
    elif last:
        past = [each.probabilities(len(candidates)) for each in history]
        # The last particles that are within the new epsilon already tell where it is heading.
        if history[-1].distance.min() <= epsilon:
            past.append(history[-1].probabilities(len(candidates), epsilon))
        volumes = np.array([mixture.volume() for mixture in mixtures])
        evidence = np.array([own.evidence(epsilon, last.evidence or 0) for own in state.reserves])
        expected = priors * evidence / (priors @ evidence or 1)
        chances = balanced_move(past, expected, priors * volumes)
        rates = evidence / volumes
        chances = with_particles_for_all(chances, rates, max(chances @ rates, last.acceptance / 4))
    return Proposal(candidates, spec.seed, (state.number,), chances / chances.sum(), mixtures)
