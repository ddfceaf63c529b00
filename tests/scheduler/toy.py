"""Toy simulators in place of networks, and an executor that answers in any order."""

import os
import random
import time
from pathlib import Path

import numpy as np
from scipy import special, stats

from spectrabc import read_network
from spectrabc_scheduler.engine.loop import Loop
from spectrabc_scheduler.jobs.fit import runs
from spectrabc_scheduler.store import generations
from spectrabc_shared.problem.spec import Candidate, RunSpec
from spectrabc_shared.protocol.tasks import ObserveTask, Scores, Summary
from spectrabc_shared.types import Observation


def _normal(mu):
    def distance(theta, u):
        x = mu + 0.5 * special.ndtri(theta[:, 0])
        return np.abs(x + 0.5 * special.ndtri(u) - 1)

    return distance


def _binomial(theta, u):
    return np.abs(stats.binom.ppf(u, 5, theta[:, 0]) - 2)


def _first_parameter(theta, u):
    return np.abs(theta[:, 0] + 0.1 * special.ndtri(u) - 0.5)


def _crash_once(theta, u):
    marker = Path(os.environ["SPECTRABC_HOME"]) / "crashed"
    if not marker.exists():
        marker.touch()
        os._exit(1)
    return _first_parameter(theta, u)


# Each gives distances from parameters and one uniform draw a row.
SIMULATORS = {
    "unlikely": lambda theta, u: (u > 0.2).astype(float),
    "likely": lambda theta, u: (u > 0.6).astype(float),
    "mu=1": _normal(1),
    "mu=0": _normal(0),
    "flat": _binomial,
    "peaked": _binomial,
    "one": _first_parameter,
    "four": _first_parameter,
    "same": _first_parameter,
    "crash once": _crash_once,
    "crash": lambda theta, u: os._exit(1),
    "slow": lambda theta, u: time.sleep(600),
    "constant": lambda theta, u: np.ones(len(u)),
    "distant": lambda theta, u: 1 + u,
    "rare nan": lambda theta, u: np.where(u < 0.002, np.nan, u),
    # Worse than "steady" at a wide tolerance, by far, and better at a narrow one.
    "late": lambda theta, u: np.where(u < 0.004, 0, 3.0),
    # Seldom fits, at any parameter, so it takes most of the proposals once it matters.
    "fading": lambda theta, u: np.where(u < 0.004, 0.005, 3.0),
    "narrow": lambda theta, u: np.abs(theta[:, 0] - 0.5 + 0.002 * special.ndtri(u)) * 10,
    # Near only within a small diamond of its two parameters, but there as near as one likes.
    "needle": lambda theta, u: 30 * np.sum(np.abs(theta[:, :2] - 0.5), axis=1),
    # Usually near, at any parameter, but never very near.
    "floored": lambda theta, u: 0.1 + 0.9 * u**0.25,
    "steady": lambda theta, u: u,
    # Ahead of "steady" above a tolerance of 0.0025, and ever further behind below it.
    "overtaken": lambda theta, u: 0.05 * np.sqrt(u),
}


def _uniform(seeds):
    bits = seeds.astype(np.uint64) * np.uint64(0x9E3779B97F4A7C15)
    for shift, factor in ((30, 0xBF58476D1CE4E5B9), (27, 0x94D049BB133111EB)):
        bits = (bits ^ (bits >> np.uint64(shift))) * np.uint64(factor)
    return ((bits >> np.uint64(12)) + 0.5) / 2**52


def run_task(task):
    if isinstance(task, ObserveTask):
        return Summary(values=np.zeros(task.n_nodes))
    distances = np.empty((len(task.seed), task.repeats))
    for m, model in enumerate(task.models):
        own = task.model == m
        for repeat in range(task.repeats):
            u = _uniform(task.seed[own] + repeat)
            distances[own, repeat] = SIMULATORS[model.name](task.theta[own], u)
    return Scores.within(task.epsilon, distances, None, 1e-5 * len(distances))


class Shuffler:
    """Runs one waiting task at each poll, chosen at random, after a trip through JSON."""

    def __init__(self, slots=3, seed=0):
        self.slots, self.rng, self.waiting, self.scored = slots, random.Random(seed), {}, []

    def submit(self, ticket, task):
        self.waiting[ticket] = type(task).model_validate_json(task.model_dump_json())

    def withdraw(self, tickets):
        for ticket in tickets:
            self.waiting.pop(ticket)

    def poll(self, timeout):
        if not self.waiting:
            return []
        ticket = self.rng.choice(list(self.waiting))
        task = self.waiting.pop(ticket)
        self.scored += [] if isinstance(task, ObserveTask) else task.seed.tolist()
        return [(ticket, run_task(task))]


UNIT = {"theta": "uniform(0, 1)"}


def spec(models, probabilities=None, **options):
    """`models` maps the names of simulators to their priors."""
    probabilities = probabilities or [1 / len(models)] * len(models)
    return RunSpec(
        candidates=[
            Candidate(name=name, version=1, probability=probability, priors=priors)
            for (name, priors), probability in zip(models.items(), probabilities, strict=True)
        ],
        observation=Observation(scheme="uniform", genome_size=3, sample_size=3),
        **{"seed": 1, "scoring": "exact", "particles": 300, **options},
    )


def start(database, run_spec):
    """The network is a stand-in. Its two edges make the first epsilon 4."""
    return runs.start(database, read_network([("a", "b"), ("b", "c")]), run_spec)


def advance(lease, executor=None, steps=None, until=lambda: False):
    """Run any job to the end, or be interrupted after so many steps, or once `until` holds."""
    loop, taken = Loop(executor or Shuffler()), 0
    loop.add(lease)
    while loop.busy and taken != steps and not until():
        loop.step()
        taken += 1
    loop.interrupt()


def drive(lease, executor=None, steps=None, until=lambda: False):
    """Advance a fit, and return its run."""
    advance(lease, executor, steps, until)
    return runs.get(lease.database, lease.job.id)


def fit(database, run_spec, executor=None):
    return drive(start(database, run_spec), executor)


def particles(database, run_id):
    """Every bit of every generation."""
    with database.read() as connection:
        stored = generations.populations(connection, run_id)
    return [array.tobytes() for population in stored for array in vars(population).values()]
