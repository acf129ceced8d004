"""Scores from the labels of a query's hits (Kulmanov and Hoehndorf 2020, section 2.2).

Each function gives a [query, term] array of scores from 0 to 1.
"""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from protlore.model.reference import Reference
from protlore.model.search import Hits
from protlore.model.vocabulary import columns_in

Scores = NDArray[np.float32]


def diamond_blast(hits: Sequence[Hits], reference: Reference) -> Scores:
    """Equation 2: the bit score of the best hit with the term, over that of the best hit."""
    labels = reference.labels
    scores = np.zeros((len(hits), labels.shape[1]), np.float32)
    for row, own in zip(scores, hits, strict=True):
        for subject, bitscore in zip(own.subjects[::-1], own.bitscores[::-1], strict=True):
            row[columns_in(labels, subject)] = bitscore / own.bitscores[0]
    return scores


def diamond_score(hits: Sequence[Hits], reference: Reference) -> Scores:
    """Equation 3: the share of the hits' summed bit scores that has the term."""
    weights = _bitscores(hits, reference)
    return _shares(weights, reference, weights.sum(axis=1)[:, None])


def homology(hits: Sequence[Hits], reference: Reference) -> Scores:
    """Equation 3, counting only the hits that have some label in the term's aspect."""
    weights = _bitscores(hits, reference)
    totals = weights @ reference.labelled
    return _shares(weights, reference, totals[:, reference.vocabulary.aspects])


def _bitscores(hits: Sequence[Hits], reference: Reference) -> csr_array:
    indptr = np.cumsum([0, *(len(own.subjects) for own in hits)], dtype=np.int32)
    subjects = np.concatenate([own.subjects for own in hits], dtype=np.int32)
    bitscores = np.concatenate([own.bitscores for own in hits], dtype=np.float32)
    return csr_array((bitscores, subjects, indptr), (len(hits), len(reference.accessions)))


def _shares(weights: csr_array, reference: Reference, totals: Scores) -> Scores:
    # Only the hits' rows are taken, since the product converts all of its operand to floats.
    used = np.unique(weights.indices)
    sums = (weights[:, used] @ reference.labels[used]).toarray()
    return np.asarray(sums / np.maximum(totals, 1e-9), np.float32)
