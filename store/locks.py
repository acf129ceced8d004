"""Advisory locks, each held until its transaction ends. None of them blocks a reader."""

from enum import IntEnum

from sqlalchemy import Connection, func, select, text

_NAMESPACE = 0x50524F54


class Lock(IntEnum):
    MIGRATION = 1
    LOAD = 2
    MODELS = 3


def take(connection: Connection, lock: Lock) -> None:
    # So that the server notices a killed holder within a statement, and lets go.
    connection.execute(text("SET LOCAL client_connection_check_interval = '1s'"))
    connection.execute(select(func.pg_advisory_xact_lock(_NAMESPACE, lock.value)))
