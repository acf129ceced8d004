"""The proteins of a proteome and the records of a job, a batch at a time."""

import uuid
from collections.abc import Iterator
from typing import Any, NamedTuple

from sqlalchemy import Connection

from protlore.export import Subject
from protlore.store.database import driver
from protlore.store.jobs import JobRecord

BATCH = 200


class Member(NamedTuple):
    row_id: int
    sequence_id: int | None
    subject: Subject


def members(connection: Connection, proteome_id: int, by_gene: bool) -> Iterator[list[Member]]:
    """As loaded, or sorted by gene."""
    query = f"""
        SELECT id, sequence_id, accession, taxon, uniprot, name, gene, locus FROM proteins
        WHERE proteome_id = %s ORDER BY {"coalesce(locus, accession), " if by_gene else ""} id
    """
    for rows in _batches(connection, query, proteome_id):
        yield [Member(row_id, sequence_id, Subject(*own)) for row_id, sequence_id, *own in rows]


def records(connection: Connection, job_id: str, by_id: bool) -> Iterator[list[JobRecord]]:
    """In input order, or sorted by id."""
    order = 'record_id COLLATE "C", position' if by_id else "position"
    query = f"""
        SELECT record_id, sequence_id, evidence, error, taxon FROM job_records
        WHERE job_id = %s ORDER BY {order}
    """
    for rows in _batches(connection, query, job_id):
        yield [JobRecord.of(*row) for row in rows]


def _batches(connection: Connection, query: str, key: object) -> Iterator[list[Any]]:
    """The cursor ends with the snapshot, so an export can be dropped midway with no clearing up."""
    name = f"export_{uuid.uuid4().hex}"
    driver(connection).execute(f"DECLARE {name} NO SCROLL CURSOR FOR {query}", [key])
    while (
        rows := driver(connection).execute(f"FETCH {BATCH} FROM {name}", prepare=False).fetchall()
    ):
        yield rows
