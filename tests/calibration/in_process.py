"""Real tasks without a pool, answered in any order."""

from spectrabc import read_network
from spectrabc_scheduler.jobs import analyses
from spectrabc_scheduler.jobs.fit import runs
from spectrabc_shared.jobs.calibration import CalibrationRequest
from spectrabc_shared.problem.resolving import resolve
from spectrabc_shared.problem.spec import FitRequest
from spectrabc_shared.protocol import broker
from spectrabc_worker.tasks.dispatch import run_task
from tests.scheduler import toy


class Shuffler(toy.Shuffler):
    """Runs one waiting task at each poll, after the trip that a broker would give it."""

    def __init__(self, slots=3, seed=0):
        super().__init__(slots, seed)
        self.ran = []

    def submit(self, ticket, task):
        payload, blobs = broker.encode(task)
        self.waiting[ticket] = broker.decode(payload, next(iter(blobs.values()), None))

    def poll(self, timeout):
        if not self.waiting:
            return []
        ticket = self.rng.choice(list(self.waiting))
        self.ran.append(self.waiting.pop(ticket))
        return [(ticket, broker.RESULT.validate_json(run_task(self.ran[-1]).model_dump_json()))]

    def simulations(self):
        return sum(len(task.seed) for task in self.ran if task.work.kind == "match")


def fit(database, edges, **options):
    network = read_network(edges)
    request = FitRequest.parse(
        {"seed": 1, "particles": 30, "device": "cpu", "check": False}
        | {"distance": "adjacency", "assay": "perfect"}
        | options
    )
    lease = runs.start(database, network, resolve(request, network.summary()))
    return toy.drive(lease, Shuffler())


def calibrate(database, run, executor=None, until=lambda: False, **options):
    """The job, once it has ended or been interrupted."""
    job, lease = analyses.start(database, "calibrate", run.id, CalibrationRequest.parse(options))
    toy.advance(lease, executor or Shuffler(), until=until)
    return analyses.get(database, job.id)
