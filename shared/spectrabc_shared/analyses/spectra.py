from typing import Literal

from spectrabc_shared.documents import Document
from spectrabc_shared.spec import Options
from spectrabc_shared.wire import BaseTask, Message


class SpectraRequest(Options, frozen=True):
    pass


class SpectraTask(BaseTask, frozen=True):
    kind: Literal["spectra"] = "spectra"


class SpectraResult(Message, frozen=True):
    kind: Literal["spectra"] = "spectra"


class Spectra(Document, frozen=True):
    pass
