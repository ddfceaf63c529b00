"""Single networks, without a run: grow one, or measure the distance between two."""

from collections.abc import Mapping
from concurrent.futures import ThreadPoolExecutor
from typing import Literal, Unpack

import numpy as np
from pydantic import Field

from spectrabc.keywords import ReadKeywords, documented
from spectrabc.readers import ReadOptions, read_network
from spectrabc_shared import limits
from spectrabc_shared.errors import LimitError
from spectrabc_shared.options import Options
from spectrabc_shared.problem.catalogue import find_model
from spectrabc_shared.problem.models import ModelSpec
from spectrabc_shared.problem.network import Network
from spectrabc_shared.problem.observation import IMPERFECT
from spectrabc_shared.problem.spec import Seed, new_seed
from spectrabc_shared.types import Edges, Floats, Sample, Scoring
lazy from spectrabc_worker.distances.base import load_distance
lazy from spectrabc_worker.observation.assay import report
lazy from spectrabc_worker.spectra.backend import CpuBackend

_ASSAYED = [each.name for each in IMPERFECT.parameters]
_CHEAP_TO_SOLVE = 800  # Up to this many nodes, an estimate would save nothing.


class _Growth(Options, frozen=True):
    nodes: int = Field(ge=2, le=limits.MAX_GENOME_SIZE)
    parameters: dict[str, float]
    seed: Seed


class DistanceOptions(Options, frozen=True):
    distance: Literal["adjacency", "laplacian"] = Field(
        "adjacency", description="Which spectrum to compare."
    )
    scoring: Scoring = Field("exact", description="Solve for the spectra, or estimate large ones.")


def simulate(
    model: str | ModelSpec,
    nodes: int,
    parameters: Mapping[str, float] | None = None,
    *,
    seed: int | None = None,
) -> Edges:
    """Grow a network, and return its edges as rows of two node numbers, oldest node 0.

    A parameter that is left out takes the model's default. A node with no partner is in no row.
    With any of the imperfect assay's parameters, such as `sensitivity`, it returns what such a
    screen would report, each bait first. The others are then those of a perfect screen.
    For BJ, `nodes` is the size of the giant component, and that alone is returned.
    """
    seed = new_seed() if seed is None else seed
    growth = _Growth.parse({"nodes": nodes, "parameters": parameters or {}, "seed": seed})
    spec = find_model(model)
    own = {each.name for each in spec.parameters}
    screen = {n: v for n, v in growth.parameters.items() if n in _ASSAYED and n not in own}
    theta = np.array(spec.theta({n: v for n, v in growth.parameters.items() if n not in screen}))
    assayed = np.array(
        [each.checked(screen.get(each.name, each.default)) for each in IMPERFECT.parameters]
    )
    room = min(limits.MAX_EDGES, growth.nodes**2 // 2)
    edges = spec.load_simulate()(growth.nodes, theta, growth.seed, room)
    if len(edges) > room:
        raise LimitError(f"With these parameters the network passes the limit of {room:,} edges.")
    if screen:
        edges = report(
            edges, max(growth.nodes, int(edges.max(initial=0)) + 1), assayed, growth.seed
        )
    return edges.copy()


@documented(ReadOptions)
def distance(
    first: object,
    second: object,
    *,
    distance: str = "adjacency",
    scoring: Scoring = "exact",
    **reading: Unpack[ReadKeywords],
) -> float:
    """Umeyama's distance between two networks, the smaller padded with isolated nodes.

    `distance` names the spectrum, as in a fit. With `scoring="fast"` large spectra are estimated.
    """
    exact = DistanceOptions.parse({"distance": distance, "scoring": scoring}).scoring == "exact"
    pair = [read_network(source, **reading) for source in (first, second)]
    chosen, size = load_distance(distance), max(network.n_nodes for network in pair)

    def summary(network: Network) -> Floats:
        sample = Sample(network.edges, size)
        if exact or size <= _CHEAP_TO_SOLVE:
            return chosen.summarise(sample, True, CpuBackend())
        return chosen.approximate(sample, CpuBackend())

    with ThreadPoolExecutor() as threads:  # The kernels release the GIL.
        return chosen.between(*threads.map(summary, pair))
