"""From the models that a task names to their growth functions."""

from collections.abc import Sequence

from spectrabc_shared.models import find_model
from spectrabc_shared.types import Grow
from spectrabc_shared.wire import ModelRef


def load_models(wanted: Sequence[ModelRef]) -> list[tuple[Grow, int]]:
    """Each growth function, with its number of parameters."""
    return [(_load(model), model.n_parameters) for model in wanted]


def _load(wanted: ModelRef) -> Grow:
    model = find_model(wanted.name)
    if model.version != wanted.version:
        raise LookupError(
            f"the run uses version {wanted.version} of {wanted.name}, "
            f"but version {model.version} is installed"
        )
    return model.load()
