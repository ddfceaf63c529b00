"""What each case is set beside: the plain way to the same answer, timed in the same sitting."""

from dataclasses import dataclass
from functools import cache

from spectrabc_shared.jobs.prediction import PredictionRequest

from .cases import LEARNED, growth_parameters
from .interfaces import timed_call

LEGEND = """\
networkx   networkx.read_edgelist, which checks and counts nothing but the overlaps of screens
plain      the same growth model in plain Python (tests/worker/reference.py)
N solves   N times NumPy's eigvalsh of a dense float64 matrix of the network's size, on one thread,
           and nothing else; shared among the workers where the feature has workers. A fit counts
           one for each proposal, a calibration one for each simulation, and a prediction two for
           each fresh sample, plus a plain regrowth of each particle. A spectrum counts one for the
           network and one for each rewired copy
its fit    the fit that the report describes
~          scaled by the cube from a smaller solve
A case has no baseline if no plain script gives its answer.
Beside a command, a baseline includes the start of Python and its imports."""

_LIMIT_SECONDS = 3600


@dataclass(frozen=True)
class Baseline:
    name: str
    seconds: float
    cpu_seconds: float
    peak_bytes: int | None


class Baselines:
    def __init__(self, folder, seed, workers, largest_solve):
        self._folder, self._seed = folder, seed
        self._workers, self._largest_solve = workers, largest_solve
        self._timed = cache(self._time)

    def of(self, case, source, options, found, fit):
        """`found` is the case's measurement, and `fit` that of the run that it is about."""
        shape, cold = case.shape, case.interface == "cli"
        match case.feature:
            case "read" if case.variant == "screens":
                return self._once("networkx", self._timed("overlap_by_networkx", (*source,)), cold)
            case "read":
                return self._once("networkx", self._timed("read_by_networkx", source), cold)
            case "report":
                return Baseline("its fit", fit.seconds, fit.cpu_seconds, fit.peak_bytes)
            case _ if case.variant in (*LEARNED, "assay"):
                return None
            case "simulate":
                return self._once("plain", self._grown(shape), cold)
            case "distance":
                return self._solves(shape, 2, cold, workers=min(2, self._workers))
            case "spectrum":
                return self._solves(shape, 1 + options.get("realisations", 0), cold, workers=1)
            case "fit":
                return self._solves(shape, proposals(found.answer), cold, self._workers)
            case "calibrate":
                count = _result(found.answer)["simulations"]
                return self._solves(shape, count, cold, self._workers)
            case "predict":
                particles = fit.answer["provenance"]["settings"]["particles"]
                count = 2 * PredictionRequest.parse({}).simulations
                growth = particles * self._grown(shape).seconds
                return self._solves(shape, count, cold, self._workers, growth)

    def _time(self, *call):
        return timed_call(call, self._folder, _LIMIT_SECONDS)

    def _grown(self, shape):
        delta, alpha = growth_parameters(shape).values()
        return self._timed("grow_in_plain_python", shape.genome_size, delta, alpha, self._seed)

    def _once(self, name, found, cold):
        seconds = found.process_seconds if cold else found.seconds
        return Baseline(name, seconds, seconds, found.peak_bytes)

    def _solves(self, shape, count, cold, workers, other_seconds=0.0):
        size = min(shape.nodes, self._largest_solve)
        found, scaled = self._timed("dense_solve", size), size < shape.nodes
        cpu = count * found.seconds * (shape.nodes / size) ** 3 + other_seconds
        start = found.process_seconds - found.seconds if cold else 0.0
        # eigvalsh works on a copy of the matrix.
        peak = found.peak_bytes + 2 * 8 * (shape.nodes**2 - size**2)
        name = f"{'~' * scaled}{count:,} solve{'s' * (count != 1)}"
        return Baseline(name, start + cpu / workers, start + cpu, peak * workers)


def proposals(run):
    """A run counts those of its whole generations, but its budget was spent to the last."""
    spent = run["stop_reason"] == "max_simulations"
    return run["provenance"]["settings"]["max_simulations"] if spent else run["simulations"]


def _result(answer):
    """REST wraps a result in its job."""
    return answer.get("result", answer)
