"""The slims that a store knows."""

from collections.abc import Iterable

import orjson
from sqlalchemy import Connection

from protlore.store import sources
from protlore.store.release import Release
from protlore.store.sources import Kind


def add(connection: Connection, source_id: int, term_ids: Iterable[int]) -> None:
    """The ids stay as given, so that a new GO release resolves them afresh."""
    sources.attach(connection, source_id, orjson.dumps(sorted(term_ids)))


def by_name(connection: Connection, release: Release) -> dict[str, frozenset[int]]:
    """The live terms of the ontology's subsets and of loaded slims. For `Release.cached`.

    A loaded slim hides a subset of the same name.
    """
    found: dict[str, set[int]] = {}
    for term in release.ontology.terms.values():
        for name in () if term.obsolete else term.subsets:
            found.setdefault(name, set()).add(term.id)
    for source in sources.list_all(connection):
        if source.kind == Kind.SLIM:
            given = orjson.loads(sources.attachment(connection, source.id))
            found[source.name] = {t.id for t in map(release.ontology.successor, given) if t}
    return {name: frozenset(ids) for name, ids in found.items()}
