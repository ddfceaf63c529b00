from collections.abc import Generator

from pydantic import BaseModel
from sqlalchemy import Connection

from spectrabc_scheduler.stages import Ending, Stage
from spectrabc_scheduler.store.jobs import Lease
from spectrabc_shared.analyses.prediction import PredictionRequest
from spectrabc_shared.documents import Run
from spectrabc_shared.types import Device


def plan(connection: Connection, run: Run, request: PredictionRequest) -> BaseModel:
    raise NotImplementedError


class PredictionJob:
    def __init__(self, lease: Lease):
        self.device: Device = "auto"
        self.max_time: float | None = None

    def stages(self) -> Generator[Stage, None, Ending]:
        raise NotImplementedError
