"""Reads all proteins of a proteome, or of the reference, into memory."""

from collections.abc import Sequence

import pyarrow as pa
from pyarrow import csv
from sqlalchemy import Connection

from protlore.population import Matches, Population
from protlore.postings import ProteinIds
from protlore.roster import Roster
from protlore.store import postings, protein_lookup, taxa
from protlore.store.database import driver
from protlore.store.proteins import in_scope
from protlore.store.release import Release

_TEXTS = "accession", "uniprot", "gene", "locus"
_SCHEMA = pa.schema(
    {"id": pa.int64(), "name_length": pa.int16()} | dict.fromkeys(_TEXTS, pa.string())
)
_SPAN = 250_000
"""Row ids per statement, which keeps each far below the time limit."""


def read(connection: Connection, release: Release, proteome_id: int | None) -> Roster:
    """For `Release.cached`."""
    texts = ", ".join(rf"translate(coalesce({name}, ''), E'\t\n\r', '   ')" for name in _TEXTS)
    line = rf"concat_ws(E'\t', id, least(coalesce(length(name), 0), 4095), {texts})"
    scope = f"FROM proteins p WHERE {in_scope(proteome_id)}"
    query = (
        rf"SELECT convert_to(string_agg({line}, E'\n'), 'UTF8') {scope} AND id >= %s AND id < %s"
    )
    ((first, last),) = driver(connection).execute(f"SELECT min(id), max(id) {scope}")
    tables = [_SCHEMA.empty_table()]
    for start in range(first, last + 1, _SPAN) if last else ():
        ((lines,),) = driver(connection).execute(query, [start, start + _SPAN], binary=True)
        if lines:
            tables.append(
                csv.read_csv(
                    pa.BufferReader(lines + b"\n"),
                    csv.ReadOptions(column_names=_SCHEMA.names, block_size=len(lines) + 1),
                    csv.ParseOptions(delimiter="\t", quote_char=False),
                    csv.ConvertOptions(column_types=_SCHEMA),
                )
            )
    return Roster.of(pa.concat_tables(tables))


def in_taxon(connection: Connection, release: Release, taxon: int) -> ProteinIds:
    """Of the whole store, the proteins of a taxon and its descendants."""
    lists = release.cached(connection, postings.read, "taxa")
    return lists.in_taxa(release.cached(connection, taxa.under, taxon))


def population(
    connection: Connection, release: Release, proteome_id: int | None, taxon: int | None
) -> Population:
    """Of a proteome or the reference, all proteins or those of a taxon. For `Release.cached`."""
    roster = release.cached(connection, read, proteome_id)
    return roster.everyone if taxon is None else roster.among(in_taxon(connection, release, taxon))


def match(
    connection: Connection,
    release: Release,
    given: Sequence[str],
    proteome_id: int | None,
    within: Population,
) -> Matches:
    """Takes each text as a protein's id, or else as a gene's symbol or id."""
    texts = list(dict.fromkeys(text.strip() for text in given if text.strip()))
    by_id = protein_lookup.by_ids(connection, texts, proteome_id)
    found = {text: [row.id] for text, row in by_id.items() if row}
    if others := [text for text in texts if text not in found]:
        found |= release.cached(connection, read, proteome_id).named(others)
    return within.match({text: found.get(text, []) for text in texts})
