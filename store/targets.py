"""Queries as the store keeps them: a sequence's row, and the digest of its evidence."""

from collections.abc import Collection, Sequence

from sqlalchemy import Connection

from protlore.methods import Recipe, Target
from protlore.store import sequences
from protlore.store.database import driver
from protlore.supplied import NOTHING, Query, Supplied


def add(
    connection: Connection, given: Sequence[tuple[int, Supplied]], recipe: Recipe
) -> list[Target]:
    """From sequence ids and what came with each. Only what the recipe uses is kept."""
    used = [supplied.used_by(recipe) for _, supplied in given]
    digests = [supplied.digest() for supplied in used]
    distinct = dict(sorted(zip(digests, used, strict=True), key=lambda pair: pair[0]))
    distinct.pop(b"", None)
    if distinct:
        driver(connection).execute(
            "INSERT INTO supplied SELECT * FROM unnest(%b::bytea[], %b::bytea[]) "
            "ON CONFLICT (digest) DO UPDATE SET given_on = DEFAULT "
            "WHERE supplied.given_on < current_date",
            [list(distinct), [supplied.pack() for supplied in distinct.values()]],
        )
    return [Target(id_, digest) for (id_, _), digest in zip(given, digests, strict=True)]


def queries(connection: Connection, targets: Collection[Target]) -> list[Query]:
    residues = sequences.residues(connection, {target.sequence_id for target in targets})
    supplied = {b"": NOTHING}
    if digests := [target.evidence for target in targets if target.evidence]:
        query = "SELECT digest, packed FROM supplied WHERE digest = ANY(%b::bytea[])"
        rows = driver(connection).execute(query, [digests], binary=True)
        supplied |= {digest: Supplied.unpack(packed) for digest, packed in rows}
    return [Query(residues[sequence_id], supplied[evidence]) for sequence_id, evidence in targets]


def sweep(connection: Connection) -> None:
    """Delete the evidence that no job or prediction refers to.

    What was given in the last week stays, since a command may still be predicting with it.
    """
    statement = """
        DELETE FROM supplied WHERE digest IN (
            SELECT digest FROM supplied s WHERE given_on < current_date - 7
            AND NOT EXISTS (SELECT FROM predictions WHERE evidence = s.digest AND evidence <> '')
            AND NOT EXISTS (SELECT FROM job_records WHERE evidence = s.digest AND evidence <> '')
            FOR UPDATE SKIP LOCKED)
    """
    driver(connection).execute(statement)
