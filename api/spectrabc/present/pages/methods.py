"""The methods text of a run. Every setting and count in it comes from the stored run."""

import math
from collections.abc import Iterator, Mapping

from spectrabc.present.learning import learning_sentences
from spectrabc.present.run_view import RunView
from spectrabc.present.wording import (
    assay_priors_words,
    audit_words,
    priors_words,
    significant,
    stop_cause,
)
from spectrabc_scheduler.smc.schedule import DECISIVE, OPEN_CHOICE_FACTOR, stopped_early
from spectrabc_shared.jobs.calibration import Calibration
from spectrabc_shared.jobs.prediction import FALSE_ALARM, Prediction
from spectrabc_shared.problem.distances import ADJACENCY, DISTANCES, EDGE_FACTOR, LEARNED
from spectrabc_shared.problem.models import ModelSpec
from spectrabc_shared.problem.observation import declared_assay, describe_sample
from spectrabc_shared.problem.screens import emphasis, unnumbered
from spectrabc_shared.problem.spec import RunSpec
from spectrabc_shared.problem.statistics import STATISTICS, screen_statistics
from spectrabc_shared.results.run import Run
from spectrabc_shared.words import counted, listed

_MOST_LISTED = 25  # Tolerances. A longer list would swamp the paragraph, so only its ends appear.
_SCORING = {
    "exact": "solved exactly",
    "fast": "solved exactly for small components and estimated by Lanczos quadrature for others",
}
_MOVES = {
    "balanced": "Models were proposed by their recent probabilities and the reach of their "
    "kernels (the balanced rule), which the weights allow for.",
    "uniform": "Models were proposed from their last probabilities, and perturbed uniformly.",
}


def methods(view: RunView) -> list[str]:
    """Paragraphs: the data and the models, the distance, the sampler, and each analysis made."""
    run = view.run
    paragraphs = [
        " ".join([*_data(run), *_models(run.provenance.settings, view.definitions())]),
        " ".join(_distance(run)),
        " ".join(_sampler(run)),
    ]
    if view.prediction:
        paragraphs.append(_prediction(view.prediction))
    if view.calibration:
        paragraphs.append(_calibration(view.calibration))
    return paragraphs


def _data(run: Run) -> Iterator[str]:
    network = run.provenance.network
    source = f", read from {network.name} ({network.format})" if network.name else ""
    if network.screens:
        screens = zip(network.labels, network.screens, strict=True)
        sizes = listed(f"{name} ({each.edges:,} interactions)" for name, each in screens)
        source = f", pooled by protein name from {len(network.screens)} screens: {sizes}"
    if network.options:
        chosen = listed(f"{name} = {value}" for name, value in network.options.items())
        source += f", each read with {chosen}" if network.screens else f" with {chosen}"
    edges = f"{network.edges:,} {'distinct ' if network.screens else ''}interactions"
    yield f"The data were {edges} among {network.nodes:,} proteins{source}."
    if dropped := [f"{why.replace('_', ' ')} ({n:,})" for why, n in network.dropped.items() if n]:
        yield f"We dropped {listed(dropped)}."


def _models(spec: RunSpec, definitions: Mapping[str, ModelSpec]) -> Iterator[str]:
    candidates, observation = spec.candidates, spec.observation
    glosses = {name: f" ({m.description})" for name, m in definitions.items() if m.description}
    names = listed(each.name + glosses.get(each.name, "") for each in candidates)
    what = "compared the growth models" if len(candidates) > 1 else "fitted the growth model"
    yield (
        f"We {what} {names} by approximate Bayesian computation with sequential Monte Carlo "
        "(Toni and Stumpf 2010; Thorne and Stumpf 2012)."
    )
    if len({each.probability for each in candidates}) > 1:
        chances = listed(f"{each.probability:.3g} for {each.name}" for each in candidates)
        yield f"The prior probabilities were {chances}."
    elif len(candidates) > 1:
        yield "The models had equal prior probabilities."
    if priors := listed(priors_words(candidates, " ~ ")):
        yield f"The parameters' priors were {priors}."
    yield from _screens(spec) if observation.screens else _one_screen(spec)
    if limit := observation.edge_limit:
        yield (
            f"The prior excluded whole networks with over {limit:,} interactions (a mean degree of "
            f"{observation.max_mean_degree:.3g})."
        )


def _one_screen(spec: RunSpec) -> Iterator[str]:
    observation = spec.observation
    yield (
        f"Each network was grown to {observation.genome_size:,} proteins and cut to "
        f"{describe_sample(observation)} (the {observation.scheme} scheme)."
    )
    yield f"The screen was assumed to {declared_assay(observation).description}."
    if priors := listed(assay_priors_words(spec.assay_priors, " ~ ")):
        yield f"Its parameters were inferred with the models', under the priors {priors}."
    if observation.baits is not None:
        yield f"A sample had to have about as many baits as the data's {observation.baits:,}."


def _screens(spec: RunSpec) -> Iterator[str]:
    observation, stated = spec.observation, spec.stated_assay_priors()
    shared = {name: prior for name, prior in stated.items() if unnumbered(name) == name}
    own = {name: prior for name, prior in stated.items() if name not in shared}
    yield (
        f"Each network was grown to {observation.genome_size:,} proteins and screened "
        f"{len(observation.screens)} times. Each simulated screen went on until it had as many "
        "interactions as its file, so its sensitivity was an outcome, within its prior's range."
    )
    yield f"Each screen was assumed to {declared_assay(observation).description}."
    yield (
        "The assays' parameters were inferred with the models'. The screens shared "
        f"{listed(assay_priors_words(shared, ' ~ '))}. Each had its own "
        f"{listed(assay_priors_words(own, ' ~ '))}."
    )


def _distance(run: Run) -> Iterator[str]:
    spec, network = run.provenance.settings, run.provenance.network
    distance = DISTANCES[spec.distance]
    if run.learns:
        yield f"The first generations used the spectral distance, {ADJACENCY.definition}."
        yield from _learning(run)
    else:
        yield f"The distance was {distance.definition}."
    if network.screens:
        yield "Spectra, and the number of interactions, were those of the union of the screens."
    if unseen := spec.observation.sample_size - network.nodes:
        yield f"The data were padded with {counted(unseen, 'protein')} without a partner."
    if distance.spectral:
        yield (
            f"Simulated spectra were {_SCORING[spec.scoring]}; that of the data was "
            f"{'solved exactly' if run.observed_spectrum == 'exact' else 'estimated very finely'}."
        )
    if distance.edge_range is None:
        most = EDGE_FACTOR * network.edges
        yield f"As part of the prior, samples with over {most:,} interactions were rejected."


def _learning(run: Run) -> Iterator[str]:
    if (found := run.learning) is None:
        yield "No distance had been learned by the last generation."
        return
    more = len(screen_statistics(len(run.provenance.network.screens)))
    of_screens = f" of the union and {more} of the screens and their overlaps" if more else ""
    fewest, most = LEARNED.allowed_edges(run.provenance.network.edges, 0)
    yield (
        f"We then drew {found.proposals:,} proposals, and kept the samples with "
        f"{max(math.ceil(fewest), 0):,} to {math.floor(most):,} interactions. On "
        f"{found.trained_on:,} of them, two multilayer perceptrons learned to estimate the model, "
        f"its parameters and the whole network's size: one from {len(STATISTICS)} graph "
        f"statistics{of_screens}, and one from those and the adjacency and normalised Laplacian "
        f"spectra. From generation {found.generation}, the distance was the sum of squared "
        "differences between their outputs and between the scaled statistics. "
        "Every particle was a new simulation in "
        "that range of interactions, and was also within a spectral distance of "
        f"{_plain(found.spectral_epsilon)}."
    )
    if (factors := emphasis(run.provenance.settings.observation)).parameters:
        own = listed(dict.fromkeys(f"{each:.2g}" for each in factors.parameters.values()))
        yield (
            f"In the learned distance, the estimate of the size was scaled by {factors.size:g}, "
            f"and those of each screen's own parameters by {own}. The counts of interactions "
            "that screens share were scaled to weigh, together, as much as one perceptron's "
            "estimate of the size, and they also entered the regression adjustment."
        )
    yield f"Another {found.held_out:,} samples were held out."
    yield (
        "Each later generation kept the particles of the one before that met its tolerance. Within "
        "each model, the parameters were adjusted by a ridge regression on the first perceptron's "
        "estimates (Beaumont, Zhang and Balding 2002)."
    )
    if (factor := run.generations[-1].learner_factor) > 1:
        yield (
            "To allow for the distance that another seed would learn, the Monte Carlo errors were "
            f"multiplied by about {factor:.2g}, following a rule measured on repeated fits."
        )
    yield from learning_sentences(run)


def _sampler(run: Run) -> Iterator[str]:
    spec = run.provenance.settings
    yield (
        f"The sampler had {spec.particles:,} particles, and {counted(spec.repeats, 'simulation')} "
        "for each proposal."
    )
    if len(run.generations) > 1:  # The first draws from the prior.
        if any(each.free for each in spec.joint_candidates()):
            yield (
                "Parameters were perturbed on their priors' quantiles, by a Gaussian kernel with "
                f"{spec.kernel} covariance."
            )
            if spec.observation.screens:
                yield "There was a separate kernel for each screen's own parameters."
        if len(spec.candidates) > 1:
            yield _MOVES[spec.model_move]
    if len(spec.candidates) > 1 and run.generations and run.generations[-1].evidence is not None:
        yield "Extra proposals kept the trailing models explored, so that none was lost by chance."
    if run.generations:
        yield from _tolerances(run)
    yield ending(run)
    if run.stop_reason == "min_acceptance" and len(spec.candidates) > 1:
        unsure = "no model holds half of the probability"
        if run.learns:
            unsure = "the distance has only just been learned, a probability is still moving"
        yield (
            "That rule also needs the models' own acceptance rates, weighted by their "
            f"probabilities, to be under twice that. While {unsure}, "
            "the leader is fading or the effective sample is very small, the limit is "
            f"{OPEN_CHOICE_FACTOR} times lower."
        )
    if run.audit:
        yield audit_words(run.audit, run)
    versions = dict.fromkeys(each.get("spectrabc", "") for each in run.provenance.environments)
    yield f"We used {f'spectrabc {listed(versions)}'.strip()}, with the seed {spec.seed}."


def _tolerances(run: Run) -> Iterator[str]:
    """This names no quantile, since the run may have been continued with another."""
    spec, epsilons = run.provenance.settings, [each.epsilon for each in run.generations]
    first = run.learning.generation - 1 if run.learning else len(epsilons)
    steps = _steps(epsilons[:first], "spectral " if run.learns else "")
    if run.learning:
        steps += f", and then {_steps(epsilons[first:], 'learned ')}"
    yield (
        f"The run took {counted(len(epsilons), 'generation')} and {run.simulations:,} proposals, "
        f"at {steps}, and left an effective sample size of {run.ess:,.0f}."
    )
    if set(epsilons[1:]) - {spec.epsilon, *spec.epsilons}:
        start = "the first of each distance" if run.learning else "the first"
        yield (
            f"After {start}, each tolerance that was not asked for was a quantile of the "
            "distances accepted in the generation before."
        )


def _steps(epsilons: list[float], kind: str) -> str:
    words = list(map(_plain, epsilons))
    steps = listed(words) if len(words) <= _MOST_LISTED else f"{words[0]} to {words[-1]}"
    return f"the {kind}tolerance{'s' if len(words) > 1 else ''} (epsilon) {steps}"


def _plain(epsilon: float) -> str:
    """Without separators, which a list's commas would hide."""
    return significant(epsilon, 4).replace(",", "")


def ending(run: Run) -> str:
    spec = run.provenance.settings
    if run.stop_reason is None or run.status in ("queued", "running"):
        return "The run has not yet ended."
    least, limit = spec.min_acceptance, "The run ended at its limit of"
    rare = f"The run ended because its acceptance was under {100 * least:g}%."
    if run.generations and stopped_early(spec, run.generations[-1]):
        rare = (
            f"The run ended because one model held {DECISIVE:.0%} of the probability, and the "
            f"acceptance was under {100 * OPEN_CHOICE_FACTOR * least:g}%."
        )
    detailed = {
        "min_acceptance": rare,
        "unreachable_epsilon": "The run ended because the next tolerance could not be reached.",
        "max_generations": f"{limit} {counted(spec.max_generations or 0, 'generation')}.",
        "max_simulations": f"{limit} {spec.max_simulations or 0:,} proposals.",
        "max_time": f"{limit} {significant(spec.max_time or 0, 4)} seconds.",
    }
    return detailed.get(run.stop_reason) or f"The run ended because {stop_cause(dict(run))}."


def _prediction(found: Prediction) -> str:
    fit, assayed = found.fit_checks, ""
    if found.full_network.false_reports:
        assayed = (
            " The share of each one's simulated reports that was true was applied to the data, to "
            "give their false reports and the share of the network that they hold."
        )
    text = (
        f"For predictions, {found.networks:,} accepted simulations were grown again in full from "
        f"their seeds, and averaged by their weights.{assayed} To check the fit, we drew "
        f"{fit.simulations:,} fresh simulations from the posterior of {fit.model} (seed "
        f"{found.seed}), of which {fit.usable:,} gave a sample."
    )
    if fit.checks:
        text += (
            f" The data were ranked among them by {listed(c.label for c in fit.checks.values())}, "
            f"with a false-alarm rate of {FALSE_ALARM:.0%} over all the checks."
        )
    return text


def _calibration(found: Calibration) -> str:
    return (
        f"For calibration, {len(found.data_sets):,} networks of known origin, each with "
        f"{found.nodes:,} proteins and {found.edges[0]:,} to {found.edges[1]:,} interactions, were "
        f"inferred again from {found.simulations:,} shared simulations (seed {found.seed}), to a "
        f"median tolerance of {significant(found.tolerance.epsilon, 4)}."
    )
