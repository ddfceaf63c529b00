"""Arguments and options that several commands share.

An option that is not given stays None, so that each default is stated once, where it is used.
"""

from collections.abc import Mapping
from typing import Annotated, Any

from typer import Argument, Option

from spectrabc_shared.errors import InputError

File = Annotated[str, Argument(metavar="FILE", help="A file of protein interactions.")]
RunId = Annotated[str, Argument(metavar="RUN", help="A run's id, or the start of it.")]
Json = Annotated[bool, Option("--json", help="Print one JSON document.")]
Seed = Annotated[int | None, Option(help="Makes the result repeatable.  [default: random]")]
Workers = Annotated[int | None, Option(help="Worker processes.  [default: all usable cores]")]
Device = Annotated[
    str | None, Option(metavar="auto|cpu|cuda", help="Where to score.  [default: auto]")
]
Distance = Annotated[
    str | None, Option(metavar="adjacency|laplacian", help="Which spectrum.  [default: adjacency]")
]
Server = Annotated[
    str | None, Option(metavar="URL", help="Use this server. SPECTRABC_TOKEN holds its token.")
]
Quiet = Annotated[bool, Option("--quiet", "-q", help="Show no progress.")]

Epsilon = Annotated[float | None, Option(help="The last tolerance. Turns the acceptance rule off.")]
MinAcceptance = Annotated[
    float | None,
    Option(help="Stop after a generation that accepts less than this share.  [default: 0.01]"),
]
MaxGenerations = Annotated[int | None, Option(help="Stop at this many generations in all.")]
MaxSimulations = Annotated[int | None, Option(help="Stop at this many proposals in all.")]
MaxTime = Annotated[float | None, Option(metavar="SECONDS", help="Stop after this long.")]

Format = Annotated[str | None, Option(help="The file's format, if its content misleads.")]
Taxon = Annotated[
    int | None, Option(help="Keep rows in which both proteins have this NCBI taxonomy id.")
]
MinScore = Annotated[float | None, Option(help="Keep rows that score at least this, from 0 to 1.")]
Columns = Annotated[
    str | None, Option(metavar="A,B", help="The two protein columns, by name or number.")
]
Sheet = Annotated[str | None, Option(help="The workbook's sheet, by name or number.")]
KeepAll = Annotated[
    bool | None,
    Option("--keep-all", help="Keep genetic, negative, protein-DNA and non-protein rows too."),
]
GiantComponent = Annotated[
    bool | None, Option("--giant-component", help="Keep only the largest connected component.")
]


def given(params: Mapping[str, Any], *others: str) -> dict[str, Any]:
    """The options that the user gave, less `--json`, `--server` and the `others`."""
    skipped = {"as_json", "server", *others}
    return {k: v for k, v in params.items() if k not in skipped and v not in (None, (), [])}


def assignments(option: str, items: list[str] | None) -> dict[str, Any]:
    """Read repeated NAME=VALUE options."""
    pairs: dict[str, Any] = {}
    for item in items or ():
        name, equals, value = (part.strip() for part in item.partition("="))
        if not equals:
            raise InputError(f"{option} takes NAME=VALUE, not {item!r}.")
        if name in pairs:
            raise InputError(f"{option} gives {name} twice.")
        pairs[name] = value
    return pairs
