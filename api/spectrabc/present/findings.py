"""The wording of every finding, and the advice that each front end adds to it.

To add a finding, yield it where it is detected and give its code an entry in `SENTENCES`: a
format string over its values and the `_PHRASES`, or a function of them. If the reader can act on
it, add its `ADVICE`. The report is read away from the program, so it gives none.
"""

from collections.abc import Callable
from typing import Any, Literal

from spectrabc.present.glossary import remedies, trait, traits
from spectrabc.present.wording import (
    chance,
    check_format,
    from_the_mean,
    rough,
    share,
    span,
    stop_cause,
)
from spectrabc_shared.jobs.calibration import WHOLE_EDGES
from spectrabc_shared.problem.screens import SHARED, unnumbered
from spectrabc_shared.results.findings import Finding, Kind, WithFindings
from spectrabc_shared.words import listed

FrontEnd = Literal["terminal", "python", "page", "report"]

_ASSAY = "the assay"  # What a finding gives as the model of an assay's parameter.
_SHARE = "{count} of {total} data sets ({share:.0%}; 95% interval {lower:.0%} to {upper:.0%})"
_OTHER_NETWORK = "This network is not the one that the settings were exported with: it has "
_NOT_EXACT = "so its seed repeats the posterior statistically, not bit for bit."
_SMALLER = "fewer interactions, or fewer proteins with partners, than the data alone."
_CHECK_SIZES = "Check the genome size and the number of proteins screened."
_USUAL = "the usual distance between two simulations with the same parameters"


class _Values(dict[str, Any]):
    def __missing__(self, name: str) -> str:
        return _PHRASES[name](self)


def sentences(document: WithFindings, kind: Kind, front_end: FrontEnd = "terminal") -> list[str]:
    return [sentence(each, front_end) for each in document.findings if each.kind == kind]


def sentence(finding: Finding, front_end: FrontEnd = "terminal") -> str:
    """A code that only a newer server knows is shown as it came."""
    values = _Values(finding.values)
    wording = SENTENCES.get(finding.code, lambda _: f"{finding.code}: {values}")
    text = wording.format_map(values) if isinstance(wording, str) else wording(values)
    advice = ADVICE.get(finding.code, {}).get(front_end)
    return f"{text} {advice.format_map(values)}" if advice else text


def _worker_lacks_models(v: _Values) -> str:
    gaps = ", and ".join(
        f"has version {v['installed'][name]} of the model {name}, not {version}"
        if name in v["installed"]
        else f"lacks the model {name}"
        for name, version in v["needed"].items()
    )
    return f"{v['waiting']} Worker {v['worker']} {gaps}. Install that there and restart it."


def _lost_simulations(v: _Values) -> str:
    causes = {
        "too few interactions or connected proteins to give the data": v["no_sample"],
        "far too many interactions": v["runaway"],
    }
    lost = ", and ".join(f"{count:,} had {cause}" for cause, count in causes.items() if count)
    return f"Of {v['total']:,} fresh simulations, {lost}. The checks leave those out."


def _faults(checks: dict[str, Any]) -> str:
    return "; ".join(_fault(*each) for each in checks.items())


def _fault(name: str, v: _Values) -> str:
    if from_the_mean(name):
        return f"{trait(name, None)} (the {v['label']} has another shape)"
    form = check_format(name)
    return (
        f"{trait(name, v['observed'] > v['median'])} ({v['label']} "
        f"{v['observed']:{form}}, against {span(v['lower'], v['upper'], form)})"
    )


def _doubts(v: _Values) -> str:
    if not v["outside"]:
        return ""
    return f" Outside the simulated 95% range, the data have {_faults(v['outside'])}."


def _misfit(v: _Values) -> str:
    failed = [
        {"statistic": n, "higher": c["observed"] > c["median"]} for n, c in v["failed"].items()
    ]
    return (
        f"{v['model']} does not fit (p = {v['p_value']:.2g} over all {v['checks']} checks). Beside "
        f"its simulations, the data have {_faults(v['failed'])}. "
        + " ".join(remedies(failed) or [_CHECK_SIZES])
        + " If no model fits, try BJ (duplication, with slow gain and loss of interactions) or a "
        "model of your own."
    )


def _outside(v: _Values) -> str:
    beside = f" Beside the nearest, they have {traits(v['unusual'])}." if v["unusual"] else ""
    steps = remedies(v["unusual"]) or [_CHECK_SIZES]
    if v["perfect"]:
        steps.insert(0, "Missed and false interactions could do this: try the imperfect assay.")
    return (
        "The data are unlike the networks that these models make, so no model can be named, and "
        f"the probabilities and estimates are not to be trusted.{beside} {' '.join(steps)} If that "
        "does not help, the process may be none of those fitted."
    )


def _not_learned(v: _Values) -> str:
    cause = (
        f"The models too seldom made a network of the data's size to learn from. {_CHECK_SIZES}"
        if v["too_rare"]
        else "The run stopped before it learned what tells the models apart."
    )
    return f"{cause} These numbers come from a loose match of the spectrum alone."


def _leans(v: _Values) -> str:
    return (
        "The size leans on the prior for sensitivity, the share of tested interactions that the "
        f"screen finds: about {rough(v['edges_at_low'])} if that is near {share(v['low'])}, and "
        f"{rough(v['edges_at_high'])} if near {share(v['high'])}."
    )


def _pairs(v: _Values) -> str:
    if v["count"] == v["total"]:
        return "The two models" if v["total"] == 1 else f"All {v['total']} pairs of models"
    return f"{v['count']} of the {v['total']} pairs of models"


def _named(v: dict[str, Any]) -> str:
    """A calibration pools some quantities over the models, and those name none."""
    if v["model"] is None:
        return "the whole network's size" if v["parameter"] == WHOLE_EDGES else str(v["parameter"])
    return f"{v['model']}'s {v['parameter']}"


def _which(v: _Values) -> str:
    """A parameter that each of several screens has is named once, with those screens."""
    screens: dict[tuple[str | None, str], list[str]] = {}
    for each in v["parameters"]:
        name = each["parameter"]
        stem = unnumbered(name) if each["model"] == _ASSAY else name
        numbers = screens.setdefault((each["model"], stem), [])
        if stem != name:
            numbers.append(name.removeprefix(f"{stem}_"))
    names, owner = [], "the screens' "
    for (model, stem), numbers in screens.items():
        if numbers or (model == _ASSAY and stem in [each.name for each in SHARED]):
            where = f" (screen{'s' * (len(numbers) > 1)} {listed(numbers)})" if numbers else ""
            names.append(f"{owner}{stem}{where}")
            owner = ""
        else:
            names.append(_named({"model": model, "parameter": stem}))
    return listed(names)


def _goal(v: _Values) -> str:
    if v["min_acceptance"] is None:
        return f"the tolerance of {v['floor']:.3g}"
    return "about the tolerance at which a fit would stop"


def _goal_missed(v: _Values) -> str:
    detail, advice = "", "A larger budget comes nearer."
    if v["min_acceptance"] is not None:
        detail = (
            f", where a fit would accept roughly {100 * v['acceptance']:.2g}% and goes on to "
            f"{100 * v['min_acceptance']:g}%"
        )
    if 2 * v["held"] > v["total"] - v["settled"]:
        advice = f"{v['held']} were held at {v['floor']:.3g}; give a lower epsilon to go further."
    return (
        f"{v['settled']} of {v['total']} data sets reached {v['goal']}, so a fit of the others may "
        f"be sharper than these figures show. The median tolerance was {v['parameter_epsilon']:.4g}"
        f" for parameters and {v['epsilon']:.4g} for models{detail}. {advice}"
    )


_PHRASES: dict[str, Callable[[_Values], str]] = {
    "server": lambda v: " --server URL" if v["served"] else "",
    "engine": lambda v: "Client(URL)" if v["served"] else "spectrabc",
    "waiting": lambda v: f"Waiting for a {v['device']} worker.".replace("auto ", ""),
    "device_flag": lambda v: "" if v["device"] == "auto" else f" --device {v['device']}",
    "which": _which,
    "named": _named,
    "names": lambda v: ", ".join(v["models"]),
    "cause": stop_cause,
    "doubts": _doubts,
    "change": lambda v: f"from {chance(v['before'], 2)} to {chance(v['after'], 2)}",
    "pairs": _pairs,
    "goal": _goal,
}
_FURTHER: dict[FrontEnd, str] = {
    "terminal": "`spectrabc resume {run_id}{server} --min-acceptance {further:g}` goes further.",
    "python": '`{engine}.resume("{run_id}", min_acceptance={further:g})` goes further.',
    "page": "To go further, press Continue and give a least acceptance of {further:g}.",
}
_MORE_SIMULATIONS: dict[FrontEnd, str] = {
    "terminal": "Try `spectrabc predict RUN --model {model} --simulations {more}`.",
    "python": 'Try `predict(run, model="{model}", simulations={more})`.',
    "page": "A prediction with {more:,} simulations may decide.",
}
ADVICE: dict[str, dict[FrontEnd, str]] = {
    "cut_short": {
        "terminal": "`spectrabc resume {run_id}{server}` goes on.",
        "python": '`{engine}.resume("{run_id}")` goes on.',
        "page": "Press Continue to go on.",
    },
    "stopped_high": {
        "terminal": "`spectrabc resume {run_id}{server} --min-acceptance {usual:g}` goes on.",
        "python": '`{engine}.resume("{run_id}", min_acceptance={usual:g})` goes on.',
        "page": "Press Continue, and give a least acceptance of {usual:g}.",
    },
    "drifting": _FURTHER,
    "leader_fading": _FURTHER,
    "prior_limit": {
        "terminal": "Try `--prior '{model}.{parameter}={wider}'`.",
        "python": 'Try `priors={{"{model}.{parameter}": "{wider}"}}`.',
        "page": "Press Fit again, and give {model}'s {parameter} the prior {wider}.",
    },
    "detectability_limit": {
        "terminal": "Try `--prior 'detectability_spread={wider}'`.",
        "python": 'Try `priors={{"detectability_spread": "{wider}"}}`.',
        "page": "Press Fit again, and give detectability_spread the prior {wider}.",
    },
    "density_limit": {
        "terminal": "Try `--max-mean-degree {higher}`.",
        "python": "Try `max_mean_degree={higher}`.",
        "page": "Press Fit again, and give a largest mean degree of {higher}.",
    },
    "leans_on_sensitivity": {
        "terminal": "If the screen's was measured, give it, as in `--prior sensitivity=0.2`.",
        "python": 'If the screen\'s was measured, give it, as in `priors={{"sensitivity": 0.2}}`.',
        "page": "If the screen's was measured, press Fit again and give it as that prior.",
    },
    "perfect_assay": {
        "terminal": "`--assay imperfect` allows for both.",
        "python": '`assay="imperfect"` allows for both.',
        "page": "To allow for both, press Fit again and choose the imperfect assay.",
    },
    "few_particles": {
        "terminal": "Fit again with `--particles {particles}`.",
        "python": "Fit again with `particles={particles}`.",
        "page": "Press Fit again, and ask for {particles:,} particles.",
    },
    "others_unchecked": {
        "terminal": "`spectrabc predict RUN --model {rival}` checks the next most probable.",
        "python": '`predict(run, model="{rival}")` checks the next most probable.',
        "page": "To check the next most probable, fit {rival} alone.",
    },
    "unchecked": _MORE_SIMULATIONS,
    "underpowered": _MORE_SIMULATIONS,
}

SENTENCES: dict[str, str | Callable[[_Values], str]] = {
    "quoted": "{text}",
    # Why a job is waiting. No front end can start a worker, so all of them give the command.
    "broker_down": "Waiting for the broker, which {state}.",
    "workers_busy": "Waiting for a worker: other runs' tasks hold all of them. The wait does not "
    "count towards a time limit.",
    "no_worker": "{waiting} Start one with `spectrabc worker{device_flag}`.",
    "worker_refused": "{waiting} Worker {worker} is refused. {reason}",
    "worker_lacks_models": _worker_lacks_models,
    # A fit.
    "other_network": _OTHER_NETWORK + "{nodes:,} proteins and {edges:,} interactions, and that "
    "one had {expected_nodes:,} and {expected_edges:,}. The run is no repeat, and its epsilons "
    "and priors were chosen for other data.",
    "other_source": _OTHER_NETWORK + "the same size, but its source differs. The run is a repeat "
    "only if the interactions are the same.",
    "no_posterior": "There is no posterior: the run stopped in its first generation because "
    "{cause}.",
    "unreachable_epsilon": "The run could not go below epsilon {epsilon:.4g}: {cause}.",
    "cut_short": "The run stopped before it settled, because {cause}. These numbers are for "
    "epsilon {epsilon:.4g}, and early leaders often lose.",
    "stopped_high": "The run stopped before it settled: at epsilon {epsilon:.4g} it still "
    "accepted {acceptance:.0%} of proposals, and early leaders often lose.",
    "drifting": "The model probabilities have not settled: {model} went {change} "
    "as epsilon fell from {earlier_epsilon:.4g} to {epsilon:.4g}.",
    "leader_fading": "The model probabilities have not settled: the leader is less probable "
    "among the nearer simulations.",
    "prior_limit": "The posterior of {parameter} in {model} presses on its prior's upper limit, "
    "{upper:.4g}. The estimate and the model's probability depend on that limit: fit again with "
    "a wider prior.",
    "density_limit": "The posterior presses on the prior's limit on density, {mean_degree:.3g} "
    "partners a protein ({edges:,} interactions in all), so the interactome may be larger than "
    "this says.",
    "detectability_limit": "The screens favour the same interactions about as much as the prior "
    "allows: detectability_spread presses on its limit, {upper:.4g}. More interactions may be hard "
    "for all of them to find, and the interactome larger than this says.",
    "outside": _outside,
    "not_learned": _not_learned,
    "perfect_assay": "This assumes a perfect screen, which misses no interaction among its "
    "proteins and reports no false one.",
    "few_particles": "Fewer than {fewest} effective particles describe {names}, so intervals "
    "and errors there are rough.",
    "no_reserves": "Release 0.1 made this run, and could lose a model by chance. The bounds for "
    "{names} are not safe, and nor is the lead. Fit again to be sure.",
    "no_further": "The last attempt to go on added no generation, because {cause}. The run is as "
    "it was before.",
    "still_prior": "The data left {which} uninformed: the posterior is still much as the prior.",
    "not_audited": "The time limit left no room to audit the estimated distances. Resume the run.",
    "audit_failed": "The audit found the estimated distances off by over a tenth of epsilon. "
    "To check this result, fit again with scoring set to exact. Also set the distance to the one "
    "that this run used, or the new fit will use adjacency.",
    "mixed_versions": lambda v: (
        f"The version of {', '.join(v['packages'])} changed during this run, {_NOT_EXACT}"
    ),
    "mixed_devices": lambda v: (
        f"Devices of more than one kind scored this run ({', '.join(v['devices'])}), {_NOT_EXACT} "
        "Set the device to cpu or cuda for that."
    ),
    # A prediction.
    "unsettled_run": "This describes generation {generation} of a run that had not settled. Its "
    "intervals are wide, its leader may yet lose, and a poor model can pass the checks.",
    "subsampled": "Of {accepted:,} accepted simulations, {regrown:,} were taken at random and "
    "regrown.",
    "rough": lambda v: (
        f"Fewer than {v['fewest']} effective particles describe {v['names']}, so the "
        f"intervals {'and checks ' if v['checks_too'] else ''}there are rough, and often too "
        "narrow."
    ),
    "others_unchecked": "Only {model} was checked.",
    "leans_on_sensitivity": _leans,
    "fully_observed": "Every protein was observed, so the whole network is the data.",
    "all_too_small": f"Every accepted network has {_SMALLER} The whole network is given as the "
    "data, which is only a lower bound.",
    "some_too_small": "The whole network leaves out {count:,} of {total:,} accepted networks "
    "({weight:.1%} of the weight), which have "
    f"{_SMALLER} Each model counts by the weight that it has left.",
    "intervals_assume_fit": "The intervals assume that one of the models made the data. The "
    "leader does not fit, so the truth may well lie outside them.",
    "hub_raised": "In {weight:.0%} of the accepted networks, no protein has as many partners as "
    "the data's top hub. Their maximum degree is raised to the data's, and is only a lower bound.",
    "earlier_posterior": "{model} has too few particles at the end, so it was checked as it stood "
    "in generation {generation}. A looser fit passes more easily.",
    "lost_simulations": _lost_simulations,
    "m1_unchecked": "m1 was not checked, since the networks are too large and dense for an exact "
    "rank.",
    # Its checks of fit.
    "unchecked": "{model} could not be checked: {usable:,} of {total:,} fresh simulations gave a "
    "sample that could be the data, and the checks need {fewest}.",
    "fits": "{model} passes the checks of fit: {checks} measures of a network, taken together, "
    "do not tell the data from its simulations (p = {p_value:.2g}).{doubts}",
    "misfit": _misfit,
    "mostly_lost": "The fit of {model} is undecided: only {usable:,} of {total:,} fresh "
    "simulations could have given the data's numbers of proteins and interactions, and the checks "
    "see those alone (p = {p_value:.2g}).{doubts} Check the genome size, and give the number of "
    "proteins screened if it is known.",
    "underpowered": "The fit of {model} is undecided: {usable:,} simulations are too few to tell "
    "(p = {p_value:.2g}).{doubts}",
    "epsilon_within_chance": f"Epsilon is no more than {_USUAL}, so the fit already asks for a "
    "closer match than chance mostly gives.",
    "epsilon_above_chance": f"Epsilon is above {_USUAL}. Either the run could go lower, or the "
    "model cannot come as near to the data as to itself.",
    "epsilon_only_bounds": "This tolerance only bounds the search. Within it, the learned distance "
    "decides.",
    # A calibration.
    "cannot_judge": "This calibration cannot judge the run: its median tolerance, {reached:.3g}, "
    "is far above the run's {epsilon:.3g}, so its figures describe a much looser fit. Raise the "
    "budget.",
    "true_model_first": f"The true model came first in {_SHARE}.",
    "leader_true": f"{{model}} leads the run. Where it came first here, it was true in {_SHARE}.",
    "leader_never_first": "{model} leads the run, but came first for none of these data sets.",
    "pair_alike": lambda v: (
        f"At this size{'' if v['final'] else ' and these tolerances,'} {listed(v['models'])} "
        f"cannot be told apart: the true one was the more probable in {_SHARE.format_map(v)}."
    ),
    "pair_confused": "{models[0]} and {models[1]} are sometimes confused: the true one was the "
    f"more probable in {_SHARE}.",
    "pairs_apart": lambda v: (
        f"{v['pairs']} can be told apart: the true one was the more probable in "
        f"{v['worst']:.0%}{' or more' if v['worst'] < 1 else ''} of their data sets."
    ),
    "pairs_unjudged": "{pairs} had too few data sets to judge.",
    "covered": "The 95% intervals held the truth {share:.0%} of the time, and no parameter's held "
    "it significantly less than 95% of the time.",
    "overconfident": "The 95% interval of {named} is too narrow or misplaced: it "
    f"held the truth in {_SHARE}.",
    "biased": lambda v: (
        f"At these tolerances, the estimate of {v['named']} is too "
        f"{'high' if v['bias'] > 0 else 'low'} by {abs(v['bias']):.2g} on average "
        f"(standard error {v['standard_error']:.2g})."
    ),
    "cautious": "The intervals are wider than they need be for {which}.",
    "uninformed": "At these tolerances, the data say little about {which}: most intervals are "
    "near the prior's.",
    "goal_reached": "Every data set reached {goal}.",
    "goal_reached_by_models": "The model probabilities of every data set reached {goal}, but the "
    "parameters of {behind} did not, so a fit may give narrower intervals. A larger budget comes "
    "nearer.",
    "goal_missed": _goal_missed,
    "best_case": "All {total} networks that {model} made were matched more closely (median "
    "tolerance {median:.3g}) than the run's ({epsilon:.3g}). The models may not describe it, so "
    "take these figures as a best case, or calibrate at the run's epsilon.",
    "missing_data_sets": lambda v: (
        f"{v['model']} {'seldom' if v['drawn'] else 'never'} made a network of {v['edges'][0]:,} "
        f"to {v['edges'][1]:,} interactions under its prior, so it has {v['drawn'] or 'none'} of "
        f"its {v['wanted']} data sets."
    ),
    "unmatched_data_sets": "No simulation of the true model came near {count} of the data sets, "
    "which are left out. Raise the budget.",
    "few_data_sets": "With under {fewest} data sets a model, only gross faults can be seen.",
    "thin_posteriors": "A typical posterior has only {ess:.0f} effective particles, which makes "
    "its interval cover less than a fit's would. Use more particles and a larger budget.",
    # A fit's expected cost.
    "target_beyond_pilot": "The pilot did not reach the epsilon asked for. One that the models "
    "can hardly reach costs far more than this.",
    "time_budget": "This ignores the time budget, which ends the run after {seconds:,g} seconds.",
    # A spectrum.
    "estimated_spectrum": "The eigenvalues of {network} are estimated. Its other figures are "
    "exact.",
    "m1_uncounted": "{network} is too large and dense for m1 to be counted.",
    "unmixed": "The rewiring may not have mixed: it kept {halfway:.1%} of the interactions "
    "halfway, and {kept:.1%} at the end. These degrees allow few swaps, so do not rely on its "
    "tests.",
    "fitted_to_another": "Run {run} was fitted to another network, and its samples are cut as that "
    "one was.",
    "draws_without_samples": "Only {samples:,} of {draws:,} draws from run {run} gave a sample.",
    "unmatched_size": "{model} is not matched in size: its giant component has {mean:,.1f} nodes "
    "on average, against {target:,}.",
    "unmatched_density": "{model} is not matched in density: it has {mean:.2f} edges per node, "
    "against {target:.2f}.",
}
