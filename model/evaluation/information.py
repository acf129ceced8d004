"""The weight of each term in Smin, in bits."""

import numpy as np
from scipy.sparse import csr_array

from protlore.model.metrics import Doubles
from protlore.ontology import Ontology, Route
from protlore.vocabulary import Vocabulary


def parent_columns(vocabulary: Vocabulary, ontology: Ontology, route: Route) -> list[list[int]]:
    term_ids = vocabulary.term_ids.tolist()
    columns = {term_id: column for column, term_id in enumerate(term_ids)}
    return [[columns[p] for p in ontology.ancestors(term_id, route, 1)] for term_id in term_ids]


def accretion(labels: csr_array, parents: list[list[int]]) -> Doubles:
    """-log2 P(term | all its parents). One added protein has every term, so none is infinite."""
    by_term = labels.tocsc()
    proteins = np.split(by_term.indices, by_term.indptr[1:-1])

    def with_all(terms: list[int]) -> int:
        shared, *others = sorted((proteins[term] for term in terms), key=len)
        for other in others:
            shared = shared[other.take(other.searchsorted(shared), mode="clip") == shared]
        return len(shared)

    counts = np.diff(by_term.indptr)
    possible = [with_all(own) if own else count for own, count in zip(parents, counts, strict=True)]
    return np.asarray(np.log2((np.array(possible) + 1) / (counts + 1)))


def rarity(counts: Doubles, parents: list[list[int]]) -> Doubles:
    """log2(the rarest parent's count / the term's count), and 0 for a term that no protein has."""
    least = [
        counts[own].min() if own else count for own, count in zip(parents, counts, strict=True)
    ]
    return np.log2(np.divide(least, counts, out=np.ones(len(counts)), where=counts > 0))
