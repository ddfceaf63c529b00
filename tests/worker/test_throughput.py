"""What a worker counts as scored."""

import numpy as np
import pytest

from spectrabc_shared.protocol.tasks import Scores, ScoreTask
from spectrabc_shared.protocol.throughput import proposals_scored


@pytest.mark.parametrize(("unscored", "whole"), [(0, 10), (1, 9), (3, 9), (4, 8), (29, 0)])
def test_a_proposal_that_is_handed_back_is_counted_only_once_it_is_whole(unscored, whole):
    task = ScoreTask.model_construct(seed=np.arange(10), repeats=3)
    assert proposals_scored(task, Scores.model_construct(unscored=unscored)) == whole
