"""Writes proteins. Several sources may describe one; the `proteins` row shows the best of them."""

from collections.abc import Iterable
from typing import NamedTuple

from sqlalchemy import Connection, text

from protlore.sequence import ProteinSequence
from protlore.store import bulk, sequences


class NewProtein(NamedTuple):
    accession: str
    uniprot: str | None
    name: str | None
    gene: str | None
    taxon: int | None
    sequence: ProteinSequence


def in_scope(proteome_id: int | None) -> str:
    """The SQL condition that the protein `p` is in this proteome, or in the reference."""
    return "p.proteome_id IS NULL" if proteome_id is None else f"p.proteome_id = {proteome_id:d}"


def load(
    connection: Connection, source_id: int, proteome_id: int | None, proteins: Iterable[NewProtein]
) -> None:
    types = {"position": "int8", "accession": "text", "uniprot": "text", "name": "text"}
    types |= {
        "gene": "text",
        "taxon": "int4",
        "sha256": "bytea",
        "md5": "bytea",
        "residues": "text",
    }
    columns = ", ".join(f"{name} {type_}" for name, type_ in types.items())
    connection.execute(text(f"CREATE TEMP TABLE given ({columns})"))
    connection.execute(text("ALTER TABLE given ALTER residues SET STORAGE EXTERNAL"))
    rows = (
        (position, *fields, sequence.sha256, sequence.md5, sequence.residues)
        for position, (*fields, sequence) in enumerate(proteins)
    )
    bulk.copy_rows(connection, "given", types, rows)
    connection.execute(text(sequences.INSERT_FROM.format(given="given")))
    described = """
        SELECT position, accession, uniprot, name, gene, taxon, s.id AS sequence_id
        FROM given JOIN sequences s USING (sha256)
    """
    describe(connection, source_id, proteome_id, described)
    connection.execute(text("DROP TABLE given"))


def describe(connection: Connection, source_id: int, proteome_id: int | None, query: str) -> None:
    """Record what a source says about its proteins, and create those that are new.

    `query` gives position, accession, uniprot, name, gene, taxon and sequence_id, a row a protein.
    """
    connection.execute(text(f"CREATE TEMP TABLE described AS {query}"))
    bulk.analyze(connection, "described")
    same = f'p.accession = d.accession COLLATE "C" AND {in_scope(proteome_id)}'
    statement = f"""
        WITH created AS (
            INSERT INTO proteins (proteome_id, accession, uniprot, name, gene, taxon, sequence_id)
            SELECT CAST(:proteome AS int), accession, uniprot, name, gene, taxon, sequence_id
            FROM described d WHERE NOT EXISTS (SELECT FROM proteins p WHERE {same})
            ORDER BY position
            RETURNING id, name, gene, taxon, sequence_id
        )
        INSERT INTO protein_records (source_id, protein_id, name, gene, taxon, sequence_id)
        SELECT :source, * FROM created
        UNION ALL
        SELECT :source, p.id, d.name, d.gene, d.taxon, d.sequence_id
        FROM described d JOIN proteins p ON {same}
    """
    connection.execute(text(statement), {"source": source_id, "proteome": proteome_id})
    bulk.analyze(connection, "protein_records (protein_id, source_id)", "proteins")
    _choose_best(connection, source_id, leaving=False)
    connection.execute(text("DROP TABLE described"))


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
    fields = ("name", "gene", "taxon", "sequence_id")
    best = ", ".join(
        f"(array_agg(r.{field} ORDER BY s.starter, r.sequence_id IS NULL, s.id DESC)"
        f" FILTER (WHERE r.{field} IS NOT NULL))[1] AS {field}"
        for field in fields
    )
    old, new = (", ".join(f"{table}.{field}" for field in fields) for table in ("p", "best"))
    statement = f"""
        UPDATE proteins p SET ({", ".join(fields)}) = ({new})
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
