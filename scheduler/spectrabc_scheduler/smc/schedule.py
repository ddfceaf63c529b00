"""Which tolerance comes next, or why there is none."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from spectrabc_shared.problem.distances import DISTANCES
from spectrabc_shared.problem.spec import RunSpec
from spectrabc_shared.results.run import GenerationSummary, StopReason, learning_of
from spectrabc_shared.types import Floats

_WITHIN_REACH = 0.06  # Go straight to a target that this share of the accepted distances meets.
_TOWARDS_TARGET = 0.3  # The quantile that sets each epsilon on the way to a target.
_DRIFT = 0.1  # A smaller change of probability would seldom alter a reader's conclusion.
_LEAST_ESS = 0.1  # As a share of the particles. Under it, the leading model may be an accident.
# A run learns its distance once its acceptance is no longer cheap, or at this share of the first
# epsilon, which still admits samples with a quarter more or fewer edges than the data.
_CHEAP, _LOWEST_SPECTRAL = 0.3, 0.02
OPEN_CHOICE_FACTOR = 3  # How far under its limit the acceptance may go while no model has won.
DECISIVE = 0.95  # Under a learned distance, such a lead raises the limit by that factor instead.


class Step(NamedTuple):
    epsilon: float
    learns: bool = False
    """Whether to fill a bank at this epsilon, and learn the distance from it."""


def next_step(
    spec: RunSpec, n_edges: int, done: Sequence[GenerationSummary], distances: Floats | None
) -> Step | StopReason:
    """`n_edges` is the data's, and `distances` are the last generation's."""
    if not spec.learns or learning_of(done):
        epsilon = _next_epsilon(spec, n_edges, done, distances)
        return epsilon if isinstance(epsilon, str) else Step(epsilon)
    # The spectral generations only find the region, so the run's own tolerances are not theirs.
    widest = first_epsilon(spec, n_edges)
    if distances is None:
        return Step(widest)
    if reason := _budget_spent(spec, done):
        return reason
    last, floor = done[-1], _LOWEST_SPECTRAL * widest
    epsilon = float(np.quantile(distances[np.isfinite(distances)], _TOWARDS_TARGET))
    if epsilon >= last.epsilon or (len(done) > 1 and last.acceptance < _CHEAP):
        return Step(last.epsilon, learns=True)
    return Step(floor, learns=True) if epsilon < floor else Step(epsilon)


def _next_epsilon(
    spec: RunSpec, n_edges: int, done: Sequence[GenerationSummary], distances: Floats | None
) -> float | StopReason:
    target = target_epsilon(spec)
    if distances is None:
        first = spec.epsilons[0] if spec.epsilons else first_epsilon(spec, n_edges)
        return max(first, target or 0.0)
    last = done[-1]
    if last.epsilon <= (target or 0.0):
        return "target_epsilon"
    # The first generation's acceptance measures only how wide the prior is.
    if target is None and len(done) > 1 and _acceptance_too_low(done, spec):
        return "min_acceptance"
    if reason := _budget_spent(spec, done):
        return reason
    if listed := [epsilon for epsilon in spec.epsilons if epsilon < last.epsilon]:
        return max(listed[0], target or 0.0)
    accepted = distances[np.isfinite(distances)]
    # The generations just short of the target cost the most, and hardly improve the proposal.
    if target is not None and np.mean(accepted <= target) >= _WITHIN_REACH:
        return target
    # On the way to a target, a generation only tunes the next proposal, so steps are longer.
    step = float(np.quantile(accepted, 0.5 if target is None else _TOWARDS_TARGET))
    lower = accepted[accepted < last.epsilon]
    if step < last.epsilon:
        return max(step, target or 0.0)
    if len(lower):
        return max(float(lower.max()), target or 0.0)
    return "tied_distances" if target is None else target


def _budget_spent(spec: RunSpec, done: Sequence[GenerationSummary]) -> StopReason | None:
    if spec.max_generations is not None and len(done) >= spec.max_generations:
        return "max_generations"
    if spec.max_simulations is not None and simulations(done) >= spec.max_simulations:
        return "max_simulations"
    return None


def target_epsilon(spec: RunSpec) -> float | None:
    return spec.epsilon if spec.epsilon is not None else min(spec.epsilons, default=None)


def first_epsilon(spec: RunSpec, n_edges: int) -> float:
    return DISTANCES[spec.distance].first_epsilon(spec.observation.sample_size, n_edges)


def stopped_early(spec: RunSpec, last: GenerationSummary) -> bool:
    """Whether a run that ended by its acceptance did so at the higher limit of a clear winner."""
    return last.acceptance >= spec.min_acceptance


def limit_met(spec: RunSpec, last: GenerationSummary) -> float:
    """The limit on acceptance at which such a run stopped."""
    return spec.min_acceptance * (OPEN_CHOICE_FACTOR if stopped_early(spec, last) else 1)


def _acceptance_too_low(done: Sequence[GenerationSummary], spec: RunSpec) -> bool:
    """The default stopping rule. It does not stop while the leader's probability is falling.

    A fading model can take most proposals and lower the acceptance, while its rivals still accept
    many. So the acceptance weighted by probability must be low too. While no model has clearly
    won, the limit is lower, since the acceptance can stay just under it for many generations.

    Once a learned distance has decided between the models, the limit is higher. A lower epsilon
    would mostly narrow the intervals, which the adjustment already does.
    """
    last = done[-1]
    limit, lead = spec.min_acceptance, max(model.probability for model in last.models.values())
    # A learned distance starts near its final answer, so only a moving one is worth more work.
    unsure = bool(last.learning or drift(done)) if spec.learns else lead < 0.5
    # One outsize weight can give any model the lead, for a generation.
    is_open = last.leader_fading or unsure or last.ess < _LEAST_ESS * spec.particles
    if is_open and last.acceptance >= limit / OPEN_CHOICE_FACTOR:
        return False
    # A rival with no particles may still have a wide bound, which leaves the choice open.
    decided = lead >= DECISIVE and max(model.lower for model in last.models.values()) > 0.5
    if spec.learns and len(last.models) > 1 and decided and not is_open:
        limit *= OPEN_CHOICE_FACTOR
    return last.acceptance < limit and last.weighted_acceptance < 2 * limit


def drift(done: Sequence[GenerationSummary]) -> tuple[str, GenerationSummary] | None:
    """A model whose probability has clearly moved, and the generation that it has moved since.

    That is two back, since one step down in epsilon is often small, but under the same distance.
    """
    learning = learning_of(done)
    earlier = done[learning.generation - 1 if learning else 0 :][-3:][0]
    for name, model in done[-1].models.items():
        before = earlier.models[name]
        # Both have the same learner, so only their sampling errors count.
        noise = math.hypot(
            model.standard_error / done[-1].learner_factor,
            before.standard_error / earlier.learner_factor,
        )
        if abs(model.probability - before.probability) > max(_DRIFT, 3 * noise):
            return name, earlier
    return None


def simulations(done: Sequence[GenerationSummary]) -> int:
    return sum(generation.simulations for generation in done)
