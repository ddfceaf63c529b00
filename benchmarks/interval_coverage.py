"""Do 95% intervals hold the truth? Hundreds of data sets, drawn from the fit's own prior.

Each has 300 proteins of 600, all with a partner. They are inferred under `detected`, and again
under Thorne and Stumpf's sampling, which takes them for a uniform sample. The data sets share
simulations, as in `spectrabc calibrate`. With --fits, each gets a `spectrabc.fit` of its own.
Finished work stays in STATE, so the same command goes on after a stop.
"""

import argparse
import hashlib
import math
from pathlib import Path

import common
import numpy as np
from scipy import stats

import spectrabc
from spectrabc_scheduler.jobs.calibrate.data_sets import SPARE, DataSets
from spectrabc_scheduler.jobs.calibrate.simulations import Simulations
from spectrabc_scheduler.jobs.calibrate.summary import outcomes
from spectrabc_shared.jobs.calibration import CalibrationPlan, Cost
from spectrabc_shared.problem.resolving import resolve
from spectrabc_shared.problem.spec import FitRequest
from spectrabc_shared.protocol.broker import RESULT
from spectrabc_shared.results.run import Run
from spectrabc_worker.observation.schemes import observe
from spectrabc_worker.tasks.dispatch import run_task

NODES, LEVEL = 300, 0.01
PRECISION = 10.0  # Spectra are estimated as for a fit at this tolerance.
# The default prior of m follows the data's density, so it is fixed here at its usual width.
FIT = {"genome_size": 600, "priors": {"m": "uniform(0, 10)"}, "device": "cpu", "seed": 0}
FIT |= common.PUBLISHED


def specification(scheme):
    network = spectrabc.read_network([(0, node) for node in range(1, NODES)]).summary()
    return resolve(FitRequest.parse({**FIT, "observation": scheme}), network)


def remembered(path, compute):
    """`compute` gives a pydantic model. Return its JSON, which is stored whole or not at all."""
    if not path.exists():
        path.with_suffix(".new").write_text(compute().model_dump_json())
        path.with_suffix(".new").replace(path)
    return path.read_text()


def complete(stages, state):
    for stage in stages:
        for position, task in enumerate(stage.tasks):
            path = state / f"{hashlib.sha256(task.model_dump_json().encode()).hexdigest()}.json"
            stored = remembered(path, lambda task=task: run_task(task))
            stage.deliver(position, RESULT.validate_json(stored))


def shared(spec, plan, data, state):
    """Yield model, parameter, truth, lower and upper."""
    problem = spec.problem(int(np.median(data.edges)))
    simulations = Simulations(spec, problem, plan, data, data.spare, {}, PRECISION)
    complete(simulations.stages(), state)
    found = list(outcomes(spec, data, simulations).values())
    print(
        f"{len(found)} data sets, {simulations.count:,} simulations; medians: epsilon "
        f"{np.median([each.parameter_epsilon for each in found]):.3g}, "
        f"ESS {np.median([each.parameter_ess for each in found]):.0f}"
    )
    for each in found:
        for name, estimate in each.parameters.items():
            yield each.model, name, estimate.truth, estimate.lower, estimate.upper


def fitted(scheme, spec, data, particles, state):
    """As `shared`, from a fit of the true model to each data set."""
    truths = data.truths
    for model, theta, seed in zip(truths.model, truths.theta, truths.seed.tolist(), strict=True):
        name = spec.candidates[model].name
        truth = dict(zip(spec.candidates[model].priors, theta.tolist(), strict=False))
        whole = spectrabc.simulate(name, FIT["genome_size"], truth, seed=seed)
        edges = observe(whole, spec.observation, seed)
        options = {**FIT, "models": [name], "observation": scheme, "particles": particles}
        options["priors"] = FIT["priors"] if "m" in truth else {}
        path = state / f"fit-{scheme}-{particles}-{seed}.json"
        stored = remembered(path, lambda e=edges, o=options: common.fresh_fit(e, **o)[0])
        for parameter, estimate in Run.model_validate_json(stored).models[name].parameters.items():
            yield name, parameter, truth[parameter], estimate.lower, estimate.upper


def report(spec, intervals):
    """Test each model's parameters, and each parameter over all models: all are one family."""
    groups, priors = {}, {c.name: c.priors for c in spec.candidates}
    for model, name, truth, lower, upper in intervals:
        prior_width = np.ptp(priors[model][name].quantile(np.array([0.025, 0.975])))
        for group in ((model, name), ("all", name)):
            row = (lower <= truth <= upper, (upper - lower) / prior_width)
            groups.setdefault(group, []).append(row)
    print("Model Parameter  Covered        p  Median width, of the prior's")
    failed = []
    for (model, name), rows in sorted(groups.items(), key=lambda item: item[0][0] == "all"):
        covered, width = sum(held for held, _ in rows), np.median([width for _, width in rows])
        p = stats.binom.cdf(covered, len(rows), 0.95)
        failed += [f"{model} {name}"] * int(p < LEVEL / len(groups))
        print(f"{model:5} {name:9} {covered:4}/{len(rows):<4} {p:7.2g}  {width:.2f}")
    print(f"Significantly under 95%, at {LEVEL:.0%} over the family: {', '.join(failed) or 'none'}")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("state", type=Path, help="a folder for finished work")
    parser.add_argument("--data-sets", type=int, default=600)
    parser.add_argument("--particles", type=int, default=200)
    parser.add_argument("--budget", type=int, default=2**16)
    parser.add_argument("--schemes", nargs="+", default=["detected", "uniform"])
    parser.add_argument("--fits", action="store_true")
    arguments = parser.parse_args()
    arguments.state.mkdir(parents=True, exist_ok=True)
    plan = CalibrationPlan(
        run_id="",
        generation=0,
        data_sets=arguments.data_sets,
        particles=arguments.particles,
        edges=(1, math.comb(NODES, 2)),
        max_simulations=arguments.budget,
        max_time=None,
        scoring="fast",
        seed=FIT["seed"],
        floor=0,
        min_acceptance=0.01,
        batch=512,
        cost=Cost(simulations=arguments.budget, cpu_seconds=0),
    )
    spec = specification("detected")
    data = DataSets(spec, spec.problem(0), plan, SPARE)
    complete(data.stages(), arguments.state)
    print("Edges: least, quartiles, most:", *np.percentile(data.edges, [0, 25, 50, 75, 100]))
    for scheme in arguments.schemes:
        print(f"\nInferred under {scheme}", flush=True)
        if arguments.fits:
            report(spec, fitted(scheme, spec, data, arguments.particles, arguments.state))
        else:
            report(spec, shared(specification(scheme), plan, data, arguments.state))


if __name__ == "__main__":
    main()
