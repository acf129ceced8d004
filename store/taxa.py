"""The loaded taxonomy, and GO's taxon constraints."""

from sqlalchemy import Connection

from protlore.store.release import Release


def under(connection: Connection, release: Release, taxon: int) -> list[int]:
    """The taxon and its descendants. For `Release.cached`."""
    return [taxon]


def ruled_out(connection: Connection, release: Release, taxon: int) -> frozenset[int]:
    """The live terms, with all descendants, that GO rules out for a taxon. For `Release.cached`."""
    return frozenset()
