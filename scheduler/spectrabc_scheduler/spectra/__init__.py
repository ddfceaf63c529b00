from collections.abc import Generator

from pydantic import BaseModel
from sqlalchemy import Connection

from spectrabc_scheduler.stages import Ending, Stage
from spectrabc_scheduler.store.jobs import Lease
from spectrabc_shared.analyses.spectra import SpectraRequest
from spectrabc_shared.network import NetworkSummary
from spectrabc_shared.types import Device


def plan(connection: Connection, network: NetworkSummary, request: SpectraRequest) -> BaseModel:
    raise NotImplementedError


class SpectraJob:
    def __init__(self, lease: Lease):
        self.device: Device = "auto"
        self.max_time: float | None = None

    def stages(self) -> Generator[Stage, None, Ending]:
        raise NotImplementedError
