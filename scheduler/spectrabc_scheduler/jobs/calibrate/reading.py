"""A calibration's findings, which claim no more than its sampling error allows."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from functools import partial
from itertools import combinations
from statistics import median

from spectrabc_scheduler.jobs.calibrate.checks import share
from spectrabc_shared.jobs.calibration import Calibration, CalibrationPlan, DataSet
from spectrabc_shared.results.findings import Finding
from spectrabc_shared.results.run import GenerationSummary, ranked

_APART = 0.75  # The share of right choices that tells two models apart: midway from chance to 1.
_FAR = 3  # Times the run's tolerance. The default budget mostly comes nearer than this.
_FEW_DATA_SETS = 20  # With fewer, the 95% interval of a share can be over 0.45 wide.
_FEW_PARTICLES = 40  # With fewer, each 2.5% tail of a posterior holds under one particle.

reading, warning = partial(Finding.of, "reading"), partial(Finding.of, "warnings")


def readings(
    calibration: Calibration, plan: CalibrationPlan, fitted: GenerationSummary
) -> Iterator[Finding]:
    leader = ranked(fitted.models)[0]
    reached = calibration.tolerance
    if reached.epsilon > _FAR * fitted.epsilon and 2 * reached.settled < len(calibration.data_sets):
        yield reading("cannot_judge", reached=reached.epsilon, epsilon=fitted.epsilon)
    if len(calibration.models) > 1:
        yield from _choices(calibration, leader)
    yield from pairs(calibration.data_sets, plan.min_acceptance is not None)
    yield from _parameters(calibration)
    yield _nearness(calibration, plan)
    # If the leader had made the run's network, its tolerance would seldom be the largest of all.
    own = [each.epsilon for each in calibration.data_sets if each.model == leader]
    if plan.min_acceptance and len(own) >= _FEW_DATA_SETS and max(own) < fitted.epsilon:
        yield reading(
            "best_case", model=leader, total=len(own), median=median(own), epsilon=fitted.epsilon
        )


def warnings(calibration: Calibration, supply: Mapping[str, tuple[int, int]]) -> Iterator[Finding]:
    """`supply` holds, by model, the numbers of data sets that were drawn and that were wanted."""
    edges = list(calibration.edges)
    for name, (drawn, wanted) in supply.items():
        if drawn < wanted:
            yield warning("missing_data_sets", model=name, drawn=drawn, wanted=wanted, edges=edges)
    if lost := sum(drawn for drawn, _ in supply.values()) - len(calibration.data_sets):
        yield warning("unmatched_data_sets", count=lost)
    if max(row.data_sets for row in calibration.confusion.values()) < _FEW_DATA_SETS:
        yield warning("few_data_sets", fewest=_FEW_DATA_SETS)
    ess = median(min(each.ess, each.parameter_ess) for each in calibration.data_sets)
    if ess < _FEW_PARTICLES:
        yield warning("thin_posteriors", ess=ess)


def pairs(data_sets: Sequence[DataSet], by_rule: bool) -> Iterator[Finding]:
    """Judge each pair of models by how often the true one of them was the more probable.

    Confusion is put down to the network's size alone only if the data sets stopped `by_rule`,
    as a whole fit does. Otherwise their tolerances may be to blame.
    """
    apart, unknown, made = [], 0, defaultdict(list)
    for each in data_sets:
        made[each.model].append(each)
    names = list(combinations(made, 2))
    for a, b in names:
        # Take equally many of each, or always choosing the commoner model would look like skill.
        own = [each for both in zip(made[a], made[b], strict=False) for each in both]
        leads = [
            each.probabilities[each.model] - each.probabilities[b if each.model == a else a]
            for each in own
        ]
        right = share(sum(lead > 0 for lead in leads) + leads.count(0) // 2, len(own))
        if right.upper < _APART:
            final = by_rule and all(each.settled for each in own)
            yield reading("pair_alike", models=[a, b], final=final, **dict(right))
        elif right.lower > _APART:
            apart.append(right.share)
        elif len(own) < _FEW_DATA_SETS:
            unknown += 1
        else:
            yield reading("pair_confused", models=[a, b], **dict(right))
    if apart:
        yield reading("pairs_apart", count=len(apart), total=len(names), worst=min(apart))
    if unknown:
        yield reading("pairs_unjudged", count=unknown, total=len(names))


def _choices(calibration: Calibration, leader: str) -> Iterator[Finding]:
    rows = calibration.confusion
    right = share(sum(row.correct.count for row in rows.values()), len(calibration.data_sets))
    yield reading("true_model_first", **dict(right))
    if wins := sum(row.chosen[leader] for row in rows.values()):
        true = share(rows[leader].correct.count if leader in rows else 0, wins)
        yield reading("leader_true", model=leader, **dict(true))
    else:
        yield reading("leader_never_first", model=leader)


def _parameters(calibration: Calibration) -> Iterator[Finding]:
    checks = [
        ({"model": model, "parameter": name}, check)
        for model, own in [*calibration.parameters.items(), (None, calibration.pooled)]
        for name, check in own.items()
    ]
    if checks and not any("overconfident" in check.flags for _, check in checks):
        held = sum(check.coverage.count for _, check in checks)
        yield reading("covered", share=held / sum(check.coverage.total for _, check in checks))
    for which, check in checks:
        if "overconfident" in check.flags:
            yield reading("overconfident", **which, **dict(check.coverage))
        if "biased" in check.flags:
            yield reading("biased", **which, bias=check.bias, standard_error=check.bias_error)
    if cautious := [which for which, check in checks if "cautious" in check.flags]:
        yield reading("cautious", parameters=cautious)
    if vague := [which for which, check in checks if "uninformed" in check.flags]:
        yield reading("uninformed", parameters=vague)


def _nearness(calibration: Calibration, plan: CalibrationPlan) -> Finding:
    """Whether the data sets reached the tolerance at which a fit of each would have stopped."""
    goal = {"floor": plan.floor, "min_acceptance": plan.min_acceptance}
    if short := [each.epsilon for each in calibration.data_sets if not each.settled]:
        held, total = sum(epsilon <= plan.floor for epsilon in short), len(calibration.data_sets)
        return reading("goal_missed", held=held, total=total, **dict(calibration.tolerance), **goal)
    if behind := sum(each.parameter_epsilon > each.epsilon for each in calibration.data_sets):
        return reading("goal_reached_by_models", behind=behind, **goal)
    return reading("goal_reached", **goal)
