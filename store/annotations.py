"""Annotations. A row keeps the GO id as given, so a new release resolves it afresh."""

from collections import defaultdict
from collections.abc import Collection, Sequence
from typing import TYPE_CHECKING, Any

from sqlalchemy import Connection, text

from protlore import evidence
from protlore.annotation import Annotation, Selection
from protlore.store.database import driver

if TYPE_CHECKING:
    pass

POSITIVE = f"NOT a.negated AND a.evidence IS DISTINCT FROM '{evidence.UNKNOWN}'"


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


def read(connection: Connection, protein_ids: Collection[int]) -> dict[int, list[Annotation]]:
    """The rows of each protein, in the order they were loaded."""
    query = f"""
        SELECT protein_id, {", ".join(Annotation._fields)} FROM annotations
        WHERE protein_id = ANY(%b::bigint[]) ORDER BY source_id, line, term_id
    """
    found = defaultdict(list)
    for protein_id, *row in driver(connection).execute(query, [list(protein_ids)], binary=True):
        found[protein_id].append(Annotation(*row))
    return found
