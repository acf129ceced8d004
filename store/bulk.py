"""COPY, and the statistics that the planner needs after it."""

from collections.abc import Iterable, Mapping, Sequence
from typing import TYPE_CHECKING

from sqlalchemy import Connection, text

from protlore.store.database import driver

if TYPE_CHECKING:
    import pyarrow as pa


def copy_rows(
    connection: Connection, table: str, types: Mapping[str, str], rows: Iterable[Sequence[object]]
) -> None:
    """`types` gives each column's PostgreSQL type, in the order of the rows."""
    statement = f"COPY {table} ({', '.join(types)}) FROM STDIN (FORMAT binary)"
    with driver(connection).cursor() as cursor, cursor.copy(statement) as copy:
        copy.set_types(list(types.values()))
        for row in rows:
            copy.write_row(row)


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
