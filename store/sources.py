"""Sources: one per loaded file."""

import datetime
from enum import StrEnum
from typing import Any, NamedTuple

from sqlalchemy import Connection, delete, insert, select, update

from protlore.errors import ConflictError, InputError, NotFoundError
from protlore.report import Report
from protlore.store import locks, proteins, proteomes
from protlore.store import tables as t


class Kind(StrEnum):
    ONTOLOGY = "ontology"
    ANNOTATIONS = "annotations"
    PROTEINS = "proteins"


class Source(NamedTuple):
    id: int
    name: str
    proteome_id: int | None
    kind: str
    sha256: str
    options: dict[str, Any]
    starter: bool
    release: str | None
    counts: dict[str, int]
    loaded_at: datetime.datetime
    proteome: str | None

    @property
    def label(self) -> str:
        return f"{self.proteome}/{self.name}" if self.proteome else self.name


def list_all(connection: Connection) -> list[Source]:
    query = select(t.sources, t.proteomes.c.name).outerjoin(t.proteomes).order_by(t.sources.c.id)
    return [Source(*row) for row in connection.execute(query)]


def find(connection: Connection, name: str) -> Source:
    """By name, or by PROTEOME/NAME where several proteomes use that name."""
    sources = list_all(connection)
    found = [s for s in sources if s.label == name] or [s for s in sources if s.name == name]
    if not found:
        raise NotFoundError(f"There is no source {name!r}. `protlore source list` shows them.")
    if len(found) > 1:
        labels = ", ".join(source.label for source in found)
        raise InputError(f"Several sources are named {name!r}. Give one of: {labels}.")
    return found[0]


def add(connection: Connection, **columns: object) -> int:
    statement = insert(t.sources).values(columns).returning(t.sources.c.id)
    source_id: int = connection.execute(statement).scalar_one()
    return source_id


def record(connection: Connection, source_id: int, report: Report) -> None:
    values = {"release": report.release, "counts": report.counts()}
    connection.execute(update(t.sources).where(t.sources.c.id == source_id).values(values))


def drop(connection: Connection, source: Source) -> None:
    """Delete a source with its annotations and proteins. Sequences and predictions stay."""
    connection.execute(delete(t.annotations).where(t.annotations.c.source_id == source.id))
    proteins.forget_source(connection, source.id)
    connection.execute(delete(t.sources).where(t.sources.c.id == source.id))
    proteomes.drop_unused(connection)


def remove(connection: Connection, name: str) -> Source:
    locks.take(connection, locks.Lock.LOAD)
    source = find(connection, name)
    if source.kind == Kind.ONTOLOGY:
        raise ConflictError(
            "Annotations and predictions need the ontology, so it cannot be removed. "
            "`protlore ingest ontology` replaces it."
        )
    drop(connection, source)
    return source
