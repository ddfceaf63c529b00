"""The results of a calibration's tasks, filed under a hash of what determines them."""

from collections.abc import Mapping

from pydantic import TypeAdapter
from sqlalchemy import Connection, select

from spectrabc_scheduler.store.database import upsert
from spectrabc_scheduler.store.schema import parts
from spectrabc_shared.analyses.calibration import CalibrationResult

_RESULT: TypeAdapter[CalibrationResult] = TypeAdapter(CalibrationResult)


def add(
    connection: Connection, run_id: str, step: str, results: Mapping[int, CalibrationResult]
) -> None:
    """They may be there already, from another calibration of the run."""
    rows = [{"number": n, "result": result.model_dump_json()} for n, result in results.items()]
    statement = upsert(connection, parts).values(run_id=run_id, step=step)
    connection.execute(statement.on_conflict_do_nothing(), rows)


def of_step(connection: Connection, run_id: str, step: str) -> dict[int, CalibrationResult]:
    rows = connection.execute(select(parts).filter_by(run_id=run_id, step=step))
    return {row.number: _RESULT.validate_json(row.result) for row in rows}
