"""The end of a task, and what it means for the jobs that wait for it.

A job's counters change in the transaction that changes its records. Locks are always taken in one
order: tasks, then records, then jobs.
"""

from collections.abc import Collection, Sequence

from sqlalchemy import Connection

from protlore.methods import Recipe, Target
from protlore.store import queue
from protlore.store.database import driver, int_array

_PACE_SECONDS = 60
"""A job's pace is an average in which what lies this far back counts a third."""

# No join with the targets: statistics seldom know of a new job, and a wrong plan is quadratic.
_AMONG = "int8send(r.sequence_id) || r.evidence = ANY(%(keys)b::bytea[])"
_WAITING = f"""
    r.waiting AND r.sequence_id = ANY(%(ids)s::bigint[]) AND {_AMONG}
    AND (SELECT model_id = %(model)s AND recipe = %(recipe)s FROM jobs WHERE id = r.job_id)
"""
_SINCE = "greatest(extract(epoch FROM statement_timestamp() - progressed_at), 0)::float8"
_KEPT = f"exp(-least({_SINCE} / {_PACE_SECONDS}, 100))"


def begin(connection: Connection, tasks: Sequence[queue.Task]) -> None:
    """Count an attempt at these tasks of one recipe. Their jobs are running from now on."""
    queue.count_attempt(connection, tasks)
    statement = f"""
        UPDATE jobs SET progressed_at = statement_timestamp() WHERE id = ANY(ARRAY(
            SELECT id FROM jobs WHERE progressed_at IS NULL
            AND id = ANY(ARRAY(SELECT DISTINCT job_id FROM job_records r WHERE {_WAITING}))
            ORDER BY id FOR NO KEY UPDATE))
    """
    driver(connection).execute(statement, _key([t.target for t in tasks], tasks[0].recipe))


def settle(
    connection: Connection, targets: Collection[Target], recipe: Recipe, error: str | None = None
) -> None:
    """End the tasks of targets that have their prediction now, or else failed with `error`."""
    if not targets:
        return
    queue.remove(connection, targets, recipe)
    counter = "failed" if error else "computed"
    statement = f"""
        WITH ended AS (
            UPDATE job_records r SET waiting = false, error = %(error)s
            WHERE {_WAITING} RETURNING job_id
        ), counted AS (
            SELECT id, records FROM jobs
            JOIN (SELECT job_id AS id, count(*) AS records FROM ended GROUP BY 1) _ USING (id)
            ORDER BY id FOR NO KEY UPDATE OF jobs
        )
        UPDATE jobs SET {counter} = {counter} + records, progressed_at = statement_timestamp(),
            recent_records = recent_records * {_KEPT} + records,
            recent_seconds = recent_seconds * {_KEPT} + least({_SINCE}, {_PACE_SECONDS})
        FROM counted WHERE jobs.id = counted.id
    """
    driver(connection).execute(statement, _key(targets, recipe) | {"error": error})


def reopen(connection: Connection, job_id: str, targets: Collection[Target], recipe: Recipe) -> int:
    """Make the job's failed records wait for these tasks again, and count them."""
    statement = f"""
        UPDATE job_records r SET waiting = true, error = NULL
        WHERE job_id = %(job)s AND error IS NOT NULL AND {_AMONG}
    """
    return driver(connection).execute(statement, _key(targets, recipe) | {"job": job_id}).rowcount


def wanted(
    connection: Connection, targets: Collection[Target], recipe: Recipe, job_id: str | None = None
) -> set[Target]:
    """Those that this job waits for, or that any does."""
    query = f"SELECT job_id, sequence_id, evidence FROM job_records r WHERE {_WAITING}"
    rows = driver(connection).execute(query, _key(targets, recipe), binary=True)
    return {Target(*target) for owner, *target in rows if job_id in (None, owner)}


def _key(targets: Collection[Target], recipe: Recipe) -> dict[str, object]:
    return {
        "ids": int_array(target.sequence_id for target in targets),
        "keys": [sequence_id.to_bytes(8) + evidence for sequence_id, evidence in targets],
        "model": recipe.model_id,
        "recipe": recipe.key,
    }
