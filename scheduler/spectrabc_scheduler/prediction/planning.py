"""A prediction's settings, and whether the run can still be regrown here."""

from pydantic import BaseModel
from sqlalchemy import Connection

from spectrabc_shared.analyses.prediction import PredictionRequest
from spectrabc_shared.documents import Run
from spectrabc_shared.environment import NUMERICS_VERSION
from spectrabc_shared.errors import ConflictError
from spectrabc_shared.models import catalogue


class Settings(BaseModel, frozen=True):
    generation: int
    simulations: int
    seed: int


def plan(connection: Connection, run: Run, request: PredictionRequest) -> Settings:
    if reason := refusal(run):
        raise ConflictError(reason)
    seed = run.provenance.settings.seed if request.seed is None else request.seed
    return Settings(generation=len(run.generations), simulations=request.simulations, seed=seed)


def refusal(run: Run) -> str | None:
    """Why the run's seeds would not give the networks that it accepted, if they would not."""
    used = [("the numerics", each["numerics"]) for each in run.provenance.environments]
    used += [(f"model {c.name}", str(c.version)) for c in run.provenance.settings.candidates]
    installed = {f"model {name}": str(model.version) for name, model in catalogue().items()}
    installed["the numerics"] = str(NUMERICS_VERSION)
    differences = [
        f"it used version {version} of {name}, "
        + (f"and {installed[name]} is installed" if name in installed else "which is not installed")
        for name, version in dict.fromkeys(used)
        if installed.get(name) != version
    ]
    if not differences:
        return None
    return (
        f"The networks that run {run.id} accepted cannot be regrown from their seeds: "
        f"{'; '.join(differences)}. Fit again, or predict with the versions that made the run."
    )
