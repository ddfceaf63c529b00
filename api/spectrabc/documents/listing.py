"""Lists of runs: which match a search, and what sets each apart from the others of its file."""

from collections.abc import Sequence
from functools import lru_cache

from spectrabc_shared.problem.catalogue import find_model, has_model
from spectrabc_shared.problem.distances import DISTANCES
from spectrabc_shared.problem.models import DataSize
from spectrabc_shared.problem.observation import IMPERFECT, joint_assay
from spectrabc_shared.problem.priors import Prior
from spectrabc_shared.problem.resolving import data_size
from spectrabc_shared.problem.screens import numbered
from spectrabc_shared.problem.spec import Stopping
from spectrabc_shared.results.listing import Entry, Leader, ListedRun
from spectrabc_shared.results.run import Run, ranked
from spectrabc_shared.types import Screen

_PLAIN = ("distance", "particles", "repeats", "scoring", "kernel", "model_move", "device", "seed")


def search(entries: Sequence[Entry], words: str) -> dict[str, list[str]]:
    """By id, the settings that set apart each run whose name, file, id, distance, assay or such
    settings hold all the words."""
    settings = {entry.id: _settings(entry) for entry in entries}
    seen: dict[tuple[str | None, str], set[str]] = {}
    for entry in entries:
        for key, text in settings[entry.id].items():
            seen.setdefault((entry.network.name, key), set()).add(text)
    found = {}
    for entry in entries:
        file, own = entry.network.name, settings[entry.id].items()
        differs = list(
            dict.fromkeys(text for key, text in own if text and len(seen[file, key]) > 1)
        )
        method = entry.settings.distance, entry.settings.observation.assay
        about = " ".join([entry.id, entry.name or "", file or "", *method, *differs]).casefold()
        if all(word in about for word in words.casefold().split()):
            found[entry.id] = differs
    return found


def entry_of(run: Run) -> Entry:
    return Entry(run.id, run.name, run.provenance.network, run.provenance.settings)


def listed_run(run: Run, differs: list[str]) -> ListedRun:
    network, leader = run.provenance.network, None
    if run.models:
        name = ranked(run.models)[0]
        leader = Leader(
            **dict(run.models[name]),
            model=name,
            rivals=len(run.models) - 1,
            fits=run.fits(run.check),
        )
    edges = run.check.edges if run.check else None
    own = {"file": network.name, "nodes": network.nodes, "differs": differs}
    return ListedRun.model_validate(dict(run) | own | {"leader": leader, "edges": edges})


def _settings(entry: Entry) -> dict[str, str]:
    """Each setting in words, or empty if it needs none. Only runs that have a key compare by it."""
    spec, network, observation = entry.settings, entry.network, entry.settings.observation
    size = observation.sample_size
    values = {
        "genome_size": observation.genome_size,
        "models": ", ".join(each.name for each in spec.candidates),
        "assay": observation.assay,
        "observation": observation.scheme,
        "screened": None if network.screens or size == network.nodes else size,
        **spec.model_dump(include={*_PLAIN, *Stopping.model_fields}),
    }
    if (
        spec.distance in DISTANCES
        and spec.min_acceptance == DISTANCES[spec.distance].min_acceptance
    ):
        values["min_acceptance"] = None
    if degree := observation.max_mean_degree:
        values["max_mean_degree"] = round(degree)
    words = {name: _in_words(name, value) for name, value in values.items()}
    words["size"] = f"{network.edges:,} interactions"
    words["reading"] = ", ".join(_in_words(*each) for each in network.options.items())
    words["epsilons"] = f"{len(spec.epsilons)} given tolerances" if spec.epsilons else ""
    sizes = data_size(network, observation)
    for each in spec.joint_candidates():
        words[f"{each.name} weight"] = f"{each.name} weighs {each.weight:g}" * (each.weight != 1)
        usual = _default_priors(each.name, sizes, len(network.screens))
        for name, prior in each.priors.items():
            words[f"{each.name}.{name}"] = "" if prior == usual.get(name) else f"{name} {prior}"
    for number, screen in enumerate(observation.screens, 1):
        name, (lower, upper) = numbered("sensitivity", number), screen.sensitivity
        words[name] = "" if screen == Screen(screen.edges) else f"{name} {lower:g} to {upper:g}"
    return words


@lru_cache(256)
def _default_priors(model: str, size: DataSize, n_screens: int) -> dict[str, Prior]:
    own = find_model(model).parameters if has_model(model) else ()
    assay = joint_assay(n_screens) if n_screens else IMPERFECT
    return {each.name: each.default_prior(size) for each in (*assay.parameters, *own)}


def _in_words(name: str, value: object) -> str:
    label = name.replace("_", " ")
    if value is None or value is True:
        return label if value else ""
    return f"{label} {value:.4g}" if isinstance(value, float) else f"{label} {value}"
