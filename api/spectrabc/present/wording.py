"""Numbers and names in words, the same in a terminal, on a page and in a figure."""

import math
from collections.abc import Callable, Iterable, Iterator, Mapping

from spectrabc_shared.jobs.prediction import FALSE_ALARM, Check, ModelPrediction
from spectrabc_shared.problem.distances import LEARNED
from spectrabc_shared.problem.priors import Prior
from spectrabc_shared.problem.screens import unnumbered
from spectrabc_shared.problem.spec import Candidate
from spectrabc_shared.results.run import (
    FEWEST_FOR_INTERVAL,
    Audit,
    BayesFactor,
    Estimate,
    ModelSummary,
    Outcome,
    ParameterSummary,
    Run,
    Status,
)
from spectrabc_shared.words import counted, listed

TOO_FEW = "too few particles"
_STOP_CAUSES = {
    "min_acceptance": "acceptance fell under the limit",
    "target_epsilon": "it reached its last epsilon",
    "tied_distances": "no smaller distance was found",
    "unreachable_epsilon": "fewer than 1 proposal in {patience:,} came within the next epsilon",
    "max_generations": "it reached its limit on generations",
    "max_simulations": "it reached its limit on simulations",
    "max_time": "it reached its time limit",
    "interrupted": "it was interrupted",
    "cancelled": "it was cancelled",
    "error": "it failed",
}


def stop_cause(values: Mapping[str, object]) -> str:
    """Why a run stopped, as a clause. `values` holds its `stop_reason`."""
    return _STOP_CAUSES[str(values["stop_reason"])].format_map(values)


def span(lower: float, upper: float, form: str | Callable[[float], str]) -> str:
    """An interval, or one number if both ends print alike."""
    ends = (form(end) if callable(form) else format(end, form) for end in (lower, upper))
    return " to ".join(dict.fromkeys(ends))


def rough(count: float) -> str:
    """An estimated count, to three digits."""
    return f"{float(f'{count:.3g}'):,.0f}"


def share(value: float) -> str:
    return f"{value:.0%}" if value >= 0.095 else f"{100 * value:.2g}%"


def significant(value: float, digits: int = 3) -> str:
    """As the `g` format, but a large number is written out."""
    return f"{value:,.0f}" if abs(value) >= 10 ** (digits - 1) else f"{value:.{digits}g}"


def duration(seconds: float) -> str:
    minutes, rest = divmod(round(seconds), 60)
    if minutes >= 60:
        return f"{minutes // 60:,} h {minutes % 60} min"
    return f"{minutes} min {rest} s" if minutes else f"{seconds:.1f} s"


def chance(value: float, places: int = 3) -> str:
    """A probability among rivals, which is never rounded to certainty."""
    step = 10.0**-places
    if value > 1 - step:
        return f">{1 - step:.{places}f}"
    return f"{value:.{places}f}" if value >= step else f"<{step:.{places}f}"


def chance_range(lower: float, upper: float, places: int = 2) -> str:
    """A probability's interval, rounded outwards."""
    scale = 10**places
    low, high = min(math.floor(lower * scale), scale - 1), max(math.ceil(upper * scale), 1)
    if low == 0 and high < scale:
        return f"<{high / scale:.{places}f}"
    if high == scale and low > 0:
        return f">{low / scale:.{places}f}"
    return f"{low / scale:.{places}f} to {high / scale:.{places}f}"


def probability(model: ModelSummary | ModelPrediction, places: int = 3) -> str:
    """With its 95% interval. A bound stands alone where the estimate is 0 or 1."""
    if model.lower is None or model.upper is None:
        return chance(model.probability, places)
    if model.lower == 1:
        return "only model"
    interval = chance_range(model.lower, model.upper, places)
    if not 0 < model.probability < 1 - 1e-12:
        return interval
    return f"{chance(model.probability, places)} ({interval})"


def bayes_factor(factor: BayesFactor) -> str:
    """With its 95% interval. The leader's own has none, and a model without particles a bound."""
    if factor.lower is None or factor.upper is None:
        return "no particles"
    if factor.value is None:
        return f"<{significant(factor.upper, 2)}"
    value, lower, upper = (significant(v, 2) for v in (factor.value, factor.lower, factor.upper))
    return value if factor.lower == factor.upper else f"{value} ({lower} to {upper})"


def state(status: Status, outcome: Outcome | None) -> str:
    """The status, with what came of the run."""
    return f"{status}, {outcome.replace('_', ' ')}" if outcome else status


def estimate_interval(estimate: Estimate, form: str | Callable[[float], str]) -> str:
    return span(estimate.lower, estimate.upper, form) if estimate.has_interval else TOO_FEW


def epsilon_kind(run: Run, generation: int) -> str:
    """What tells a learning run's two kinds of epsilon apart. Other runs have one, unnamed."""
    if not run.learns:
        return ""
    return "learned" if run.distance_in(generation) == LEARNED.name else "spectral"


def last_epsilon(run: Run) -> str:
    kind = epsilon_kind(run, len(run.generations))
    return significant(run.epsilon or 0.0, 4) + (f" ({kind})" if kind else "")


def check_outcome(check: Check) -> str:
    if check.passed is False:
        return "fails"
    return "passes" if check.passed and check.p_value > FALSE_ALARM else "doubtful"


def from_the_mean(name: str) -> bool:
    """Whether a check is of a whole curve or pattern, by its distance from the mean one."""
    return name.endswith("spectrum") or name == "pairwise_overlaps"


def check_format(name: str) -> str:
    if from_the_mean(name):
        return ".4g"
    return ".3g" if name in ("transitivity", "mean_path", "eccentricity") else ",.0f"


def decimals(estimate: ParameterSummary) -> int:
    """Enough places to show two digits of the posterior's SD, or of the value if it has none,
    and one of the mean's error."""
    scale = estimate.sd or abs(estimate.mean) or 1
    scale = min(scale, 20 * estimate.standard_error or scale)
    return min(max(1 - math.floor(math.log10(scale)), 2), 8)


def posterior_words(estimate: ParameterSummary, fixed: bool, ess: float) -> tuple[str, str]:
    """The mean with its Monte Carlo error, and the 95% interval."""
    if fixed:
        return f"{estimate.mean:g}", "fixed"
    form = f".{decimals(estimate)}f"
    if ess < FEWEST_FOR_INTERVAL:
        return f"{estimate.mean:.3g}", TOO_FEW
    mean = f"{estimate.mean:{form}} ± {estimate.standard_error:{form}}"
    mark = "uninformed: " if estimate.uninformed else ""
    return mean, mark + span(estimate.lower, estimate.upper, form)


def audit_words(audit: Audit, run: Run) -> str:
    how = {
        "exact": "solved exactly",
        "fine": "estimated far more finely (the network is too large for dense solves)",
    }[audit.reference]
    epsilon = "the spectral epsilon" if run.learns else "epsilon"
    return (
        f"On {counted(audit.particles, 'particle')} {how}, the estimated distance was off by "
        f"{audit.bias:+.1%} of {epsilon} on average (SD {audit.sd:.1%}); "
        f"{audit.beyond_epsilon:,} lay beyond {'it' if run.learns else epsilon}."
    )


def assay_priors_words(stated: Mapping[str, Prior], link: str = " ") -> Iterator[str]:
    """A prior that all the screens have is given once, without their numbers."""
    groups: dict[str, dict[str, Prior]] = {}
    for name, prior in stated.items():
        groups.setdefault(unnumbered(name), {})[name] = prior
    for stem, priors in groups.items():
        alike = len(set(priors.values())) == 1
        yield from dict.fromkeys(f"{stem if alike else n}{link}{p}" for n, p in priors.items())


def priors_words(candidates: Iterable[Candidate], link: str = " ") -> Iterator[str]:
    """Each parameter and its prior, with the models that use it if models differ."""
    users: dict[str, dict[str, list[str]]] = {}
    for candidate in candidates:
        for name, prior in candidate.priors.items():
            users.setdefault(name, {}).setdefault(str(prior), []).append(candidate.name)
    for name, priors in users.items():
        for words, models in priors.items():
            yield f"{name}{link}{words}" + (f" in {listed(models)}" if len(priors) > 1 else "")
