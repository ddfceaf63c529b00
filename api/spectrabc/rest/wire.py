"""The bodies of requests and responses, where they are not the engine's own documents."""

from typing import Annotated, Any, Literal, Self

from fastapi import Depends, Query, Request, UploadFile
from pydantic import AfterValidator, BaseModel, ConfigDict, Field, create_model, model_validator

from spectrabc.readers import ReadOptions
from spectrabc_scheduler.engine.service import Scheduler
from spectrabc_shared import limits
from spectrabc_shared.problem.pooling import check_screen_count
from spectrabc_shared.problem.spec import FitRequest
from spectrabc_shared.results.run import Document


def _within_the_limit(ids: list[str]) -> list[str]:
    check_screen_count(len(ids))  # Pydantic's own message would speak of a list's items.
    return ids


NetworkIds = Annotated[
    list[str],
    Field(min_length=1, json_schema_extra={"maxItems": limits.MAX_SCREENS}),
    AfterValidator(_within_the_limit),
]
_EXAMPLE: dict[str, Any] = {
    "network_id": "3f6a1c0de49b2a77",
    "genome_size": 1600,
    "models": ["DA", "DAC", "DACL"],
    "particles": 500,
    "priors": {"delta": {"kind": "beta", "a": 2, "b": 2}},
    "seed": 1,
    "max_generations": 8,
}


class RunRequest(FitRequest, frozen=True, json_schema_extra={"examples": [_EXAMPLE]}):
    """A network's id, or those of several screens, and the options of a fit."""

    network_id: str | None = Field(None, description="From `POST /api/v1/networks`.")
    network_ids: NetworkIds | None = Field(None, description="In its place, several screens.")

    @model_validator(mode="after")
    def _check_networks(self) -> Self:
        if (self.network_id is None) == (self.network_ids is None):
            raise ValueError("give either network_id or network_ids")
        return self


class Screens(Document, frozen=True, extra="forbid"):
    network_ids: NetworkIds = Field(description="Each from `POST /api/v1/networks`.")


def _upload_form() -> type[BaseModel]:
    """The file, and the readers' options as text, so that they parse as on the command line."""
    # An empty example keeps the OpenAPI page from filling the field with a made-up value.
    options: dict[str, Any] = {
        name: (str | None, Field(None, description=field.description, examples=[""]))
        for name, field in ReadOptions.model_fields.items()
    }
    file = (UploadFile, Field(description="In any supported format, compressed or not."))
    return create_model("Upload", __config__=ConfigDict(extra="forbid"), file=file, **options)


Upload = _upload_form()


class Page[Item](Document, frozen=True):
    items: list[Item]
    total: int = Field(description="On all pages.")
    limit: int
    offset: int


class Deleted(Document, frozen=True):
    id: str
    deleted: Literal[True] = True


class Health(Document, frozen=True):
    status: Literal["ok", "unavailable"]
    database: bool
    broker: bool = Field(description="True also where a local pool does the work.")
    scheduler: bool
    problems: list[str] = Field(examples=[["The database has a full disk."]])


class ErrorBody(Document, frozen=True):
    detail: str = Field(examples=["One message that names the cause."])
    fields: dict[str, str] = Field({}, description="The cause by option, where that is known.")


_MEANINGS = {
    400: "The body cannot be parsed.",
    401: "The token is missing or wrong.",
    403: "The request comes from a page of another origin.",
    404: "There is nothing with this id.",
    409: "The present state does not allow this.",
    413: "The input is past a limit, which the message names.",
    422: "The input cannot be used; the message names the cause.",
    503: "The database cannot be used; the message says why. Try again.",
}


def problems(*statuses: int) -> dict[int | str, dict[str, Any]]:
    return {status: {"model": ErrorBody, "description": _MEANINGS[status]} for status in statuses}


async def _scheduler(request: Request) -> Scheduler:
    scheduler: Scheduler = request.app.state.scheduler
    return scheduler


Service = Annotated[Scheduler, Depends(_scheduler)]
Limit = Annotated[int, Query(ge=1, le=200, description="The most items to give.")]
Offset = Annotated[int, Query(ge=0, lt=2**31, description="How many items to skip.")]
