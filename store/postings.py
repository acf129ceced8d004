"""The store's indexes from terms, taxa and words to proteins."""

import pyarrow as pa
from sqlalchemy import Connection, text

from protlore.postings import SCHEMAS, Index, Postings
from protlore.store.annotations import POSITIVE
from protlore.store.release import Release

_QUERIES = {
    "terms": f"""SELECT term_id, coalesce(evidence, '') AS evidence,
        array_agg(DISTINCT protein_id) AS proteins
        FROM annotations a WHERE {POSITIVE} GROUP BY 1, 2""",
    "taxa": """SELECT taxon, array_agg(protein_id) AS proteins FROM protein_records
        WHERE taxon IS NOT NULL GROUP BY 1""",
    "words": """SELECT word, array_agg(protein_id) AS proteins FROM protein_records,
        regexp_split_to_table(lower(concat(name, ' ', gene)), '[^[:alnum:]]+') word GROUP BY 1""",
}


def read(connection: Connection, release: Release, index: Index) -> Postings:
    """For `Release.cached`."""
    rows = [row._asdict() for row in connection.execute(text(_QUERIES[index]))]
    return Postings(index, [pa.Table.from_pylist(rows, SCHEMAS[index])])
