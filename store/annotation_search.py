"""Finds the annotations that meet a selection: in the postings first, then by protein."""

import re
from collections import Counter
from collections.abc import Collection
from typing import NamedTuple

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray
from sqlalchemy import Connection

from protlore.annotation import Annotation
from protlore.matches import Matches
from protlore.postings import ProteinIds
from protlore.selection import Selection, Sieve
from protlore.store import annotations, postings, taxa
from protlore.store.database import driver
from protlore.store.release import Release

_FIRST_BATCH = 8
_FEW = 100
"""Up to this many proteins, their rows are quicker to read than the postings are to sift."""
_MANY = 50_000
"""Past this many, a reference is sought in the whole table, and the result kept."""
_LISTS = pa.schema(
    {"term_id": pa.int32(), "negated": pa.bool_()}
    | dict.fromkeys(["evidence", "qualifier", "assigned_by"], pa.string())
    | {"proteins": pa.list_(pa.uint32())}
)


class Position(NamedTuple):
    protein_id: int
    number: int
    """Among the protein's selected rows, from 1."""


def sieve(connection: Connection, release: Release, selection: Selection) -> Sieve:
    """For `Release.cached`."""
    members = None
    if selection.taxon is not None:
        members = release.cached(connection, _members, selection.taxon)
    return Sieve(selection, release.ontology, members)


def proteins_under(
    connection: Connection, release: Release, term_id: int, selection: Selection
) -> ProteinIds:
    """Those with a selected annotation to the term, or to a descendant along the route.

    For `Release.cached`.
    """
    term_ids = selection.ids_under(release.ontology, [term_id])
    return find(connection, release, selection, None, term_ids).proteins


def find(
    connection: Connection,
    release: Release,
    selection: Selection,
    within: ProteinIds | None,
    term_ids: Collection[int] | None = None,
) -> Matches:
    """Among the proteins `within` and the GO ids `term_ids`, or else among all."""
    are_few = within is not None and len(within) <= _FEW
    wanted = release.cached(connection, sieve, selection)
    within = wanted.proteins(within)
    tests = {field: test for field, test in wanted.tests.items() if field != "reference"}

    def narrowed(lists: pa.Table) -> Matches:
        matches = Matches(lists, within)
        matches = matches if term_ids is None else matches.with_values("term_id", term_ids)
        return matches.passing(tests)

    if are_few:
        return narrowed(_lists(connection, release, selection.references, within))
    matches = narrowed(release.cached(connection, _lists, None))
    if selection.references is None:
        return matches
    if len(matches.proteins) > _MANY:
        return narrowed(release.cached(connection, _lists, selection.references))
    return narrowed(_lists(connection, release, selection.references, matches.proteins))


def page(
    connection: Connection,
    release: Release,
    selection: Selection,
    matches: Matches,
    after: Position,
    size: int,
) -> list[tuple[Position, Annotation]]:
    """The next rows of what `find` gave for this selection, by protein and then as loaded."""
    wanted = release.cached(connection, sieve, selection)
    found, count = list[tuple[Position, Annotation]](), _FIRST_BATCH
    waiting = matches.proteins[np.searchsorted(matches.proteins, after.protein_id) :]
    while len(waiting) and len(found) < size:
        batch, waiting = waiting[:count].tolist(), waiting[count:]
        for protein_id, own in sorted(annotations.of_proteins(connection, batch).items()):
            placed = (
                (Position(protein_id, n), row)
                for n, row in enumerate(wanted.rows(protein_id, own), 1)
            )
            found += [(position, row) for position, row in placed if position > after]
        count = min(count * 4, size - len(found))
    return found[:size]


def count_by_taxon(connection: Connection, release: Release, matches: Matches) -> Counter[int]:
    """By the taxon that each protein is shown with, or 0."""
    counts = matches.count_by_protein()
    (counted,) = counts.nonzero()
    own = release.cached(connection, _taxa_by_protein)[counted]
    found, positions = np.unique(own, return_inverse=True)
    sums = np.bincount(positions, counts[counted]).astype(int)
    return Counter(dict(zip(found.tolist(), sums.tolist(), strict=True)))


def in_proteome(connection: Connection, release: Release, proteome_id: int) -> ProteinIds:
    query = "SELECT ARRAY(SELECT id FROM proteins WHERE proteome_id = %s ORDER BY id)"
    ((ids,),) = driver(connection).execute(query, [proteome_id], binary=True)
    return np.array(ids, np.uint32)


def _members(connection: Connection, release: Release, taxon: int) -> ProteinIds:
    by_taxon = release.cached(connection, postings.read, "taxa")
    return by_taxon.in_taxa(release.cached(connection, taxa.under, taxon))


def _taxa_by_protein(connection: Connection, release: Release) -> NDArray[np.int32]:
    """Indexed by row id. 0 is no taxon."""
    query = "SELECT string_agg(int8send(id) || int8send(taxon), ''), max(id) FROM proteins"
    packed, last = driver(connection).execute(query, binary=True).fetchall()[0]
    pairs = np.frombuffer(packed or b"", ">i8").reshape(-1, 2)
    by_protein = np.zeros((last or 0) + 1, np.int32)
    by_protein[pairs[:, 0]] = pairs[:, 1]
    return by_protein


def _lists(
    connection: Connection,
    release: Release,
    references: frozenset[str] | None,
    protein_ids: ProteinIds | None = None,
) -> pa.Table:
    """Lists like the postings', from the rows of these proteins that have such a reference."""
    conditions, parameters = ["true"], list[object]()
    if protein_ids is not None:
        conditions.append("protein_id = ANY(%b::bigint[])")
        parameters.append(protein_ids.tolist())
    if references is not None:
        conditions.append("'|' || upper(reference) || '|' LIKE ANY(%b::text[])")
        literal = [re.sub(r"[\\%_]", r"\\\g<0>", given) for given in references]
        parameters.append([f"%|{given}{'|' if ':' in given else ':'}%" for given in literal])
    query = f"""
        SELECT term_id, negated, coalesce(evidence, ''), coalesce(qualifier, ''),
            coalesce(assigned_by, ''), array_agg(protein_id)
        FROM annotations WHERE {" AND ".join(conditions)}
        GROUP BY term_id, negated, evidence, qualifier, assigned_by
    """
    found = driver(connection).execute(query, parameters, binary=True).fetchall()
    return pa.table([[row[n] for row in found] for n in range(len(_LISTS))], schema=_LISTS)
