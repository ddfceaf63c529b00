"""Networks and runs as text for a terminal.

Whatever may hold a user's words goes in a `Text`, which Rich never reads as markup.
"""

import io
import math
from collections.abc import Iterable, Mapping, Sequence

from rich import box
from rich.console import Console, Group, RenderableType
from rich.table import Table
from rich.text import Text

from spectrabc_shared.documents import Audit, BayesFactor, ModelSummary, ParameterSummary, Run
from spectrabc_shared.network import NetworkSummary
from spectrabc_shared.types import Observation

_ENDINGS = {
    "min_acceptance": "acceptance fell under the limit",
    "target_epsilon": "it reached its last epsilon",
    "tied_distances": "no smaller distance was found",
}
_ESTIMATED = (
    "The observed spectrum is a very fine estimate: the network is too large for a dense solve."
)


def plain(text: str, style: str = "") -> Text:
    """Text in which a file's control characters cannot drive the terminal."""
    return Text("".join(c if c.isprintable() or c == "\n" else "?" for c in text), style)


def as_text(report: RenderableType) -> str:
    text = io.StringIO()
    Console(file=text, width=100, force_jupyter=False, color_system=None).print(report)
    return text.getvalue().rstrip()


def network_report(network: NetworkSummary) -> Text:
    source = f"{network.name} ({network.format})" if network.name else "Network"
    lines = [
        f"{source}: {_count(network.nodes, 'protein')}, {_count(network.edges, 'interaction')}, "
        f"{_count(network.components, 'component')}"
    ]
    if network.columns:
        sheet = f" of sheet {network.sheet}" if network.sheet else ""
        lines.append(f"  Columns{sheet}: {', '.join(network.columns)}")
    dropped = [f"{why.replace('_', ' ')} {n:,}" for why, n in network.dropped.items() if n]
    lines.append(f"  Read {_count(network.rows, 'row')}. Dropped: {', '.join(dropped) or 'none'}")
    return plain("\n".join([*lines, *(f"  Note: {note}" for note in network.notes)]))


def describe_observation(observation: Observation) -> str:
    how = {
        "detected": "the first {} proteins found to have a partner, of {}",
        "giant": "a connected component of {} proteins, of {}",
        "uniform": "{} proteins screened at random, of {}",
    }[observation.scheme]
    sizes = how.format(f"{observation.sample_size:,}", f"{observation.genome_size:,}")
    return f"Observation: {observation.scheme} ({sizes})"


def run_report(
    run: Run, truth: Mapping[str, Mapping[str, float]] | None = None, *, history: bool = False
) -> RenderableType:
    """`truth` holds known parameter values by model, to show beside the estimates.

    `history` adds the model probabilities against epsilon.
    """
    settings = run.provenance.settings
    ending = f" because {_ENDINGS[run.stop_reason]}" if run.stop_reason in _ENDINGS else ""
    parts: list[RenderableType] = [
        plain(f"Run {run.id}: {run.status}{ending} ({duration(run.seconds)})", "bold"),
        network_report(run.provenance.network),
        plain(describe_observation(settings.observation)),
    ]
    if run.models:
        parts += [
            plain(
                f"Epsilon {run.epsilon:.4g} after {_count(len(run.generations), 'generation')} and "
                f"{_count(run.simulations, 'simulation')}; {settings.scoring} scoring; "
                f"seed {settings.seed}\n"
                f"Effective sample size (ESS) {run.ess:,.0f} of {settings.particles:,} particles"
            ),
            _posterior(run, truth),
            plain("± is the Monte Carlo standard error.", "dim"),
        ]
        if len(run.models) > 1:
            parts.append(plain(_bayes_factors(run)))
        if history:
            parts.append(_history(run))
    parts.append(plain(_priors(run), "dim"))
    if run.observed_spectrum == "estimated":
        parts.append(plain(_ESTIMATED))
    if run.audit:
        parts.append(plain(_audit(run.audit)))
    if run.error:
        parts.append(plain(f"Error: {run.error}", "bold red"))
    return Group(*parts, *(plain(f"Warning: {text}", "yellow") for text in run.warnings))


def runs_table(runs: Sequence[Run]) -> RenderableType:
    if not runs:
        return Text("No runs yet. Start one with `spectrabc fit`.")
    table = new_table(["Run", "Started", "Status", "Network"], ["Epsilon", "Leader"])
    for run in runs:
        network = run.provenance.network
        table.add_row(
            run.id,
            f"{run.created.astimezone():%Y-%m-%d %H:%M}",
            run.status,
            plain(network.name or _count(network.nodes, "protein")),
            "" if run.epsilon is None else f"{run.epsilon:.4g}",
            plain(leaders(run.models, 1)),
        )
    for column in table.columns:
        column.no_wrap = column.header != "Network"
    return table


def leaders(models: Mapping[str, ModelSummary], most: int | None = None) -> str:
    likely = [(name, model) for name, model in _ranked(models) if model.probability >= 0.005]
    return "  ".join(f"{name} {model.probability:.2f}" for name, model in likely[:most])


def duration(seconds: float) -> str:
    minutes, rest = divmod(round(seconds), 60)
    return f"{minutes} min {rest} s" if minutes else f"{seconds:.1f} s"


def probability(model: ModelSummary) -> str:
    return f"{model.probability:.3f} ± {model.standard_error:.3f}" if model.particles else "0"


def bayes_factor(factor: BayesFactor) -> str:
    """To two digits of its error. The leader's own factor has none."""
    if factor.value is None or factor.standard_error is None:
        return "no particles"
    if not factor.standard_error:
        return f"{factor.value:g}"
    places = max(1 - math.floor(math.log10(factor.standard_error)), 0)
    style = f",.{places}f" if places <= 6 else ".1e"
    return f"{factor.value:{style}} ± {factor.standard_error:{style}}"


def decimals(estimate: ParameterSummary) -> int:
    """Enough places to show two digits of the posterior's SD."""
    return 3 if estimate.sd == 0 else min(max(1 - math.floor(math.log10(estimate.sd)), 2), 8)


def new_table(left: Iterable[str], right: Iterable[str | Text]) -> Table:
    """The headers of the columns that align left, and of those that align right."""
    table = Table(*left, box=box.SIMPLE_HEAD, pad_edge=False, collapse_padding=True)
    for header in right:
        table.add_column(header, justify="right")
    return table


def _history(run: Run) -> Table:
    names = [name for name, _ in _ranked(run.models)]
    table = new_table([], ["Generation", "Epsilon", "Accepted", "ESS", *map(plain, names)])
    for number, each in enumerate(run.generations, 1):
        models = [each.models[name] for name in names]
        table.add_row(
            *(str(number), f"{each.epsilon:.5g}", f"{each.acceptance:.1%}", f"{each.ess:,.0f}"),
            *(f"{model.probability:.3f}" if model.particles else "0" for model in models),
        )
    return table


def _posterior(run: Run, truth: Mapping[str, Mapping[str, float]] | None) -> Table:
    numbers = ["Mean", "95% interval", *(["Truth"] if truth else [])]
    table = new_table(["Model", "Probability", "ESS", "Parameter"], numbers)
    table.columns[2].justify = "right"
    for name, model in _ranked(run.models):
        lead: list[RenderableType] = [plain(name, "bold"), probability(model), f"{model.ess:,.0f}"]
        if not model.parameters:
            table.add_row(*lead)
        for parameter, estimate in model.parameters.items():
            places = decimals(estimate)
            known = (truth or {}).get(name, {}).get(parameter)
            table.add_row(
                *lead,
                plain(parameter),
                f"{estimate.mean:.{places}f} ± {estimate.standard_error:.{places}f}",
                f"{estimate.lower:.{places}f} to {estimate.upper:.{places}f}",
                *([] if known is None else [f"{known:g}"]),
            )
            lead = ["", "", ""]
    return table


def _bayes_factors(run: Run) -> str:
    leader, *others = (name for name, _ in _ranked(run.models))
    factors = {name: run.bayes_factors[name] for name in others}
    known = [
        f"{name} {bayes_factor(factor)}"
        for name, factor in factors.items()
        if factor.value is not None
    ]
    if lost := [name for name, factor in factors.items() if factor.value is None]:
        known.append(f"no estimate for {', '.join(lost)} (no particles)")
    return f"Bayes factors against {leader}: {'; '.join(known)}"


def _priors(run: Run) -> str:
    candidates = run.provenance.settings.candidates
    users: dict[str, dict[str, list[str]]] = {}
    for candidate in candidates:
        for name, prior in candidate.priors.items():
            users.setdefault(name, {}).setdefault(str(prior), []).append(candidate.name)
    parts = [
        f"{name} {prior}" + (f" in {', '.join(models)}" if len(priors) > 1 else "")
        for name, priors in users.items()
        for prior, models in priors.items()
    ]
    if len({candidate.probability for candidate in candidates}) > 1:
        parts.append("models " + ", ".join(f"{c.name} {c.probability:.3g}" for c in candidates))
    return f"Priors: {'; '.join(parts)}"


def _audit(audit: Audit) -> str:
    how = {
        "exact": "solved exactly",
        "fine": "estimated far more finely (the network is too large for dense solves)",
    }[audit.reference]
    return (
        f"Audit: on {audit.particles} particles {how}, the estimated distance was off by "
        f"{audit.bias:+.1%} of epsilon on average (SD {audit.sd:.1%}); "
        f"{audit.beyond_epsilon} lay beyond epsilon."
    )


def _ranked(models: Mapping[str, ModelSummary]) -> list[tuple[str, ModelSummary]]:
    return sorted(models.items(), key=lambda item: -item[1].probability)


def _count(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"
