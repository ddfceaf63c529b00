"""The part of a result's error that comes from learning the distance.

Another seed learns another distance, and so aims at a slightly different posterior. One run cannot
see that variance, and more particles do not reduce it. It was measured over seeds, where it is
about that of a sample of fixed size from the posterior (docs/validation.md).
"""

import math

import numpy as np

from spectrabc_shared.types import Floats

_WORTH = 50  # The size of that sample.


def learner_factor(ess: float) -> float:
    """How many times the whole error exceeds that of sampling alone."""
    return math.sqrt(1 + ess / _WORTH)


def with_learner(factors: Floats, learner: float) -> Floats:
    """Add the learner's variance to that which the adjustment's `error_factors` stand for."""
    return np.sqrt(factors**2 + (learner**2 - 1))
