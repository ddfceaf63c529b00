"""Runs as text for a terminal."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

from rich.console import Console, ConsoleOptions, Group, RenderableType
from rich.table import Table
from rich.text import Text

from spectrabc.present.answers import answers, next_steps, other_notes
from spectrabc.present.glossary import definitions_of, glosses, process
from spectrabc.present.learning import learning_sentences
from spectrabc.present.text.networks import network_report
from spectrabc.present.text.screens import screens_report
from spectrabc.present.text.text import Sentences, front_end_of, new_table, plain
from spectrabc.present.wording import (
    assay_priors_words,
    audit_words,
    bayes_factor,
    chance_range,
    duration,
    epsilon_kind,
    last_epsilon,
    posterior_words,
    priors_words,
    probability,
    state,
    stop_cause,
)
from spectrabc_shared.problem.observation import describe_sample
from spectrabc_shared.problem.priors import Fixed
from spectrabc_shared.results.run import ModelSummary, Run, ranked
from spectrabc_shared.types import Observation
from spectrabc_shared.words import counted

_LEGEND = "A probability has its 95% Monte Carlo interval, and ± is a Monte Carlo standard error."
_TONES = {"": "bold", "good": "bold green", "warning": "bold yellow", "bad": "bold red"}
_ESTIMATED = (
    "The observed spectrum is a very fine estimate: the network is too large for a dense solve."
)


def describe_observation(observation: Observation) -> str:
    sizes = describe_sample(observation)
    if not observation.screens:
        sizes += f", of {observation.genome_size:,}"
    return f"Observation: {observation.scheme} ({sizes}); {observation.assay} assay"


def run_report(
    run: Run, truth: Mapping[str, Mapping[str, float]] | None = None, *, history: bool = False
) -> RenderableType:
    """`truth` holds known parameter values by model, to show beside the estimates.

    `history` adds the model probabilities against epsilon.
    """
    settings = run.provenance.settings
    unwarned = run.stop_reason in ("min_acceptance", "target_epsilon", "tied_distances")
    ending = f"; stopped because {stop_cause(dict(run))}" if unwarned else ""
    parts: list[RenderableType] = [
        plain(f"Run {run.id}: {state(run.status, run.outcome)} ({duration(run.seconds)})", "bold"),
        *([plain(f"Name: {run.name}")] if run.name else []),
        *([plain(f"Error: {run.error}", "bold red")] if run.error else []),
        _FirstScreen(run),
        *screens_report(run.check.screens if run.check else []),
        network_report(run.provenance.network),
        plain(describe_observation(settings.observation)),
    ]
    if run.models:
        parts += [_posterior(run, truth), plain(f"{_LEGEND}\n{_meanings(run)}\n", "dim")]
        if len(run.models) > 1:
            parts.append(plain(_bayes_factors(run)))
        parts += [
            *map(plain, learning_sentences(run)),
            plain(
                f"\nEpsilon {last_epsilon(run)} after {counted(len(run.generations), 'generation')}"
                f" and {counted(run.simulations, 'simulation')}; {settings.scoring} scoring; "
                f"seed {settings.seed}{ending}\n"
                f"Effective sample size (ESS) {run.ess:,.0f} of {settings.particles:,} particles"
            ),
            *([_history(run)] if history else []),
        ]
    parts.append(plain(_priors(run), "dim"))
    if run.observed_spectrum == "estimated":
        parts.append(plain(_ESTIMATED))
    if run.audit:
        parts.append(plain(f"Audit: {audit_words(run.audit, run)}"))
    return Group(*parts)


@dataclass
class _FirstScreen:
    run: Run

    def __rich_console__(self, console: Console, _: ConsoleOptions) -> Iterator[RenderableType]:
        run, front_end = self.run, front_end_of(console)
        for each in answers(run, run.check, definitions_of(run), front_end) if run.models else ():
            yield Text.assemble(f"\n{each.question} ", plain(each.short, _TONES[each.tone]))
            if each.detail:
                yield plain(each.detail)
        yield ""
        yield from (plain(f"What next? {text}") for text in next_steps(run, run.check, front_end))
        yield Sentences(run, "warnings", "Warning: ")
        yield from (plain(f"Note: {text}") for text in other_notes(run, run.check, front_end))
        yield ""


def runs_table(
    runs: Sequence[Run], differs: Mapping[str, list[str]] | None = None
) -> RenderableType:
    """`differs` holds, by id, the settings that set a run apart."""
    if not runs:
        return Text("No runs yet. Start one with `spectrabc fit`.")
    table = new_table(["Run", "Started", "Status", "Name"], ["Epsilon", "Model"])
    for run in runs:
        network, apart = run.provenance.network, "; ".join((differs or {}).get(run.id, []))
        table.add_row(
            run.id,
            f"{run.created.astimezone():%Y-%m-%d %H:%M}",
            state(run.status, run.outcome),
            plain(run.name or network.name or counted(network.nodes, "protein"))
            + plain(f"\n{apart}" if apart else "", "dim"),
            "" if run.epsilon is None else last_epsilon(run),
            plain(_standing(run)),
        )
    for column in table.columns:
        column.no_wrap = column.header in ("Run", "Epsilon")
    return table


def leaders(models: Mapping[str, ModelSummary], most: int) -> str:
    likely = [name for name in ranked(models) if models[name].probability >= 0.005]
    if len(models) == 1:
        return f"{likely[0]} alone"
    return ", ".join(f"{n} {chance_range(models[n].lower, models[n].upper)}" for n in likely[:most])


def _standing(run: Run) -> str:
    undecided = len(run.models) > 1 and not run.winner
    return ("no winner; " if undecided else "") + leaders(run.models, 1)


def _history(run: Run) -> Table:
    names = ranked(run.models) if len(run.models) > 1 else []
    table = new_table([], ["Generation", "Epsilon", "Accepted", "ESS", *map(plain, names)])
    for number, each in enumerate(run.generations, 1):
        models = [each.models[name] for name in names]
        table.add_row(
            *(
                str(number),
                f"{each.epsilon:.5g} {epsilon_kind(run, number)}".strip(),
                f"{each.acceptance:.1%}",
                f"{each.ess:,.0f}",
            ),
            *(chance_range(model.lower, model.upper) for model in models),
        )
    return table


def _posterior(run: Run, truth: Mapping[str, Mapping[str, float]] | None) -> Table:
    numbers = ["Mean", "95% interval", *(["Truth"] if truth else [])]
    table = new_table(["Model", "Probability", "ESS", "Parameter"], numbers)
    table.columns[2].justify = "right"
    free = {each.name: each.free for each in run.provenance.settings.candidates}
    for name in ranked(run.models):
        model = run.models[name]
        lead: list[RenderableType] = [plain(name, "bold"), probability(model), f"{model.ess:,.0f}"]
        if not model.parameters:
            table.add_row(*lead)
        for parameter, estimate in model.parameters.items():
            known = (truth or {}).get(name, {}).get(parameter)
            table.add_row(
                *lead,
                plain(parameter),
                *posterior_words(estimate, parameter not in free[name], model.ess),
                *([] if known is None else [f"{known:g}"]),
            )
            lead = ["", "", ""]
    lead = [plain("Assay", "bold"), "", f"{run.ess:,.0f}"]
    for parameter, estimate in run.assay.parameters.items() if run.assay else ():
        fixed = isinstance(run.provenance.settings.assay_priors[parameter], Fixed)
        table.add_row(*lead, plain(parameter), *posterior_words(estimate, fixed, run.ess or 0))
        lead = ["", "", ""]
    return table


def _meanings(run: Run) -> str:
    """Of the table's models and parameters."""
    definitions = definitions_of(run)
    models = [process(name, definitions) for name in ranked(run.models)]
    shown = [name for name, model in run.models.items() if model.parameters]
    parameters = (f"{name}: {words}" for name, words in glosses(run, shown))
    return f"Models: {'; '.join(models)}.\nParameters: {'; '.join(parameters)}."


def _bayes_factors(run: Run) -> str:
    leader, *others = ranked(run.models)
    known = [f"{name} {bayes_factor(run.bayes_factors[name])}" for name in others]
    return f"Bayes factors against {leader}: {'; '.join(known)}"


def _priors(run: Run) -> str:
    settings, candidates = run.provenance.settings, run.provenance.settings.candidates
    parts = [*priors_words(candidates), *assay_priors_words(settings.stated_assay_priors())]
    if limit := settings.observation.edge_limit:
        parts.append(f"at most {limit:,} interactions in all")
    if len({candidate.probability for candidate in candidates}) > 1:
        parts.append("models " + ", ".join(f"{c.name} {c.probability:.3g}" for c in candidates))
    return f"Priors: {'; '.join(parts)}"
