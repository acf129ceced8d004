"""Sources: one per loaded file."""

import datetime
from collections.abc import Sequence
from enum import StrEnum
from typing import Any, NamedTuple

from sqlalchemy import Connection, delete, insert, select, text, update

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


PREDICTIONS = "predictions"
"""What a source holds if it has annotations that Protlore exported."""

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
    holds: list[str]
    proteome: str | None
    is_named: bool = False
    """Whether the user chose it for training by name."""

    @property
    def label(self) -> str:
        return f"{self.proteome}/{self.name}" if self.proteome else self.name

    def has(self, kind: Kind) -> bool:
        return kind == self.kind or kind in self.holds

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

    The user's own count only if they include proteins or annotations. Protlore's own predictions
    are used only by name.
    """
    if names:
        named = (find(connection, name)._replace(is_named=True) for name in names)
        return [source for source in named if source.kind not in _NOT_LEARNT_FROM]
    found = [s for s in _reference(connection) if s.holds != [PREDICTIONS]]
    is_own = any(s.kind in (Kind.PROTEINS, Kind.ANNOTATIONS) and not s.starter for s in found)
    return [source for source in found if source.starter != is_own]


def to_build_from(connection: Connection, names: Sequence[str] = ()) -> list[Source]:
    """Likewise, for a table of architectures."""
    return [s for s in for_training(connection, names) if s.kind != Kind.ARCHITECTURES]


def describe_choice(connection: Connection, chosen: Sequence[Source]) -> str:
    said = f"Sources used: {', '.join(source.label for source in chosen) or 'none'}."
    unused = (s for s in _reference(connection) if s.id not in {own.id for own in chosen})
    if others := [source.name for source in unused if source.kind != Kind.ARCHITECTURES]:
        said += (
            f" Not used: {', '.join(others)}. The starter is mixed with other sources, and "
            "exported predictions are learnt from, only if --source names each."
        )
    return said


def _reference(connection: Connection) -> list[Source]:
    return [
        s for s in list_all(connection) if s.proteome is None and s.kind not in _NOT_LEARNT_FROM
    ]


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


def record(connection: Connection, source_id: int, report: Report, **columns: object) -> None:
    values = {"release": report.release, "counts": report.counts(), "holds": sorted(report.holds)}
    connection.execute(
        update(t.sources).where(t.sources.c.id == source_id).values(values | columns)
    )


def pair_changes(connection: Connection, earlier: int, later: int) -> tuple[int, int, int]:
    """Between two sources: the annotated pairs of protein and GO id that are new, gone and kept."""
    query = text("""
        SELECT count(*) FILTER (WHERE first = :later), count(*) FILTER (WHERE last = :earlier),
            count(*) FILTER (WHERE first <> last)
        FROM (
            SELECT min(source_id) AS first, max(source_id) AS last FROM annotations
            WHERE source_id IN (:earlier, :later) GROUP BY protein_id, term_id, negated) pairs
    """)
    new, gone, kept = connection.execute(query, {"earlier": earlier, "later": later}).one()
    return new, gone, kept


def attach(connection: Connection, source_id: int, data: bytes) -> None:
    types = {"source_id": "int4", "chunk": "int4", "data": "bytea"}
    bulk.copy_rows(connection, "attachments", types, ((source_id, *c) for c in bulk.chunks(data)))


def attachment(connection: Connection, source_id: int) -> bytes:
    return bulk.joined_chunks(connection, t.attachments.name, "source_id", source_id)


def drop(connection: Connection, source: Source) -> None:
    """Delete a source with all that it brought. Sequences and predictions stay."""
    for table in t.annotations, t.gene_products, t.scans, t.secondary_accessions:
        connection.execute(delete(table).where(table.c.source_id == source.id))
    if source.kind == Kind.HMMS:
        cache = t.predicted_features
        connection.execute(delete(cache).where(cache.c.scanner == "hmms"))
    proteins.forget_source(connection, source.id)
    connection.execute(delete(t.sources).where(t.sources.c.id == source.id))
    proteomes.drop_unused(connection)


def remove_proteome(connection: Connection, name: str) -> list[Source]:
    locks.take(connection, locks.Lock.LOAD)
    proteome = proteomes.find(connection, name)
    own = [source for source in list_all(connection) if source.proteome_id == proteome.id]
    for source in reversed(own):
        drop(connection, source)
    return own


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
