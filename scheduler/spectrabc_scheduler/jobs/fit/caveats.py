"""What a reader must know before trusting a run's numbers."""

import math
from collections.abc import Iterator
from functools import partial

from spectrabc_scheduler.smc.ledger import PATIENCE
from spectrabc_scheduler.smc.schedule import drift
from spectrabc_shared.environment import VERSIONED
from spectrabc_shared.limits import MAX_PARTICLES
from spectrabc_shared.problem.catalogue import find_model, has_model
from spectrabc_shared.problem.distances import ADJACENCY, LEARNED
from spectrabc_shared.problem.models import Parameter
from spectrabc_shared.problem.priors import widened
from spectrabc_shared.problem.resolving import data_size
from spectrabc_shared.problem.screens import SPREAD
from spectrabc_shared.results.findings import Finding, Kind
from spectrabc_shared.results.run import SETTLED, Estimate, Outcome, Run
from spectrabc_shared.types import Observation

NOTABLE = 0.05  # A model with less probability is too unlikely to deserve a warning of its own.
FEWEST_EFFECTIVE = 20  # With fewer particles, the tails of a 95% interval hold under one of them.
EASY_ACCEPTANCE = 0.1  # A run that still accepts this share could cheaply reach a lower epsilon.
_AUDIT_ERROR = 0.1  # As a share of epsilon. A larger error changes which proposals are accepted.
_NEAR_LIMIT = 0.9  # An interval that ends above this share of a limit is ended by the limit.

_UNSETTLED = ("cut_short", "stopped_high", "drifting", "leader_fading", "not_learned")

warning, note = partial(Finding.of, "warnings"), partial(Finding.of, "notes")


def caveats(run: Run, served: bool) -> list[Finding]:
    """`served` says that the run belongs to a server, where it must also be resumed."""
    if run.status in ("queued", "running"):
        waiting = run.progress.findings if run.progress else []
        return [each.model_copy(update={"kind": "warnings"}) for each in waiting]
    detectors = (
        _learning,
        _lost_models,
        _limits,
        _detectability,
        _sample_size,
        _audit,
        _mixing,
        _uninformed,
        _assumed,
    )
    return [*_ending(run, served), *(each for detect in detectors for each in detect(run))]


def outcome(run: Run) -> Outcome | None:
    """`run` must hold its caveats."""
    if run.status in ("queued", "running"):
        return None
    if not run.generations:
        return "no_posterior"
    return "unsettled" if any(each.code in _UNSETTLED for each in run.findings) else "settled"


def winner(run: Run) -> str | None:
    if (
        len(run.models) < 2
        or outcome(run) != "settled"
        or any(_lost_models(run))
        or any(_learning(run))
    ):
        return None
    return next((name for name, model in run.models.items() if model.lower > 0.5), None)


def reaches_limit(edges: Estimate, observation: Observation) -> bool:
    """Whether the prior's limit on density cuts the whole network's size short."""
    limit, pairs = observation.edge_limit, math.comb(observation.genome_size, 2)
    return limit is not None and limit < pairs and edges.upper >= _NEAR_LIMIT * limit


def density_limit(kind: Kind, observation: Observation) -> Finding:
    degree = observation.max_mean_degree or 0
    limits = {"edges": observation.edge_limit, "mean_degree": degree}
    return Finding.of(kind, "density_limit", **limits, higher=math.ceil(round(2 * degree, 1)))


def _ending(run: Run, served: bool) -> Iterator[Finding]:
    epsilon, reason = run.epsilon, run.stop_reason
    where: dict[str, object] = {"run_id": run.id, "served": served, "epsilon": epsilon}
    if run.generations:  # Unlike a guessed epsilon, a lower acceptance can always be reached.
        where["further"] = float(f"{run.generations[-1].acceptance / 3:.1g}")
    if epsilon is None:
        yield warning("no_posterior", stop_reason=reason, patience=PATIENCE)
        return
    if reason == "unreachable_epsilon":
        yield warning("unreachable_epsilon", epsilon=epsilon, stop_reason=reason, patience=PATIENCE)
        if run.learns and not run.learning:  # A resume would only fill the same bank again.
            return
    if reason not in SETTLED:
        yield warning("cut_short", stop_reason=reason, **where)
    elif (
        reason in ("target_epsilon", "unreachable_epsilon")
        and epsilon
        and run.generations[-1].acceptance > EASY_ACCEPTANCE
    ):
        usual = (LEARNED if run.learns else ADJACENCY).min_acceptance
        yield warning(
            "stopped_high", acceptance=run.generations[-1].acceptance, usual=usual, **where
        )
    elif found := drift(run.generations):
        name, earlier = found
        before, after = earlier.models[name].probability, run.models[name].probability
        change = {"model": name, "before": before, "after": after}
        yield warning("drifting", earlier_epsilon=earlier.epsilon, **change, **where)
    elif len(run.generations) > 1 and run.generations[-1].leader_fading:
        yield warning("leader_fading", **where)


def _learning(run: Run) -> Iterator[Finding]:
    """Outside its simulations a learner extrapolates, and another may favour another model."""
    if run.learning and run.outside:
        unusual = [each.model_dump() for each in run.learning.unusual]
        perfect = run.provenance.settings.observation.perfect
        yield warning("outside", p_value=run.learning.p_value, unusual=unusual, perfect=perfect)
    if run.learns and run.generations and not run.learning:
        yield warning("not_learned", too_rare=run.stop_reason == "unreachable_epsilon")


def _limits(run: Run) -> Iterator[Finding]:
    spec = run.provenance.settings
    dense = run.check is not None and reaches_limit(run.check.edges, spec.observation)
    for candidate in spec.candidates if run.models else ():
        model = run.models[candidate.name]
        for name, parameter in model.parameters.items():
            if not parameter.presses_limit or model.probability < NOTABLE:
                continue
            prior, declared = candidate.priors[name], _declared(candidate.name, name)
            if declared and _follows_density(run, declared, prior.upper):
                dense = True  # A wider prior alone would only meet the limit on density.
            else:
                upper = min(2 * prior.upper - prior.lower, declared.upper if declared else math.inf)
                which = {"model": candidate.name, "parameter": name, "upper": prior.upper}
                yield warning("prior_limit", **which, wider=widened(prior, upper))
    if dense:
        yield density_limit("warnings", spec.observation)


def _detectability(run: Run) -> Iterator[Finding]:
    spread = run.assay.parameters.get(SPREAD.name) if run.assay else None
    if spread and spread.presses_limit:
        prior = run.provenance.settings.assay_priors[SPREAD.name]
        wider = widened(prior, min(1.5 * prior.upper, SPREAD.upper))
        yield warning("detectability_limit", upper=prior.upper, wider=wider)


def _declared(model: str, parameter: str) -> Parameter | None:
    declared = find_model(model).parameters if has_model(model) else ()
    return next((each for each in declared if each.name == parameter), None)


def _follows_density(run: Run, parameter: Parameter, upper: float) -> bool:
    """Whether a prior ends where the default does, which a higher limit on density would widen."""
    observation = run.provenance.settings.observation
    if observation.perfect or not callable(parameter.prior):
        return False
    return parameter.default_prior(data_size(run.provenance.network, observation)).upper == upper


def _assumed(run: Run) -> Iterator[Finding]:
    if run.generations and run.provenance.settings.observation.perfect:
        yield note("perfect_assay")


def _lost_models(run: Run) -> Iterator[Finding]:
    lost = [name for name, model in run.models.items() if not model.particles]
    if lost and run.generations[-1].evidence is None:
        yield warning("no_reserves", models=lost)


def _uninformed(run: Run) -> Iterator[Finding]:
    owners = {name: m.parameters for name, m in run.models.items() if m.probability >= NOTABLE}
    vague = [
        {"model": owner, "parameter": name}
        for owner, own in (
            owners | ({"the assay": run.assay.parameters} if run.assay else {})
        ).items()
        for name, parameter in own.items()
        if parameter.uninformed
    ]
    if vague:
        yield note("still_prior", parameters=vague)


def _sample_size(run: Run) -> Iterator[Finding]:
    notable = {name: m for name, m in run.models.items() if m.probability >= NOTABLE}
    if thin := [name for name, model in notable.items() if model.ess < FEWEST_EFFECTIVE]:
        # Twice the number that would just do, since so small an ESS is itself rough.
        factor = 2 * FEWEST_EFFECTIVE / min(notable[name].ess for name in thin)
        enough = min(
            100 * math.ceil(factor * run.provenance.settings.particles / 100), MAX_PARTICLES
        )
        yield warning("few_particles", models=thin, fewest=FEWEST_EFFECTIVE, particles=enough)


def _audit(run: Run) -> Iterator[Finding]:
    if run.audit is None:
        if run.status == "finished" and run.models and run.provenance.settings.estimates:
            yield warning("not_audited")
    elif math.hypot(run.audit.bias, run.audit.sd) > _AUDIT_ERROR:
        yield warning("audit_failed", bias=run.audit.bias, sd=run.audit.sd)


def _mixing(run: Run) -> Iterator[Finding]:
    environments = run.provenance.environments
    if changed := [n for n in VERSIONED if len({e[n] for e in environments if n in e}) > 1]:
        yield warning("mixed_versions", packages=changed)
    if len({name.startswith("cuda") for name in run.provenance.devices}) > 1:
        yield warning("mixed_devices", devices=run.provenance.devices)
