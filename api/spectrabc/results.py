"""A run as Python returns it."""

import html
import io
from typing import Self

from rich.console import Console

from spectrabc.tables import run_report
from spectrabc_shared.documents import Run
from spectrabc_shared.errors import ConflictError
from spectrabc_shared.jobs import Job


class Result(Run, frozen=True):
    """The run document, which prints as a table in a terminal or a notebook."""

    @classmethod
    def of(cls, run: Run) -> Self:
        return cls.model_construct(**dict(run))

    def __str__(self) -> str:
        text = io.StringIO()
        Console(file=text, width=100, force_jupyter=False, color_system=None).print(
            run_report(self)
        )
        return text.getvalue().rstrip()

    def __repr__(self) -> str:
        return f"<Run {self.id}, {self.status}>"

    def _repr_html_(self) -> str:
        return f"<pre>{html.escape(str(self))}</pre>"


def run_id(run: str | Run) -> str:
    return run if isinstance(run, str) else run.id


def finished(job: Job) -> Job:
    """An analysis has no partial answer, so one that did not finish is an error."""
    if job.status != "finished":
        raise ConflictError(job.error or f"Job {job.id} was stopped: it is now {job.status}.")
    return job
