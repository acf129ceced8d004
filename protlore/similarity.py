"""Resnik's and Lin's similarity of terms, and of proteins by best-match average."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from protlore.enrichment import Doubles, Integers
from protlore.labels import Labels
from protlore.vocabulary import columns_in


class Similarities(NamedTuple):
    """Each is [one, other], with NaN or -1 where there is none."""

    resnik: Doubles
    lin: Doubles
    ancestors: NDArray[np.int32]
    """The column of the most informative common ancestor."""


def of_terms(corpus: Labels, ones: Integers, others: Integers) -> Similarities:
    """Resnik's is the information of that ancestor; Lin's divides it by the two terms' mean."""
    closure, information = corpus.columns.closure, corpus.information
    below_one, below_other = closure[ones].T.tocsr(), closure[others].T.tocsr()
    is_shared = (np.diff(below_one.indptr) > 0) & (np.diff(below_other.indptr) > 0)
    shared = np.flatnonzero(is_shared & np.isfinite(information))
    ancestors = np.full((len(ones), len(others)), -1, np.int32)
    # Better ones overwrite worse ones. Of two as informative, the lower has more ancestors.
    for column in shared[np.lexsort((np.diff(closure.indptr)[shared], information[shared]))]:
        ancestors[columns_in(below_one, column)[:, None], columns_in(below_other, column)] = column
    resnik = np.where(ancestors >= 0, information[ancestors], np.nan)
    sums = information[ones, None] + information[others]
    # Where every gene has both terms, only a term itself is like it.
    alike = np.where(np.isnan(resnik), np.nan, ones[:, None] == others)
    return Similarities(resnik, np.divide(2 * resnik, sums, alike, where=sums != 0), ancestors)


def specific_terms(corpus: Labels, proteins: Integers) -> csr_array:
    """Boolean [protein, term]: its most specific live terms, without the roots."""
    columns = corpus.columns
    direct = columns.only(corpus.direct[proteins], columns.is_live & ~columns.is_root)
    return direct > direct @ columns.ancestors


def of_proteins(corpus: Labels, ones: csr_array, others: csr_array) -> tuple[Doubles, Doubles]:
    """Resnik's and Lin's, [one, other], from terms of one aspect. NaN if either has no term.

    Each term takes its best match in the other protein. The two proteins' means are averaged.
    """
    used, other_used = np.unique(ones.indices), np.unique(others.indices)
    ones, others = ones[:, used], others[:, other_used]
    resnik, lin = (
        (_mean_best(terms, ones, others) + _mean_best(terms.T, others, ones).T) / 2
        for terms in of_terms(corpus, used, other_used)[:2]
    )
    return resnik, lin


def _mean_best(terms: Doubles, ones: csr_array, others: csr_array) -> Doubles:
    """[one, other]: the mean, over the other's terms, of their best matches among the one's."""
    means = np.full((ones.shape[0], others.shape[0]), np.nan)
    sizes = np.diff(others.indptr)
    for row in np.flatnonzero(np.diff(ones.indptr)):
        best = np.nan_to_num(terms[columns_in(ones, row)]).max(axis=0)
        np.divide(others @ best, sizes, means[row], where=sizes > 0)
    return means
