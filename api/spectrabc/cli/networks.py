"""Commands on networks and on models, which need no run."""

import shlex
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option
lazy import numpy as np

import spectrabc
from spectrabc.cli import options as o
from spectrabc.cli.output import emit
from spectrabc.documents.files import write_edges, write_whole, writing
from spectrabc_shared.errors import InputError
lazy from spectrabc.present.figures.figure import figure_format
lazy from spectrabc.present.text.networks import network_report
lazy from spectrabc.readers.examples import YEAST, YEAST_GENOME_SIZE
lazy from spectrabc_shared.problem.catalogue import catalogue, find_model
lazy from spectrabc_shared.problem.spec import new_seed

_OVERLAYS = (
    "Overlay these at the first network's size and density: any growth model, `rewired` (a null "
    "that keeps every degree), and the null models ER, WS, BA and ring (null gives those four)."
)


def examples(
    folder: Annotated[Path, Argument(help="Gets a folder called yeast.")] = Path("examples"),
    as_json: o.Json = False,
) -> None:
    """Copy out four real screens of yeast, with their credit and licence."""
    place = folder / YEAST.name
    contents = {place / file.name: file.read_bytes() for file in sorted(YEAST.iterdir())}
    with writing(place):
        place.mkdir(parents=True, exist_ok=True)
        missing = {file: data for file, data in contents.items() if not file.exists()}
        for file in contents.keys() - missing.keys():
            if file.read_bytes() != contents[file]:
                raise InputError(f"{file} exists, and is not the example. Give another folder.")
    for file, data in missing.items():
        write_whole(file, data)
    command = f"spectrabc fit {shlex.quote(str(place))}/*.tsv --genome-size {YEAST_GENOME_SIZE}"
    text = f"The screens are in {place}. To fit them together:\n  {command}"
    emit(as_json, {"files": list(map(str, contents))}, text)


@o.takes(o.READING)
def inspect(files: o.Screens, as_json: o.Json = False, **options: Any) -> None:
    """Say what a file holds, and what a fit would leave out. Of several, give the overlaps."""
    summary = spectrabc.read_network(files, **options).summary()
    emit(as_json, summary, network_report(summary))


@o.takes("spectrabc.functions.networks:DistanceOptions", o.READING)
def distance(first: o.File, second: o.File, as_json: o.Json = False, **options: Any) -> None:
    """Give the spectral distance between two networks, in the units of epsilon."""
    found = spectrabc.distance(first, second, **options)
    emit(as_json, {"distance": found}, f"{found:.6g}")


@o.takes("spectrabc_shared.jobs.spectra:SpectraRequest", o.READING)
def spectrum(
    files: Annotated[
        list[str],
        Argument(metavar="FILE...", help="Files of protein interactions, laid over the first."),
    ],
    plot: o.Plot = None,
    models: Annotated[list[str] | None, Option(metavar="A,B,...", help=_OVERLAYS)] = None,
    server: o.Server = None,
    quiet: o.Quiet = False,
    as_json: o.Json = False,
    **options: Any,
) -> None:
    """Describe the giant component by its normalised Laplacian spectrum."""
    if plot:
        figure_format(plot)
        if not plot.parent.is_dir():
            raise InputError(f"Cannot write {plot}: there is no such folder.")
    overlaid = ",".join(models) if models else None
    found = spectrabc.spectrum(
        *files, models=overlaid, server=server, progress=not quiet, **options
    )
    if plot:
        found.save_figure(plot)
    emit(as_json, found)


def simulate(
    model: Annotated[str, Argument(metavar="MODEL", help="See `spectrabc models`.")],
    nodes: Annotated[
        int, Option(help="Proteins, with a partner or not. For BJ, those of the giant component.")
    ],
    output: Annotated[Path, Option("--output", "-o", help="Gets two tab-separated columns.")],
    param: Annotated[
        list[str] | None, Option(metavar="NAME=VALUE", help="A parameter's value. Repeatable.")
    ] = None,
    seed: o.Seed = None,
    as_json: o.Json = False,
) -> None:
    """Grow a network, and write its edges."""
    values, seed = o.assignments("--param", param), new_seed() if seed is None else seed
    if str(output) == "-":
        raise InputError("Give -o a file: standard output gets the parameters and the seed.")
    edges = spectrabc.simulate(model, nodes, values, seed=seed)
    write_edges(output, edges)
    spec = find_model(model)
    used = {each.name: each.default for each in spec.parameters}
    used |= {name: float(value) for name, value in values.items()}
    isolated = nodes - len(np.unique(edges))
    counts = {"nodes": nodes, "edges": len(edges), "isolated": isolated}
    emit(
        as_json,
        {"model": spec.name, "parameters": used, "seed": seed, **counts},
        f"Wrote {len(edges):,} edges to {output}. {isolated:,} of the {nodes:,} nodes have no "
        f"partner.\n{spec.name}: {', '.join(f'{k} {v:g}' for k, v in used.items())}; seed {seed}",
    )


def models(as_json: o.Json = False) -> None:
    """List the growth models and their parameters."""
    described = [model.describe() for model in catalogue().values()]
    lines = []
    for model in described:
        lines.append(f"{model.name}: {model.description}")
        width = max([6, *(len(p.name) for p in model.parameters)])
        for p in model.parameters:
            lines.append(f"  {p.name:<{width}} {p.meaning} (default {p.default:g})")
    emit(as_json, described, "\n".join(lines))
