"""Homology search against a reference that stays in memory."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from protlore.errors import LimitError
from protlore.model import seeds
from protlore.model.alignment import BAND, align
from protlore.model.alphabet import Codes
from protlore.model.scoring import BOUNDARY, LAMBDA, K, background_scores, corrections, masked
from protlore.model.seeds import MARGIN, Longs
from protlore.model.threads import in_parallel

MAX_EVALUE = 0.001
MAX_HITS = 25

_CANDIDATES = 64
_ROUND = 8
_MAX_RESIDUES = 2**31 - 2**20


class Hits(NamedTuple):
    """A query's hits, best first. `subjects` are row numbers of the reference."""

    subjects: Longs
    bitscores: NDArray[np.float64]
    evalues: NDArray[np.float64]
    identities: NDArray[np.float64]

    @classmethod
    def best_of(cls, rows: Sequence[tuple[float, ...]]) -> "Hits":
        """From rows of these four fields, in any order."""
        best = sorted(rows, key=lambda row: (-row[1], row[0]))[:MAX_HITS]
        subjects, bitscores, evalues, identities = np.array(best).reshape(-1, 4).T
        return cls(subjects.astype(np.int64), bitscores, evalues, identities)


class SearchIndex:
    batch_size = 512

    @staticmethod
    def describe() -> str:
        return "builtin 1"

    def __init__(self, sequences: Sequence[Codes]) -> None:
        lengths = np.array([len(sequence) for sequence in sequences])
        self._ends = MARGIN + np.cumsum(lengths + 1) - 1
        self._starts = self._ends - lengths
        self._residues = int(lengths.sum())
        if self._ends[-1] > _MAX_RESIDUES:
            raise LimitError("A model's reference may have at most 2 billion residues.")
        self._reference = _framed(sequences)
        self._seeds = seeds.build_index(self._reference)
        self._background = background_scores(self._reference)

    def search(
        self, queries: Sequence[Codes], excluded: Sequence[Sequence[int]] | None = None
    ) -> list[Hits]:
        """The best alignment with each of the best subjects. `excluded` has subjects per query."""
        return in_parallel(
            lambda n: self._search(queries[n], excluded[n] if excluded else ()), range(len(queries))
        )

    def _search(self, residues: Codes, excluded: Sequence[int]) -> Hits:
        query = _framed([residues])
        bias = corrections(query, self._background)
        subjects, diagonals = self._candidates(query, excluded)
        bitscores, identities = np.zeros((2, len(subjects)))
        search_space = len(residues) * self._residues
        needed = math.log2(search_space / MAX_EVALUE)
        for start in range(0, len(subjects), _ROUND):
            part = slice(start, start + _ROUND)
            spans = self._starts[subjects[part]], self._ends[subjects[part]]
            scores, identities[part] = align(query, bias, self._reference, *spans, diagonals[part])
            bitscores[part] = (LAMBDA * scores - math.log(K)) / math.log(2)
            best = np.lexsort((subjects, -bitscores))[:MAX_HITS]
            if not np.any((best >= start) & (bitscores[best] >= needed)):
                break  # The candidates that are left promise even less.
        best = np.lexsort((subjects, -bitscores))[:MAX_HITS]
        best = best[bitscores[best] >= needed]
        evalues = search_space * np.exp2(-bitscores[best])
        return Hits(subjects[best], bitscores[best], evalues, identities[best])

    def _candidates(self, query: Codes, excluded: Sequence[int]) -> tuple[Longs, Longs]:
        """The most promising subjects, best first, and the diagonal to align each around."""
        segments = seeds.find_segments(query, self._reference, self._seeds)
        owners = np.searchsorted(self._ends, segments[:, 0])
        subjects, numbers = np.unique(owners, return_inverse=True)
        promise, diagonals = seeds.best_bands(segments, numbers, len(subjects), BAND * 3 // 4)
        ranked = np.argsort(-promise, kind="stable")
        if excluded:
            ranked = ranked[~np.isin(subjects[ranked], excluded)]
        return subjects[ranked[:_CANDIDATES]], diagonals[ranked[:_CANDIDATES]]


def _framed(sequences: Sequence[Codes]) -> Codes:
    """The sequences end to end, masked, with boundaries between and around them."""
    margin = np.full(MARGIN, BOUNDARY, np.uint8)
    parts = [part for sequence in sequences for part in (sequence, margin[:1])]
    return masked(np.concatenate([margin, *parts, margin]))
