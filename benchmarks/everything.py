"""Time every feature through the command line, Python and REST, beside a baseline if any.

Each result is appended to FOLDER/results.jsonl as it comes. The same command goes on where it
stopped, and tries again whatever failed. Use a new folder, or --again, after changing the code.
"""

import argparse
import json
import re
import signal
import sys
import tempfile
from pathlib import Path

import loky

sys.path.insert(0, str(Path(__file__).parents[1]))

from benchmarks.suite import baselines, cases, table
from benchmarks.suite.bench import Bench
from spectrabc_shared.environment import environment

_WORST = 5


def parse_arguments():
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    add("folder", type=Path, help="gets the results and the generated networks")
    add("--only", metavar="REGEX", default="", help="such as '^fit.* 20000-' or 'rest$'")
    add("--full", action="store_true", help="every combination, which takes hours")
    add("--list", action="store_true", help="name the cases, and time nothing")
    add("--again", action="store_true", help="time cases that already have a result")
    add("--limit", type=float, default=60, metavar="SECONDS", help="for one case (default: 60)")
    add("--workers", type=int, default=loky.cpu_count(), help="(default: all usable cores)")
    add("--seed", type=int, default=1, help="chooses the networks and the fits (default: 1)")
    add("--scale", type=int, default=1, help="multiplies particles and budgets (default: 1)")
    add(
        "--largest-solve",
        type=int,
        default=2000,
        metavar="NODES",
        help="larger baseline solves are scaled from this size (default: 2000)",
    )
    return parser.parse_args()


def recorded(file, settings, limit):
    """The latest line of each case, if it was timed under these settings and still stands."""
    lines = map(json.loads, file.read_text().splitlines()) if file.exists() else []
    latest = {line["case"]: line for line in lines if line["settings"] == settings}
    return {
        case: line
        for case, line in latest.items()
        if line["status"] == "ok" or line.get("limit", 0) >= limit
    }


def main():
    arguments = parse_arguments()
    design = cases.full_design() if arguments.full else cases.covering_design()
    chosen = [case for case in design if re.search(arguments.only, str(case))]
    if not chosen:
        sys.exit(f"No case matches {arguments.only!r}. --list names them, and --full adds more.")
    if arguments.list:
        print(*chosen, sep="\n")
        return
    signal.signal(signal.SIGTERM, signal.default_int_handler)  # So that no server outlives us.
    names = ("seed", "workers", "scale", "largest_solve")
    settings = {name: getattr(arguments, name) for name in names}
    arguments.folder.mkdir(parents=True, exist_ok=True)
    folder, machine = arguments.folder.resolve(), environment()
    file = folder / "results.jsonl"
    done = {} if arguments.again else recorded(file, settings, arguments.limit)
    print(", ".join(f"{name} {value}" for name, value in (machine | settings).items()))
    print(f"\n{table.HEADER}", flush=True)
    with tempfile.TemporaryDirectory() as scratch:
        bench = Bench(folder, Path(scratch), limit=arguments.limit, **settings)
        for case in chosen:
            if (name := str(case)) not in done:
                found = bench.record(case)
                done[name] = {"case": name, **found, "settings": settings, "environment": machine}
                with file.open("a") as results:
                    print(json.dumps(done[name]), file=results)
            print(table.row(done[name]), flush=True)
    lines = [done[str(case)] for case in chosen]
    timed = [line for line in lines if line["status"] == "ok"]
    ranked = sorted((line for line in timed if line["baseline"]), key=table.ratio)
    print(f"\nratio      the baseline's time over ours\n{baselines.LEGEND}\n\nThe lowest ratios:")
    print(*map(table.row, ranked[:_WORST]), sep="\n")
    if missing := len(lines) - len(timed):
        sys.exit(f"{missing} of {len(lines)} cases failed or passed the limit.")


if __name__ == "__main__":
    main()
