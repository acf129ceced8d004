"""Sources: one per loaded file."""

import datetime
from collections.abc import Sequence
from enum import StrEnum
from typing import Any, NamedTuple

from sqlalchemy import Connection, delete, insert, select, update

from protlore.errors import ConflictError, InputError, NotFoundError
from protlore.report import Report
from protlore.store import architectures, bulk, locks, proteins, proteomes
from protlore.store import tables as t


class Kind(StrEnum):
    ONTOLOGY = "ontology"
    ANNOTATIONS = "annotations"
    PROTEINS = "proteins"
    DOMAINS = "domains"
    HMMS = "hmms"
    INTERACTIONS = "interactions"
    ARCHITECTURES = "architectures"
    TAXONOMY = "taxonomy"
    TAXON_CONSTRAINTS = "taxon constraints"
    SLIM = "slim"


_NOT_LEARNT_FROM = Kind.ONTOLOGY, Kind.TAXONOMY, Kind.TAXON_CONSTRAINTS, Kind.SLIM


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

    @property
    def is_built(self) -> bool:
        """Computed from other sources, and not read from a file."""
        return "built_from" in self.options


def list_all(connection: Connection) -> list[Source]:
    query = select(t.sources, t.proteomes.c.name).outerjoin(t.proteomes).order_by(t.sources.c.id)
    return [Source(*row) for row in connection.execute(query)]


def only(connection: Connection, kind: Kind) -> Source | None:
    """Of a kind that a store has one of at most."""
    return next((source for source in list_all(connection) if source.kind == kind), None)


def for_training(connection: Connection, names: Sequence[str] = ()) -> list[Source]:
    """Those named; else the user's own reference sources; else the starter's.

    The user's own count only if they include proteins or annotations.
    """
    if names:
        return [s for name in names if (s := find(connection, name)).kind not in _NOT_LEARNT_FROM]
    found = [
        s for s in list_all(connection) if s.proteome is None and s.kind not in _NOT_LEARNT_FROM
    ]
    is_own = any(s.kind in (Kind.PROTEINS, Kind.ANNOTATIONS) and not s.starter for s in found)
    return [source for source in found if source.starter != is_own]


def describe_choice(connection: Connection, chosen: Sequence[Source]) -> str:
    said = f"Sources used: {', '.join(source.label for source in chosen) or 'none'}."
    reference = (
        s for s in list_all(connection) if s.proteome is None and s.kind not in _NOT_LEARNT_FROM
    )
    if others := [
        source.name
        for source in reference
        if source not in chosen and source.kind != Kind.ARCHITECTURES
    ]:
        said += (
            f" Not used: {', '.join(others)}. The starter is mixed with other sources only if "
            "--source names each."
        )
    return said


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


def attach(connection: Connection, source_id: int, data: bytes) -> None:
    types = {"source_id": "int4", "chunk": "int4", "data": "bytea"}
    bulk.copy_rows(connection, "attachments", types, ((source_id, *c) for c in bulk.chunks(data)))


def attachment(connection: Connection, source_id: int) -> bytes:
    return bulk.joined_chunks(connection, t.attachments.name, "source_id", source_id)


def drop(connection: Connection, source: Source) -> None:
    """Delete a source with all that it brought. Sequences and predictions stay."""
    for table in t.annotations, t.scans:
        connection.execute(delete(table).where(table.c.source_id == source.id))
    if source.kind == Kind.HMMS:
        cache = t.predicted_features
        connection.execute(delete(cache).where(cache.c.scanner == "hmms"))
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
    if source.kind == Kind.ARCHITECTURES:
        architectures.clear(connection)
    drop(connection, source)
    return source
