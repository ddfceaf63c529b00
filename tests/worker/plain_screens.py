"""Several screens of one network, as the manual defines them, with a coin for every interaction.

Unlike the product's, such a screen can be given a sensitivity, from which its size follows.
"""

import numpy as np
from scipy import optimize, stats

from spectrabc_worker.observation.assay import LEVELS

SCORES = stats.norm.ppf((np.arange(LEVELS) + 0.5) / LEVELS)


def detectabilities(edges, n_nodes, spread, protein_effect, rng):
    of_proteins = rng.normal(size=n_nodes)[edges].sum(axis=1) * np.sqrt(protein_effect / 2)
    return np.exp(
        spread * (of_proteins + rng.normal(size=len(edges)) * np.sqrt(1 - protein_effect))
    )


def screen(edges, n_nodes, detectability, sensitivity, own, rng, size=None):
    """The reported pairs, each with its lower end first. A `size` replaces the sensitivity."""
    false_share, bait_share, bait_spread, screened_share, loading = own
    screened = rng.random(n_nodes) < screened_share
    baits = screened & (rng.random(n_nodes) < bait_share)
    activity = baits * np.exp(bait_spread * rng.choice(SCORES, n_nodes))
    tested = screened[edges].all(axis=1) & baits[edges].any(axis=1)
    if not tested.any():
        return set()
    rates = (activity[edges].sum(axis=1) * detectability**loading)[tested]

    def chances(log_effort):
        return 1 - np.exp(-np.exp(log_effort) * rates)

    coins = rng.random(len(rates))
    if size is None:
        found = coins < chances(optimize.brentq(lambda x: chances(x).mean() - sensitivity, -40, 40))
        size = int(found.sum() / (1 - false_share) + rng.random())
    else:  # In the order in which a rising effort would find them.
        found = np.argsort(-np.log1p(-coins) / rates)[
            : size - int(size * false_share + rng.random())
        ]
    reports = {tuple(sorted(pair)) for pair in edges[tested][found].tolist()}
    while (missing := size - len(reports)) > 0:
        ends = rng.choice(n_nodes, missing, p=activity / activity.sum())
        preys = rng.choice(np.flatnonzero(screened), missing)
        pairs = zip(ends.tolist(), preys.tolist(), strict=True)
        reports |= {tuple(sorted(pair)) for pair in pairs if pair[0] != pair[1]}
    return reports


def simulate(edges, n_nodes, shared, screens, rng):
    """`screens` pairs each one's sensitivity with its other five parameters."""
    detectability = detectabilities(edges, n_nodes, *shared, rng)
    return [sorted(screen(edges, n_nodes, detectability, *each, rng)) for each in screens]


def written(folder, screens):
    """Each screen as a file, with the same names for the same proteins."""
    files = [folder / f"screen{number}.tsv" for number in range(1, len(screens) + 1)]
    for file, pairs in zip(files, screens, strict=True):
        np.savetxt(file, pairs, fmt="P%d", delimiter="\t")
    return files
