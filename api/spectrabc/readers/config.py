"""Options from a config file, or from an exported run."""

import json
import tomllib
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from pydantic import ValidationError

from spectrabc.keywords import FilePath, ReadKeywords
from spectrabc.readers import split_reading
from spectrabc.readers.paths import user_path
from spectrabc.readers.sources import screens_in
from spectrabc_scheduler.jobs.fit.repeating import repeating_options
from spectrabc_shared.errors import InputError, describe_invalid
from spectrabc_shared.problem.network import Network
from spectrabc_shared.problem.observation import ASSAYS
from spectrabc_shared.problem.screens import unnumbered
from spectrabc_shared.problem.spec import FitRequest, as_exported, flatten_priors
from spectrabc_shared.results.run import Run


def fit_options(
    path: FilePath | None, options: Mapping[str, Any], network: object = None
) -> tuple[FitRequest, ReadKeywords]:
    """The request that a config file and options make, and the options that are the reader's.

    If the `network` to be fitted is given, an exported run must suit it.
    """
    fields, reading = split_reading(_read_config(path, options))
    request = FitRequest.parse(fields)
    if path and request.expected_network and network is not None:
        _check_export(path, len(request.expected_network.screen_ids), network)
    return request, reading


def _check_export(path: FilePath, exported_screens: int, network: object) -> None:
    """One file and several screens have different assays. Refusing an option of the export by its
    name would not help a user who never gave it."""
    first, *others = screens_in(network)
    several = bool(others or (isinstance(first, Network) and first.screens))
    if several != bool(exported_screens):
        then = f"{exported_screens} screens" if exported_screens else "one file"
        raise InputError(
            f"{path} was exported from a fit of {then}, and its observation, assay priors and "
            f"tolerances do not suit {'several screens' if several else 'one file'}. Fit without "
            "it, and give the options that you still want."
        )


def _read_config(path: FilePath | None, options: Mapping[str, Any]) -> dict[str, Any]:
    """The fields of a TOML or JSON file, overridden by the options that are not None."""
    fields, options = _load(user_path(path)) if path else {}, flatten_priors(options)
    if "provenance" in fields:
        fields = _still_wanted(as_exported(_of_a_run(fields, path)), options)
    fields = flatten_priors(fields)
    for name, value in options.items():
        if isinstance(value, Mapping) and isinstance(fields.get(name), Mapping):
            fields[name] = {**fields[name], **value}
        elif value is not None:
            fields[name] = value
    return fields


def _of_a_run(document: dict[str, Any], path: object) -> dict[str, Any]:
    """The options of an exported run: its `config`, or else those that would repeat it."""
    if isinstance(document.get("config"), dict):
        return dict(document["config"])
    try:
        return repeating_options(Run.model_validate(document))
    except ValidationError as error:
        cause = describe_invalid(error.errors()[:3])
        raise InputError(f"The config file {path} is not a whole run: {cause}") from None


def _still_wanted(fields: Mapping[str, Any], options: Mapping[str, Any]) -> dict[str, Any]:
    """Drop the settings of an exported run that contradict the options given beside it."""
    asked = options.get("models")
    listed = asked.split(",") if isinstance(asked, str) else asked
    # In Python a model may be a `ModelSpec`, alone or in a list.
    models = listed if isinstance(listed, list | tuple) else [listed]
    kept = {str(getattr(model, "name", model)).strip().casefold() for model in models}
    replaced = options["priors"] if isinstance(options.get("priors"), Mapping) else {}

    def wanted(model: str, parameter: str = "") -> bool:
        return (asked is None or model.casefold() in kept) and parameter not in replaced

    def changed(name: str) -> bool:
        return options.get(name) not in (None, fields.get(name))

    defeated = {
        "epsilons": changed("distance") or changed("assay") or changed("min_acceptance"),
        "max_mean_degree": changed("assay"),
        "observation": changed("screened"),
        "screened": changed("observation"),
    }
    outdated = {*replaced, *(["bait_share"] if changed("baits") else [])}
    if changed("assay") and fields.get("assay") in list(ASSAYS):
        outdated |= {each.name for each in ASSAYS[fields["assay"]].parameters}
    left = {name: each for name, each in flatten_priors(fields).items() if not defeated.get(name)}
    if isinstance(priors := left.get("priors"), Mapping):
        left["priors"] = {
            key: prior
            for key, prior in priors.items()
            if (wanted(*key.rsplit(".", 1)) if "." in key else unnumbered(key) not in outdated)
        }
    if isinstance(weights := left.get("model_priors"), Mapping):
        left["model_priors"] = {name: each for name, each in weights.items() if wanted(name)}
    return left


def _load(path: Path) -> dict[str, Any]:
    try:
        text = path.read_text(encoding="utf-8-sig")
        return dict(json.loads(text) if text.lstrip().startswith("{") else tomllib.loads(text))
    except OSError as error:
        raise InputError(f"Cannot read the config file {path}: {error.strerror}.") from None
    except (ValueError, RecursionError) as error:
        raise InputError(f"The config file {path} is not TOML or JSON in UTF-8: {error}") from None
