"""Sequences, each stored once."""

from collections.abc import Collection, Sequence
from typing import NamedTuple

from sqlalchemy import Connection, text

from protlore.sequence import ProteinSequence
from protlore.store.database import driver

# In digest order, so that two writers cannot wait for each other.
INSERT_FROM = """
    INSERT INTO sequences (sha256, md5, length, residues)
    SELECT sha256, md5, length(residues), residues FROM {given}
    WHERE NOT EXISTS (SELECT FROM sequences s WHERE s.sha256 = given.sha256)
    ORDER BY sha256 ON CONFLICT DO NOTHING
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
_BY_ID = text(_SELECT + "WHERE id = ANY(:ids)")
_BY_DIGEST = text(_SELECT + "WHERE sha256 = ANY(:digests) OR md5 = ANY(:digests) ORDER BY id DESC")


def add(connection: Connection, sequences: Sequence[ProteinSequence]) -> list[int]:
    """Store those that are new. Returns the id of each, in order."""
    distinct = {sequence.sha256: sequence for sequence in sequences}.values()
    digests = [sequence.sha256 for sequence in distinct]
    given = "unnest(%b::bytea[], %b::bytea[], %b::text[]) AS given (sha256, md5, residues)"
    columns = [digests, [s.md5 for s in distinct], [s.residues for s in distinct]]
    driver(connection).execute(INSERT_FROM.format(given=given), columns)
    query = text("SELECT sha256, id FROM sequences WHERE sha256 = ANY(:digests)")
    ids = {row.sha256: row.id for row in connection.execute(query, {"digests": digests})}
    return [ids[sequence.sha256] for sequence in sequences]


def by_ids(connection: Connection, ids: Sequence[int]) -> dict[int, StoredSequence]:
    return {row.id: StoredSequence(*row) for row in connection.execute(_BY_ID, {"ids": list(ids)})}


def by_digests(connection: Connection, digests: Sequence[bytes]) -> dict[bytes, StoredSequence]:
    """By SHA-256 or MD5. Of two sequences with one MD5, the first stored is found."""
    rows = connection.execute(_BY_DIGEST, {"digests": list(digests)})
    return {digest: StoredSequence(*row) for row in rows for digest in (row.sha256, row.md5)}


def residues(connection: Connection, ids: Collection[int]) -> dict[int, str]:
    query = text("SELECT id, residues FROM sequences WHERE id = ANY(:ids)")
    return {row.id: row.residues for row in connection.execute(query, {"ids": list(ids)})}
