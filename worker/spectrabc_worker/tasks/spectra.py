"""The tasks behind a spectral plot: measure giant components, and match models to one."""

import math
from collections import Counter
from collections.abc import Iterator
from typing import assert_never

import numpy as np

from spectrabc_shared.errors import LimitError
from spectrabc_shared.jobs import spectra
from spectrabc_shared.jobs.spectra import Giant, Giants, MeasureGiant, Measuring, RealiseGrowth
from spectrabc_shared.types import Edges
from spectrabc_shared.wire import ModelRef
from spectrabc_worker.compiled.graphs import for_kernels
from spectrabc_worker.growth.density import DensityMatcher
from spectrabc_worker.growth.rewiring import rewire
from spectrabc_worker.loading import load_models
from spectrabc_worker.spectra import eigenvalues
from spectrabc_worker.spectra.backend import Backend
from spectrabc_worker.spectra.eigenvalues import FINEST, Graph, Precision
from spectrabc_worker.spectra.lorentzian import spectral_plot
from spectrabc_worker.summaries.statistics import transitivity
from spectrabc_worker.summaries.structure import giant_component, nullity
lazy from spectrabc_worker.growth import nulls
lazy from spectrabc_worker.tasks.prediction import SampleSource

_MAX_GROWN_EDGES = 2 * spectra.MAX_OVERLAY_EDGES  # A model may overshoot the largest target.
# A model's realisations need only their curves, for which an estimate is quicker past this size.
_SOLVED_REALISATION = 400
# A narrower peak needs more Lanczos steps: this many over the width, and at least 100.
_STEPS_BY_WIDTH = 16


def run(task: spectra.SpectraTask, backend: Backend) -> spectra.SpectraResult:
    match work := task.work:
        case MeasureGiant():
            return Giants(items=[_measure(work.edges, work.n_nodes, 0, work, backend)])
        case spectra.MatchDensity():
            ((grow, _),) = load_models(task.models)
            theta, lower, upper = map(np.array, (work.theta, work.lower, work.upper))
            matcher = DensityMatcher(grow, work.n_nodes, work.n_edges, work.seeds)
            found = matcher.match(theta, lower, upper, _MAX_GROWN_EDGES)
            return spectra.Matched(theta=found.theta.tolist(), size=found.size)
        case RealiseGrowth():
            graphs = (_grown(task.models[0], work, seed) for seed in work.seeds)
        case spectra.RealiseNull():
            make = getattr(nulls, work.null.replace("-", "_"))
            graphs = (make(work.n_nodes, work.n_edges, seed, *work.theta) for seed in work.seeds)
        case spectra.Rewire():
            return Giants(items=list(_rewired(work, backend)))
        case spectra.RealisePosterior():
            return Giants(items=list(_posterior(work, backend)))
        case _:
            assert_never(work)
    pairs = zip(graphs, work.seeds, strict=True)
    return Giants(items=[_measure(*graph, seed, work, backend) for graph, seed in pairs])


def _rewired(work: spectra.Rewire, backend: Backend) -> Iterator[Giant]:
    edges, n_nodes = giant_component(work.edges, work.n_nodes)
    edges = for_kernels(edges)
    for seed in work.seeds:
        rewired, swaps, halfway, kept = rewire(edges, n_nodes, seed, spectra.SWEEPS)
        chain = spectra.Chain(swaps=swaps, halfway=halfway, kept=kept)
        yield _measure(rewired, n_nodes, seed, work, backend).model_copy(update={"chain": chain})


def _posterior(work: spectra.RealisePosterior, backend: Backend) -> Iterator[Giant]:
    draws = work.draws
    source = SampleSource(draws.problem, draws.epsilon)
    for model, theta, seed in zip(draws.model, draws.theta, work.seeds, strict=True):
        if sample := source.first_sample(model, np.array(theta), seed, Counter()):
            yield _measure(sample.edges, sample.n_nodes, seed, work, backend)


def _grown(model: ModelRef, work: RealiseGrowth, seed: int) -> tuple[Edges, int]:
    ((grow, _),) = load_models([model])
    edges = grow(work.size, np.array(work.theta), seed, _MAX_GROWN_EDGES)
    if len(edges) > _MAX_GROWN_EDGES:
        raise LimitError(
            f"With these parameters {model.name} passes the limit of {_MAX_GROWN_EDGES:,} edges."
        )
    return edges, work.size


def _measure(edges: Edges, n_nodes: int, seed: int, work: Measuring, backend: Backend) -> Giant:
    edges, n_nodes = giant_component(edges, n_nodes)
    graph = Graph(edges, n_nodes, seed, normalised=True)
    m1 = nullity(edges, n_nodes) if len(edges) else 0  # A lone node's eigenvalue is 0, not 1.
    if precision := _precision(graph, work):
        (values,) = eigenvalues.estimated_spectra([graph], precision, backend)
    else:
        values = eigenvalues.exact_spectrum(graph, backend)
    if m1:  # The peak at 1 is known exactly, and is where an estimate is weakest.
        values[np.argpartition(np.abs(values - 1), m1 - 1)[:m1]] = 1.0
    return Giant(
        nodes=n_nodes,
        edges=len(edges),
        max_degree=int(np.bincount(edges.reshape(-1), minlength=1).max()),
        m1=m1,
        transitivity=transitivity(edges, n_nodes),
        exact=precision is None,
        curve=spectral_plot(values, work.width),
        eigenvalues=values if isinstance(work, MeasureGiant) else None,
    )


def _precision(graph: Graph, work: Measuring) -> Precision | None:
    """The precision of the estimate, or None for a dense solve."""
    if work.eigenvalues == "exact" or not graph.matrices:
        return None
    steps = math.ceil(_STEPS_BY_WIDTH / min(work.width, 0.16))
    if isinstance(work, MeasureGiant):
        return None if work.eigenvalues == "auto" and graph.solvable else FINEST
    if work.eigenvalues == "auto" and graph.n_nodes <= max(_SOLVED_REALISATION, steps):
        return None if graph.solvable else FINEST
    return Precision(min(steps, FINEST.steps), blocks=2, cycles=True)
