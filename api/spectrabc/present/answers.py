"""The first screen of a result: a reader's questions, each with a short answer."""

from collections.abc import Callable, Iterator, Mapping
from typing import Literal, NamedTuple

from spectrabc.present.findings import FrontEnd, sentence, sentences
from spectrabc.present.glossary import in_words, process
from spectrabc.present.wording import estimate_interval, probability, rough, share
from spectrabc_shared.problem.models import ModelSpec
from spectrabc_shared.results.run import Estimate, Run, RunCheck, ranked

_CHECK: dict[FrontEnd, str] = {
    "terminal": "`spectrabc predict {}` checks it, and gives the interactome's size.",
    "python": '`predict("{}")` checks it, and gives the interactome\'s size.',
    "page": "A prediction checks it, and gives the interactome's size.",
    "report": "",
}
_CALIBRATE: dict[FrontEnd, str] = {
    "terminal": "`spectrabc report {0} -o report.html` writes it up, and `spectrabc calibrate {0}` "
    "tests the intervals on networks of known origin.",
    "python": "`report(run, path)` writes it up, and `calibrate(run)` tests the intervals on "
    "networks of known origin.",
    "page": "Download the report to write it up, or press Calibrate to test the intervals on "
    "networks of known origin.",
    "report": "The methods text below describes the analysis.",
}
_WRITE_UP: dict[FrontEnd, str] = _CALIBRATE | {  # A fit of several screens cannot be calibrated.
    "terminal": "`spectrabc report {0} -o report.html` writes it up.",
    "python": "`report(run, path)` writes it up.",
    "page": "Download the report to write it up.",
}


class Answer(NamedTuple):
    question: str
    short: str
    detail: str = ""
    tone: Literal["", "good", "warning", "bad"] = ""


def answers(
    run: Run, check: RunCheck | None, definitions: Mapping[str, ModelSpec], front_end: FrontEnd
) -> list[Answer]:
    """`run` must have a posterior."""
    found = [_process(run, definitions)]
    if len(run.models) > 1:
        found.append(_certainty(run, definitions))
    if check:
        return [*found, _fit(run, check, front_end), _size(run, check, front_end)]
    advice = _CHECK[front_end].format(run.id) if run.outcome else ""
    return [*found, Answer("Does it fit?", "The fit has not been checked", advice)]


def next_steps(run: Run, check: RunCheck | None, front_end: FrontEnd) -> Iterator[str]:
    """What to do, beyond what the run's warnings say."""
    if run.outcome is None:
        yield "Wait for the run to end: early leaders often lose."
    elif run.status == "failed":
        yield "Mend the cause that the error names, and then continue the run or fit again."
    elif run.outcome == "no_posterior":
        yield "Continue the run with a larger budget or epsilon, or fit again."
    elif check and check.fits is False and run.outcome == "unsettled":
        yield "Continue the run before you quote these numbers, or judge the fit."
    elif run.fits(check) is False:
        yield "Do not quote these numbers until a model fits. The verdict above says what to try."
    elif run.outcome == "settled" and len(run.models) > 1 and not run.winner and _trusted(run):
        leader, rival, *_ = ranked(run.models)
        # Past this factor, over three quarters of the variance is the learner's, and would stay.
        may_win = run.models[leader].upper > 0.5 and run.generations[-1].learner_factor < 2
        more = " More particles may settle it." if may_win else ""
        yield f"Report {leader} and {rival} together, since neither has clearly won.{more}"
    elif not sentences(run, "warnings"):
        advice = _WRITE_UP if run.provenance.network.screens else _CALIBRATE
        yield f"No warning stands. {advice[front_end].format(run.id)}"


def other_notes(run: Run, check: RunCheck | None, front_end: FrontEnd) -> list[str]:
    """The notes that the answers have not given."""
    notes = [*(check.findings if check else ()), *run.findings]
    given = "perfect_assay" if check else None
    return [sentence(n, front_end) for n in notes if n.kind == "notes" and n.code != given]


def _trusted(run: Run) -> bool:
    return not {"outside", "not_learned", "no_reserves"} & {each.code for each in run.findings}


def _process(run: Run, definitions: Mapping[str, ModelSpec]) -> Answer:
    leader, question = ranked(run.models)[0], "Which process?"
    words = in_words(leader, definitions)
    capitalised = f"{words[0].upper()}{words[1:]} ({leader})" if words else leader
    if len(run.models) == 1:
        return Answer(question, capitalised, "It is the only one fitted, so none were compared.")
    if run.winner:
        best = f"It explains the data best, of the {len(run.models)} processes compared."
        return Answer(question, capitalised, best, "good")
    short = "No clear winner" if run.outcome == "settled" else "No winner yet"
    if run.outside:
        short = "None can be named: the data are unlike every model's networks"
    lead = "The leader is" if run.outcome == "settled" else "The leader so far is"
    return Answer(question, short, f"{lead} {process(leader, definitions)}.", "warning")


def _certainty(run: Run, definitions: Mapping[str, ModelSpec]) -> Answer:
    leader, rival, *_ = ranked(run.models)
    chances = f"{leader} has a probability of {probability(run.models[leader], 2)}"
    second = probability(run.models[rival], 2)
    detail = f"The runner-up is {process(rival, definitions)}, at {second}."
    if not _trusted(run):
        detail = f"{chances}, but a warning below says why not to trust that. {detail}"
        return Answer("How sure?", "Not sure", detail, "warning")
    if run.learning and run.learning.accuracy is not None:
        detail += (
            f" On simulations like the data, the right one of the {len(run.models)} is chosen "
            f"{run.learning.accuracy:.0%} of the time."
        )
    return Answer("How sure?", chances + ("" if run.outcome == "settled" else " so far"), detail)


def _fit(run: Run, check: RunCheck, front_end: FrontEnd) -> Answer:
    verdict = " ".join(sentences(check, "verdict", front_end))
    if (fits := run.fits(check)) is not None:
        short = "Yes, as far as the checks can tell" if fits else "No"
        return Answer("Does it fit?", short, verdict, "good" if fits else "bad")
    if check.fits is None:
        return Answer("Does it fit?", "Undecided", verdict, "warning")
    if check.fits:
        doubt = f"{verdict} But other statistics set the data apart: see the warning below."
        return Answer("Does it fit?", "In doubt", doubt, "warning")
    early = f"{check.model} fails the checks, but the run has not settled, so that may change."
    return Answer("Does it fit?", "Not so far", early, "warning")


def _size(run: Run, check: RunCheck, front_end: FrontEnd) -> Answer:
    edges, reports = check.edges, run.provenance.network.edges
    genome_size = run.provenance.settings.observation.genome_size
    parts = [f"That is for all {genome_size:,} proteins."]
    if seen := check.seen_share:
        who = f"Together the {len(check.screens)} screens" if check.screens else "The screen"
        parts.append(f"{who} saw {share(seen.mean)} of the interactions{_range(seen, share)}.")
    if false := check.false_reports:
        own = f"their {reports:,} distinct" if check.screens else f"its {reports:,}"
        among = f"{rough(false.mean)} of {own} reports"
        parts.append(f"About {among} are likely false{_range(false, rough)}.")
    parts += [sentence(each, front_end) for each in run.findings if each.code == "perfect_assay"]
    size = f"{edges.mean:,.0f} interactions"
    if edges.ess is not None:
        size = f"About {rough(edges.mean)} interactions{_range(edges, rough)}"
    tone: Literal["", "warning"] = "warning" if check.fits is False or run.outside else ""
    return Answer("How large is the interactome?", size, " ".join(parts), tone)


def _range(estimate: Estimate, form: Callable[[float], str]) -> str:
    return "" if estimate.ess is None else f" (95%: {estimate_interval(estimate, form)})"
