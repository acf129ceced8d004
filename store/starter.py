"""The starter's sources, once the user's own have come."""

from sqlalchemy import Connection, text

from protlore.store import locks, sources
from protlore.store.sources import Kind, Source

_ANNOTATES = text("SELECT EXISTS (SELECT FROM postings WHERE kind = 'terms' AND source_id = :id)")


def remove_superseded(connection: Connection) -> list[Source]:
    """Remove each one whose kind of data is in another source that `train` would use."""
    locks.take(connection, locks.Lock.LOAD)
    own = [source for source in sources.for_training(connection) if not source.starter]
    kinds = {kind for kind in Kind if any(source.has(kind) for source in own)}
    if any(connection.scalar(_ANNOTATES, {"id": source.id}) for source in own):
        kinds.add(Kind.ANNOTATIONS)
    return [
        sources.remove(connection, source.label)
        for source in reversed(sources.list_all(connection))
        if source.starter and source.kind in kinds
    ]
