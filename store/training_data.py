"""The annotated proteins that a model learns from."""

from collections.abc import Collection
from typing import NamedTuple

from sqlalchemy import Connection, text

from protlore.store.annotations import POSITIVE

_QUERY = text(f"""
    SELECT p.accession, s.residues, labelled.term_ids
    FROM (
        SELECT protein_id, array_agg(DISTINCT term_id) AS term_ids FROM annotations a
        WHERE source_id = ANY(:sources) AND evidence = ANY(:evidence) AND {POSITIVE}
        GROUP BY protein_id
    ) labelled
    JOIN proteins p ON p.id = labelled.protein_id
    LEFT JOIN sequences s ON s.id = (
        SELECT r.sequence_id FROM protein_records r JOIN sources ON sources.id = r.source_id
        WHERE r.protein_id = p.id AND r.source_id = ANY(:sources) AND r.sequence_id IS NOT NULL
        ORDER BY sources.starter, sources.id DESC LIMIT 1)
    ORDER BY p.accession, p.id
""")


class LabelledProtein(NamedTuple):
    accession: str
    residues: str | None
    term_ids: list[int]


def labelled_proteins(
    connection: Connection, source_ids: Collection[int], evidence: Collection[str]
) -> list[LabelledProtein]:
    """Labels and sequences both come from these sources only."""
    parameters = {"sources": list(source_ids), "evidence": list(evidence)}
    return [LabelledProtein(*row) for row in connection.execute(_QUERY, parameters)]
