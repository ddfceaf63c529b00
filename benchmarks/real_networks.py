"""Fit real networks, or the paper's ten DACR networks, and keep each run's record in STORE.

A case is a network's name in common.py, `screens` for the four yeast screens together, or `dacr0`
to `dacr9`. The seed is 0, or that number. Further options go to `spectrabc fit`. A dry run comes
first, and its estimate is printed beside the true cost. --python names the interpreter of another
release, to time that one's defaults instead.
"""

import os
import sys
import tempfile
from functools import partial
from pathlib import Path

import common
import numpy as np
import paper


def fit(folder, case, python, options):
    with tempfile.TemporaryDirectory() as scratch:
        os.environ["SPECTRABC_HOME"] = home = f"{scratch}/store"
        if case.startswith("dacr"):
            edges, given = paper.known_network(int(case.removeprefix("dacr")))
            np.savetxt(network := f"{scratch}/{case}.tsv", edges, "%d", "\t")
        else:
            network, genome_size = common.species(folder, case)
            given = {"genome_size": genome_size, "seed": 0}
        flags = [f"--{name.replace('_', '-')}={value}" for name, value in given.items()]
        words = ["fit", network, *flags, *options]
        plan = None if python else common.measured(*words, "--dry-run")[0]
        run, wall, cpu, peak = common.measured(*words, python=python or sys.executable)
        stored = sum(each.stat().st_size for each in Path(home).rglob("*")) / 2**20
    return run | {"wall": wall, "cpu": cpu, "peak": peak, "stored": stored, "plan": plan}


def interval(found, form=".2f"):
    return f"{found['lower']:{form}} to {found['upper']:{form}}"


def describe(run):
    yield (
        f"{run.get('outcome')}, {run['simulations']:,} proposals, ESS {run['ess']:.0f}; "
        f"{run['wall']:.0f} s, {run['cpu']:.0f} s of CPU, largest process {run['peak']:.0f} MB, "
        f"{run['stored']:.0f} MB stored"
    )
    if not (plan := run["plan"]):
        return
    yield (
        f"dry run: {plan['cpu_seconds']:.0f} s, ratio {plan['cpu_seconds'] / run['cpu']:.2f}; "
        f"{plan['simulations']:,} proposals; {plan['memory_bytes'] / 2**20:.0f} MB; "
        f"pilot {plan['pilot_seconds']:.1f} s"
    )
    models = sorted(run["models"].items(), key=lambda item: -item[1]["probability"])
    yield ", ".join(f"{name} {m['probability']:.2f} ({interval(m)})" for name, m in models[:3])
    for name, found in (run["assay"] or {"parameters": {}})["parameters"].items():
        yield f"{name} {found['mean']:.2f} ({interval(found)})"
    if learning := run["learning"]:
        yield f"among the simulations: p = {learning['p_value']:.3f}"
    if check := run["check"]:
        yield f"size {interval(check['edges'], ',.0f')}. {check['verdict']}"
    yield "findings: " + ", ".join(each["code"] for each in run["findings"])


def main():
    options = common.parser(__doc__)
    options.add_argument("store", type=Path)
    options.add_argument("cases", nargs="+")
    options.add_argument("--python")
    given, rest = options.parse_known_args()
    for case in given.cases:
        label = " ".join([case, *rest, *["other release"] * bool(given.python)])
        run = common.kept(given.store, label, partial(fit, given.folder, case, given.python, rest))
        print(label, *describe(run), sep="\n  ", flush=True)


if __name__ == "__main__":
    main()
