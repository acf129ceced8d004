"""Writes proteins. Several sources may describe one; the `proteins` row shows the best of them.

By the statistics, a source or proteome that is being loaded has no rows, and the planner would read
them all for each protein. `source_id + 0` and `_probe` keep it from those indexes.
"""

from collections.abc import Collection, Mapping, Sequence
from itertools import compress, repeat
from typing import NamedTuple

import orjson
from sqlalchemy import Connection, text

from protlore.sequence import ProteinSequence
from protlore.store import bulk, sequences
from protlore.store.database import driver

_FIELDS = "name", "gene", "taxon", "sequence_id", "locus"
_TYPES = dict.fromkeys(("accession", "uniprot", "name", "gene"), "text")
_TYPES |= dict.fromkeys(("taxon", "proteome_id", "source_id"), "int4")
_TYPES |= dict.fromkeys(("id", "protein_id", "sequence_id"), "int8")


class NewProtein(NamedTuple):
    accession: str
    uniprot: str | None
    name: str | None
    gene: str | None
    taxon: int | None
    sequence: ProteinSequence
    secondary: Sequence[str] = ()


def in_scope(proteome_id: int | None) -> str:
    """The SQL condition that the protein `p` is in this proteome, or in the reference."""
    return "p.proteome_id IS NULL" if proteome_id is None else f"p.proteome_id = {proteome_id:d}"


def add(
    connection: Connection, source_id: int, proteome_id: int | None, batch: Sequence[NewProtein]
) -> list[int]:
    """Store proteins with their sequences. Returns each one's row id."""
    accessions, uniprot, names, genes, taxa, own, secondary = zip(*batch, strict=True)
    columns = {"uniprot": uniprot, "name": names, "gene": genes, "taxon": taxa}
    columns["sequence_id"] = tuple(sequences.add(connection, own))
    ids = describe(connection, source_id, proteome_id, {"accession": accessions} | columns)
    if proteome_id is None and any(secondary):
        types = {"accession": "text", "protein_id": "int8", "source_id": "int4"}
        pairs = zip(ids, secondary, strict=True)
        rows = ((other, id_, source_id) for id_, others in pairs for other in set(others))
        bulk.copy_rows(connection, "secondary_accessions", types, rows)
    return ids


def describe(
    connection: Connection,
    source_id: int,
    proteome_id: int | None,
    columns: Mapping[str, Sequence[object]],
) -> list[int]:
    """Record what a source says of some proteins, and create the new ones. Returns their row ids.

    `columns` has `accession` and any other fields. What the source has said before stays.
    """
    query = f"""
        SELECT coalesce(known, nextval('proteins_id_seq')), known IS NULL, known IS NULL OR (
            SELECT true FROM protein_records
            WHERE protein_id = known AND source_id + 0 = {source_id:d}) IS NULL
        FROM (
            SELECT (SELECT id {_probe("given", proteome_id)}) AS known
            FROM json_array_elements_text(%s) given OFFSET 0) found
    """
    accessions = orjson.dumps(columns["accession"]).decode()
    found = driver(connection).execute(query, [accessions], binary=True).fetchall()
    ids, is_new, is_unrecorded = zip(*found, strict=True)
    recorded = {name: cells for name, cells in columns.items() if name in _FIELDS}
    for table, chosen, own in (
        ("proteins", is_new, {"id": ids, "proteome_id": repeat(proteome_id), **columns}),
        (
            "protein_records",
            is_unrecorded,
            {"protein_id": ids, "source_id": repeat(source_id), **recorded},
        ),
    ):
        rows = compress(zip(*own.values(), strict=False), chosen)
        bulk.copy_rows(connection, table, {name: _TYPES[name] for name in own}, rows)
    return list(ids)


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
            WHERE r.protein_id = given.id AND r.source_id + 0 = %s RETURNING given.*
        )
        UPDATE proteins p SET locus = tied.locus FROM tied WHERE p.id = tied.id
    """
    driver(connection).execute(statement, [list(loci), list(loci.values()), source_id])


def settle(connection: Connection, source_id: int) -> None:
    """After a source has described its proteins, show the best that is now known of each."""
    bulk.analyze(
        connection,
        "protein_records (protein_id, source_id)",
        "proteins",
        "scans (protein_id, source_id)",
    )
    others = "SELECT min(source_id) < max(source_id) FROM protein_records"
    if connection.scalar(text(others)):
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
        SELECT given FROM unnest(%b::text[]) given
        WHERE (SELECT sequence_id {_probe("given", proteome_id)}) IS NOT NULL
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


def _probe(accession: str, proteome_id: int | None) -> str:
    scope = f"coalesce(p.proteome_id, 0) = {proteome_id or 0:d}"
    return f'FROM proteins p WHERE p.accession = {accession} COLLATE "C" AND {scope}'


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
