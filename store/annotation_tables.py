"""The tables that hold one large load each, and inherit from `annotations`."""

import time
from contextlib import suppress

import psycopg
from sqlalchemy import Connection, text

from protlore.store import bulk
from protlore.store.database import Database, translated_errors

_FEWEST_ROWS = 100_000
_SMALLEST_SHARE = 1 / 8
"""Of the store's annotations. So the number of tables grows with the logarithm of its size."""

_CHILDREN = (
    "SELECT inhrelid::regclass::text FROM pg_inherits WHERE inhparent = 'annotations'::regclass"
)
_IS_EMPTY = "SELECT reltuples = 0 AND relallvisible = relpages FROM pg_class WHERE relname = %s"
_TRIES = 4
"""VACUUM passes over a page that a reader is on. A further one visits only such pages."""
_READER_SECONDS = 0.1
"""Nearly all queries that began before a commit have ended this much later."""
DROPPING = f"""
    DO $$ DECLARE child text; BEGIN
        FOR child IN {_CHILDREN} LOOP EXECUTE 'DROP TABLE ' || child; END LOOP;
    END $$
"""
_STATISTICS = "(protein_id, source_id, term_id, evidence, negated)"


def create(connection: Connection, source_id: int) -> str:
    table = f"annotations_{source_id:d}"
    # The disk then works during the load, and not all at its commit.
    connection.execute(text("SET LOCAL backend_flush_after = '2MB'"))
    check = f"CONSTRAINT {table}_one_source CHECK (source_id = {source_id:d})"
    connection.execute(text(f"CREATE TABLE {table} (LIKE annotations, {check})"))
    return table


def index(connection: Connection, table: str) -> None:
    connection.execute(text(f"CREATE INDEX ON {table} (protein_id)"))


def switch_in(connection: Connection, table: str, rows: int) -> None:
    query = f"""
        SELECT sum(greatest(reltuples, 0)) FROM pg_class
        WHERE oid = 'annotations'::regclass OR oid IN (SELECT c::regclass FROM ({_CHILDREN}) _ (c))
    """
    if rows >= max(_FEWEST_ROWS, _SMALLEST_SHARE * connection.scalar(text(query))):
        connection.execute(text(f"ALTER TABLE {table} INHERIT annotations"))
        bulk.analyze(connection, f"{table} {_STATISTICS}")
    else:
        connection.execute(text(f"INSERT INTO annotations TABLE {table}; DROP TABLE {table}"))
    bulk.analyze(connection, f"annotations {_STATISTICS}")


def sweep(database: Database) -> None:
    """Give back the space of removed sources. A table that a reader still needs waits for later.

    Their rows were deleted, since dropping a table would take it from older snapshots too. Once
    VACUUM finds every page empty for all, no snapshot sees a row.
    """
    query = f"{_CHILDREN} EXCEPT SELECT 'annotations_' || id FROM sources"
    with translated_errors(), database.connect() as connection:
        connection.autocommit = True
        for (table,) in connection.execute(query).fetchall():
            with suppress(psycopg.errors.LockNotAvailable, psycopg.errors.UndefinedTable):
                for _ in range(_TRIES):
                    time.sleep(_READER_SECONDS)
                    connection.execute("SET lock_timeout = '3s'")  # Autovacuum gives way in one.
                    connection.execute(f"VACUUM (TRUNCATE false) {table}")
                    if connection.execute(_IS_EMPTY, [table]).fetchone() == (True,):
                        connection.execute("SET lock_timeout = '100ms'")  # Readers queue behind it.
                        connection.execute(f"DROP TABLE {table}")
                        break
