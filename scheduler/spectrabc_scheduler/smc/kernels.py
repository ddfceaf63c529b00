"""The covariance of the Gaussian that perturbs each particle of one model.

A narrow kernel accepts more, but a particle that lands in its tail takes a weight so large that the
effective sample shrinks.
"""

import numpy as np

from spectrabc_scheduler.smc.population import effective_size
from spectrabc_shared.types import Floats, Kernel

_FEW = 30  # With this many effective particles per dimension, the kernel widens by one covariance.


def covariances(kernel: Kernel, unit: Floats, weight: Floats) -> Floats:
    """One positive definite matrix a particle, however few or alike the particles are."""
    count, dimension = unit.shape
    # With few particles the covariance may be singular. This floor shrinks as 1 / count^2.
    floor = np.eye(dimension) * 0.25 / count**2
    centred = unit - np.average(unit, axis=0, weights=weight)
    overall = np.einsum("i,ia,ib->ab", weight / weight.sum(), centred, centred)
    match kernel:
        case "full":
            # The particles are already wider than the next posterior, so 0.7 of their covariance
            # is enough. A few estimate it poorly, and get up to 2, as in Beaumont et al. (2009).
            spread = min(2.0, 0.7 + _FEW * dimension / effective_size(weight)) * overall
        case "diagonal":
            spread = 2 * np.diag(np.diag(overall))
        case "local":
            spread = 4 * _about_each_particle(unit, overall + floor)
    return np.broadcast_to(spread + floor, (count, dimension, dimension))


def _about_each_particle(unit: Floats, metric: Floats) -> Floats:
    """The spread of the nearest quarter of the particles, so that it follows a curved ridge."""
    white = np.einsum("ab,ib->ai", np.linalg.inv(np.linalg.cholesky(metric)), unit)
    gaps = np.sum([(row[:, None] - row) ** 2 for row in white], axis=0)
    k = min(len(unit), max(20, len(unit) // 4))
    offsets = unit[np.argsort(gaps, kind="stable")[:, :k]] - unit[:, None]
    spread: Floats = np.einsum("ika,ikb->iab", offsets, offsets) / k
    return spread
