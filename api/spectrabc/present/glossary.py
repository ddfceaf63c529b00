"""Models and statistics in a biologist's words."""

from collections.abc import Container, Iterable, Mapping
from contextlib import suppress
from typing import Any

from spectrabc_shared.errors import InputError
from spectrabc_shared.problem.catalogue import model_for
from spectrabc_shared.problem.models import ModelSpec
from spectrabc_shared.problem.observation import AssaySpec, assay_for
from spectrabc_shared.problem.screens import unnumbered
from spectrabc_shared.results.run import Run
from spectrabc_shared.words import listed

M1 = (
    "m1 measures how many proteins have the same partners as another. It counts the normalised "
    "Laplacian's eigenvalues of 1."
)

# The models' own descriptions use the literature's names, and refer to each other.
_PROCESSES = {
    "DA": "gene duplication, after which the new copy loses interactions",
    "DAC": "gene duplication, after which either copy loses interactions",
    "DACL": "gene duplication, mixed with new proteins that bind well-connected ones",
    "DACR": "gene duplication, mixed with new interactions that arise at random",
    "LPA": "new proteins that bind well-connected ones, with no duplication",
    "SF": "new proteins that bind where others have bound before, with no duplication",
    "BJ": "gene duplication, with slow gain and loss of interactions",
}

_HUB = ("a smaller top hub", "a larger top hub")
_TWINS = ("fewer proteins with identical partners", "more proteins with identical partners")
_CLUSTERS = ("fewer complex-like clusters", "more complex-like clusters")
_DENSE_GROUPS = ("", "another pattern of hubs and dense groups")
_MOTIFS = ("", "another pattern of modules and small motifs")
_ALIKE = ("", "some screens that are more alike than others")
# What the data have, if a statistic is low and if it is high.
_TRAITS = {
    # Those of the checks of fit.
    "edges": ("fewer interactions", "more interactions"),
    "max_degree": _HUB,
    "transitivity": _CLUSTERS,
    "m1": _TWINS,
    "giant_component": ("fewer proteins joined in one piece", "more proteins joined in one piece"),
    "mean_path": ("shorter chains between proteins", "longer chains between proteins"),
    "eccentricity": ("a more compact outline", "more far-flung branches"),
    "shared_interactions": ("fewer repeated interactions", "more repeated interactions"),
    "shared_proteins": ("fewer proteins in common", "more proteins in common"),
    "pairwise_overlaps": _ALIKE,
    "adjacency_spectrum": _DENSE_GROUPS,
    "laplacian_spectrum": _MOTIFS,
    # Those of the learned distance, unless "more" and "fewer" make their names plain.
    "number of components": ("fewer separate pieces", "more separate pieces"),
    "second moment of the degrees": ("partners shared more evenly", "partners shared less evenly"),
    "third moment of the degrees": ("less dominant hubs", "more dominant hubs"),
    "maximum degree": _HUB,
    "degrees of the five largest hubs": ("smaller hubs", "larger hubs"),
    "number of triangles": _CLUSTERS,
    "number of 4-cycles": ("fewer pairs that share partners", "more pairs that share partners"),
    "proteins in 4-cycles": (
        "fewer proteins that share two partners with another",
        "more proteins that share two partners with another",
    ),
    "most proteins with one and the same only partner": (
        "a smaller fan of proteins that bind one hub alone",
        "a larger fan of proteins that bind one hub alone",
    ),
    "proteins with the same partners as another": _TWINS,
    "size of the largest matching": (
        "interactions that rest on fewer proteins",
        "interactions that spread over more proteins",
    ),
    "proteins in the 2-core": ("fewer proteins in loops", "more proteins in loops"),
    "depth of the deepest core": ("a looser core", "a denser core"),
    "assortativity": ("hubs that bind each other less", "hubs that bind each other more"),
    "spread of the partners' degrees": (
        "partners that are more alike in their numbers of interactions",
        "partners that are less alike in their numbers of interactions",
    ),
    "degrees at the repeated interactions": (
        "repeated interactions between less connected proteins",
        "repeated interactions between better connected proteins",
    ),
    "adjacency spectrum": _DENSE_GROUPS,
    "Laplacian spectrum": _MOTIFS,
}
# The usual artefact behind a trait.
_REMEDIES = {
    _ALIKE[1]: "Screens with one version of an assay, or one library, find the same interactions: "
    "try leaving out the odd one.",
    _HUB[1]: "A sticky or self-activating protein makes a false hub: try the data without it.",
    _CLUSTERS[1]: "Co-purified complexes that are listed as all pairs make false clusters: try "
    "binary interactions alone.",
    _TWINS[1]: "Preys that were seen with one bait alone look identical: try only the proteins "
    "that were tested as baits.",
}


def definitions_of(run: Run) -> dict[str, ModelSpec]:
    """The run's models that are installed here, at the versions that it used."""
    found = {}
    for wanted in run.provenance.settings.model_refs():
        with suppress(InputError):
            found[wanted.name] = model_for(wanted)
    return found


def meanings(run: Run) -> dict[tuple[str | None, str], str]:
    """What each parameter means, by its model and its name. The assay's have no model."""
    owners: dict[str | None, ModelSpec | AssaySpec] = dict(definitions_of(run).items())
    with suppress(InputError):
        owners[None] = assay_for(run.provenance.settings.observation)
    return {(name, p.name): p.meaning for name, each in owners.items() for p in each.parameters}


def glosses(run: Run, models: Container[str]) -> list[tuple[str, str]]:
    """The names and meanings of these models' parameters and of the assay's. Parameters that are
    alike, in several models or in several screens, are given once."""
    pairs = (
        (name if model else unnumbered(name), words)
        for (model, name), words in meanings(run).items()
        if model is None or model in models
    )
    return list(dict.fromkeys(pairs))


def in_words(model: str, definitions: Mapping[str, ModelSpec]) -> str:
    """Empty for a user's model that is not installed here."""
    return _PROCESSES.get(model, definitions[model].description if model in definitions else "")


def process(model: str, definitions: Mapping[str, ModelSpec]) -> str:
    """A model's name, explained."""
    return f"{model} ({words})" if (words := in_words(model, definitions)) else model


def trait(statistic: str, higher: bool | None) -> str:
    """Completes "The data have ...". A spectrum is neither higher nor lower."""
    plain, within, screen = statistic.partition(" in screen ")
    if screen:
        return trait(plain, higher) + within + screen
    counted = statistic.removeprefix("number of ")
    return _TRAITS.get(statistic, (f"fewer {counted}", f"more {counted}"))[higher is not False]


def traits(contrasts: Iterable[Mapping[str, Any]]) -> str:
    return listed(trait(**each) for each in contrasts)


def remedies(contrasts: Iterable[Mapping[str, Any]]) -> list[str]:
    return [_REMEDIES[words] for each in contrasts if (words := trait(**each)) in _REMEDIES]
