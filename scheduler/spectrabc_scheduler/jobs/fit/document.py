"""A run as its user reads it, put together from what is stored."""

import json
from dataclasses import replace
from datetime import UTC, datetime

from sqlalchemy import Connection

from spectrabc_scheduler.jobs.fit.caveats import caveats, outcome, winner
from spectrabc_scheduler.jobs.fit.record import BUDGETS, Record
from spectrabc_scheduler.jobs.fit.repeating import mismatch
from spectrabc_scheduler.smc import schedule
from spectrabc_scheduler.smc.evidence import bayes_factors
from spectrabc_scheduler.smc.ledger import PATIENCE
from spectrabc_scheduler.store import generations, networks
from spectrabc_scheduler.store.jobs import JobRow
from spectrabc_shared import limits
from spectrabc_shared.problem.spec import RunSpec
from spectrabc_shared.results.findings import Finding
from spectrabc_shared.results.run import Progress, Provenance, Run, learning_of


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


def _only_completed(before: JobRow, attempt: JobRow) -> bool:
    """Whether an attempt aimed at no new generation, but only at a missing audit or check."""
    ended_alike = attempt.status == "finished" and attempt.stop_reason == before.stop_reason
    old, new = (
        RunSpec.model_validate_json(each.spec).model_dump(exclude={*BUDGETS})
        for each in (before, attempt)
    )
    return ended_alike and before.stop_reason not in BUDGETS and old == new


def document(connection: Connection, stored: JobRow) -> Run:
    summaries = generations.summaries(connection, stored.id)
    record = Record.current(stored.result, len(summaries))
    job = _restored(stored, record)
    spec = RunSpec.model_validate_json(job.spec)
    last = summaries[-1] if summaries else None
    network = networks.summary(connection, job.network_id)
    solved = limits.solves_data(network.nodes, spec.scoring)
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
    if job != stored and not _only_completed(job, stored):
        why = {"stop_reason": stored.stop_reason, "patience": PATIENCE}
        findings.append(Finding.of("warnings", "no_further", **why))
    run = run.model_copy(update={"findings": findings})
    return run.model_copy(update={"outcome": outcome(run), "winner": winner(run)})
