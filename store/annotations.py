"""Annotations. A row keeps the GO id as given, so a new release resolves it afresh."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING, Any

from sqlalchemy import Connection, text

from protlore import evidence
from protlore.annotation import Annotation, Selection
from protlore.store import bulk, proteins
from protlore.store.tables import annotations

if TYPE_CHECKING:
    import pyarrow as pa

POSITIVE = f"NOT a.negated AND a.evidence IS DISTINCT FROM '{evidence.UNKNOWN}'"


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


def selected(selection: Selection) -> tuple[str, dict[str, Any]]:
    """The SQL condition that the annotation `a` is in the selection, and its parameters."""
    conditions = ["true"]
    parameters: dict[str, Any] = {}
    if selection.evidence is not None:
        conditions.append("a.evidence = ANY(:evidence)")
        parameters["evidence"] = sorted(selection.evidence)
    if selection.experimental is not None:
        conditions.append("coalesce(a.evidence = ANY(:codes), false) = :experimental")
        parameters |= {
            "codes": sorted(evidence.EXPERIMENTAL),
            "experimental": selection.experimental,
        }
    if selection.taxon is not None:
        # A plain table has no taxon column, so its rows take their protein's.
        conditions.append(
            "coalesce(a.taxon, (SELECT taxon FROM proteins WHERE id = a.protein_id)) = :taxon"
        )
        parameters["taxon"] = selection.taxon
    return " AND ".join(conditions), parameters


def of_proteins(
    connection: Connection, protein_ids: Sequence[int], selection: Selection
) -> dict[int, list[Annotation]]:
    """The rows of each protein, in the order they were loaded."""
    condition, parameters = selected(selection)
    query = f"""
        SELECT protein_id, {", ".join(Annotation._fields)} FROM annotations a
        WHERE protein_id = ANY(:ids) AND {condition} ORDER BY source_id, line
    """
    found = defaultdict(list)
    for protein_id, *row in connection.execute(
        text(query), parameters | {"ids": list(protein_ids)}
    ):
        found[protein_id].append(Annotation(*row))
    return found


def term_ids(
    connection: Connection, protein_ids: Sequence[int], selection: Selection
) -> dict[int, list[int]]:
    """The ids, as given, in each protein's positive annotations."""
    condition, parameters = selected(selection)
    query = f"""
        SELECT protein_id, array_agg(DISTINCT term_id) AS ids FROM annotations a
        WHERE protein_id = ANY(:ids) AND {POSITIVE} AND {condition} GROUP BY protein_id
    """
    rows = connection.execute(text(query), parameters | {"ids": list(protein_ids)})
    return {row.protein_id: row.ids for row in rows}
