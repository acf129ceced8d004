"""The loaded taxonomy, and GO's taxon constraints."""

import numpy as np
from sqlalchemy import Connection

from protlore.postings import ProteinIds, union
from protlore.store import postings, sources
from protlore.store.release import Release
from protlore.store.sources import Kind
from protlore.taxon_constraints import Constraints, Rule
from protlore.taxonomy import Taxonomy


def read(connection: Connection) -> Taxonomy:
    """It is empty if none is loaded."""
    return Taxonomy.from_bytes(b"".join(_attachments(connection, Kind.TAXONOMY)))


def read_constraints(connection: Connection) -> Constraints:
    packed = _attachments(connection, Kind.TAXON_CONSTRAINTS)
    return Constraints.joined(map(Constraints.from_bytes, packed))


def proteins_under(connection: Connection, release: Release, taxon: int) -> ProteinIds:
    """Those that any source places in the taxon or below it. For `Release.cached`."""
    lists = release.cached(connection, postings.read, "taxa").lists
    clade = release.cached(connection, _taxonomy).under(taxon)
    return union(lists.filter(np.isin(lists["taxon"].to_numpy(), clade)))


def ruled_out(connection: Connection, release: Release, taxon: int) -> frozenset[int]:
    """The terms, with all descendants, that GO rules out for a taxon. For `Release.cached`."""
    constraints = release.cached(connection, _constraints)
    if not constraints.terms:
        return frozenset()
    rules = constraints.broken_by(taxon, release.cached(connection, _taxonomy))
    # Thousands of taxa break the same few sets of rules, and so share their terms.
    return release.cached(connection, _barred_by, rules)


def _attachments(connection: Connection, kind: Kind) -> list[bytes]:
    return [
        sources.attachment(connection, s.id) for s in sources.list_all(connection) if s.kind == kind
    ]


def _taxonomy(connection: Connection, release: Release) -> Taxonomy:
    return read(connection)


def _constraints(connection: Connection, release: Release) -> Constraints:
    return read_constraints(connection)


def _barred_by(connection: Connection, release: Release, rules: frozenset[Rule]) -> frozenset[int]:
    return release.cached(connection, _constraints).barred_by(rules, release.ontology)
