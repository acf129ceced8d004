"""Reads proteins: by id, by proteome, and by term."""

from collections.abc import Sequence
from typing import Any, NamedTuple

from sqlalchemy import Connection, text

from protlore.features import Scan
from protlore.identifiers import finder, reference_id
from protlore.store.proteins import in_scope
from protlore.supplied import Supplied


class Protein(NamedTuple):
    id: int
    accession: str
    uniprot: str | None
    name: str | None
    gene: str | None
    taxon: int | None
    sequence_id: int | None
    locus: str | None
    proteome: str | None

    def supplied(self, scan: Scan | None) -> Supplied:
        """What goes with its sequence into a prediction, given its loaded features."""
        return Supplied(scan, accession=None if self.proteome else self.accession)


_COLUMNS = """
    p.id, p.accession, p.uniprot, p.name, p.gene, p.taxon, p.sequence_id, p.locus,
    (SELECT name FROM proteomes WHERE id = p.proteome_id)
"""


def by_ids(
    connection: Connection, ids: Sequence[str], proteome_id: int | None
) -> dict[str, Protein | None]:
    query = f"""
        SELECT {_COLUMNS} FROM proteins p
        WHERE {in_scope(proteome_id)} AND (p.accession = ANY(:ids) OR p.uniprot = ANY(:ids))
        ORDER BY p.id
    """
    rows = connection.execute(text(query), {"ids": list({*ids, *map(reference_id, ids)})})
    find = finder([Protein(*row) for row in rows])
    return {given: find(given) for given in ids}


def in_proteome(
    connection: Connection, proteome_id: int, after: int = 0, limit: int | None = None
) -> tuple[int, list[Protein]]:
    """The total, and the proteins whose row id is above `after`, in the order of their file."""
    matched = f"SELECT p.id FROM proteins p WHERE {in_scope(proteome_id)}"
    return _page(connection, matched, {}, after, limit)


def among(
    connection: Connection, row_ids: list[int], after: int, limit: int
) -> tuple[int, list[Protein]]:
    """Likewise, of those with these row ids that the store still has."""
    matched = "SELECT id FROM proteins WHERE id = ANY(CAST(:ids AS bigint[]))"
    return _page(connection, matched, {"ids": _literal(row_ids)}, after, limit)


def _literal(numbers: list[int]) -> str:
    """psycopg would convert a list item by item."""
    return f"{{{','.join(map(str, numbers))}}}"


def _page(
    connection: Connection, matched: str, parameters: dict[str, Any], after: int, limit: int | None
) -> tuple[int, list[Protein]]:
    query = f"""
        WITH matched AS MATERIALIZED ({matched})
        SELECT total, {_COLUMNS} FROM (SELECT count(*) AS total FROM matched) counted
        LEFT JOIN proteins p ON p.id = ANY(ARRAY(
            SELECT id FROM matched WHERE id > :after ORDER BY id LIMIT :limit))
        ORDER BY p.id
    """
    rows = connection.execute(text(query), parameters | {"after": after, "limit": limit}).all()
    return rows[0].total, [Protein(*row[1:]) for row in rows if row.id is not None]
