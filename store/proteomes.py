"""Proteomes: named sets of proteins with ids of their own."""

from collections.abc import Sequence
from typing import NamedTuple

from sqlalchemy import Connection, delete, exists, select, text
from sqlalchemy.dialects.postgresql import insert

from protlore.errors import NotFoundError
from protlore.store.tables import proteomes, sources


class Proteome(NamedTuple):
    id: int
    name: str
    taxon: int | None


def by_names(connection: Connection, names: Sequence[str]) -> dict[str, Proteome]:
    rows = connection.execute(select(proteomes).where(proteomes.c.name.in_(names)))
    return {row.name: Proteome(*row) for row in rows}


def find(connection: Connection, name: str) -> Proteome:
    if proteome := by_names(connection, [name]).get(name):
        return proteome
    raise NotFoundError(
        f"There is no proteome {name!r}. Load it with `protlore ingest proteins --proteome`."
    )


def row_ids(connection: Connection) -> list[int]:
    return list(connection.scalars(select(proteomes.c.id).order_by(proteomes.c.id)))


def ensure(connection: Connection, name: str) -> Proteome:
    connection.execute(insert(proteomes).values(name=name).on_conflict_do_nothing())
    return find(connection, name)


def set_taxon(connection: Connection, proteome_id: int, source_id: int, taxon: int | None) -> None:
    """Without `taxon`, take the one that all of the source's records share, if there is one."""
    statement = text("""
        UPDATE proteomes SET taxon = coalesce(CAST(:taxon AS int), (
            SELECT min(taxon) FROM protein_records WHERE source_id = :source
            HAVING min(taxon) = max(taxon) AND count(taxon) = count(*)))
        WHERE id = :id
    """)
    connection.execute(statement, {"id": proteome_id, "source": source_id, "taxon": taxon})


def drop_unused(connection: Connection) -> None:
    connection.execute(
        delete(proteomes).where(~exists().where(sources.c.proteome_id == proteomes.c.id))
    )
