from typing import Literal

from spectrabc_shared.documents import Document
from spectrabc_shared.spec import Options
from spectrabc_shared.wire import BaseTask, Message


class CalibrationRequest(Options, frozen=True):
    pass


class CalibrationTask(BaseTask, frozen=True):
    kind: Literal["calibration"] = "calibration"


class CalibrationResult(Message, frozen=True):
    kind: Literal["calibration"] = "calibration"


class Calibration(Document, frozen=True):
    pass
