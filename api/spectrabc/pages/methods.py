"""The methods text of a run. Every setting and count in it comes from the stored run."""

from collections.abc import Iterable, Iterator

from spectrabc.findings import Findings
from spectrabc.wording import counted, distinct_priors, significant
from spectrabc_shared import limits
from spectrabc_shared.analyses.calibration import Calibration
from spectrabc_shared.analyses.prediction import FALSE_ALARM, Prediction
from spectrabc_shared.documents import Run
from spectrabc_shared.spec import RunSpec

_MOST_LISTED = 25
_SAMPLES = {
    "detected": "the first {:,} proteins found to have a partner as they were screened at random",
    "giant": "a connected component of {:,} proteins among those screened at random",
    "uniform": "{:,} proteins chosen at random, with or without partners",
}
_MATRICES = {"adjacency": "adjacency matrices", "laplacian": "normalised Laplacians"}
_MOVES = {
    "balanced": "models were proposed by the balanced rule",
    "uniform": "models were proposed from their last probabilities and perturbed uniformly",
}


def methods(findings: Findings) -> list[str]:
    """Paragraphs: the fit, and then each analysis that has been made."""
    run = findings.run
    paragraphs = [" ".join([*_data(run), *_models(run.provenance.settings), *_sampler(run)])]
    if findings.prediction:
        paragraphs.append(_prediction(findings.prediction))
    if findings.calibration:
        paragraphs.append(_calibration(findings.calibration))
    return paragraphs


def _data(run: Run) -> Iterator[str]:
    network = run.provenance.network
    source = f", read from {network.name} ({network.format})" if network.name else ""
    if network.options:
        chosen = _listed(f"{name} = {value}" for name, value in network.options.items())
        source += f" with {chosen}"
    yield f"The data were {network.edges:,} interactions among {network.nodes:,} proteins{source}."
    if dropped := [f"{why.replace('_', ' ')} ({n:,})" for why, n in network.dropped.items() if n]:
        yield f"We dropped {_listed(dropped)}."


def _models(spec: RunSpec) -> Iterator[str]:
    candidates, observation = spec.candidates, spec.observation
    if len(candidates) == 1:
        what = f"fitted the growth model {candidates[0].name}"
    elif len({each.probability for each in candidates}) == 1:
        names = _listed(each.name for each in candidates)
        what = f"compared the growth models {names}, with equal prior probabilities,"
    else:
        names = _listed(f"{each.name} ({each.probability:.3g})" for each in candidates)
        what = f"compared the growth models {names}, with the prior probabilities in brackets,"
    yield (
        f"We {what} by approximate Bayesian computation with sequential Monte Carlo "
        "(Toni and Stumpf 2010; Thorne and Stumpf 2012)."
    )
    if priors := _listed(
        f"{name} ~ {prior}" + (f" in {_listed(models)}" if models else "")
        for name, prior, models in distinct_priors(candidates)
    ):
        yield f"The priors were {priors}."
    yield (
        f"Each network was grown to {observation.genome_size:,} proteins and cut to "
        f"{_SAMPLES[observation.scheme].format(observation.sample_size)} "
        f"(the {observation.scheme} scheme)."
    )


def _sampler(run: Run) -> Iterator[str]:
    spec = run.provenance.settings
    how = "solved exactly" if spec.scoring == "exact" else "estimated by Lanczos quadrature"
    yield (
        "The distance was the sum of squared differences between the sorted eigenvalues of the "
        f"{_MATRICES[spec.distance]}; simulated spectra were {how}, and that of the data was "
        f"{'solved exactly' if run.observed_spectrum == 'exact' else 'estimated very finely'}."
    )
    if spec.distance == "laplacian":
        most = limits.LAPLACIAN_EDGE_FACTOR * run.provenance.network.edges
        yield f"As part of the prior, samples with over {most:,} interactions were rejected."
    moves = f", and {_MOVES[spec.model_move]}" if len(spec.candidates) > 1 else ""
    yield (
        f"The sampler had {spec.particles:,} particles, {counted(spec.repeats, 'simulation')} for "
        f"each proposal and a Gaussian kernel with {spec.kernel} covariance{moves}."
    )
    if run.generations:
        epsilons = [significant(each.epsilon, 4).replace(",", "") for each in run.generations]
        steps = (
            _listed(epsilons)
            if len(epsilons) <= _MOST_LISTED
            else f"{epsilons[0]} to {epsilons[-1]}"
        )
        yield (
            f"It took {counted(len(epsilons), 'generation')} and {run.simulations:,} proposals, at "
            f"epsilon {steps}, and left an effective sample size of {run.ess:,.0f}."
        )
    yield ending(run)
    if audit := run.audit:
        reference = "solved exactly" if audit.reference == "exact" else "estimated far more finely"
        yield (
            f"On {audit.particles:,} final particles that were {reference}, the estimated "
            f"distance was off by {audit.bias:+.1%} of the tolerance on average "
            f"(SD {audit.sd:.1%}), and {audit.beyond_epsilon:,} lay beyond it."
        )
    versions = dict.fromkeys(each.get("spectrabc", "") for each in run.provenance.environments)
    yield f"We used {f'spectrabc {_listed(versions)}'.strip()}, with the seed {spec.seed}."


def ending(run: Run) -> str:
    spec = run.provenance.settings
    if run.stop_reason is None or run.status in ("queued", "running"):
        return "The run has not yet ended."
    least, limit = spec.min_acceptance, "The run ended at its limit of"
    return {
        "min_acceptance": f"The run ended when acceptance fell under {100 * least:g}%.",
        "target_epsilon": "The run ended at the last tolerance that was asked for.",
        "tied_distances": "The run ended because no smaller distance was found.",
        "unreachable_epsilon": "The run ended because the next tolerance could not be reached.",
        "max_generations": f"{limit} {counted(spec.max_generations or 0, 'generation')}.",
        "max_simulations": f"{limit} {spec.max_simulations or 0:,} proposals.",
        "max_time": f"{limit} {spec.max_time or 0:,.4g} seconds.",
        "interrupted": "The run was interrupted before its end.",
        "cancelled": "The run was cancelled before its end.",
        "error": "The run failed before its end.",
    }[run.stop_reason]


def _prediction(found: Prediction) -> str:
    fit = found.fit_checks
    text = (
        f"For predictions, {found.networks:,} accepted simulations were grown again in full from "
        "their seeds, and averaged over the models by their weights. To check the fit, we drew "
        f"{fit.simulations:,} fresh simulations from the posterior of {fit.model} (seed "
        f"{found.seed}), of which {fit.usable:,} gave a sample."
    )
    if fit.checks:
        text += (
            f" The data were ranked among them by {_listed(c.label for c in fit.checks.values())}, "
            f"with a false-alarm rate of {FALSE_ALARM:.0%} over all the checks."
        )
    return text


def _calibration(found: Calibration) -> str:
    return (
        f"For calibration, {len(found.data_sets):,} networks of known origin, each with "
        f"{found.nodes:,} proteins and {found.edges[0]:,} to {found.edges[1]:,} interactions, were "
        f"inferred again from {found.simulations:,} shared simulations (seed {found.seed}), to a "
        f"median tolerance of {found.tolerance.epsilon:,.4g}."
    )


def _listed(items: Iterable[str]) -> str:
    *first, last = list(items) or [""]
    return f"{', '.join(first)} and {last}" if first else last
