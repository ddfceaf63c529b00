"""The readers' options, the same on the command line, in Python and over REST."""

from typing import Any, Literal

from pydantic import Field, ValidationInfo, field_validator

from spectrabc_shared.errors import InputError
from spectrabc_shared.options import Options

Format = Literal[
    "mitab", "psimi", "biogrid", "string", "hippie", "sif", "adjlist", "graphml", "xgmml", "gexf",
    "gml", "cx", "cyjs", "pajek", "leda", "mtx", "konect", "edgelist", "csv", "tsv", "matrix",
    "xlsx", "xls",
]  # fmt: skip

_LOWEST_STRING_SCORE = 150


class ReadOptions(Options, frozen=True):
    """How to read a network. The defaults keep every physical protein-protein interaction."""

    format: Format | None = Field(None, description="The file's format, if its content misleads.")
    taxon: int | None = Field(
        None, gt=0, description="Keep rows in which both proteins have this NCBI taxonomy id."
    )
    min_score: float | None = Field(
        None,
        ge=0,
        allow_inf_nan=False,
        description="Keep rows that score at least this, from 0 to 1 (STRING's 700 is 0.7).",
    )
    score_column: str | None = Field(
        None, description="The column or attribute of scores, for --min-score: its name or number."
    )
    columns: tuple[str, str] | None = Field(
        None, description="The two protein columns, as A,B: names, or numbers counted from 1."
    )
    sheet: str | None = Field(
        None, description="The workbook's sheet: its name, or its number counted from 1."
    )
    keep_types: tuple[str, ...] = Field(
        (), description="Keep these types of interaction too, such as colocalization or MI:2364."
    )
    keep_names: tuple[str, ...] = Field(
        (), description="Read these placeholders, such as NA, as the names of proteins."
    )
    keep_all: bool = Field(False, description="Keep rows of every type, and negative ones.")
    giant_component: bool = Field(False, description="Keep only the largest connected component.")

    @field_validator("format", mode="before")
    @classmethod
    def _any_case(cls, value: object) -> object:
        return value.lower() if isinstance(value, str) else value

    @field_validator("min_score")
    @classmethod
    def _one_scale(cls, value: float | None) -> float | None:
        if value is None or value <= 1:
            return value
        # Anything lower could as well be a percentage.
        if _LOWEST_STRING_SCORE <= value <= 1000:
            return value / 1000
        raise ValueError("give a score from 0 to 1, such as 0.7 for STRING's 700")

    @field_validator("columns", "keep_types", "keep_names", mode="before")
    @classmethod
    def _listed(cls, value: object, field: ValidationInfo) -> object:
        parts = value.split(",") if isinstance(value, str) else value
        if not isinstance(parts, list | tuple):
            return parts
        names = tuple(filter(None, (str(part).strip() for part in parts)))
        if field.field_name == "columns" and not len(parts) == len(set(names)) == 2:
            raise ValueError("give two different columns, such as bait,prey or 1,2")
        return names

    @field_validator("sheet", "score_column", mode="before")
    @classmethod
    def _number_as_text(cls, value: object) -> object:
        return str(value) if isinstance(value, int) else value

    def chosen(self) -> dict[str, Any]:
        """The options that differ from their defaults."""
        return self.model_dump(mode="json", exclude_defaults=True)

    def refuse(self, *names: str, source: str) -> None:
        """Stop if one of these options is set, since ignoring it would mislead."""
        for name in names:
            if name in self.chosen():
                raise InputError(f"--{name.replace('_', '-')} does not apply to {source}")
