from typing import Literal

from spectrabc_shared.documents import Document
from spectrabc_shared.spec import Options
from spectrabc_shared.wire import BaseTask, Message


class PredictionRequest(Options, frozen=True):
    pass


class PredictionTask(BaseTask, frozen=True):
    kind: Literal["prediction"] = "prediction"


class PredictionResult(Message, frozen=True):
    kind: Literal["prediction"] = "prediction"


class Prediction(Document, frozen=True):
    pass
