"""What a fit stores when it finishes. It stays until a later generation outdates it."""

import json
from typing import Self

from pydantic import BaseModel

from spectrabc_shared.results.run import Audit, RunCheck, StopReason

BUDGETS = ("max_generations", "max_simulations", "max_time")
"""Each names both a setting and the reason for which it stops a run."""


class Finish(BaseModel, frozen=True):
    spec: str
    stop_reason: StopReason | None


class Record(BaseModel, frozen=True):
    generations: int
    audit: Audit | None = None
    check: RunCheck | None = None
    before: Finish | None = None
    """How the run had finished, if it has since been asked to go on."""

    @classmethod
    def current(cls, stored: str | None, generations: int) -> Self:
        """The stored record if it describes the last generation, and otherwise an empty one."""
        fields = json.loads(stored or "{}")
        if "bias" in fields:  # Release 0.1 stored the audit alone.
            return cls(generations=generations, audit=Audit(**fields))
        if fields.get("generations") == generations:
            return cls.model_validate(fields)
        return cls(generations=generations)
