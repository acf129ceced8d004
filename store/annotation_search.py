"""Finds the annotations that meet a selection: in the postings first, then by protein."""

import re
from bisect import bisect_left
from collections import Counter
from collections.abc import Collection
from typing import NamedTuple

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray
from sqlalchemy import Connection

from protlore.annotation import Annotation
from protlore.matches import Matches, citing
from protlore.postings import KEYS, ProteinIds, union
from protlore.selection import Selection, Sieve, among
from protlore.store import annotations, postings, taxa
from protlore.store.database import driver
from protlore.store.release import Release

_FEW = 100
"""Up to this many proteins, their rows are quicker to read than the postings are to sift."""
_MANY = 200_000
"""Past this many, the table is quicker to read through than by its index."""
_MANY_TERMS = 2_000
"""Past this many, their lists are quicker to sift in place than to pick out."""
_FIRST_BATCH, _LAST_BATCH = 8, 512


class Position(NamedTuple):
    protein_id: int
    number: int
    """Among the protein's selected rows, from 1."""


class Search:
    """Of the proteins `within`, or else of all. Each step runs when first needed, and once."""

    def __init__(self, release: Release, selection: Selection, within: ProteinIds | None) -> None:
        self._release, self._selection, self._within = release, selection, within
        self._matches: Matches | None = None

    def matches(self, connection: Connection) -> Matches:
        if self._matches is None:
            self._matches = _find(connection, self._release, self._selection, self._within)
        return self._matches

    def page(
        self, connection: Connection, after: Position, size: int
    ) -> list[tuple[Position, Annotation]]:
        """The next rows, by protein and then as loaded."""
        wanted = self._release.cached(connection, sieve, self._selection)
        found: list[tuple[Position, Annotation]] = []
        start, count = after.protein_id, _FIRST_BATCH
        if _are_few(self._within):
            waiting = self.matches(connection).proteins
        else:
            waiting = among(
                self._release.cached(connection, _candidates, self._selection), self._within
            )
        while len(found) < size and (
            batch := waiting[bisect_left(waiting, start) :][:count].tolist()
        ):
            for protein_id, rows in sorted(annotations.of_proteins(connection, batch).items()):
                numbered = enumerate(wanted.rows(protein_id, rows), 1)
                placed = ((Position(protein_id, number), row) for number, row in numbered)
                found += [(position, row) for position, row in placed if position > after]
            if count == _LAST_BATCH and len(found) < size:  # Few of the candidates have a row.
                waiting = self.matches(connection).proteins
            start, count = batch[-1] + 1, min(count * 4, _LAST_BATCH)
        return found[:size]

    def count_by_taxon(self, connection: Connection) -> Counter[int]:
        """By the taxon that each protein is shown with, or 0."""
        by_protein = self._release.cached(connection, _taxa_by_protein)
        return self.matches(connection).count_by_protein(by_protein)


def sieve(connection: Connection, release: Release, selection: Selection) -> Sieve:
    """For `Release.cached`."""
    members = None
    if selection.taxon is not None:
        members = release.cached(connection, taxa.proteins_under, selection.taxon)
    return Sieve(selection, release.ontology, members)


def proteins_under(
    connection: Connection, release: Release, term_id: int, selection: Selection
) -> ProteinIds:
    """Those with a selected row at the term or below it. For `Release.cached`."""
    if selection.taxon is not None:
        anywhere = release.cached(
            connection, proteins_under, term_id, selection._replace(taxon=None)
        )
        return among(anywhere, release.cached(connection, taxa.proteins_under, selection.taxon))
    term_ids = selection.ids_under(release.ontology, [term_id])
    return _find(connection, release, selection, None, term_ids).proteins


def in_proteome(connection: Connection, release: Release, proteome_id: int) -> ProteinIds:
    """For `Release.cached`."""
    query = "SELECT ARRAY(SELECT id FROM proteins WHERE proteome_id = %s ORDER BY id)"
    ((ids,),) = driver(connection).execute(query, [proteome_id], binary=True)
    return np.array(ids, np.uint32)


def _find(
    connection: Connection,
    release: Release,
    selection: Selection,
    within: ProteinIds | None,
    term_ids: Collection[int] | None = None,
) -> Matches:
    """Among the proteins `within` and the GO ids `term_ids`, or else among all."""
    wanted, references = release.cached(connection, sieve, selection), selection.references
    if _are_few(within):
        lists = _lists(connection, release, references, within)
    elif references is None:
        index = release.cached(connection, postings.read, "terms")
        lists = (
            index.lists
            if term_ids is None or len(term_ids) > _MANY_TERMS
            else index.of_terms(term_ids)
        )
    else:
        plain = _find(connection, release, selection._replace(references=None), within, term_ids)
        candidates = among(release.cached(connection, _citing, references), plain.proteins)
        if len(candidates) > _MANY:
            lists = release.cached(connection, _lists, references)
        else:
            lists = _lists(connection, release, references, candidates)
    tests = wanted.tests
    if term_ids is not None:
        own = tests.get("term_id")
        tests = tests | {"term_id": set(filter(own, term_ids) if own else term_ids).__contains__}
    return Matches(lists, tests, wanted.proteins(within))


def _are_few(within: ProteinIds | None) -> bool:
    return within is not None and len(within) <= _FEW


def _candidates(connection: Connection, release: Release, selection: Selection) -> ProteinIds:
    """The proteins with a selected row, and those that have its reference only on another row."""
    found = _find(connection, release, selection._replace(references=None), None).proteins
    if selection.references is None:
        return found
    return among(release.cached(connection, _citing, selection.references), found)


def _citing(connection: Connection, release: Release, references: frozenset[str]) -> ProteinIds:
    lists = release.cached(connection, postings.read, "references").lists
    return union(lists.take(citing(lists["reference"], references)))


def _taxa_by_protein(connection: Connection, release: Release) -> NDArray[np.int32]:
    """Indexed by row id. 0 is no taxon."""
    query = "SELECT string_agg(int8send(id) || int8send(taxon), ''), max(id) FROM proteins"
    ((packed, last),) = driver(connection).execute(query, binary=True)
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
        SELECT term_id, coalesce(evidence, ''), negated, coalesce(qualifier, ''),
            coalesce(assigned_by, ''), string_agg(int4send(protein_id::int), '')
        FROM annotations WHERE {" AND ".join(conditions)}
        GROUP BY term_id, evidence, negated, qualifier, assigned_by
    """
    found = driver(connection).execute(query, parameters, binary=True).fetchall()
    keys = {
        name: pa.array([row[n] for row in found], type_)
        for n, (name, type_) in enumerate(KEYS["terms"].items())
    }
    offsets = np.cumsum([0, *(len(row[-1]) // 4 for row in found)])
    entries = np.frombuffer(b"".join(row[-1] for row in found), ">u4").astype(np.uint32)
    return pa.table(keys | {"proteins": pa.ListArray.from_arrays(offsets, entries)})
