"""From a pilot's timings to the cost of the whole fit.

A generation costs its particles, over its acceptance, times the cost of a proposal. The pilot gives
both for the generations that it reached. Later ones follow the stopping rule.
"""

import itertools
import math
from collections.abc import Iterator

from spectrabc_scheduler.jobs.cost.pilot import Generation, Timings
from spectrabc_scheduler.jobs.fit import audit
from spectrabc_scheduler.smc import bank, reserve, schedule
from spectrabc_shared import limits
from spectrabc_shared.jobs.cost import FitCost
from spectrabc_shared.problem.spec import RunSpec
from spectrabc_shared.results.findings import Finding

# The median rule halves the acceptance of a proposal that cannot adapt, and leaves that of one that
# adapts fully. This is midway, on a logarithmic scale.
_FALL = math.sqrt(0.5)
# The first learned generation's acceptance, and its fall in each later one. With an imperfect assay
# they are from H. pylori and two yeast screens, and with a perfect one from DACR networks.
_IMPERFECT, _PERFECT = (0.05, 0.8), (0.1, 0.82)
_NEW_SHARE = 0.5  # A later learned generation recycles the rest of its particles.
_LEAST_ACCEPTANCE = 1e-4  # A target beyond this is too far from the pilot to be reckoned.
_BANK_SCORED, _AUDIT = 0.04, 0.1  # Of the bank's rows; of the generations' cost.
_CHECKED = 500  # Spectra in the closing check: two for each fresh sample, and some twins.
_SOLVE_SECONDS = 4 / 5000**3  # For a dense solve, by the cube of its size. The pilot makes none.
_START_SECONDS = 2.0  # Importing, and loading the kernels.
_BYTES_AN_ENTRY = 4


def expected_cost(spec: RunSpec, pilot: Timings) -> FitCost:
    last, particles = pilot.generations[-1], spec.particles
    rejecting = min(pilot.growing * spec.repeats, last.seconds_each)
    scoring = (last.seconds_each - rejecting) / last.acceptance  # For each particle.
    later = _learned(spec, pilot, scoring) if spec.learns else _spectral(spec, pilot, rejecting)
    generations = [*pilot.generations, *later][: spec.max_generations]

    size = spec.observation.sample_size
    solve = _SOLVE_SECONDS * size**3 if spec.estimates and limits.is_solvable(size) else 0
    serial = _START_SECONDS + max(pilot.observing, solve)
    parts = []  # Proposals, and their seconds.
    for number, each in enumerate(generations):
        if spec.learns and number == len(pilot.generations):
            rows = bank.size(particles)
            drawn = bank.PILOT + rows / pilot.row_share
            parts.append((drawn, drawn * pilot.describing + _BANK_SCORED * rows * scoring))
            serial += 2 * rows * pilot.training
        recycles = spec.learns and number > len(pilot.generations)
        drawn = particles / each.acceptance * (_NEW_SHARE if recycles else 1)
        if number:  # About half of the rival models trail, and are kept explored.
            each_rival = reserve.proposals_each(particles, round(parts[-1][0]))
            drawn += each_rival * (len(spec.candidates) - 1) / 2
        parts.append((drawn, drawn * each.seconds_each))

    simulations, seconds = 0.0, 0.0
    for drawn, cost in parts:
        share = min(1.0, ((spec.max_simulations or math.inf) - simulations) / drawn)
        simulations, seconds = simulations + share * drawn, seconds + share * cost
    seconds += max(_AUDIT * seconds, audit.FEWEST * solve) * spec.estimates
    if spec.check:
        seconds += particles * rejecting + _CHECKED * (pilot.growing + scoring / spec.repeats)
    dense = _BYTES_AN_ENTRY * size**2 if limits.is_solvable(size) else 0
    return FitCost(
        cpu_seconds=serial + seconds,
        serial_seconds=serial,
        simulations=round(simulations),
        memory_bytes=pilot.memory + dense,
        pilot_seconds=pilot.seconds,
        findings=list(_notes(spec, pilot)),
    )


def _spectral(spec: RunSpec, pilot: Timings, rejecting: float) -> Iterator[Generation]:
    """The estimator's cost grows as 1 / epsilon, and that of a dense solve does not."""
    last, target = pilot.generations[-1], schedule.target_epsilon(spec)
    # Without two generations to tell, epsilon is taken to fall as the acceptance does.
    step = last.epsilon / pilot.generations[-2].epsilon if len(pilot.generations) > 1 else _FALL
    epsilon, acceptance = last.epsilon, last.acceptance
    limit = spec.min_acceptance if target is None else _LEAST_ACCEPTANCE
    while not pilot.ended and acceptance >= limit and epsilon > (target or 0):
        # Steps shrink as epsilon nears the least distance that the models can reach.
        step = math.sqrt(step) if target is None else step
        epsilon, acceptance = epsilon * step, acceptance * _FALL
        finer = last.epsilon / epsilon if spec.estimates else 1
        scoring = (last.seconds_each - rejecting) * acceptance / last.acceptance * finer
        yield Generation(epsilon, acceptance, min(rejecting + scoring, last.seconds_each * finer))


def _learned(spec: RunSpec, pilot: Timings, scoring: float) -> Iterator[Generation]:
    """A proposal is grown, and if near is described as the bank's are. An accepted one has its
    spectrum scored, and is regrown for the adjustment."""
    each = (pilot.growing + pilot.describing) / 2
    # A model that wins clearly ends the run sooner, but seldom in the first learned generations.
    first, fall = _PERFECT if spec.observation.perfect else _IMPERFECT
    for number in itertools.count():
        acceptance = first * fall**number
        yield Generation(0, acceptance, each * spec.repeats + acceptance * (scoring + each))
        if number and acceptance < spec.min_acceptance:
            return


def _notes(spec: RunSpec, pilot: Timings) -> Iterator[Finding]:
    if schedule.target_epsilon(spec) is not None and (spec.learns or not pilot.ended):
        yield Finding.of("notes", "target_beyond_pilot")
    if spec.max_time:
        yield Finding.of("notes", "time_budget", seconds=spec.max_time)
