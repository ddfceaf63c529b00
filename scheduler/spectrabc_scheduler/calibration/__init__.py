from collections.abc import Generator

from pydantic import BaseModel
from sqlalchemy import Connection

from spectrabc_scheduler.stages import Ending, Stage
from spectrabc_scheduler.store.jobs import Lease
from spectrabc_shared.analyses.calibration import CalibrationRequest
from spectrabc_shared.documents import Run
from spectrabc_shared.types import Device


def plan(connection: Connection, run: Run, request: CalibrationRequest) -> BaseModel:
    raise NotImplementedError


class CalibrationJob:
    def __init__(self, lease: Lease):
        self.device: Device = "auto"
        self.max_time: float | None = None

    def stages(self) -> Generator[Stage, None, Ending]:
        raise NotImplementedError
