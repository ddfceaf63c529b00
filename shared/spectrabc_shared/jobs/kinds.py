"""The kinds of job, and the document that describes a job of any kind.

A kind is declared here, and given its planner and its stages in the scheduler's `jobs/kinds.py`.
Its REST route, the client's call and the job document follow from the declaration.
"""

from dataclasses import dataclass
from datetime import datetime
from typing import TYPE_CHECKING, Literal, Union

from pydantic import Field, JsonValue, ValidationInfo, field_validator

from spectrabc_shared.errors import ConflictError
from spectrabc_shared.jobs.calibration import Calibration, CalibrationRequest
from spectrabc_shared.jobs.cost import FitCost
from spectrabc_shared.jobs.prediction import Prediction, PredictionRequest
from spectrabc_shared.jobs.spectra import Spectra, SpectraRequest
from spectrabc_shared.options import Options
from spectrabc_shared.problem.spec import FitRequest
from spectrabc_shared.results.run import Document, Progress, Run, Status


@dataclass(frozen=True)
class JobKind[Request: Options, Answer: Document]:
    name: str
    request: type[Request]
    answer: type[Answer]
    subject: Literal["run", "network"]
    """What the job is about."""
    route: str
    """The last part of its REST path, as in /runs/{id}/predictions."""
    description: str

    def answer_of(self, job: Job) -> Answer:
        """The result of a job that has ended. Raises `ConflictError` unless it finished."""
        if not isinstance(job.result, self.answer):
            raise ConflictError(job.error or f"Job {job.id} was stopped: it is now {job.status}.")
        return job.result


FIT = JobKind("fit", FitRequest, Run, "network", "runs", "Fit growth models to a network.")
PREDICT = JobKind(
    "predict", PredictionRequest, Prediction, "run", "predictions",
    "Predict the whole network, and check the fit.",
)  # fmt: skip
CALIBRATE = JobKind(
    "calibrate", CalibrationRequest, Calibration, "run", "calibrations",
    "Infer networks of known origin again.",
)  # fmt: skip
SPECTRUM = JobKind(
    "spectrum", SpectraRequest, Spectra, "network", "spectra",
    "The normalised Laplacian spectrum of the giant component, and any overlays.",
)  # fmt: skip
COST = JobKind(
    "cost", FitRequest, FitCost, "network", "costs",
    "The expected time and memory of a fit with these options, from a short pilot.",
)  # fmt: skip

ANALYSES: tuple[JobKind[Options, Document], ...] = (PREDICT, CALIBRATE, SPECTRUM, COST)
"""Every kind but a fit. The same request twice finds the same job, where two fits are two runs."""
KINDS = {kind.name: kind for kind in (FIT, *ANALYSES)}

if TYPE_CHECKING:
    KindName = str
    AnyAnswer = Document
else:  # Validation and the OpenAPI schema list the kinds.
    KindName = Literal[*KINDS]
    AnyAnswer = Union[*(kind.answer for kind in KINDS.values())]


class Job(Document, frozen=True):
    id: str
    kind: KindName
    run_id: str | None = Field(description="The run that it is, or describes.")
    network_id: str
    status: Status
    created: datetime
    seconds: float = Field(description="Time spent running.")
    settings: dict[str, JsonValue] = Field(description="With no default left open.")
    progress: Progress | None
    error: str | None
    result: AnyAnswer | None = Field(description="Once finished.")

    @field_validator("result", mode="before")
    @classmethod
    def _read_by_kind(cls, result: object, info: ValidationInfo) -> object:
        return result and KINDS[info.data.get("kind", "fit")].answer.model_validate(result)
