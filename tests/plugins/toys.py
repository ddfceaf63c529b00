from dataclasses import replace

import numpy as np

from spectrabc import ModelSpec, Parameter


def grow_tree(n_nodes, theta, seed, max_edges):
    rng = np.random.default_rng(seed)
    return [(node, int(node * theta[0] * rng.random())) for node in range(1, n_nodes)]


REACH = Parameter("reach", "share of the older nodes on offer", 0, 1, "uniform(0, 1)", 1)
TREE = ModelSpec("TREE", 1, "a random tree", [REACH], grow_tree)


def growing(function):
    return replace(TREE, grow=function)
