"""Scores as sparse [query, term] matrices, with each row's columns in ascending order."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from protlore.model.threads import kernel

Floats = NDArray[np.float32]
Indices = NDArray[np.int32]


class Signals(NamedTuple):
    """What one component tells the ensemble of a batch."""

    per_term: Sequence[csr_array]
    """From 0 to 1. The first two are the most telling, and propose the candidates."""
    per_aspect: Sequence[NDArray[np.floating]] = ()
    """[query, aspect], of about that size."""


def matrix(
    rows: NDArray[np.integer],
    columns: NDArray[np.integer],
    values: NDArray[np.number],
    shape: tuple[int, int],
) -> csr_array:
    """From entries in any order, each cell at most once."""
    cells = rows.astype(np.int32), columns.astype(np.int32)
    return csr_array((values.astype(np.float32), cells), shape)


def from_dense(scores: Floats, columns: Indices, width: int, floor: float) -> csr_array:
    """The scores of at least `floor`. `columns` says where each of the array's belongs."""
    cells = np.flatnonzero(scores >= floor)
    indptr = np.searchsorted(cells, np.arange(len(scores) + 1) * len(columns)).astype(np.int32)
    return csr_array(
        (scores.take(cells), columns[cells % len(columns)], indptr), (len(scores), width)
    )


def with_values(pattern: csr_array, values: NDArray[np.number] | NDArray[np.bool_]) -> csr_array:
    return csr_array((values.astype(np.float32), pattern.indices, pattern.indptr), pattern.shape)


def at_least(scores: csr_array, floor: float) -> csr_array:
    kept = np.flatnonzero(scores.data >= floor)
    indptr = np.searchsorted(kept, scores.indptr).astype(np.int32)
    return csr_array((scores.data[kept], scores.indices[kept], indptr), scores.shape)


def rows_of(scores: csr_array) -> Indices:
    """Each entry's row."""
    return np.repeat(np.arange(scores.shape[0], dtype=np.int32), np.diff(scores.indptr))


def union(matrices: Sequence[csr_array]) -> csr_array:
    """A matrix with an entry wherever one of these has a score above 0."""
    return sum(matrices[1:], matrices[0])


def aligned(scores: csr_array, pattern: csr_array) -> Floats:
    """The score at each of the pattern's entries, or 0."""
    values = scores.data.astype(np.float32, copy=False)
    return _aligned(scores.indptr, scores.indices, values, pattern.indptr, pattern.indices)


def best_of(weights: csr_array, labels: csr_array) -> csr_array:
    """For each term, the highest weight among the things that have it.

    With a closure as `labels`, this raises each ancestor to its best descendant's score.
    """
    return _product(weights, labels, maximum=True)


def sum_of(weights: csr_array, labels: csr_array) -> csr_array:
    """As `weights @ labels`, which would first convert all the labels to floats."""
    return _product(weights, labels, maximum=False)


def _product(weights: csr_array, labels: csr_array, *, maximum: bool) -> csr_array:
    given = weights.indptr, weights.indices, weights.data.astype(np.float32, copy=False)
    found = _combined(*given, labels.indptr, labels.indices, labels.shape[1], maximum)
    return csr_array(found, (weights.shape[0], labels.shape[1]))


@kernel
def _combined(
    starts: Indices,
    things: Indices,
    weights: Floats,
    label_starts: Indices,
    labels: Indices,
    width: int,
    maximum: bool,
) -> tuple[Floats, Indices, Indices]:
    values, columns = np.empty(width, np.float32), np.empty(width, np.int32)
    indptr = np.zeros(len(starts), np.int32)
    dense = np.zeros(width, np.float32)
    for row in range(len(starts) - 1):
        count = indptr[row]
        if count + width > len(values):
            values = np.concatenate((values, values))
            columns = np.concatenate((columns, columns))
        for entry in range(starts[row], starts[row + 1]):
            weight = weights[entry]
            for column in labels[label_starts[things[entry]] : label_starts[things[entry] + 1]]:
                dense[column] = max(dense[column], weight) if maximum else dense[column] + weight
        if starts[row] < starts[row + 1]:
            for column in range(width):
                if dense[column] > 0:
                    values[count], columns[count], dense[column] = dense[column], column, 0
                    count += 1
        indptr[row + 1] = count
    return values[: indptr[-1]].copy(), columns[: indptr[-1]].copy(), indptr


@kernel
def _aligned(
    starts: Indices, columns: Indices, values: Floats, wanted_starts: Indices, wanted: Indices
) -> Floats:
    result = np.zeros(len(wanted), np.float32)
    for row in range(len(starts) - 1):
        entry, end = starts[row], starts[row + 1]
        for place in range(wanted_starts[row], wanted_starts[row + 1]):
            while entry < end and columns[entry] < wanted[place]:
                entry += 1
            if entry < end and columns[entry] == wanted[place]:
                result[place] = values[entry]
    return result
