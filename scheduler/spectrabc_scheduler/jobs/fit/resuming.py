"""The settings under which a stopped or finished run goes on, and the limits that it refuses."""

from typing import Any

from sqlalchemy import Connection

from spectrabc_scheduler.jobs.fit.document import document
from spectrabc_scheduler.jobs.fit.record import BUDGETS, Finish, Record
from spectrabc_scheduler.smc import schedule
from spectrabc_scheduler.store.jobs import JobRow
from spectrabc_shared.errors import InputError
from spectrabc_shared.problem.spec import RunSpec, Stopping
from spectrabc_shared.results.run import Run


def work_left(connection: Connection, job: JobRow, changes: Stopping) -> dict[str, str] | None:
    """The columns to go on under, unless the run has already done all that it asks."""
    run, given = (
        document(connection, job),
        changes.model_dump(exclude_unset=True, exclude_none=True),
    )
    _refuse_passed_limits(run, changes)
    if job.status != "finished" and not given:  # Take up whatever was under way.
        return {"spec": job.spec}
    if given.keys() <= {*BUDGETS} and (job.status != "finished" or job.stop_reason in BUDGETS):
        run = _last_attempt(run, job)
    before, spec = run.provenance.settings, _continued(run, given)
    going_on = {"spec": spec.model_dump_json()}
    if run.status != "finished":
        return going_on
    # A budget can only cut work short, so a new one means nothing to a run that none has cut.
    ignored = set(() if _cut_short(run) else BUDGETS)
    if spec.model_dump(exclude=ignored) == before.model_dump(exclude=ignored):
        return None
    record = Record.current(job.result, len(run.generations))
    if run.generations:
        finish = record.before or Finish(spec=job.spec, stop_reason=job.stop_reason)
        record = record.model_copy(update={"before": finish})
    return going_on | {"result": record.model_dump_json(round_trip=True)}


def _last_attempt(run: Run, job: JobRow) -> Run:
    """An attempt to go on that added no generation is not shown in the run, but its aim stands."""
    settings = RunSpec.model_validate_json(job.spec)
    provenance = run.provenance.model_copy(update={"settings": settings})
    return run.model_copy(
        update={"status": job.status, "stop_reason": job.stop_reason, "provenance": provenance}
    )


def _cut_short(run: Run) -> bool:
    """Whether a budget ended the sampling, or left no time for the audit or the check."""
    spec = run.provenance.settings
    left_out = (spec.estimates and not run.audit) or (spec.check and not run.check)
    out_of_time = spec.max_time is not None and run.seconds >= spec.max_time
    return run.stop_reason in BUDGETS or bool(out_of_time and run.generations and left_out)


def _refuse_passed_limits(run: Run, changes: Stopping) -> None:
    if run.epsilon is not None and (changes.epsilon or 0) > run.epsilon:
        units = " That is in the units of its learned distance." if run.learning else ""
        raise InputError(
            f"Run {run.id} has already reached epsilon {run.epsilon:g}, "
            f"which is below {changes.epsilon:g}.{units}"
        ).about("epsilon")
    for noun, limit, done in (
        ("generations", changes.max_generations, len(run.generations)),
        ("simulations", changes.max_simulations, run.simulations),
    ):
        if limit is not None and limit < done:
            raise InputError(
                f"Run {run.id} already has {done:,} {noun}, and a limit of {limit:,} counts them "
                f"too. To go further, give one over {done:,}."
            ).about(f"max_{noun}")
    asked, spec = changes.min_acceptance, run.provenance.settings
    spent = run.stop_reason == "min_acceptance" and changes.epsilon is None
    if spent and asked is not None and asked != spec.min_acceptance:
        last = run.generations[-1]
        needed, highest = last.acceptance, spec.min_acceptance
        if schedule.stopped_early(spec, last):
            needed = highest = last.acceptance / schedule.OPEN_CHOICE_FACTOR
        if asked > highest:
            raise InputError(
                f"Run {run.id} has already stopped at an acceptance of {last.acceptance:.2g}. "
                f"To go further, give a limit under {needed:.2g}."
            ).about("min_acceptance")


def _continued(run: Run, given: dict[str, Any]) -> RunSpec:
    spec, given = run.provenance.settings, dict(given)
    if "max_time" in given:
        given["max_time"] += run.seconds
    if "epsilon" in given and not run.learning and spec.observation.screens:
        raise InputError(
            f"Run {run.id} has not yet learned the distance that compares several screens, so it "
            "cannot take an epsilon. Let it go on without one first."
        ).about("epsilon")
    if "epsilon" in given and not run.learning:
        # Its epsilons so far, and so the user's, are of the distance that it started with.
        given["distance"] = spec.problem(run.provenance.network.edges).distance
    if "min_acceptance" in given:
        given = {"epsilon": None, "epsilons": [], **given}
    # Whoever resumes a finished run wants it to go on, so its old budgets no longer bind.
    if run.status == "finished" and (given or _cut_short(run)):
        given = dict.fromkeys(BUDGETS) | given
    return spec.model_copy(update=given)
