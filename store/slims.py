"""The slims that a store knows."""

from sqlalchemy import Connection

from protlore.store.release import Release


def by_name(connection: Connection, release: Release) -> dict[str, frozenset[int]]:
    """The live terms of the ontology's subsets and of loaded slims. For `Release.cached`."""
    found: dict[str, set[int]] = {}
    for term in release.ontology.terms.values():
        for name in () if term.obsolete else term.subsets:
            found.setdefault(name, set()).add(term.id)
    return {name: frozenset(ids) for name, ids in found.items()}
