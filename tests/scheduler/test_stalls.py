"""Tasks that run long, never return or crash, with toy simulators and a clock that is turned."""

import random
import re
from types import SimpleNamespace

import numpy as np
import pytest

import spectrabc
from spectrabc_scheduler.engine import driver, loop, outstanding
from spectrabc_scheduler.engine.executors import CRASHED
from spectrabc_scheduler.jobs.fit import runs
from spectrabc_scheduler.jobs.fit.generation import Pacer
from spectrabc_shared.problem.resolving import resolve
from spectrabc_shared.problem.spec import FitRequest
from spectrabc_shared.protocol.tasks import Scores, ScoreTask
from spectrabc_shared.settings import TIMEOUTS
from spectrabc_worker.tasks.dispatch import run_task
from tests.scheduler import toy

ONE = {"one": toy.UNIT}


@pytest.fixture
def clock(monkeypatch):
    turned = SimpleNamespace(now=0.0)
    for module in (driver, loop, outstanding):
        monkeypatch.setattr(module, "time", SimpleNamespace(monotonic=lambda: turned.now))
    return turned


class Workers(toy.Shuffler):
    """First come, first served. A poll takes 0.1 s, and a task that is `stuck` keeps its worker."""

    def __init__(self, slots, clock=None, stuck=lambda task: False, function=toy.run_task):
        super().__init__(slots)
        self.clock, self.stuck, self.function, self.held = clock, stuck, function, set()

    def submit(self, ticket, task):
        super().submit(ticket, task)
        if isinstance(task, ScoreTask) and self.stuck(task):
            self.held.add(ticket)

    def poll(self, timeout):
        if self.clock:
            self.clock.now += 0.1
        ready = [ticket for ticket in list(self.waiting)[: self.slots] if ticket not in self.held]
        return [(ticket, self.function(self.waiting.pop(ticket))) for ticket in ready]


@pytest.mark.parametrize("repeats", [1, 5])
def test_batches_that_are_handed_back_at_any_point_change_no_bit(database, repeats):
    rng, cuts = random.Random(1), []

    def cut_short(task):
        result = toy.run_task(task)
        if not isinstance(result, Scores):
            return result
        distances = np.full((len(task.seed), task.repeats), np.inf)
        distances[result.rows] = result.distances
        cuts.append(rng.randrange(distances.size))
        distances.flat[distances.size - cuts[-1] :] = np.inf
        scores = Scores.within(task.epsilon, distances, None, result.seconds)
        return scores.model_copy(update={"unscored": cuts[-1]})

    spec = toy.spec(ONE, particles=40, repeats=repeats, max_generations=4)
    cut, whole = toy.fit(database, spec, Workers(3, function=cut_short)), toy.fit(database, spec)
    assert np.count_nonzero(cuts) > 10
    assert cut.generations == whole.generations
    assert toy.particles(database, cut.id) == toy.particles(database, whole.id)


def test_a_worker_whose_time_is_up_hands_back_the_rest(database, monkeypatch):
    network = spectrabc.read_network(spectrabc.simulate("LPA", 40, seed=1))
    options = {"particles": 10, "repeats": 3, "max_generations": 3, "scoring": "exact", "seed": 1}
    options |= {"distance": "adjacency", "assay": "perfect"}
    spec = resolve(FitRequest(genome_size=50, models=["DAC", "LPA"], **options), network.summary())
    handed_back = []

    def noting(task):
        handed_back.append(getattr(result := run_task(task), "unscored", 0))
        return result

    def fit(limit):
        monkeypatch.setattr(Pacer, "time_limit", lambda *_: limit)
        run = toy.drive(runs.start(database, network, spec), Workers(1, function=noting))
        assert run.stop_reason == "max_generations"
        return toy.particles(database, run.id)

    whole = fit(None)
    assert not any(handed_back)
    assert fit(1e-9) == whole
    assert any(handed_back)


def test_an_overdue_task_is_also_sent_elsewhere_and_changes_no_bit(database, clock):
    numbers = iter(range(10**6))
    spec = toy.spec(ONE, max_generations=3)
    workers = Workers(2, clock, stuck=lambda _: next(numbers) == 5)
    run = toy.drive(toy.start(database, spec), workers, steps=500)
    assert (run.status, len(workers.held), workers.waiting) == ("finished", 1, {})
    assert toy.particles(database, run.id) == toy.particles(database, toy.fit(database, spec).id)


@pytest.mark.parametrize("slots", [1, 2])
def test_waiting_for_another_run_is_explained_and_costs_no_time(database, clock, slots):
    """With two workers, one is taken from the run that holds both. With one, that must end."""
    workers = Workers(slots, clock, stuck=lambda task: task.repeats > 1)
    driving = loop.Loop(workers)
    driving.add(endless := toy.start(database, toy.spec(ONE, repeats=2)))
    while clock.now < 3:
        driving.step()
    budget = 0.8 * TIMEOUTS.turn
    driving.add(small := toy.start(database, toy.spec(ONE, max_generations=1, max_time=budget)))
    while clock.now < 3 + 0.9 * TIMEOUTS.turn:
        driving.step()
    waiting = runs.get(database, small.job.id)
    assert "other runs' tasks hold all of them" in waiting.progress.waiting
    assert waiting.seconds < 0.5
    if slots == 1:
        runs.cancel(database, endless.job.id)
    while clock.now < 30:
        driving.step()
    assert runs.get(database, small.job.id).stop_reason == "max_generations"
    assert runs.get(database, endless.job.id).status == ("cancelled" if slots == 1 else "running")


def test_a_crash_names_the_first_proposal_that_causes_it(database):
    def crash(task):
        guilty = isinstance(task, ScoreTask) and (task.theta > 0.997).any()
        return CRASHED if guilty else toy.run_task(task)

    spec = toy.spec(ONE, particles=3000, max_generations=1)
    run = toy.fit(database, spec, Workers(2, function=crash))
    drawn = runs.particles(database, toy.fit(database, spec).id, 1)
    index, theta = next(
        (i, p.parameters["theta"]) for i, p in enumerate(drawn) if p.parameters["theta"] > 0.997
    )
    assert index > 10  # Past the first batches, which have one proposal each.
    assert re.search(f"proposal {index:,} .one, theta {theta:.4g}.: its worker process", run.error)
