"""Writes annotations."""

from collections.abc import Iterable
from typing import TYPE_CHECKING

from sqlalchemy import Connection, text

from protlore.store import bulk, proteins
from protlore.store.tables import annotations

if TYPE_CHECKING:
    import pyarrow as pa


def load(
    connection: Connection, source_id: int, proteome_id: int | None, blocks: Iterable["pa.Table"]
) -> tuple[int, int]:
    """Returns the number of rows stored, and of those that repeated an earlier one."""
    columns = [c.name for c in annotations.c if c.name not in ("protein_id", "source_id")]
    connection.execute(
        text(f"""
            CREATE TEMP TABLE given AS
            SELECT symbol AS protein, term_id AS live_term_id, {", ".join(columns)}
            FROM annotations WITH NO DATA
        """)
    )
    read = 0
    for block in blocks:
        bulk.copy_table(connection, "given", block)
        read += len(block)
    described = """
        SELECT DISTINCT ON (protein) line AS position, protein AS accession, NULL AS uniprot,
            name, symbol AS gene, taxon, CAST(NULL AS bigint) AS sequence_id
        FROM given ORDER BY protein, product_form IS NOT NULL, line
    """
    proteins.describe(connection, source_id, proteome_id, described)
    fields = [f"g.{name}" for name in columns if name not in ("line", "term_id")]
    identity = ", ".join(["p.id", "g.live_term_id", *fields])
    statement = f"""
        INSERT INTO annotations (protein_id, source_id, {", ".join(columns)})
        SELECT DISTINCT ON ({identity}) p.id, :source, {", ".join(f"g.{c}" for c in columns)}
        FROM given g JOIN proteins p ON p.accession = g.protein AND {proteins.in_scope(proteome_id)}
        ORDER BY {identity}, g.line
    """
    stored = connection.execute(text(statement), {"source": source_id}).rowcount
    connection.execute(text("DROP TABLE given"))
    bulk.analyze(connection, "annotations (protein_id, source_id, term_id, evidence, negated)")
    return stored, read - stored


def count_proteins(connection: Connection, source_id: int) -> tuple[int, int]:
    """How many proteins a source names, and how many of them have a sequence."""
    query = text("""
        SELECT count(*), count(p.sequence_id)
        FROM protein_records r JOIN proteins p ON p.id = r.protein_id WHERE r.source_id = :source
    """)
    total, with_sequence = connection.execute(query, {"source": source_id}).one()
    return total, with_sequence
