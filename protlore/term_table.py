"""An ontology as arrays, to resolve, propagate and rank a protein's scores in a few steps."""

from collections.abc import Mapping
from itertools import chain
from weakref import WeakKeyDictionary

import numpy as np
from numpy.typing import NDArray

from protlore.ontology import PROPAGATION, Ontology
from protlore.terms import ROOTS, Aspect

Integers = NDArray[np.integer]

_NO_ROW = 0
"""Stands for the roots, for an id that the ontology lacks, and for a missing parent."""
_TOP = np.iinfo(np.int16).max
_LONGEST_PATH = 32
_ASPECTS = tuple(Aspect)
_tables = WeakKeyDictionary[Ontology, "TermTable"]()


class TermTable:
    """A row for each term but the roots: the deepest first, then by id."""

    def __init__(self, ontology: Ontology) -> None:
        known, depths, current = ontology.terms, ontology.depths, ontology.current
        ordered = sorted(sorted(known.keys() - ROOTS), key=lambda t: -depths.get(t, 0))
        terms = [known[term_id] for term_id in ordered]
        self._ids = np.array([0, *ordered], np.int32)
        self._aspects = np.array([len(_ASPECTS), *(_ASPECTS.index(t.aspect) for t in terms)])
        own_rows = np.zeros(max(current, default=0) + 2, np.int32)
        own_rows[ordered] = np.arange(1, len(self._ids))
        self._rows = np.zeros_like(own_rows)
        self._rows[list(current)] = own_rows[[term.id for term in current.values()]]

        parents = [[p for edge, p in t.parents if edge in PROPAGATION.relations] for t in terms]
        counts = np.array([0, *map(len, parents)])
        self._parents = np.zeros((len(counts), counts.max()), np.intp)
        filled = np.arange(counts.max()) < counts[:, None]
        self._parents[filled] = own_rows[list(chain.from_iterable(parents))]
        self._parents[self._aspects[self._parents] != self._aspects[:, None]] = _NO_ROW
        rows = np.arange(len(self._ids))
        for _ in range(_LONGEST_PATH):
            rows = np.flatnonzero(np.bincount(self._parents[rows].ravel()))
        self.may_have_cycle = bool(rows.any())

    @staticmethod
    def of(ontology: Ontology) -> "TermTable":
        return _tables.get(ontology) or _tables.setdefault(ontology, TermTable(ontology))

    def ranked(
        self,
        term_ids: NDArray[np.int32],
        scores: Integers,
        lowest: Mapping[Aspect, float],
        *,
        ancestors: bool,
    ) -> dict[int, int]:
        """Today's terms for the ids that reach their aspect's `lowest`: best first, then deepest.

        With `ancestors`, those are added, and each term has its best descendant's score.
        """
        (near,) = (scores >= min(lowest.values())).nonzero()
        rows: Integers = self._rows.take(term_ids[near], mode="clip")
        scores = scores[near].astype(np.intp)
        limits = np.array([*(lowest.get(aspect, _TOP) for aspect in _ASPECTS), _TOP])
        passing = scores >= limits[self._aspects[rows]]
        rows, scores = rows[passing], scores[passing]
        if ancestors:
            rows, scores = self._propagated(rows.astype(np.intp), scores.astype(np.int16))
        keys = rows - (scores << 32)
        keys.sort()
        ids, values = self._ids[keys & 0xFFFFFFFF].tolist(), (-(keys >> 32)).tolist()
        ranked = dict(zip(ids, values, strict=True))
        if len(ranked) < len(ids):  # Of ids that have merged, the best counts.
            ranked.update(zip(ids[::-1], values[::-1], strict=True))
        return ranked

    def _propagated(self, rows: Integers, scores: Integers) -> tuple[Integers, Integers]:
        # One above the score, so that a score of 0 is told from none.
        best = np.zeros(len(self._ids), np.int16)
        np.maximum.at(best, rows, scores + 1)
        best[_NO_ROW] = _TOP
        reached = [rows]
        # This ends at once under the release that the scores were made with.
        while True:
            above, own = self._parents.take(rows, axis=0), best[rows]
            is_low = best[above] < own[:, None]
            if not is_low.any():
                break
            np.maximum.at(best, above[is_low], own[is_low.nonzero()[0]])
            reached.append(rows := np.unique(above[is_low]))
        rows = np.concatenate(reached)
        return rows, best[rows].astype(np.intp) - 1
