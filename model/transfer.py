"""Scores from the labels of a query's hits (Kulmanov and Hoehndorf 2020, section 2.2)."""

from collections.abc import Sequence
from functools import cached_property

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from protlore.enrichment import ranked
from protlore.model.reference import Reference
from protlore.model.search import MAX_HITS, Hits
from protlore.model.sparse import Floats, Signals, best_of, rows_of, sum_of, with_values
from protlore.terms import Aspect

_TYPICAL_IDENTITY = 0.4
"""For a supplied hit that states none."""


class Transfer:
    """A batch's hits, as one matrix [query, reference protein]."""

    def __init__(self, hits: Sequence[Hits], reference: Reference) -> None:
        subjects, self._bits, _, identities = map(np.concatenate, zip(*hits, strict=True))
        self._identities = np.nan_to_num(identities, nan=_TYPICAL_IDENTITY)
        indptr = np.cumsum([0, *(len(own.subjects) for own in hits)], dtype=np.int32)
        shape = len(hits), len(reference.accessions)
        self._hits = csr_array((self._bits, subjects.astype(np.int32), indptr), shape)
        self._rows = rows_of(self._hits)
        self._reference = reference
        self._ones = with_values(self._hits, np.ones(len(self._bits)))
        self._best_bits = self._per_aspect(self._bits)

    def diamond_blast(self) -> csr_array:
        """Equation 2: the bit score of the best hit with the term, over that of the best hit."""
        return self._best(self._bits / self._bits[self._hits.indptr[self._rows]])

    def diamond_score(self) -> csr_array:
        """Equation 3: the share of the hits' summed bit scores that has the term."""
        totals = np.bincount(self._rows, self._bits)[self._rows]
        return sum_of(with_values(self._hits, self._bits / totals), self._reference.labels)

    @cached_property
    def homology(self) -> csr_array:
        """Equation 3, counting only the hits that have some label in the term's aspect."""
        return shares(self._hits, self._reference)

    @cached_property
    def close_homology(self) -> csr_array:
        """Likewise, with most of the weight on the closest hits."""
        closeness = self._bits * self._identities / 1000
        return shares(with_values(self._hits, closeness**2), self._reference)

    @cached_property
    def strengths(self) -> list[NDArray[np.floating]]:
        """The best bit score, the best identity and the count, as [query, aspect] of about 1."""
        counts = self._ones @ self._reference.labelled
        return [
            np.log1p(self._best_bits) / 4,
            self._per_aspect(self._identities),
            np.log1p(counts) / 2,
        ]

    def ranks(self) -> csr_array:
        """Each term's best hit's rank by bit score, among the hits with a label in its aspect."""
        best = self._best(self._bits)
        rows, aspects = rows_of(best), self._reference.vocabulary.aspects[best.indices]
        hits, hit_aspects = np.nonzero(self._reference.labelled[self._hits.indices])
        # Hits and terms are ranked together, so that a hit without a new term still takes a rank.
        values = -np.concatenate([best.data, self._bits[hits].astype(np.float32)])
        lists = np.concatenate([rows, self._rows[hits]]), np.concatenate([aspects, hit_aspects])
        order, ranks = ranked(*lists, np.zeros(len(values), np.int8), values)
        ranks[order] = ranks.copy()
        return with_values(best, ranks[: best.nnz])

    def signals(self, lengths: NDArray[np.integer]) -> Signals:
        nearest, having = self._best(self._bits), sum_of(self._ones, self._reference.labels)
        aspects = self._reference.vocabulary.aspects[nearest.indices]
        per_term = [
            self.homology,
            self.close_homology,
            with_values(nearest, nearest.data / self._best_bits[rows_of(nearest), aspects]),
            self._best(self._identities),
            with_values(having, having.data / MAX_HITS),
        ]
        per_residue = self._best_bits / np.where(lengths > 0, lengths, np.inf)[:, None]
        return Signals(per_term, [*self.strengths, np.minimum(per_residue, 2)])

    def _best(self, values: NDArray[np.floating]) -> csr_array:
        return best_of(with_values(self._hits, values), self._reference.labels)

    def _per_aspect(self, values: NDArray[np.floating]) -> Floats:
        """[query, aspect]: the highest value among the hits that have a label there."""
        best = np.zeros((self._hits.shape[0], len(Aspect)), np.float32)
        labelled = self._reference.labelled[self._hits.indices]
        np.maximum.at(best, self._rows, (values[:, None] * labelled).astype(np.float32))
        return best


def shares(weights: csr_array, reference: Reference) -> csr_array:
    """Of the weight on proteins with a label in a term's aspect, the share that has the term."""
    sums, totals = sum_of(weights, reference.labels), weights @ reference.labelled
    own = totals[rows_of(sums), reference.vocabulary.aspects[sums.indices]]
    return with_values(sums, np.minimum(sums.data / own, 1))
