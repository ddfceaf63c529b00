"""What a user does with runs: start, read, resume, cancel and delete them."""

import json
import math
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from datetime import UTC, datetime
from functools import cache, partial
from typing import Any

from sqlalchemy import Connection

from spectrabc_scheduler.jobs.fit.caveats import caveats, outcome, winner
from spectrabc_scheduler.jobs.fit.record import Finish, Record
from spectrabc_scheduler.jobs.fit.repeating import mismatch
from spectrabc_scheduler.smc import schedule
from spectrabc_scheduler.smc.evidence import bayes_factors
from spectrabc_scheduler.smc.ledger import PATIENCE
from spectrabc_scheduler.store import generations, jobs, networks, submissions
from spectrabc_scheduler.store.database import Database
from spectrabc_scheduler.store.jobs import JobRow, Lease
from spectrabc_shared import limits
from spectrabc_shared.errors import InputError, NotFoundError
from spectrabc_shared.problem.network import Network
from spectrabc_shared.problem.resolving import resolve
from spectrabc_shared.problem.spec import FitRequest, Naming, RunSpec, Stopping
from spectrabc_shared.results.findings import Finding
from spectrabc_shared.results.listing import Entry
from spectrabc_shared.results.run import Particle, Progress, Provenance, Run, learning_of
from spectrabc_shared.types import Floats

_BUDGETS = ("max_generations", "max_simulations", "max_time")


def start(database: Database, network: Network, spec: RunSpec, name: str | None = None) -> Lease:
    """Store a new run, with this process as its driver."""
    with database.write() as connection:
        network_id = networks.add(connection, network).id
        job = jobs.add(
            connection, "fit", network_id, spec.model_dump_json(), served=False, name=name
        )
        return Lease(database, jobs.take(connection, job))


def submit(
    database: Database, network_ids: Sequence[str], request: FitRequest, key: str | None
) -> Run:
    """Queue a run for the servers. A `key` that was used before gives that run instead."""
    with database.write() as connection:
        network_id = networks.pooled(connection, network_ids, uploaded=False).id
        spec = resolve(request, networks.summary(connection, network_id, lock=True))
        job = jobs.add(
            connection, "fit", network_id, spec.model_dump_json(), served=True, name=request.name
        )
        if key is not None:
            asked = json.dumps(
                [network_id, request.model_dump(mode="json", exclude={"network_ids"})],
                sort_keys=True,
            )
            if (first := submissions.first_job(connection, key, asked, job.id)) != job.id:
                jobs.remove(connection, job)
                job = jobs.get(connection, first)
        return document(connection, job)


def resume(database: Database, run_id: str, changes: Stopping) -> Lease | None:
    """Take a run over, under the options set in `changes`; None if it has nothing left to do."""
    with database.write() as connection:
        job = jobs.get(connection, run_id, lock=True)
        if going_on := _work_left(connection, job, changes):
            return Lease(database, jobs.take(connection, job, **going_on, served=False))
        return None


def resubmit(database: Database, run_id: str, changes: Stopping) -> Run:
    """As `resume`, but leave the run to the servers."""
    with database.write() as connection:
        job = jobs.get(connection, run_id, lock=True)
        if going_on := _work_left(connection, job, changes):
            job = jobs.enqueue(connection, job, **going_on)
        return document(connection, job)


def get(database: Database, run_id: str) -> Run:
    with database.read() as connection:
        return document(connection, jobs.get(connection, run_id))


def newest(database: Database, limit: int | None = None, offset: int = 0) -> list[Run]:
    with database.read() as connection:
        found = jobs.newest(connection, "fit", limit, offset)
        return [document(connection, job) for job in found]


def entries(database: Database) -> list[Entry]:
    """Every run, newest first. This is far quicker than reading their documents."""
    with database.read() as connection:
        summary = cache(partial(networks.summary, connection))
        return [
            Entry(job.id, job.name, summary(job.network_id), RunSpec.model_validate_json(job.spec))
            for job in jobs.newest(connection, "fit", None, 0)
        ]


def rename(database: Database, run_id: str, naming: Naming) -> Run:
    with database.write() as connection:
        job = jobs.get(connection, run_id, lock=True)
        return document(connection, jobs.rename(connection, job, naming.name))


def count_by_status(database: Database) -> Counter[str]:
    with database.read() as connection:
        return jobs.count_by_status(connection, "fit")


def particles(database: Database, run_id: str, generation: int | None) -> list[Particle]:
    """A whole generation's particles, in the order proposed; by default the last one's."""
    with database.read() as connection:
        run = document(connection, jobs.get(connection, run_id))
        number, whole = generation or len(run.generations), len(run.generations)
        if not whole:
            raise NotFoundError(f"Run {run.id} has no whole generation, and so no posterior.")
        if not 1 <= number <= whole:
            raise NotFoundError(f"Run {run.id} has no generation {number}; it has {whole}.")
        found = generations.population(connection, run.id, number)
        moved = generations.adjusted(connection, run.id, number)
    candidates = run.provenance.settings.joint_candidates()
    nearest, first = found.distance.min(axis=1), (found.distance < math.inf).argmax(axis=1)
    columns = (found.model, found.weight, nearest, found.seed, first)

    def named(theta: Floats, row: int) -> dict[str, float]:
        return dict(zip(candidates[found.model[row]].priors, theta[row].tolist(), strict=False))

    return [
        Particle(
            model=candidates[model].name,
            weight=weight,
            parameters=named(found.theta, row),
            adjusted=None if moved is None else named(moved, row),
            distance=distance,
            seed=seed,
            repeat=repeat,
        )
        for row, (model, weight, distance, seed, repeat) in enumerate(
            zip(*(c.tolist() for c in columns), strict=True)
        )
    ]


def cancel(database: Database, run_id: str) -> Run:
    with database.write() as connection:
        job = jobs.get(connection, run_id, lock=True)
        return document(connection, jobs.cancel(connection, job))


def delete(database: Database, run_id: str) -> str:
    """Remove a run, and return its whole id."""

    def deletion(connection: Connection) -> str:
        job = jobs.get(connection, run_id, lock=True)
        jobs.remove(connection, job)
        return job.id

    return database.remove(deletion)


def _work_left(connection: Connection, job: JobRow, changes: Stopping) -> dict[str, str] | None:
    """The columns to go on under, unless the run has already done all that it asks."""
    run, given = (
        document(connection, job),
        changes.model_dump(exclude_unset=True, exclude_none=True),
    )
    _refuse_passed_limits(run, changes)
    if job.status != "finished" and not given:  # Take up whatever was under way.
        return {"spec": job.spec}
    before, spec = run.provenance.settings, _continued(run, given)
    if run.status != "finished":
        return {"spec": spec.model_dump_json()}
    # A budget can only cut work short, so a new one means nothing to a run that none has cut.
    uncut = run.stop_reason not in _BUDGETS and (run.audit or not before.estimates)
    ignored = set(_BUDGETS if uncut else ())
    if spec.model_dump(exclude=ignored) == before.model_dump(exclude=ignored):
        return None
    record = Record.current(job.result, len(run.generations))
    if run.generations:
        finish = record.before or Finish(spec=job.spec, stop_reason=job.stop_reason)
        record = record.model_copy(update={"before": finish})
    return {"spec": spec.model_dump_json(), "result": record.model_dump_json(round_trip=True)}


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
    if run.status == "finished" and (given or run.stop_reason in _BUDGETS):
        given = dict.fromkeys(_BUDGETS) | given
    return spec.model_copy(update=given)


def as_shown(connection: Connection, job: JobRow) -> JobRow:
    return _restored(
        job, Record.current(job.result, len(generations.summaries(connection, job.id)))
    )


def _restored(job: JobRow, record: Record) -> JobRow:
    """A finished run that was asked to go on, but added no generation, reads as it did before.

    Deciding this on reading covers every way of stopping, even the death of the driver.
    """
    if record.before is None or job.status in ("queued", "running"):
        return job
    return replace(job, status="finished", **dict(record.before))


def document(connection: Connection, stored: JobRow) -> Run:
    summaries = generations.summaries(connection, stored.id)
    record = Record.current(stored.result, len(summaries))
    job = _restored(stored, record)
    spec = RunSpec.model_validate_json(job.spec)
    last = summaries[-1] if summaries else None
    network = networks.summary(connection, job.network_id)
    solved = spec.scoring == "exact" or limits.is_solvable(network.nodes)
    run = Run(
        id=job.id,
        name=job.name,
        status=job.status,
        stop_reason=job.stop_reason,
        error=job.error,
        created=datetime.fromtimestamp(round(job.created), UTC),
        seconds=job.seconds,
        observation=spec.observation.scheme,
        observed_spectrum="exact" if solved else "estimated",
        epsilon=last.epsilon if last else None,
        simulations=schedule.simulations(summaries),
        ess=last.ess if last else None,
        generations=summaries,
        models=last.models if last else {},
        assay=last.assay if last else None,
        learning=learning_of(summaries),
        bayes_factors=bayes_factors(last.models, spec.candidates, last.learner_factor)
        if last
        else {},
        audit=record.audit,
        check=record.check,
        progress=Progress.model_validate_json(job.progress) if job.progress else None,
        provenance=Provenance(
            network=network,
            settings=spec,
            environments=json.loads(job.environments),
            devices=sorted(json.loads(job.devices)),
        ),
    )
    other = spec.expected_network and mismatch(spec.expected_network, network)
    findings = [*([other] if other else []), *caveats(run, job.served)]
    if job != stored:
        why = {"stop_reason": stored.stop_reason, "patience": PATIENCE}
        findings.append(Finding.of("warnings", "no_further", **why))
    run = run.model_copy(update={"findings": findings})
    return run.model_copy(update={"outcome": outcome(run), "winner": winner(run)})
