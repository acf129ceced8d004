"""Models: a manifest, and array files kept in chunks under their digest."""

import hashlib
from collections.abc import Iterable

from sqlalchemy import Connection, false, select, update
from sqlalchemy.dialects.postgresql import insert

from protlore.errors import ModelError
from protlore.manifest import Manifest
from protlore.store import bulk, locks
from protlore.store.database import driver
from protlore.store.tables import model_parts, models

_CHUNK_BYTES = 4 * 2**20


def manifests(connection: Connection) -> list[Manifest]:
    """The active model, then the others from newest to oldest."""
    order = models.c.active.desc(), models.c.created_at.desc()
    rows = connection.scalars(select(models.c.manifest).order_by(*order))
    return [Manifest.model_validate_json(row) for row in rows]


def add(connection: Connection, manifest: Manifest, parts: Iterable[bytes]) -> None:
    """Store a model and make it the active one."""
    locks.take(connection, locks.Lock.MODELS)
    stored = set(connection.scalars(select(model_parts.c.sha256).distinct()))
    for part in parts:
        if (digest := hashlib.sha256(part).hexdigest()) not in stored:
            starts = range(0, len(part), _CHUNK_BYTES)
            chunks = ((digest, n, part[at : at + _CHUNK_BYTES]) for n, at in enumerate(starts))
            types = {"sha256": "text", "chunk": "int4", "data": "bytea"}
            bulk.copy_rows(connection, model_parts.name, types, chunks)
    row = {"id": manifest.id, "manifest": manifest.to_json(), "active": False}
    connection.execute(insert(models).values(row).on_conflict_do_nothing())
    connection.execute(update(models).where(models.c.active).values(active=false()))
    connection.execute(update(models).where(models.c.id == manifest.id).values(active=True))


def read_parts(connection: Connection, manifest: Manifest) -> dict[str, bytes]:
    parts = {}
    for name, digest in manifest.parts.items():
        query = "SELECT data FROM model_parts WHERE sha256 = %s ORDER BY chunk"
        chunks = driver(connection).execute(query, [digest], binary=True)
        parts[name] = b"".join(data for (data,) in chunks)
        if hashlib.sha256(parts[name]).hexdigest() != digest:
            raise ModelError(f"The {name} of model {manifest.id} is damaged. Train it again.")
    return parts
