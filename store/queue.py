"""The PgQueuer queue. One task is one target under one recipe, however many jobs want it.

PgQueuer's queries run here inside the caller's transaction, so that a job and its tasks, or a
prediction and the end of its task, commit together.
"""

import asyncio
import uuid
from collections.abc import Callable, Collection, Iterator, Sequence
from contextlib import contextmanager
from datetime import timedelta
from enum import IntEnum
from typing import TYPE_CHECKING, Any, NamedTuple, cast

import psycopg
from psycopg.rows import dict_row
from sqlalchemy import Connection, text

from protlore.methods import Recipe, Target
from protlore.store.database import Database, driver, translated_errors

if TYPE_CHECKING:
    from pgqueuer import Job, Queries

_ENTRYPOINT = "predict"
_CHANNEL = "ch_pgqueuer"
_ENQUEUED_AT_ONCE = 200  # The statement takes time in the square of its rows.


class Priority(IntEnum):
    BULK = 0
    INTERACTIVE = 10


class Task(NamedTuple):
    target: Target
    recipe: Recipe
    entry: "Job"


def install(connection: Connection) -> None:
    asyncio.run(_queries(connection).install())


def uninstall(connection: Connection) -> None:
    asyncio.run(_queries(connection).uninstall())


def key_prefix(recipe: Recipe) -> str:
    """A task's key is this, then its sequence id, a colon and its evidence in hexadecimal."""
    return f"{recipe.model_id}/{recipe.key}:"


def enqueue(
    connection: Connection, targets: Collection[Target], recipe: Recipe, priority: Priority
) -> None:
    """A task that is waiting already is kept, at the higher of the two priorities."""
    ordered = sorted(set(targets))

    async def in_parts() -> None:
        for start in range(0, len(ordered), _ENQUEUED_AT_ONCE):
            part = ordered[start : start + _ENQUEUED_AT_ONCE]
            keys = [f"{key_prefix(recipe)}{id_}:{evidence.hex()}" for id_, evidence in part]
            await _queries(connection).enqueue(
                [_ENTRYPOINT] * len(part),
                list[bytes | None](key.encode() for key in keys),
                [priority.value] * len(part),
                dedupe_key=list[str | None](keys),
                on_conflict="update_priority",
            )

    asyncio.run(in_parts())


def claim(connection: Connection, worker: uuid.UUID, count: int, lease: timedelta) -> list[Task]:
    """Take the most urgent tasks, those of a worker silent for longer than `lease` included."""
    from pgqueuer.domain.types import QueueEntrypoint, QueueManagerId
    from pgqueuer.ports.repository import EntrypointExecutionParameter

    entrypoints = {QueueEntrypoint(_ENTRYPOINT): EntrypointExecutionParameter(concurrency_limit=0)}
    entries = asyncio.run(
        _queries(connection).dequeue(count, entrypoints, QueueManagerId(worker), None, lease)
    )
    tasks = []
    for entry in entries:
        recipe, sequence_id, evidence = (entry.payload or b"").decode().split(":")
        target = Target(int(sequence_id), bytes.fromhex(evidence))
        tasks.append(Task(target, Recipe.from_key(*recipe.split("/")), entry))
    return tasks


def count_attempt(connection: Connection, tasks: Sequence[Task]) -> None:
    """PgQueuer does not count a worker's death, so attempts are counted before they are made."""
    _lock(connection, tasks)
    statement = text("UPDATE pgqueuer SET attempts = attempts + 1 WHERE id = ANY(:ids)")
    connection.execute(statement, {"ids": [task.entry.id for task in tasks]})


def renew(connection: Connection, tasks: Sequence[Task]) -> None:
    _lock(connection, tasks)
    asyncio.run(_queries(connection).update_heartbeat([task.entry.id for task in tasks]))


def finish(connection: Connection, tasks: Sequence[Task], *, failed: bool = False) -> None:
    _lock(connection, tasks)
    asyncio.run(
        _queries(connection).log_jobs(
            [(task.entry, "exception" if failed else "successful", None) for task in tasks]
        )
    )


def clear_log(connection: Connection) -> None:
    """PgQueuer logs three rows a task, and nothing here reads them."""
    asyncio.run(_queries(connection).clear_queue_log(_ENTRYPOINT))


@contextmanager
def watch(database: Database) -> Iterator[Callable[[float], None]]:
    """Gives a function that returns when the queue has changed, or after so many seconds."""
    with translated_errors(), database.connect() as connection:
        connection.autocommit = True
        connection.execute(f"LISTEN {_CHANNEL}")

        def wait(seconds: float) -> None:
            list(connection.notifies(timeout=seconds, stop_after=1))

        yield wait


def _lock(connection: Connection, tasks: Sequence[Task]) -> None:
    """Lock the rows in the order that `enqueue` does, so that the two cannot deadlock."""
    query = text("""
        SELECT FROM pgqueuer WHERE id = ANY(:ids)
        ORDER BY CAST(split_part(dedupe_key, ':', 2) AS bigint), dedupe_key COLLATE "C"
        FOR UPDATE
    """)
    connection.execute(query, {"ids": [task.entry.id for task in tasks]})


class _TransactionDriver:
    """The part of PgQueuer's driver protocol that its queries use, on a blocking connection."""

    def __init__(self, connection: psycopg.Connection[Any]) -> None:
        self._cursor = psycopg.RawCursor(connection, row_factory=dict_row)

    async def fetch(self, query: str, *args: object) -> list[dict[str, Any]]:
        with self._cursor as cursor:
            return cursor.execute(query, args or None).fetchall()

    async def execute(self, query: str, *args: object) -> str:
        with self._cursor as cursor:
            return cursor.execute(query, args or None).statusmessage or ""


def _queries(connection: Connection) -> "Queries":
    from pgqueuer import Queries  # Slow to import, and most commands never queue.

    return Queries(cast(Any, _TransactionDriver(driver(connection))))
