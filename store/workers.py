"""The workers that have been heard from lately."""

import uuid
from datetime import timedelta
from typing import NamedTuple

from sqlalchemy import Connection, delete, func, select
from sqlalchemy.dialects.postgresql import insert

from protlore.store.tables import workers

LEASE = timedelta(seconds=15)
"""A worker that is silent for this long counts as dead, and loses its tasks to another."""


class Presence(NamedTuple):
    id: uuid.UUID
    host: str
    pid: int
    device: str
    model_id: str | None
    """The active model, once the worker has loaded it."""


def report(connection: Connection, worker: Presence) -> None:
    row = worker._asdict() | {"seen_at": func.now()}
    connection.execute(
        insert(workers).values(row).on_conflict_do_update(index_elements=["id"], set_=row)
    )


def leave(connection: Connection, worker_id: uuid.UUID) -> None:
    """Forgets the dead as well."""
    is_dead = workers.c.seen_at < func.now() - LEASE
    connection.execute(delete(workers).where((workers.c.id == worker_id) | is_dead))


def live(connection: Connection) -> list[Presence]:
    query = select(*workers.c[Presence._fields]).where(workers.c.seen_at >= func.now() - LEASE)
    return [Presence(*row) for row in connection.execute(query.order_by("host", "pid"))]
