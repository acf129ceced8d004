"""Reads annotations. A row keeps the GO id as given, so a new release resolves it afresh."""

from collections import defaultdict
from collections.abc import Collection

from sqlalchemy import Connection

from protlore import evidence
from protlore.annotation import Annotation
from protlore.store.database import driver

POSITIVE = f"NOT a.negated AND a.evidence IS DISTINCT FROM '{evidence.UNKNOWN}'"


def of_proteins(
    connection: Connection, protein_ids: Collection[int]
) -> dict[int, list[Annotation]]:
    """The rows of each protein, in the order they were loaded."""
    query = f"""
        SELECT protein_id, {", ".join(Annotation._fields)} FROM annotations
        WHERE protein_id = ANY(%b::bigint[]) ORDER BY source_id, line, term_id
    """
    found = defaultdict(list)
    for protein_id, *row in driver(connection).execute(query, [list(protein_ids)], binary=True):
        found[protein_id].append(Annotation(*row))
    return found


def term_ids(connection: Connection, protein_ids: Collection[int]) -> dict[int, list[int]]:
    """The ids, as given, in each protein's positive annotations."""
    query = f"""
        SELECT protein_id, array_agg(DISTINCT term_id) FROM annotations a
        WHERE protein_id = ANY(%b::bigint[]) AND {POSITIVE} GROUP BY protein_id
    """
    return dict(driver(connection).execute(query, [list(protein_ids)], binary=True).fetchall())
