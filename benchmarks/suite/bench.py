"""Set a case up, time it, and make the line that records it."""

import shutil
import tempfile
from contextlib import suppress
from dataclasses import asdict
from pathlib import Path

from . import interfaces
from .baselines import Baselines, proposals
from .cases import ABOUT_A_RUN, TINY, fit_options, growth_parameters, options_of
from .interfaces import Trial
from .meter import CaseFailedError, CompiledError
from .networks import network_file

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
            path = self._network(case.shape)
            stored, fit = self._fit(case.shape) if case.feature in ABOUT_A_RUN else (None, None)
            with tempfile.TemporaryDirectory(dir=self._scratch) as name:
                home = Path(name)
                if stored:  # A copy, so that no case finds another's finished job.
                    shutil.copytree(stored, home, dirs_exist_ok=True)
                options = options_of(case, self._seed, self._scale)
                arguments = self._arguments(case, home, fit)
                trial = self._trial(case.feature, arguments, options, home)
                found = getattr(interfaces, case.interface)(trial)
            baseline = self._baselines.of(case, path, found, fit)
        except TimeoutError:
            return {"status": "over the limit", "limit": self._limit}
        except CaseFailedError as error:
            return {"status": "failed", "error": str(error)}
        line = {
            "status": "ok",
            "file_edges": None if case.feature == "simulate" else path.read_bytes().count(b"\n"),
            "options": options,
            "seconds": found.seconds,
            "cpu_seconds": found.cpu_seconds,
            "peak_bytes": found.peak_bytes,
            "baseline": asdict(baseline),
        }
        if case.feature == "fit":
            run = found.answer
            line |= {"ess": run["ess"] or 0.0, "epsilon": run["epsilon"]}
            line |= {"proposals": proposals(run), "generations": len(run["generations"])}
        return line

    def _arguments(self, case, home, fit):
        match case.feature:
            case "simulate":
                return [case.variant, case.shape.genome_size, growth_parameters(case.shape)]
            case "distance":
                return [self._network(case.shape), self._network(case.shape, 2)]
            case "report":
                return [fit.answer["id"], home / "report.html"]
        return [fit.answer["id"]] if fit else [self._network(case.shape)]

    def _fit(self, shape):
        """The store that holds a fit of this network, and that fit's measurement."""
        if shape not in self._fits:
            home = Path(tempfile.mkdtemp(dir=self._scratch))
            options = fit_options(shape, "adjacency-fast", self._seed, self._scale)
            trial = self._trial("fit", [self._network(shape)], options, home)
            self._fits[shape] = home, interfaces.cli(trial)
        return self._fits[shape]

    def _trial(self, feature, arguments, options, home):
        warm_up = self._network(TINY, 1)
        return Trial(feature, arguments, options, home, self._workers, self._limit, warm_up)

    def _network(self, shape, other=0):
        return network_file(shape, self._seed + other, self._folder)
