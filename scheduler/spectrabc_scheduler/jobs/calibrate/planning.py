"""From a request and its run to a complete plan, with its cost."""

import math

from spectrabc_scheduler.jobs.calibrate.data_sets import SPARE, solves_exactly
from spectrabc_scheduler.smc.schedule import limit_met
from spectrabc_shared.errors import ConflictError, InputError, LimitError
from spectrabc_shared.jobs.calibration import CalibrationPlan, CalibrationRequest, Cost
from spectrabc_shared.problem.distances import DISTANCES
from spectrabc_shared.problem.spec import Problem, RunSpec
from spectrabc_shared.results.run import Run, learning_of, require_posterior
from spectrabc_shared.types import Scoring

# The scheduler holds every data set's particles, and each task carries every summary.
_MOST_PARTICLES, _MOST_EIGENVALUES = 400_000, 12_000_000
# Precision costs more as tolerances fall, and data sets with little noise would take it all.
_FLOOR_SHARE = 1 / 8
_DRAWS_EACH = 20
_GROWN = 0.5  # The share of the prior's limit on edges that a typical whole network reaches.
_TASK_SECONDS, _LARGEST_BATCH = 0.5, 512
# Seconds: for any simulation; to grow a node or an edge; to estimate from a sample's node or
# edge, for a simulation and for a data set; and for a dense solve, by the cube of its size.
_EACH, _GROW, _ESTIMATE, _DESCRIBE, _CUBE = 1e-4, 1.5e-8, 3e-7, 1.1e-5, 2.1e-11


def make_plan(run: Run, request: CalibrationRequest) -> CalibrationPlan:
    fitted = require_posterior(run)
    if run.provenance.network.screens:
        raise InputError(
            f"Run {run.id} fitted several screens together, and only a fit of one network can be "
            "calibrated. Its prediction checks the fit, overlaps included."
        )
    spec, edges = run.provenance.settings, run.provenance.network.edges
    nodes, scoring = spec.observation.sample_size, request.scoring or spec.scoring
    _check(request, spec)
    floor, rule, budget = request.epsilon, None, request.max_simulations
    if floor is None and run.stop_reason == "min_acceptance":
        floor, rule = _FLOOR_SHARE * fitted.epsilon, limit_met(spec, fitted)
    elif floor is None:
        floor = fitted.epsilon
    most_edges = min(math.floor(edges * request.edge_factor), nodes * (nodes - 1) // 2)
    sizes = math.ceil(edges / request.edge_factor), most_edges
    grow, score, describe = _seconds(run, scoring, floor if rule is None else fitted.epsilon)
    drawn = request.data_sets + (0 if has_bank(run, sizes) else SPARE * len(spec.candidates))
    seconds = budget * (grow + score) + drawn * _DRAWS_EACH * grow + request.data_sets * describe
    return CalibrationPlan(
        run_id=run.id,
        generation=len(run.generations),
        data_sets=request.data_sets,
        particles=request.particles,
        edges=sizes,
        max_simulations=budget,
        max_time=request.max_time,
        scoring=scoring,
        seed=spec.seed if request.seed is None else request.seed,
        floor=floor,
        min_acceptance=rule,
        batch=min(math.ceil(_TASK_SECONDS / (grow + score)), _LARGEST_BATCH),
        cost=Cost(simulations=budget, cpu_seconds=float(f"{seconds:.2g}")),
    )


def compared_by(run: Run) -> Problem:
    """Under the distance of the run's last generation."""
    spec = run.provenance.settings
    problem = spec.problem(run.provenance.network.edges)
    learned = problem.model_copy(update={"distance": spec.distance})
    return learned if learning_of(run.generations) else problem


def has_bank(run: Run, edges: tuple[int, int]) -> bool:
    """Whether the run has a bank that spans these sizes."""
    if not (learning := learning_of(run.generations)):
        return False
    fewest, most = compared_by(run).allowed_edges(learning.spectral_epsilon)
    return fewest <= edges[0] and edges[1] <= most


def _check(request: CalibrationRequest, spec: RunSpec) -> None:
    n_models, nodes = len(spec.candidates), spec.observation.sample_size
    if n_models == 1 and not spec.joint_candidates()[0].free:
        raise ConflictError(
            "The run has one model and no free parameter, so there is no inference to calibrate."
        )
    if request.data_sets < n_models:
        raise InputError(f"data_sets: each of the run's {n_models} models needs at least one")
    if request.data_sets * request.particles > _MOST_PARTICLES:
        raise LimitError(f"Data sets times particles may be at most {_MOST_PARTICLES:,}.")
    if request.data_sets * nodes > _MOST_EIGENVALUES:
        raise LimitError(
            f"With {nodes:,} proteins there may be at most {_MOST_EIGENVALUES // nodes} data sets."
        )


def _seconds(run: Run, scoring: Scoring, precision: float) -> tuple[float, ...]:
    """To grow a network, to summarise a simulation, and to summarise a data set."""
    problem = compared_by(run)
    nodes, edges = problem.observation.sample_size, problem.n_edges
    distance, size = DISTANCES[problem.distance], nodes + edges
    whole = max(problem.whole_size(), _GROWN * (problem.observation.edge_limit or 0))
    grow = _EACH + _GROW * whole
    if distance.starts_as or not distance.spectral:  # Nothing is known of a user's distance.
        return grow, _ESTIMATE * size, _DESCRIBE * size
    # The estimator needs more probes as the tolerance nears the eigenvalues' variance.
    variance = distance.first_epsilon(nodes, edges) / nodes
    probes = 1 + 3 * variance / max(precision, variance)
    solve = _CUBE * nodes**3
    score = _ESTIMATE * size + solve if scoring == "exact" else _ESTIMATE * size * probes
    return grow, score, solve if solves_exactly(nodes, scoring) else _DESCRIBE * size
