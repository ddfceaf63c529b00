"""One timed call in a process of its own: a feature through Python, or its baseline.

Imports come before the clock starts, as in a session that is under way.
"""

import json
import random
import sys
import time
from functools import partial
from itertools import combinations


def feature(name, arguments, options, warm_up):
    import spectrabc

    function = getattr(spectrabc, name)
    if warm_up:  # Loads what the function imports only as it runs.
        function(*warm_up, **options)
    return partial(function, *arguments, **options)


def read_by_networkx(path):
    import networkx as nx

    return partial(nx.read_edgelist, path, delimiter="\t")


def overlap_by_networkx(paths):
    import networkx as nx

    def overlaps():
        graphs = [nx.read_edgelist(path, delimiter="\t") for path in paths]
        return [
            (sum(node in b for node in a), sum(b.has_edge(*edge) for edge in a.edges))
            for a, b in combinations(graphs, 2)
        ]

    return overlaps


def grow_in_plain_python(nodes, delta, alpha, seed):
    from tests.worker import reference

    return lambda: reference.edges(reference.grow("DAC", nodes, random.Random(seed), delta, alpha))


def dense_solve(nodes):
    """Its cost hardly depends on the entries."""
    import numpy as np

    matrix = np.tril(np.random.default_rng(1).random((nodes, nodes), np.float32) < 6 / nodes)
    np.linalg.eigvalsh(np.eye(100))
    return partial(np.linalg.eigvalsh, matrix.astype(np.float64))


def main():
    name, *arguments = json.loads(sys.argv[1])
    call = globals()[name](*arguments)
    cpu_before, started = time.process_time(), time.perf_counter()
    answer = call()
    seconds, cpu = time.perf_counter() - started, time.process_time() - cpu_before
    document = answer.model_dump(mode="json") if hasattr(answer, "model_dump") else None
    print(json.dumps({"seconds": seconds, "cpu_seconds": cpu, "answer": document}))


if __name__ == "__main__":
    main()
