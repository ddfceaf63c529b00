"""From a request and its network to a specification, with every default filled in."""

from dataclasses import replace

from spectrabc_shared.errors import InputError
from spectrabc_shared.problem import screens
from spectrabc_shared.problem.catalogue import find_model
from spectrabc_shared.problem.distances import ADJACENCY, DISTANCES, LEARNED
from spectrabc_shared.problem.models import DataSize, ModelSpec, Parameter
from spectrabc_shared.problem.network import NetworkSummary
from spectrabc_shared.problem.observation import (
    ASSAYS,
    IMPERFECT,
    OF_EACH_SCREEN,
    AssaySpec,
    bait_priors,
    choose_observation,
    joint_assay,
)
from spectrabc_shared.problem.priors import Prior
from spectrabc_shared.problem.spec import Candidate, FitRequest, FitSettings, RunSpec, new_seed
from spectrabc_shared.types import Observation, Screen


def resolve(request: FitRequest, network: NetworkSummary) -> RunSpec:
    """Check a request against its network and the installed models, and fill in the defaults."""
    assay, genome_size = ASSAYS[request.assay], request.genome_size
    if network.screens:
        _refuse_for_screens(request)
        assay = joint_assay(len(network.screens))
    scheme, screened = request.observation, request.screened
    observation = choose_observation(
        network, genome_size, scheme, screened, assay, request.max_mean_degree
    )
    size = data_size(network, observation)
    if network.screens:
        request, observation = _by_screen(request, network, observation, size)
    if request.baits and "bait_share" in request.priors:
        raise InputError("`baits` sets the prior of bait_share, so give only one of the two.")
    priors = bait_priors(observation, request.baits) | request.priors
    distance = _distance(request)
    return RunSpec(
        **request.model_dump(include=FitSettings.model_fields.keys() - {"min_acceptance"}),
        distance=distance,
        min_acceptance=request.min_acceptance or DISTANCES[distance].min_acceptance,
        candidates=_candidates(request, size, assay),
        observation=observation,
        assay_priors={p.name: _prior(p, priors.get(p.name), size) for p in assay.parameters},
        seed=new_seed() if request.seed is None else request.seed,
    )


def _refuse_for_screens(request: FitRequest) -> None:
    unlearned = "only the learned distance compares their overlaps"
    tolerance = "epsilon" if request.epsilon is not None else "epsilons"
    causes = {
        "assay": request.assay != IMPERFECT.name and "they differ only because each is imperfect",
        "distance": request.distance not in ("auto", LEARNED.name) and unlearned,
        "scoring" if request.scoring == "exact" else tolerance: _distance(request) != LEARNED.name
        and f"it chooses the adjacency distance, and {unlearned}",
        "observation": request.observation != "auto" and "each is cut to its own size",
        "screened": request.screened and "give each a prior, such as screened_share_1=0.5",
        "baits": request.baits and "give each a prior, such as bait_share_1=0.2",
    }
    for option, cause in causes.items():
        if cause:
            raise InputError(f"This `{option}` does not go with several screens: {cause}.").about(
                option
            )


def _by_screen(
    request: FitRequest, network: NetworkSummary, observation: Observation, size: DataSize
) -> tuple[FitRequest, Observation]:
    """Give a prior without a screen's number to every screen that has none of its own."""
    priors, found = dict(request.priors), []
    ids, expected = [each.id for each in network.screens], request.expected_network
    if expected and ids != expected.screen_ids and sorted(ids) == sorted(expected.screen_ids):
        order = (network.labels[ids.index(each)] for each in expected.screen_ids)
        raise InputError(f"These priors go by the screens' order, which was {', '.join(order)}.")
    # These are checked here, so that an error is about the name that the user gave.
    for_all = {
        p.name: _prior(p, priors.pop(p.name), size) for p in OF_EACH_SCREEN if p.name in priors
    }
    usual = priors.pop("sensitivity", None)
    for k, screen in enumerate(network.screens, 1):
        own = bait_priors(replace(observation, baits=screen.baits), None) | for_all
        priors = {screens.numbered(name, k): prior for name, prior in own.items()} | priors
        name = screens.numbered("sensitivity", k)
        given = (priors.pop(name), name) if name in priors else (usual, "sensitivity")
        found.append(screens.with_sensitivity(Screen(screen.edges), *given))
    return request.model_copy(update={"priors": priors}), replace(observation, screens=tuple(found))


def data_size(network: NetworkSummary, observation: Observation) -> DataSize:
    """A default prior reaches three times the density that the data imply. With an imperfect assay
    the data are counted as more, so that it reaches the limit on the whole network."""
    reach = (observation.edge_limit or 0) / 3 * (network.nodes / observation.genome_size) ** 2
    return DataSize(network.nodes, max(network.edges, round(reach)), observation.genome_size)


def _distance(request: FitRequest) -> str:
    if request.distance != "auto":
        return request.distance
    in_umeyamas_terms = (
        request.epsilon is not None or request.epsilons or request.scoring == "exact"
    )
    return ADJACENCY.name if in_umeyamas_terms else LEARNED.name


def _prior(parameter: Parameter, chosen: Prior | None, size: DataSize, model: str = "") -> Prior:
    try:
        return parameter.allowed(chosen or parameter.default_prior(size))
    except InputError as error:
        error.about(".".join(filter(None, ["priors", model, parameter.name])))
        raise


def _candidates(request: FitRequest, size: DataSize, assay: AssaySpec) -> list[Candidate]:
    asked = {model.name: model for model in map(find_model, request.models)}
    # In one order, so that "DAC,DA" gives the same numbers as "DA,DAC".
    models = {name: asked[name] for name in sorted(asked)}
    weights = dict.fromkeys(models, 1.0)
    for name, weight in request.model_priors.items():
        weights[_among(models, name).name] = weight
    taken = {each.name for each in assay.parameters}
    chosen = _priors_by_model({k: v for k, v in request.priors.items() if k not in taken}, models)
    candidates = []
    for name, model in models.items():
        priors = {
            p.name: _prior(p, chosen.get((name, p.name)), size, name) for p in model.parameters
        }
        if both := sorted(taken & priors.keys()):
            raise InputError(f"{name} and the {assay.name} assay both have a parameter {both[0]}.")
        candidates.append(
            Candidate(
                name=name,
                version=model.version,
                probability=weights[name] / sum(weights.values()),
                weight=weights[name],
                priors=priors,
                capped=[
                    each.name
                    for each in model.parameters
                    if priors[each.name].lower < priors[each.name].upper < each.upper
                ],
            )
        )
    return candidates


def _among(models: dict[str, ModelSpec], name: str) -> ModelSpec:
    model = find_model(name)
    if model.name not in models:
        raise InputError(
            f"There is a prior for {model.name}, which is not among the models fitted."
        )
    return model


def _priors_by_model(
    priors: dict[str, Prior], models: dict[str, ModelSpec]
) -> dict[tuple[str, str], Prior]:
    chosen: dict[tuple[str, str], Prior] = {}
    for key in sorted(priors, key=lambda key: "." in key):  # A model's own prior wins.
        owner, _, name = key.rpartition(".")
        scope = [_among(models, owner)] if owner else list(models.values())
        pairs = [(model.name, each.name) for model in scope for each in model.parameters]
        known = dict.fromkeys(parameter for _, parameter in pairs)
        if name not in known and name in [p.name for p in IMPERFECT.parameters]:
            raise InputError(
                f"There is a prior for {key!r}. Give it as {name}, with the imperfect assay."
            )
        if name not in known and screens.unnumbered(name) != name:
            raise InputError(f"There is a prior for {key!r}, but no screen with that number.")
        if name not in known:
            raise InputError(
                f"There is a prior for {key!r}, but the parameters of "
                f"{', '.join(model.name for model in scope)} are {', '.join(known) or 'none'}."
            )
        meant = {p.meaning: m.name for m in scope for p in m.parameters if p.name == name}
        if len(meant) > 1:
            first, second, *_ = meant.values()
            raise InputError(
                f"{name} means different things in {first} and {second}. Give the prior to one "
                f"model, as {first}.{name}."
            )
        chosen |= {pair: priors[key] for pair in pairs if pair[1] == name}
    return chosen
