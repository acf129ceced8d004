"""Runs a model's components on a batch, and lines their scores up term by term."""

from collections.abc import Collection, Sequence
from functools import cached_property
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from protlore.methods import Method
from protlore.model import transfer
from protlore.model.alphabet import encode
from protlore.model.diamond import DiamondIndex
from protlore.model.network import Network
from protlore.model.reference import Reference
from protlore.model.search import Hits, SearchIndex
from protlore.model.threads import kernel
from protlore.model.transfer import Scores
from protlore.prediction import LOWEST_SCORE

TRANSFERS = {
    Method.DIAMOND_BLAST: transfer.diamond_blast,
    Method.DIAMOND_SCORE: transfer.diamond_score,
    Method.HOMOLOGY: transfer.homology,
}
COMPONENTS = (Method.NAIVE, *TRANSFERS, Method.CNN)

ENGINES: dict[str, type[SearchIndex | DiamondIndex]] = {
    "builtin": SearchIndex,
    "diamond": DiamondIndex,
}

_DENSE_ROWS = 256


class Candidates(NamedTuple):
    """Each (sequence, term) that some component scores at 0.01 or more, by row and then column."""

    rows: NDArray[np.int32]
    columns: NDArray[np.int32]
    scores: dict[Method, Scores]
    hits: list[Hits]
    """One per sequence, or none if no component searched."""


class Components:
    def __init__(self, network: Network, reference: Reference, engine: str) -> None:
        self.network = network
        self.reference = reference
        self.engine = ENGINES[engine]

    @cached_property
    def index(self) -> SearchIndex | DiamondIndex:
        return self.engine([encode(residues) for residues in self.reference.sequences])

    def run(
        self, sequences: Sequence[str], methods: Collection[Method], exclude_self: bool = False
    ) -> Candidates:
        """`exclude_self` drops the hits whose sequence is the query's own."""
        codes = [encode(residues) for residues in sequences]
        hits = []
        if TRANSFERS.keys() & methods:
            excluded = [self.reference.rows_of(s) if exclude_self else [] for s in sequences]
            hits = self.index.search(codes, excluded)
        rows, columns = [], []
        scores: dict[Method, list[Scores]] = {method: [] for method in methods}
        for start in range(0, len(codes), _DENSE_ROWS):
            part = slice(start, start + _DENSE_ROWS)
            dense = {method: self._dense(method, codes[part], hits[part]) for method in methods}
            kept = np.flatnonzero(np.any([s >= LOWEST_SCORE for s in dense.values()], axis=0))
            row, column = np.divmod(kept.astype(np.int32), self.reference.labels.shape[1])
            rows.append(row + start)
            columns.append(column)
            for method in methods:
                scores[method].append(dense[method][row, column])
        joined = {method: np.concatenate(parts) for method, parts in scores.items()}
        return Candidates(np.concatenate(rows), np.concatenate(columns), joined, hits)

    def _dense(self, method: Method, codes: list[NDArray[np.uint8]], hits: list[Hits]) -> Scores:
        shape = len(codes), self.reference.labels.shape[1]
        if method is Method.NAIVE:
            return np.broadcast_to(self.reference.frequencies, shape)
        if method in TRANSFERS:
            return TRANSFERS[method](hits, self.reference)
        closure = self.reference.network_closure
        scores = np.zeros(shape, np.float32)
        own = self.network.scores(codes)
        _raise_ancestors(
            own, closure.indptr, closure.indices, self.reference.network_columns, scores
        )
        return scores


@kernel
def _raise_ancestors(
    scores: Scores,
    indptr: NDArray[np.int32],
    ancestors: NDArray[np.int32],
    columns: NDArray[np.int32],
    result: Scores,
) -> None:
    """Write each term's highest score among itself and its descendants to its column."""
    for row in range(len(scores)):
        for term in range(scores.shape[1]):
            score = scores[row, term]
            if score > result[row, columns[term]]:
                for n in range(indptr[term], indptr[term + 1]):
                    column = columns[ancestors[n]]
                    result[row, column] = max(result[row, column], score)
