"""The options under which a fit gives a stored run's generations again, bit for bit."""

from collections.abc import Callable
from typing import Any

from spectrabc_shared.errors import InputError
from spectrabc_shared.problem.network import Fingerprint, NetworkSummary
from spectrabc_shared.problem.priors import Prior
from spectrabc_shared.problem.resolving import resolve
from spectrabc_shared.problem.spec import FitRequest, RunSpec, Stopping
from spectrabc_shared.results.findings import Finding
from spectrabc_shared.results.run import Run


def repeating_options(run: Run) -> dict[str, Any]:
    """The fields of a config file: those of a `FitRequest`, and the reader's options."""
    spec, network = run.provenance.settings, run.provenance.network
    options = _stated_options(run, lambda prior: prior.model_dump(mode="json"))
    options["expected_network"] = Fingerprint.of(network).model_dump()
    # `auto` may choose otherwise on another machine, and a GPU rounds differently.
    if len(kinds := {name.startswith("cuda") for name in run.provenance.devices}) == 1:
        options["device"] = "cuda" if kinds.pop() else "cpu"
    if run.generations:
        # A generation follows from those before it and its own epsilon, whichever rule, budget
        # or resumption chose that. So the list stands in for all of them.
        options = {k: v for k, v in options.items() if k not in Stopping.model_fields}
        first = run.learning.generation - 1 if run.learning else 0
        if run.learning or not spec.learns:
            options["epsilons"] = [generation.epsilon for generation in run.generations[first:]]
        else:  # The generations before a distance is learned follow a fixed rule.
            options["max_generations"] = len(run.generations)
    return options | network.options


def chosen_options(run: Run) -> dict[str, Any]:
    """The options that a user would give for the same settings: those that are not defaults.

    A prior or a model's weight has a key of its own, such as `priors.DAC.delta`.
    """
    options = _stated_options(run, lambda prior: prior)
    for group in "priors", "model_priors":
        options |= {f"{group}.{key}": value for key, value in options.pop(group).items()}
    if (wanted := _resolved(options, run)) is not None:  # Or else a model is missing here.
        for key in list(options):
            rest = {other: value for other, value in options.items() if other != key}
            options = rest if _resolved(rest, run) == wanted else options
    return {key: str(v) if key.startswith("priors.") else v for key, v in options.items()}


def _resolved(options: dict[str, Any], run: Run) -> RunSpec | None:
    fields: dict[str, Any] = {}
    for key, value in options.items():
        group, _, entry = key.partition(".")
        fields[group] = fields.get(group, {}) | {entry: value} if entry else value
    try:
        return resolve(FitRequest.parse(fields), run.provenance.network)
    except InputError:
        return None


def _stated_options(run: Run, written: Callable[[Prior], object]) -> dict[str, Any]:
    spec, network = run.provenance.settings, run.provenance.network
    options = spec.model_dump(
        mode="json", include=set(FitRequest.model_fields) - {"observation", "expected_network"}
    )
    options |= {
        "genome_size": spec.observation.genome_size,
        "observation": "auto" if network.screens else spec.observation.scheme,
        "assay": spec.observation.assay,
        "models": [candidate.name for candidate in spec.candidates],
        "model_priors": {candidate.name: candidate.weight for candidate in spec.candidates},
        "priors": {
            f"{candidate.name}.{name}": written(prior)
            for candidate in spec.candidates
            for name, prior in candidate.priors.items()
        }
        | {name: written(prior) for name, prior in spec.stated_assay_priors().items()},
    }
    if degree := spec.observation.max_mean_degree:
        options["max_mean_degree"] = degree
    if spec.observation.sample_size != network.nodes and not network.screens:
        options["screened"] = spec.observation.sample_size
    return options


def mismatch(known: Fingerprint, network: NetworkSummary) -> Finding | None:
    """How `network` differs. An id depends on the file's name, so an equal hash also counts."""
    if (network.nodes, network.edges) != (known.nodes, known.edges):
        sizes = {"nodes": network.nodes, "edges": network.edges}
        expected = {"expected_nodes": known.nodes, "expected_edges": known.edges}
        return Finding.of("warnings", "other_network", **sizes, **expected)
    if network.id == known.id or (known.sha256 and network.sha256 == known.sha256):
        return None
    return Finding.of("warnings", "other_source")
