"""Reads all proteins of a proteome, or of the reference, into memory."""

from collections.abc import Sequence

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from sqlalchemy import Connection

from protlore.population import Matches, Population
from protlore.roster import Roster
from protlore.store import protein_lookup, taxa
from protlore.store.database import driver
from protlore.store.proteins import in_scope
from protlore.store.release import Release

_TEXTS = "accession", "uniprot", "gene", "locus"
_SCHEMA = pa.schema(
    {"id": pa.uint32(), "name_length": pa.int16()} | dict.fromkeys(_TEXTS, pa.string())
)
_SPAN = 250_000
"""Row ids per statement, which keeps each far below the time limit."""


def read(connection: Connection, release: Release, proteome_id: int | None) -> Roster:
    """For `Release.cached`. Each column comes as one value, which is far quicker than rows."""
    scope = f"FROM proteins p WHERE {in_scope(proteome_id)}"
    # No text can hold a NUL, so it parts them.
    texts = (rf"string_agg(textsend(coalesce({name}, '')), '\x00')" for name in _TEXTS)
    query = f"""
        SELECT string_agg(int8send(id), ''),
            string_agg(int4send(least(coalesce(octet_length(name), 0), 4095)), ''),
            {", ".join(texts)}
        {scope} AND id >= %s AND id < %s HAVING count(*) > 0
    """
    ((first, last),) = driver(connection).execute(f"SELECT min(id), max(id) {scope}")
    tables = [_SCHEMA.empty_table()]
    for start in range(first, last + 1, _SPAN) if last else ():
        span = driver(connection).execute(query, [start, start + _SPAN], binary=True)
        for ids, lengths, *joined in span:
            numbers = (
                np.frombuffer(ids, ">i8").astype(int),
                np.frombuffer(lengths, ">i4").astype(int),
            )
            split = (pc.split_pattern(pa.array([own]), b"\0").flatten() for own in joined)
            tables.append(pa.table([*numbers, *split], _SCHEMA.names).cast(_SCHEMA))
    return Roster.of(pa.concat_tables(tables))


def population(
    connection: Connection, release: Release, proteome_id: int | None, taxon: int | None
) -> Population:
    """Of a proteome or the reference, all proteins or those of a taxon. For `Release.cached`."""
    roster = release.cached(connection, read, proteome_id)
    if taxon is None:
        return roster.everyone
    return roster.among(release.cached(connection, taxa.proteins_under, taxon))


def match(
    connection: Connection,
    release: Release,
    given: Sequence[str],
    proteome_id: int | None,
    within: Population,
) -> Matches:
    """Takes each text as a protein's id, or else as a gene's symbol or id."""
    texts = list(dict.fromkeys(text.strip() for text in given if text.strip()))
    by_id = protein_lookup.matching(connection, texts, proteome_id)
    found = {text: [row.id for row in rows] for text, rows in by_id.items()}
    if others := [text for text in texts if text not in found]:
        found |= release.cached(connection, read, proteome_id).named(others)
    return within.match({text: found.get(text, []) for text in texts})
