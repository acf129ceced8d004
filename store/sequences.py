"""Sequences, each stored once."""

from collections.abc import Collection, Sequence
from contextlib import suppress
from typing import NamedTuple

from psycopg.errors import LockNotAvailable
from sqlalchemy import Connection, text

from protlore.sequence import ProteinSequence
from protlore.store.database import driver, int_array

# Columns come as words of one text, since psycopg would convert a list item by item. They go in
# in digest order, so that two writers of one batch each cannot wait for each other.
_INSERT = """
    INSERT INTO sequences (sha256, md5, length, residues)
    SELECT decode(sha256, 'hex'), decode(md5, 'hex'), coalesce(length(residues), 0),
        coalesce(residues, '')
    FROM unnest(string_to_array(%s, ' '), string_to_array(%s, ' '), string_to_array(%s, ' '))
        given (sha256, md5, residues)
    ON CONFLICT DO NOTHING RETURNING sha256, id
"""
_FIND = """
    SELECT given, (SELECT id FROM sequences WHERE sha256 = given) FROM unnest(%b::bytea[]) given
"""


class StoredSequence(NamedTuple):
    id: int
    sha256: bytes
    md5: bytes
    length: int
    public: bool
    """Whether a protein has it. Otherwise it was only submitted, and belongs to the submitter."""


_SELECT = """
    SELECT id, sha256, md5, length, EXISTS (SELECT FROM proteins WHERE sequence_id = s.id)
    FROM sequences s
"""
_BY_ID = _SELECT + "WHERE id = ANY(%s::bigint[])"
_BY_DIGEST = _SELECT + "WHERE sha256 = ANY(%b::bytea[]) OR md5 = ANY(%b::bytea[]) ORDER BY id DESC"


def add(connection: Connection, sequences: Sequence[ProteinSequence]) -> list[int]:
    """Store those that are new. Returns the id of each, in order."""
    distinct = dict(sorted({sequence.sha256: sequence for sequence in sequences}.items()))
    rows = ((s.sha256.hex(), s.md5.hex(), s.residues) for s in distinct.values())
    columns = list(map(" ".join, zip(*rows, strict=True))) or [""] * 3
    ids: dict[bytes, int] | None = None
    while ids is None:
        # A load writes many batches in one transaction. Whoever meets it lets go and tries again,
        # sooner than PostgreSQL would end one of the two for a deadlock.
        with suppress(LockNotAvailable), connection.begin_nested():
            connection.execute(text("SET LOCAL lock_timeout = '200ms'"))
            ids = dict(driver(connection).execute(_INSERT, columns, binary=True).fetchall())
            connection.execute(text("SET LOCAL lock_timeout TO DEFAULT"))
    if earlier := [digest for digest in distinct if digest not in ids]:
        ids.update(driver(connection).execute(_FIND, [earlier], binary=True).fetchall())
    return [ids[sequence.sha256] for sequence in sequences]


def by_ids(connection: Connection, ids: Sequence[int]) -> dict[int, StoredSequence]:
    rows = driver(connection).execute(_BY_ID, [int_array(ids)], binary=True).fetchall()
    return {row.id: row for row in map(StoredSequence._make, rows)}


def by_digests(connection: Connection, digests: Sequence[bytes]) -> dict[bytes, StoredSequence]:
    """By SHA-256 or MD5. Of two sequences with one MD5, the first stored is found."""
    by_kind = [[digest for digest in digests if len(digest) == size] for size in (32, 16)]
    rows = driver(connection).execute(_BY_DIGEST, by_kind, binary=True).fetchall()
    return {key: row for row in map(StoredSequence._make, rows) for key in (row.sha256, row.md5)}


def residues(connection: Connection, ids: Collection[int]) -> dict[int, str]:
    query = text("SELECT id, residues FROM sequences WHERE id = ANY(:ids)")
    return {row.id: row.residues for row in connection.execute(query, {"ids": list(ids)})}
