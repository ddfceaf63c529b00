"""Set a case up, time it, and make the line that records it."""

import shutil
import tempfile
from contextlib import suppress
from dataclasses import asdict
from pathlib import Path

from . import interfaces
from .baselines import Baselines, proposals
from .cases import FEATURES, LEARNED, TINY, Case, growth_parameters, options_of
from .interfaces import Trial
from .meter import CaseFailedError, CompiledError
from .networks import network_file, screen_files

_MOST_TRIES = 6


class Bench:
    def __init__(self, folder, scratch, *, seed, workers, scale, limit, largest_solve):
        """`folder` keeps the networks from one sitting to the next, and `scratch` does not."""
        self._folder, self._scratch, self._seed = folder, scratch, seed
        self._workers, self._scale, self._limit = workers, scale, limit
        self._baselines = Baselines(scratch, seed, workers, largest_solve)
        self._fits = {}

    def record(self, case):
        """An installation compiles its kernels once, so a try that did is not counted."""
        for _ in range(_MOST_TRIES):
            with suppress(CompiledError):
                return self._try(case)
        return {"status": "failed", "error": "every try compiled kernels"}

    def _try(self, case):
        try:
            source, options = self._source(case), options_of(case, self._seed, self._scale)
            stored, fit = self._fit(case) if FEATURES[case.feature].about_a_run else (None, None)
            if case.feature == "fit" and case.interface == "cli":
                _, found = self._fit(case)
            else:
                with tempfile.TemporaryDirectory(dir=self._scratch) as home:
                    if stored:  # A copy, so that no case finds another's finished job.
                        shutil.copytree(stored, home, dirs_exist_ok=True)
                    found = self._time(case, Path(home), fit)
            baseline = self._baselines.of(case, source, options, found, fit)
        except TimeoutError:
            return {"status": "over the limit", "limit": self._limit}
        except CaseFailedError as error:
            return {"status": "failed", "error": str(error)}
        paths = interfaces.listed(source)
        edges = sum(path.read_bytes().count(b"\n") for path in paths)
        line = {
            "status": "ok",
            "file_edges": None if case.feature == "simulate" else edges,
            "options": options,
            "seconds": found.seconds,
            "cpu_seconds": found.cpu_seconds,
            "peak_bytes": found.peak_bytes,
            "baseline": baseline and asdict(baseline),
        }
        if case.feature == "fit":
            run = found.answer
            line |= {"ess": run["ess"] or 0.0, "epsilon": run["epsilon"]}
            line |= {"proposals": proposals(run), "generations": len(run["generations"])}
            line |= {"learned_generations": _learned_generations(run)}
        return line

    def _time(self, case, home, fit=None):
        arguments = self._arguments(case, home, fit)
        if output := FEATURES[case.feature].output:
            arguments.append(home / output)
        options = options_of(case, self._seed, self._scale)
        if case.feature == "overlay":
            options["run"] = fit.answer["id"]
        trial = self._trial(case.feature, arguments, options, home)
        found = getattr(interfaces, case.interface)(trial)
        learns = case.feature == "fit" and case.variant in LEARNED
        if learns and not _learned_generations(found.answer):
            raise CaseFailedError(f"it ended before learning: {found.answer['stop_reason']}")
        return found

    def _arguments(self, case, home, fit):
        match case.feature:
            case "simulate":
                return ["DAC", case.shape.genome_size, growth_parameters(case.shape, case.variant)]
            case "distance":
                return [self._network(case.shape), self._network(case.shape, 2)]
            case "compare":
                trial = self._trial("fit", [self._network(TINY)], interfaces.QUICK_FIT, home)
                return [fit.answer["id"], interfaces.cli(trial).answer["id"]]
            case "overlay":
                return [self._source(case)]
        return [fit.answer["id"] if fit else self._source(case)]

    def _fit(self, case):
        """The store that holds the case's fit, and that fit's measurement as a command."""
        fit = Case("fit", case.variant or "adjacency-fast", case.shape, "cli")
        if fit not in self._fits:
            home = Path(tempfile.mkdtemp(dir=self._scratch))
            self._fits[fit] = home, self._time(fit, home)
        return self._fits[fit]

    def _trial(self, feature, arguments, options, home):
        warm_up = self._network(TINY, 1)
        return Trial(feature, arguments, options, home, self._workers, self._limit, warm_up)

    def _source(self, case):
        path = self._network(case.shape)
        return screen_files(path, self._seed) if case.variant == "screens" else path

    def _network(self, shape, other=0):
        return network_file(shape, self._seed + other, self._folder)


def _learned_generations(run):
    return len(run["generations"]) + 1 - run["learning"]["generation"] if run["learning"] else 0
