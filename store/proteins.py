"""Writes proteins. Several sources may describe one; the `proteins` row shows the best of them."""

from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
import orjson
from numpy.typing import NDArray
from sqlalchemy import Connection, text

from protlore.features import Feature
from protlore.sequence import ProteinSequence
from protlore.store import bulk, sequences
from protlore.store.database import driver

if TYPE_CHECKING:
    import pyarrow as pa

_FIELDS = "name", "gene", "taxon", "sequence_id", "locus"
_STAGED = {"position": "int8", "accession": "text", "uniprot": "text", "name": "text"}
_STAGED |= {"gene": "text", "taxon": "int4", "secondary": "text", "features": "text"}
_STAGED |= {"sha256": "bytea", "md5": "bytea", "residues": "text"}


class NewProtein(NamedTuple):
    accession: str
    uniprot: str | None
    name: str | None
    gene: str | None
    taxon: int | None
    sequence: ProteinSequence
    secondary: Sequence[str] = ()
    features: Sequence[Feature] = ()


def in_scope(proteome_id: int | None) -> str:
    """The SQL condition that the protein `p` is in this proteome, or in the reference."""
    return "p.proteome_id IS NULL" if proteome_id is None else f"p.proteome_id = {proteome_id:d}"


@contextmanager
def loading(
    connection: Connection, source_id: int, proteome_id: int | None, proteins: Iterable[NewProtein]
) -> Iterator[str]:
    """Store proteins with their sequences. Inside the block, a FROM clause joins each, as `p`, to
    what was `given` for it."""
    columns = ", ".join(f"{name} {type_}" for name, type_ in _STAGED.items())
    connection.execute(text(f"CREATE TEMP TABLE given ({columns})"))
    connection.execute(text("ALTER TABLE given ALTER residues SET STORAGE EXTERNAL"))
    rows = (
        (
            position,
            *fields,
            " ".join(secondary) or None,
            orjson.dumps(features, default=list).decode() if features else None,
            sequence.sha256,
            sequence.md5,
            sequence.residues,
        )
        for position, (*fields, sequence, secondary, features) in enumerate(proteins)
    )
    bulk.copy_rows(connection, "given", _STAGED, rows)
    bulk.analyze(connection, "given (accession, sha256, secondary, features)")
    connection.execute(text(sequences.INSERT_FROM.format(given="given")))
    described = """
        SELECT accession, uniprot, name, gene, taxon, s.id AS sequence_id
        FROM given JOIN sequences s USING (sha256) ORDER BY position
    """
    driver(connection).execute(_describing(source_id, proteome_id, described) + "SELECT")
    joined = f"""
        FROM given JOIN proteins p
        ON p.accession = given.accession COLLATE "C" AND {in_scope(proteome_id)}
    """
    if proteome_id is None:
        statement = f"""
            INSERT INTO secondary_accessions (accession, protein_id, source_id)
            SELECT DISTINCT string_to_table(secondary, ' '), p.id, :source {joined}
            WHERE secondary IS NOT NULL
        """
        connection.execute(text(statement), {"source": source_id})
    yield joined
    connection.execute(text("DROP TABLE given"))


def describe_batch(
    connection: Connection, source_id: int, proteome_id: int | None, batch: "pa.Table"
) -> NDArray[np.int64]:
    """From accession, name, gene and taxon. Returns each protein's row id."""
    described = """
        SELECT accession, NULL AS uniprot, nullif(name, '') AS name, nullif(gene, '') AS gene,
            taxon, CAST(NULL AS bigint) AS sequence_id
        FROM unnest(%b::text[], %b::text[], %b::text[], %b::int[]) _ (accession, name, gene, taxon)
    """
    statement = _describing(source_id, proteome_id, described) + "SELECT id FROM described"
    columns = [column.to_pylist() for column in batch.columns]
    return np.array(driver(connection).execute(statement, columns, binary=True).fetchall())[:, 0]


def _describing(source_id: int, proteome_id: int | None, query: str) -> str:
    """A WITH clause that creates the proteins that are new, and records what the source says.

    `query` has a row a protein. What the source has said of one before stays.
    """
    fields = "name, gene, taxon, sequence_id"
    return f"""
        WITH found AS MATERIALIZED (
            SELECT d.*, (
                SELECT id FROM proteins p
                WHERE p.accession = d.accession COLLATE "C" AND {in_scope(proteome_id)}) AS known
            FROM ({query}) d
        ), described AS (
            SELECT coalesce(known, nextval('proteins_id_seq')) AS id, * FROM found
        ), created AS (
            INSERT INTO proteins (id, proteome_id, accession, uniprot, {fields})
            SELECT id, {proteome_id or "NULL"}, accession, uniprot, {fields}
            FROM described WHERE known IS NULL
        ), recorded AS (
            INSERT INTO protein_records (source_id, protein_id, {fields})
            SELECT {source_id:d}, id, {fields} FROM described d
            WHERE known IS NULL OR (
                SELECT true FROM protein_records
                WHERE protein_id = d.id AND source_id = {source_id:d}) IS NULL
        )
    """


def of_source(connection: Connection, source_id: int) -> dict[str, int]:
    """The row id of each protein that a source describes, by accession."""
    query = """
        SELECT accession, id FROM protein_records r JOIN proteins p ON p.id = r.protein_id
        WHERE r.source_id = %s
    """
    return dict(driver(connection).execute(query, [source_id], binary=True).fetchall())


def set_loci(connection: Connection, source_id: int, loci: Mapping[int, str]) -> None:
    """Tie a source's proteins, by row id, to genes."""
    statement = """
        WITH tied AS (
            UPDATE protein_records r SET locus = given.locus
            FROM unnest(%b::bigint[], %b::text[]) given (id, locus)
            WHERE r.protein_id = given.id AND r.source_id = %s RETURNING given.*
        )
        UPDATE proteins p SET locus = tied.locus FROM tied WHERE p.id = tied.id
    """
    driver(connection).execute(statement, [list(loci), list(loci.values()), source_id])


def settle(connection: Connection, source_id: int) -> None:
    """After a source has described its proteins, show the best that is now known of each."""
    bulk.analyze(connection, "protein_records (protein_id, source_id)", "proteins")
    _choose_best(connection, source_id, leaving=False)


def count(connection: Connection, source_id: int) -> tuple[int, int]:
    """How many proteins a source names, and how many of them have a sequence."""
    query = text("""
        SELECT count(*), count(p.sequence_id)
        FROM protein_records r JOIN proteins p ON p.id = r.protein_id WHERE r.source_id = :source
    """)
    total, with_sequence = connection.execute(query, {"source": source_id}).one()
    return total, with_sequence


def changes(connection: Connection, earlier: int, later: int) -> tuple[int, int, int]:
    """Between two sources: the proteins that are new, gone, and with another sequence."""
    query = text("""
        SELECT count(*) - count(a.protein_id), count(*) - count(b.protein_id),
            count(*) FILTER (WHERE a.sequence_id <> b.sequence_id)
        FROM (SELECT * FROM protein_records WHERE source_id = :earlier) a
        FULL JOIN (SELECT * FROM protein_records WHERE source_id = :later) b USING (protein_id)
    """)
    new, gone, changed = connection.execute(query, {"earlier": earlier, "later": later}).one()
    return new, gone, changed


def with_sequence(
    connection: Connection, ids: Collection[str], proteome_id: int | None
) -> set[str]:
    """Those of the ids, spelt as stored, whose protein has a sequence."""
    query = f"""
        SELECT given FROM unnest(%b::text[]) given WHERE (
            SELECT sequence_id FROM proteins p
            WHERE p.accession = given COLLATE "C" AND {in_scope(proteome_id)}) IS NOT NULL
    """
    return {given for (given,) in driver(connection).execute(query, [list(ids)], binary=True)}


def hold(connection: Connection, source_id: int, query: str) -> None:
    """Keep the proteins whose row ids `query` gives for as long as this source is loaded."""
    statement = f"""
        INSERT INTO protein_records (protein_id, source_id)
        SELECT *, :source FROM ({query}) held ON CONFLICT DO NOTHING
    """
    connection.execute(text(statement), {"source": source_id})


def forget_source(connection: Connection, source_id: int) -> None:
    """Delete a source's records, and the proteins that no other source describes."""
    _choose_best(connection, source_id, leaving=True)
    statement = """
        WITH gone AS (DELETE FROM protein_records WHERE source_id = :source RETURNING protein_id)
        DELETE FROM proteins p USING gone WHERE p.id = gone.protein_id AND NOT EXISTS (
            SELECT FROM protein_records r WHERE r.protein_id = p.id AND r.source_id <> :source)
    """
    connection.execute(text(statement), {"source": source_id})


def _choose_best(connection: Connection, source_id: int, *, leaving: bool) -> None:
    """Field by field: a user's file before the starter, FASTA before GAF, newer before older."""
    best = ", ".join(
        f"(array_agg(r.{field} ORDER BY s.starter, r.sequence_id IS NULL, s.id DESC)"
        f" FILTER (WHERE r.{field} IS NOT NULL))[1] AS {field}"
        for field in _FIELDS
    )
    old, new = (", ".join(f"{table}.{field}" for field in _FIELDS) for table in ("p", "best"))
    statement = f"""
        UPDATE proteins p SET ({", ".join(_FIELDS)}) = ({new})
        FROM (
            SELECT r.protein_id, {best}
            FROM protein_records r JOIN sources s ON s.id = r.source_id
            WHERE r.protein_id IN (
                SELECT protein_id FROM protein_records mine WHERE source_id = :source AND EXISTS (
                    SELECT FROM protein_records other
                    WHERE other.protein_id = mine.protein_id AND other.source_id <> :source))
              AND NOT (:leaving AND r.source_id = :source)
            GROUP BY r.protein_id
        ) best
        WHERE p.id = best.protein_id AND ({old}) IS DISTINCT FROM ({new})
    """
    connection.execute(text(statement), {"source": source_id, "leaving": leaving})
