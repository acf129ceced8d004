"""Many rows in and out, and the statistics that the planner needs afterwards."""

import uuid
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import TYPE_CHECKING, Any

from sqlalchemy import Connection, text

from protlore.store.database import driver

if TYPE_CHECKING:
    import pyarrow as pa

_CHUNK_BYTES = 4 * 2**20
_STREAMED_ROWS = 5000


def copy_rows(
    connection: Connection, table: str, types: Mapping[str, str], rows: Iterable[Sequence[object]]
) -> None:
    """`types` gives each column's PostgreSQL type, in the order of the rows."""
    statement = f"COPY {table} ({', '.join(types)}) FROM STDIN (FORMAT binary)"
    with driver(connection).cursor() as cursor, cursor.copy(statement) as copy:
        copy.set_types(list(types.values()))
        for row in rows:
            copy.write_row(row)


def chunks(data: bytes) -> Iterator[tuple[int, bytes]]:
    """Numbered pieces of a value that may be too large for one row."""
    starts = range(0, len(data), _CHUNK_BYTES)
    return enumerate(data[start : start + _CHUNK_BYTES] for start in starts)


def joined_chunks(connection: Connection, table: str, column: str, key: object) -> bytes:
    """The value that `chunks` divided, from the rows with this key."""
    query = f"SELECT data FROM {table} WHERE {column} = %s ORDER BY chunk"
    return b"".join(data for (data,) in driver(connection).execute(query, [key], binary=True))


def streamed(connection: Connection, query: str, parameters: Mapping[str, object]) -> Iterator[Any]:
    """The rows of a query with psycopg's placeholders, a few thousand in memory at a time."""
    connection.execute(text("SET LOCAL cursor_tuple_fraction = 1"))
    with driver(connection).cursor(f"rows_{uuid.uuid4().hex}", binary=True) as cursor:
        cursor.execute(query, parameters)
        while rows := cursor.fetchmany(_STREAMED_ROWS):
            yield from rows


def copy_table(connection: Connection, table: str, rows: "pa.Table") -> None:
    """Columns are matched by name, and an empty string becomes NULL."""
    import pyarrow as pa
    import pyarrow.csv

    sink = pa.BufferOutputStream()
    pyarrow.csv.write_csv(rows, sink, pyarrow.csv.WriteOptions(include_header=False))
    columns = ", ".join(rows.column_names)
    statement = f"COPY {table} ({columns}) FROM STDIN (FORMAT csv, FORCE_NULL ({columns}))"
    with driver(connection).cursor() as cursor, cursor.copy(statement) as copy:
        copy.write(memoryview(sink.getvalue()))


def analyze(connection: Connection, *tables: str) -> None:
    connection.execute(text(f"ANALYZE {', '.join(tables)}"))
