"""Check a request against its networks and the models, and fill in the defaults."""

from collections.abc import Sequence

from spectrabc_shared.errors import InputError, LimitError
from spectrabc_shared.jobs import spectra
from spectrabc_shared.jobs.spectra import NULL_LABELS, Overlay, SpectraRequest, SpectraSettings
from spectrabc_shared.problem.catalogue import find_model, has_model, model_names
from spectrabc_shared.problem.network import NetworkSummary
from spectrabc_shared.words import printable

_NULLS = tuple(NULL_LABELS)
_CLASSIC = tuple(name for name in _NULLS if name != spectra.REWIRED)
_OTHER_NAMES = dict(zip(("er", "ws", "ba", "ring"), _CLASSIC, strict=True)) | {
    label.casefold(): name for name, label in NULL_LABELS.items()
}
_REWIRING = 0.3  # The default share of edges that Watts-Strogatz rewires.


def resolve(
    request: SpectraRequest,
    networks: Sequence[NetworkSummary],
    posterior: spectra.PosteriorOverlay | None,
) -> SpectraSettings:
    """`networks` starts with the one that the models are matched to."""
    _check_limits(request, networks)
    names = dict.fromkeys(found for name in request.models for found in _find(name))
    given = _values_by_model(request.parameters, list(names))
    taken = [NULL_LABELS.get(n, n) for n in names] + ([posterior.label] if posterior else [])
    return SpectraSettings(
        **request.model_dump(exclude={"labels", "models", "parameters", "match_density", "run"}),
        labels=_labels(request.labels, networks, taken),
        models=[_overlay(name, given[name], request.match_density) for name in names],
        posterior=posterior,
    )


def _check_limits(request: SpectraRequest, networks: Sequence[NetworkSummary]) -> None:
    if len(networks) > spectra.MAX_OVERLAYS + 1:
        raise LimitError(f"At most {spectra.MAX_OVERLAYS} networks can be laid over the first.")
    if request.eigenvalues == "exact" and max(n.nodes for n in networks) > spectra.MAX_EXACT_NODES:
        raise LimitError(f"Exact eigenvalues are limited to {spectra.MAX_EXACT_NODES:,} proteins.")
    if not (request.models or request.run):
        return
    edges, most = networks[0].edges, spectra.MAX_OVERLAY_EDGES
    if edges > most:
        raise LimitError(f"Models are laid over at most {most:,} interactions.")
    if edges * request.realisations > spectra.MAX_REALISED_EDGES:
        raise LimitError(
            f"With {edges:,} interactions, the limit is {spectra.MAX_REALISED_EDGES // edges:,} "
            "realisations."
        )


def _find(name: str) -> Sequence[str]:
    """An installed model wins over a null model's short name."""
    key = name.casefold()
    if key in _NULLS:
        return [key]
    if has_model(name):
        return [find_model(name).name]
    if key in _OTHER_NAMES:
        return [_OTHER_NAMES[key]]
    if key == "null":
        return _CLASSIC
    raise InputError(
        f"Unknown model {name!r}. The growth models are {', '.join(model_names())}; the null "
        "models are rewired, ER, WS, BA and ring, or null for the last four."
    )


def _defaults(name: str) -> dict[str, float]:
    if name in _NULLS:
        return {"rewiring": _REWIRING} if name == "watts-strogatz" else {}
    return {each.name: each.default for each in find_model(name).parameters}


def _values_by_model(values: dict[str, float], names: list[str]) -> dict[str, dict[str, float]]:
    given: dict[str, dict[str, float]] = {name: {} for name in names}
    for key in sorted(values, key=lambda key: "." in key):  # A model's own value wins.
        owner, _, parameter = key.rpartition(".")
        scope = [name for name in (_find(owner) if owner else names) if name in names]
        owners = [name for name in scope if parameter in _defaults(name)]
        if not owners:
            known = [f"{name}.{each}" for name in names for each in _defaults(name)]
            hint = f" They have {', '.join(known)}." if known else ""
            raise InputError(f"None of the models overlaid has the parameter {key!r}.{hint}")
        meanings = {
            each.meaning
            for name in owners
            if name not in _NULLS
            for each in find_model(name).parameters
            if each.name == parameter
        }
        if len(meanings) > 1:
            raise InputError(
                f"{key} does not mean the same in {' and '.join(owners)}: name the model, as in "
                f"{owners[0]}.{key}."
            )
        for name in owners:
            given[name][parameter] = values[key]
    return given


def _overlay(name: str, given: dict[str, float], match_density: bool) -> Overlay:
    values = _defaults(name) | given
    if name in _NULLS:
        if not 0 <= values.get("rewiring", 0) <= 1:
            raise InputError(f"rewiring must lie between 0 and 1, not {values['rewiring']:g}.")
        return Overlay(name=name, version=None, parameters=values, adjustable=[])
    model = find_model(name)
    return Overlay(
        name=name,
        version=model.version,
        parameters=dict(zip(values, model.theta(given), strict=True)),
        adjustable=[each for each in values if match_density and each not in given],
    )


def _labels(given: list[str], networks: Sequence[NetworkSummary], models: list[str]) -> list[str]:
    """No two curves may share a name, or the plot would join them."""
    if given and len(given) != len(networks):
        raise InputError(f"Give one label for each network: {len(networks)}, not {len(given)}.")
    labels: list[str] = []
    for name in given or [network.name or "network" for network in networks]:
        name = printable(name).replace("\n", " ")
        label, number = name, 1
        while label in labels or label in models:
            number += 1
            label = f"{name} ({number})"
        labels.append(label)
    return labels
