"""Models: a manifest, and array files kept in chunks under their digest."""

import hashlib
from collections.abc import Iterable, Sequence
from functools import cache

from sqlalchemy import Connection, delete, false, func, select, tuple_, update
from sqlalchemy.dialects.postgresql import insert

from protlore.errors import NotFoundError
from protlore.manifest import Manifest, choose_model
from protlore.methods import Recipe, Target
from protlore.store import bulk, locks, queue
from protlore.store.tables import jobs, model_parts, models, predictions


def manifests(connection: Connection) -> list[Manifest]:
    """The active model, then the others from newest to oldest."""
    order = models.c.active.desc(), models.c.created_at.desc()
    rows = connection.scalars(select(models.c.manifest).order_by(*order))
    return [Manifest.model_validate_json(row) for row in rows]


def find(connection: Connection, model_id: str | None = None) -> Manifest:
    """By id, or the active model."""
    return choose_model(manifests(connection), model_id)


def active_id(connection: Connection) -> str | None:
    found: str | None = connection.scalar(select(models.c.id).where(models.c.active))
    return found


def hold(connection: Connection, model_id: str) -> None:
    """Keep it from being pruned until the transaction ends."""
    query = select(models.c.id).where(models.c.id == model_id)
    if not connection.scalar(query.with_for_update(read=True, key_share=True)):
        raise NotFoundError(f"Model {model_id} has been pruned.")


def add(
    connection: Connection, manifest: Manifest, parts: Iterable[bytes], *, active: bool = True
) -> None:
    """Store a model. A store's first one always becomes active."""
    locks.take(connection, locks.Lock.MODELS)
    for part in parts:
        digest = hashlib.sha256(part).hexdigest()
        if _read_part(connection, digest) != part:
            connection.execute(delete(model_parts).where(model_parts.c.sha256 == digest))
            chunks = ((digest, *chunk) for chunk in bulk.chunks(part))
            types = {"sha256": "text", "chunk": "int4", "data": "bytea"}
            bulk.copy_rows(connection, model_parts.name, types, chunks)
    row = {"id": manifest.id, "manifest": manifest.to_json(), "active": False}
    connection.execute(insert(models).values(row).on_conflict_do_nothing())
    activate(connection, manifest.id if active else None)


def activate(connection: Connection, model_id: str | None) -> Manifest:
    """None keeps the active model, or else picks the newest."""
    locks.take(connection, locks.Lock.MODELS)
    manifest = find(connection, model_id)
    connection.execute(update(models).where(models.c.active).values(active=false()))
    connection.execute(update(models).where(models.c.id == manifest.id).values(active=True))
    return manifest


def older_ids(connection: Connection, model_id: str) -> list[str]:
    added = select(models.c.created_at).where(models.c.id == model_id).scalar_subquery()
    return list(connection.scalars(select(models.c.id).where(models.c.created_at < added)))


def count_predictions(connection: Connection, model_ids: Sequence[str]) -> int:
    query = select(func.count()).where(predictions.c.model_id.in_(model_ids))
    return connection.execute(query).scalar_one()


def prediction_keys(
    connection: Connection,
    model_ids: Sequence[str],
    after: tuple[Target, Recipe] | None,
    limit: int,
) -> list[tuple[Target, Recipe]]:
    """A page of these models' predictions, in the order of the primary key."""
    key = predictions.primary_key.columns
    query = select(*key).where(predictions.c.model_id.in_(model_ids)).order_by(*key).limit(limit)
    if after:
        (sequence_id, evidence), recipe = after
        query = query.where(tuple_(*key) > (sequence_id, recipe.model_id, recipe.key, evidence))
    recipe_of = cache(Recipe.from_key)
    return [
        (Target(row.sequence_id, row.evidence), recipe_of(row.model_id, row.recipe))
        for row in connection.execute(query)
    ]


def seize(connection: Connection, model_id: str) -> None:
    """Until the transaction ends, the model gains no job and no prediction."""
    connection.execute(select(models.c.id).where(models.c.id == model_id).with_for_update())


def drop(connection: Connection, model_id: str) -> int:
    """With its tasks, its jobs, the parts that no other model has, and its predictions.

    Returns the number of those. The caller holds the lock on models.
    """
    queue.remove_model(connection, model_id)
    connection.execute(delete(jobs).where(jobs.c.model_id == model_id))
    gone = connection.execute(delete(predictions).where(predictions.c.model_id == model_id))
    connection.execute(delete(models).where(models.c.id == model_id))
    used = {digest for manifest in manifests(connection) for digest in manifest.parts.values()}
    connection.execute(delete(model_parts).where(model_parts.c.sha256.not_in(used)))
    return gone.rowcount


def read_parts(
    connection: Connection, manifest: Manifest, names: Iterable[str] | None = None
) -> dict[str, bytes]:
    parts = {name: _read_part(connection, manifest.parts[name]) for name in names or manifest.parts}
    manifest.check_parts(parts)
    return parts


def _read_part(connection: Connection, digest: str) -> bytes:
    return bulk.joined_chunks(connection, model_parts.name, "sha256", digest)
