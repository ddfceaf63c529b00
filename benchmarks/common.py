"""What the benchmarks of a fit share: the networks, a scratch store, and timers."""

import argparse
import json
import os
import subprocess
import sys
import tempfile
import time
from contextlib import contextmanager
from pathlib import Path

os.environ["OPENBLAS_NUM_THREADS"] = (
    "1"  # Before NumPy loads: every side gets one thread a process.
)

import numpy as np

import spectrabc
from spectrabc_shared.environment import environment

PUBLISHED = {"distance": "adjacency", "assay": "perfect"}
SPECIES = {
    "hpylori": ("hpylori_dip_20150429.mitab.txt.gz", 1589),
    "ecoli": ("ecoli_dip_20150429.tsv.gz", 5416),
    "yeast": ("yeast_dip_20140427.tsv.gz", 6532),
    "fly": ("fly_dip_20150429.tsv.gz", 14076),
    "human": ("human_huri.tsv.gz", 20000),
    "celegans": ("celegans_dip_20150429.mitab.txt.gz", 20000),
    "jeong": ("yeast_jeong2001.net", 5900),
}
# The examples come with the package, and their paths are absolute.
SPECIES |= {each.stem.split("_")[1]: (each, 5900) for each in spectrabc.yeast_screens()}
SPECIES["screens"] = (spectrabc.yeast_screens()[0].with_name("*.tsv"), 5900)

# A small parent of its own, so that the peak is the command's and not this script's.
_MEASURE = """
import resource, subprocess, sys
subprocess.run(sys.argv[1:], check=True)
print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss / 1024, file=sys.stderr)
"""


def parser(description):
    found = argparse.ArgumentParser(description=description)
    found.add_argument("folder", type=Path, help="holds the DIP files named in common.py")
    return found


def species(folder, name):
    """A network's path and its genome size."""
    file, genome_size = SPECIES[name]
    return folder / file, genome_size


def warm_up():
    """Compile the kernels, which an installation does once, and say what machine this is."""
    edges = spectrabc.simulate("DACL", 400, seed=1)
    fresh_fit(edges, genome_size=500, observation="detected", particles=30, max_generations=2)
    print(", ".join(f"{name} {value}" for name, value in environment().items()), flush=True)


def fresh_fit(network, **options):
    """A whole fit in an empty store, so that nothing is reused. Return it and its wall time.

    This and `kept_fit` use the published distance and assay, unless told otherwise.
    """
    with tempfile.TemporaryDirectory() as home:
        os.environ["SPECTRABC_HOME"] = home
        started = time.perf_counter()
        run = spectrabc.fit(network, progress=False, check=False, **PUBLISHED | options)
        return run, time.perf_counter() - started


def kept_fit(store, label, network, workers=None, **options):
    """A fit that lives in the folder `store` under `label`: begun, resumed, or found finished."""
    os.environ["SPECTRABC_HOME"] = str(store)
    marker = store / "labels" / label
    if marker.exists():
        run = spectrabc.show(marker.read_text())
        if run.status == "finished":
            return run
        return spectrabc.resume(run, workers=workers, progress=False)
    marker.parent.mkdir(parents=True, exist_ok=True)

    def remember(run):
        if not marker.exists():
            marker.write_text(run.id)

    return spectrabc.fit(network, workers=workers, progress=remember, **PUBLISHED | options)


def measured(*words, python=sys.executable):
    """The command's document, its wall and CPU seconds, and its largest process in MB."""
    command = [python, "-m", "spectrabc", *map(str, words), "--quiet", "--json"]
    before = os.times()
    done = subprocess.run(
        [sys.executable, "-c", _MEASURE, *command], capture_output=True, check=True
    )
    after = os.times()
    wall, cpu = after.elapsed - before.elapsed, sum(after[2:4]) - sum(before[2:4])
    return json.loads(done.stdout), wall, cpu, float(done.stderr.split()[-1])


def dense_spectrum(edges, n_nodes):
    """The plain way: NumPy's eigvalsh on the whole matrix, in float64."""
    matrix = np.zeros((n_nodes, n_nodes))
    matrix[edges[:, 0], edges[:, 1]] = matrix[edges[:, 1], edges[:, 0]] = 1
    return np.linalg.eigvalsh(matrix)


class Inline:
    """An executor that works in this process, so that its CPU time is the job's."""

    slots = 1

    def __init__(self):
        self._waiting, self.audits = {}, False

    def submit(self, ticket, task):
        self.audits |= task.kind == "audit"
        self._waiting[ticket] = task

    def withdraw(self, tickets):
        for ticket in tickets:
            self._waiting.pop(ticket)

    def poll(self, timeout):
        from spectrabc_worker.tasks.dispatch import run_task

        first = list(self._waiting)[:1]
        return [(ticket, run_task(self._waiting.pop(ticket))) for ticket in first]


@contextmanager
def inline_fit(network, whole=False, **options):
    """Fit on one core, and give the run, its CPU seconds and its scratch database.

    Unless `whole`, it stops at the posterior, before the audit and the checks of fit.
    """
    from spectrabc_scheduler.engine.loop import Loop
    from spectrabc_scheduler.jobs.fit import runs
    from spectrabc_scheduler.store.database import Database
    from spectrabc_shared.problem.resolving import resolve
    from spectrabc_shared.problem.spec import FitRequest

    data, started = spectrabc.read_network(network), time.process_time()
    with tempfile.TemporaryDirectory() as home, Database.in_folder(Path(home)) as database:
        lease = runs.start(database, data, resolve(FitRequest(**options), data.summary()))
        loop = Loop(executor := Inline())
        loop.add(lease)
        while loop.busy and (whole or not executor.audits):
            loop.step()
        yield runs.get(database, lease.job.id), time.process_time() - started, database


def kept(store, label, compute):
    """What `compute` returns, kept as JSON in the folder `store`, so that a script can go on."""
    path = store / f"{label}.json"
    if not path.exists():
        store.mkdir(parents=True, exist_ok=True)
        path.write_text(json.dumps(compute()))
    return json.loads(path.read_text())
