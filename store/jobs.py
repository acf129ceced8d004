"""Jobs: the records of one `predict` call. Progress is read off the predictions that exist."""

import secrets
from collections.abc import Sequence
from enum import StrEnum
from typing import NamedTuple

from sqlalchemy import ColumnElement, Connection, func, insert, select, text

from protlore.methods import Recipe, Target
from protlore.store import bulk, predictions, queue
from protlore.store.tables import job_records, jobs

_INTERACTIVE_SEQUENCES = 100
_PREDICTED = """EXISTS (
    SELECT FROM predictions p WHERE p.sequence_id = r.sequence_id
    AND p.model_id = j.model_id AND p.recipe = j.recipe AND p.evidence = r.evidence)
"""
_STATUS = text(f"""
    SELECT j.model_id, j.recipe, j.notes, count(*) AS total,
        count(*) FILTER (WHERE r.cached) AS cached,
        count(*) FILTER (WHERE NOT r.cached AND r.error IS NULL AND {_PREDICTED}) AS computed,
        count(r.error) AS failed
    FROM jobs j JOIN job_records r ON r.job_id = j.id WHERE j.id = :id GROUP BY j.id
""")
_CLAIMED = text("""
    SELECT EXISTS (
        SELECT FROM pgqueuer q JOIN job_records r
        ON r.sequence_id = CAST(split_part(q.dedupe_key, ':', 2) AS bigint)
        AND r.evidence = decode(split_part(q.dedupe_key, ':', 3), 'hex')
        WHERE q.status = 'picked' AND starts_with(q.dedupe_key, :prefix) AND r.job_id = :id)
""")


class JobState(StrEnum):
    QUEUED = "queued"
    RUNNING = "running"
    DONE = "done"
    FAILED = "failed"
    CANCELLED = "cancelled"


class JobRecord(NamedTuple):
    record_id: str
    target: Target | None
    error: str | None = None
    taxon: int | None = None

    @classmethod
    def of(
        cls,
        name: str,
        sequence_id: int | None,
        evidence: bytes,
        error: str | None,
        taxon: int | None,
    ) -> "JobRecord":
        """From its row."""
        return cls(name, Target(sequence_id, evidence) if sequence_id else None, error, taxon)


class Choice(NamedTuple):
    """Some of a job's records. `text` is part of the id, in any case."""

    text: str | None = None
    failed: bool | None = None

    def conditions(self, job_id: str) -> list[ColumnElement[bool]]:
        c = job_records.c
        conditions = [c.job_id == job_id]
        if self.text:
            conditions.append(c.record_id.icontains(self.text, autoescape=True))
        if self.failed is not None:
            conditions.append(c.error.is_not(None) if self.failed else c.error.is_(None))
        return conditions


EVERY_RECORD = Choice()


class Job(NamedTuple):
    id: str
    recipe: Recipe
    state: JobState
    total: int
    cached: int
    computed: int
    failed: int
    notes: list[str]

    @property
    def ended(self) -> bool:
        return self.state not in (JobState.QUEUED, JobState.RUNNING)


def submit(
    connection: Connection, records: Sequence[JobRecord], recipe: Recipe, notes: Sequence[str] = ()
) -> str:
    """Create a job, and queue its sequences that have no prediction. Returns its id."""
    job_id = secrets.token_hex(16)
    targets = [record.target for record in records if record.target]
    missing = set(predictions.missing(connection, targets, recipe))
    connection.execute(
        insert(jobs).values(
            id=job_id, model_id=recipe.model_id, recipe=recipe.key, notes=list(notes)
        )
    )
    types = {"job_id": "text", "position": "int4", "record_id": "text", "sequence_id": "int8"}
    rows = (
        (
            job_id,
            position,
            name,
            *(target or (None, b"")),
            error,
            taxon,
            not error and target not in missing,
        )
        for position, (name, target, error, taxon) in enumerate(records, 1)
    )
    types |= {"evidence": "bytea", "error": "text", "taxon": "int4", "cached": "bool"}
    bulk.copy_rows(connection, job_records.name, types, rows)
    small = len(missing) <= _INTERACTIVE_SEQUENCES
    priority = queue.Priority.INTERACTIVE if small else queue.Priority.BULK
    queue.enqueue(connection, missing, recipe, priority)
    return job_id


def read(connection: Connection, job_id: str) -> Job | None:
    row = connection.execute(_STATUS, {"id": job_id}).one_or_none()
    if row is None:
        return None
    recipe = Recipe.from_key(row.model_id, row.recipe)
    if row.cached + row.computed + row.failed == row.total:
        state = JobState.FAILED if row.failed == row.total else JobState.DONE
    elif row.computed or connection.scalar(
        _CLAIMED, {"id": job_id, "prefix": queue.key_prefix(recipe)}
    ):
        state = JobState.RUNNING
    else:
        state = JobState.QUEUED
    return Job(job_id, recipe, state, row.total, row.cached, row.computed, row.failed, row.notes)


def records(
    connection: Connection, job_id: str, after: int, limit: int, chosen: Choice = EVERY_RECORD
) -> dict[int, JobRecord]:
    """The chosen records that follow the first `after` of the job, by their number."""
    c = job_records.c
    query = select(c.position, c.record_id, c.sequence_id, c.evidence, c.error, c.taxon)
    query = query.where(*chosen.conditions(job_id), c.position > after)
    rows = connection.execute(query.order_by(c.position).limit(limit))
    return {position: JobRecord.of(*row) for position, *row in rows}


def count(connection: Connection, job_id: str, chosen: Choice) -> int:
    return connection.execute(select(func.count()).where(*chosen.conditions(job_id))).scalar_one()


def fail(connection: Connection, task: queue.Task, error: str) -> None:
    """End a task without a prediction, and tell every job that waits for it."""
    # The task goes first: that waits for a job which is just joining it, so its record is seen.
    queue.finish(connection, [task], failed=True)
    statement = text(f"""
        UPDATE job_records r SET error = :error FROM jobs j
        WHERE j.id = r.job_id AND j.model_id = :model AND j.recipe = :recipe
          AND r.evidence = :evidence
          AND r.sequence_id = :sequence AND r.error IS NULL AND NOT {_PREDICTED}
    """)
    parameters = {
        "model": task.recipe.model_id,
        "recipe": task.recipe.key,
        "evidence": task.target.evidence,
        "sequence": task.target.sequence_id,
    }
    connection.execute(statement, parameters | {"error": error})
