"""What the loads have brought, for `Release.cached`: none of it changes between loads."""

from typing import NamedTuple

from sqlalchemy import Connection, select, text

from protlore.store import sources, tables
from protlore.store.proteins import in_scope
from protlore.store.proteomes import Proteome
from protlore.store.release import Release
from protlore.store.sources import Kind


class Size(NamedTuple):
    proteins: int
    genes: int


def all_sources(connection: Connection, release: Release) -> list[sources.Source]:
    return sources.list_all(connection)


def annotation_count(connection: Connection, release: Release) -> int:
    """An annotation file's load has counted its rows. Proteins and domains bring some too."""
    loaded = release.cached(connection, all_sources)
    count = sum(source.counts["stored"] for source in loaded if source.kind == Kind.ANNOTATIONS)
    if others := [source.id for source in loaded if source.kind in (Kind.PROTEINS, Kind.DOMAINS)]:
        query = text("SELECT count(*) FROM annotations WHERE source_id = ANY(:ids)")
        count += connection.execute(query, {"ids": others}).scalar_one()
    return count


def all_proteomes(connection: Connection, release: Release) -> list[Proteome]:
    rows = connection.execute(select(tables.proteomes).order_by(tables.proteomes.c.name))
    return [Proteome(*row) for row in rows]


def proteome_size(connection: Connection, release: Release, proteome_id: int | None) -> Size:
    """None stands for the reference. A protein without a locus is a gene of its own."""
    query = f"""
        SELECT count(*), count(DISTINCT locus) + count(*) - count(locus)
        FROM proteins p WHERE {in_scope(proteome_id)}
    """
    return Size(*connection.execute(text(query)).one())
