"""INGA's scores: the precision that a component's terms have at each rank."""

from collections import defaultdict
from collections.abc import Mapping

import numpy as np
from scipy.sparse import csr_array

from protlore.model.reference import Reference
from protlore.model.sparse import aligned, best_of, rows_of, union, with_values
from protlore.terms import Aspect
from protlore.vocabulary import Vocabulary

Ranks = Mapping[str, csr_array]
"""Each term's rank for each query, by track: a component, or one level of it."""
Precision = dict[str, dict[Aspect, list[float]]]
"""By track and aspect, a value for each bin."""

BINS = np.array([1, 2, 3, 4, 5, 6, 8, 11, 15, 21, 30, 45, 70, 100, 150, 250, 500])
"""The first rank of each. Ranks far down are pooled, since few queries reach them."""


def scored(ranks: Ranks, precision: Precision, vocabulary: Vocabulary) -> csr_array:
    """A term is on one track at most. Ancestors are raised to their descendants' scores."""
    parts = []
    for track, own in ranks.items():
        table = np.array([precision[track][aspect] for aspect in Aspect])
        parts.append(with_values(own, table[vocabulary.aspects[own.indices], _bins(own)]))
    return best_of(union(parts), vocabulary.closure)


class PrecisionCounter:
    """Averages each query's own precision, so that no much-annotated one outweighs the others."""

    def __init__(self) -> None:
        self._sums = defaultdict[str, np.ndarray](lambda: np.zeros((2, len(Aspect), len(BINS))))

    def add(self, ranks: Ranks, queries: Reference) -> None:
        """A query counts in the aspects where it has a label."""
        for track, own in ranks.items():
            rows, aspects = rows_of(own), queries.vocabulary.scored_aspects[own.indices]
            counted = (aspects >= 0) & queries.labelled[rows, aspects]
            shape = own.shape[0], len(Aspect), len(BINS)
            cells = np.ravel_multi_index(
                (rows[counted], aspects[counted], _bins(own)[counted]), shape
            )
            said, right = (
                np.bincount(cells, weights, np.prod(shape)).reshape(shape)
                for weights in (None, aligned(queries.labels, own)[counted])
            )
            self._sums[track] += (right / np.maximum(said, 1)).sum(axis=0), (said > 0).sum(axis=0)

    def has_seen(self, component: str) -> bool:
        return any(sums.any() for track, sums in self._sums.items() if track.startswith(component))

    def precision(self) -> Precision:
        """Made to fall with rank. A track that no query took has the values of its component."""
        result: Precision = {}
        for track, sums in self._sums.items():
            component = track.partition("/")[0]
            pooled = np.sum([s for t, s in self._sums.items() if t.startswith(component)], axis=0)
            result[track] = {
                aspect: _falling(*(sums if sums[1, n].any() else pooled)[:, n])
                for n, aspect in enumerate(Aspect)
            }
        return result


def _bins(ranks: csr_array) -> np.ndarray:
    return np.asarray(np.searchsorted(BINS, ranks.data, side="right") - 1)


def _falling(right: np.ndarray, queries: np.ndarray) -> list[float]:
    from scipy.optimize import isotonic_regression  # Slow to import, and only training needs it.

    seen = np.flatnonzero(queries)
    if not len(seen):
        return [0.0] * len(BINS)
    means = right[seen] / queries[seen]
    fitted = isotonic_regression(means, weights=queries[seen], increasing=False).x
    return [round(value, 4) for value in np.interp(np.arange(len(BINS)), seen, fitted).tolist()]
