"""A fit accepts the same proposals as before, unless the sampler or a distance is meant to change.

After such a change, or a change in NumPy's random distributions, run
`python -m tests.released.pins fits`, and give the reason in the commit.
"""

import pytest

from tests.released import pins


@pytest.mark.parametrize("name", pins.FITS)
@pytest.mark.usefixtures("without_pool")
def test_a_seed_gives_the_pinned_particles(name):
    assert pins.fit(name) == pins.pinned("fits")[name]
