"""A comparison of runs as tables of words, with a column for each run."""

from collections.abc import Callable, Iterator, Mapping
from typing import NamedTuple

from spectrabc.documents.comparison import ComparedRun, Comparison
from spectrabc.present.wording import (
    bayes_factor,
    decimals,
    estimate_interval,
    probability,
    rough,
    share,
    state,
)
from spectrabc_scheduler.jobs.fit.caveats import FEWEST_EFFECTIVE
from spectrabc_shared.results.run import FEWEST_FOR_INTERVAL, Estimate, ParameterSummary

AGREEMENT = "The runs share their models, priors, distance, assay and observation scheme."
LEGEND = (
    "Probabilities and Bayes factors have 95% Monte Carlo intervals. The factors are against each "
    "run's leader. Parameters are means with 95% intervals; * marks those from fewer than "
    f"{FEWEST_EFFECTIVE} effective particles."
)
_FITS = {True: "yes", False: "no", None: "undecided"}
_FACTS: dict[str, Callable[[ComparedRun], str]] = {
    "Run": lambda run: run.id,
    "Status": lambda run: state(run.status, run.outcome),
    "Winner": lambda run: run.winner or "none",
    "Leader fits": lambda run: _FITS[run.leader_fits] if run.check else "not checked",
    "Interactome": lambda run: _predicted(run.check.edges if run.check else None, rough),
    "Share seen": lambda run: _predicted(run.check.seen_share if run.check else None, share),
    "Proteins": lambda run: f"{run.network.nodes:,}",
    "Interactions": lambda run: f"{run.network.edges:,}",
    "Genome size": lambda run: f"{run.observation.genome_size:,}",
    "Observation": lambda run: run.observation.scheme,
    "Assay": lambda run: run.observation.assay,
    "Distance": lambda run: run.distance,
    "Epsilon": lambda run: f"{run.epsilon:.4g} ({run.epsilon_distance})",
    "ESS": lambda run: f"{run.ess:,.0f}",
}


class Table(NamedTuple):
    left: list[str]
    """The headers of the columns that name a row. Those of the runs follow."""
    rows: list[list[str]]


def tables(comparison: Comparison) -> list[Table]:
    runs, models = comparison.runs, comparison.models

    def by_model(words: Callable[[ComparedRun, str], str]) -> list[list[str]]:
        return [
            [m, *(words(r, m) if m in r.models else "not fitted" for r in runs)] for m in models
        ]

    return [
        Table([""], [[name, *map(fact, runs)] for name, fact in _FACTS.items()]),
        Table(["Probability"], by_model(lambda run, name: probability(run.models[name]))),
        Table(["Bayes factor"], by_model(lambda run, name: bayes_factor(run.bayes_factors[name]))),
        Table(["Model", "Parameter"], list(_parameter_rows(comparison))),
    ]


def _parameter_rows(comparison: Comparison) -> Iterator[list[str]]:
    """Each owner has, for each run, its parameters and the effective particles behind them."""
    runs = comparison.runs
    owners: list[tuple[str, list[tuple[Mapping[str, ParameterSummary], float]]]] = [
        (name, [(m.parameters, m.ess) if (m := r.models.get(name)) else ({}, 0) for r in runs])
        for name in comparison.models
    ]
    owners.append(("Assay", [(run.assay.parameters if run.assay else {}, run.ess) for run in runs]))
    for owner, columns in owners:
        for row, name in enumerate(dict.fromkeys(name for own, _ in columns for name in own)):
            cells = (_estimate(own[name], ess) if name in own else "-" for own, ess in columns)
            yield ["" if row else owner, name, *cells]


def _estimate(found: ParameterSummary, ess: float) -> str:
    places, mark = decimals(found), "*" if ess < FEWEST_EFFECTIVE else ""
    if found.lower == found.upper or ess < FEWEST_FOR_INTERVAL:
        return f"{mark}{found.mean:.4g}"
    return f"{mark}{found.mean:.{places}f} ({found.lower:.{places}f} to {found.upper:.{places}f})"


def _predicted(found: Estimate | None, form: Callable[[float], str]) -> str:
    return f"{form(found.mean)} ({estimate_interval(found, form)})" if found else "-"
