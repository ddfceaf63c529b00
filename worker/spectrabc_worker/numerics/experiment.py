"""One simulated experiment: grow a whole network, and cut it as the data were cut."""

from collections.abc import Sequence
from dataclasses import replace

from spectrabc_shared import limits
from spectrabc_shared.types import Edges, Floats, Grow, Observation
from spectrabc_worker.numerics.bounds import growth_cap
from spectrabc_worker.numerics.observation import observe


class Experiment:
    """`models` pairs each growth function with its number of parameters.

    Growth stops once its sample would all but surely have more than `most_edges`.
    """

    def __init__(
        self, models: Sequence[tuple[Grow, int]], observation: Observation, most_edges: float
    ):
        self._models, self._observation, self._most = models, observation, most_edges
        self._cap = growth_cap(most_edges, observation)

    def sample(self, model: int, theta: Floats, seed: int) -> Edges | None:
        """None if growth ran away, or if the network could not have made the data."""
        whole = self.grow(model, theta, seed)
        return None if whole is None else observe(whole, self._observation, seed)

    def grow(self, model: int, theta: Floats, seed: int) -> Edges | None:
        """The whole network; None if growth ran away."""
        grow, n_parameters = self._models[model]
        room = min(self._cap, limits.MAX_GROWN_EDGES)
        edges = grow(self._observation.genome_size, theta[:n_parameters], seed, room)
        if len(edges) > self._cap:
            return None
        if len(edges) <= room:
            return edges
        # A tiny sample of a large genome allows more edges than memory does. Growth only adds
        # edges or moves them, so the part grown so far can still show that there are too many.
        part = observe(edges, replace(self._observation, scheme="uniform"), seed)
        if part is not None and len(part) > 1.5 * self._most:
            return None
        raise MemoryError(
            f"a network passed the limit of {room:,} edges while it could still fit so small a "
            "sample; raise the lower limit of delta's prior, or lower the upper limit of m's"
        )
