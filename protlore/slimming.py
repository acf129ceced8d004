"""Maps terms up to those of a slim, over is_a and part_of."""

from collections.abc import Collection, Iterable
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from protlore.labels import Labels, in_aspects
from protlore.ontology import Ontology
from protlore.views import listed, with_ancestors


def slim_terms(
    ontology: Ontology, term_ids: Iterable[int], slim: frozenset[int], *, specific: bool
) -> list[int]:
    """Those that the terms are or imply, by id. `specific` leaves out what another implies."""
    found = slim.intersection(with_ancestors(ontology, dict.fromkeys(term_ids, 1)))
    return listed(ontology, found, specific=True) if specific else sorted(found)


class Slimmed(NamedTuple):
    """`slim_terms` for each gene of a population."""

    term_ids: list[int]
    genes: csr_array
    """Boolean [slim term, gene]."""
    has_terms: NDArray[np.bool_]
    """[gene, aspect]."""
    is_mapped: NDArray[np.bool_]
    """Likewise."""

    @classmethod
    def of(cls, labels: Labels, slim: Collection[int], *, specific: bool) -> "Slimmed":
        columns, term_ids = labels.columns, sorted(slim)
        own = columns.of(term_ids)
        direct = labels.population.members @ labels.direct
        mapped = direct @ columns.closure[:, own]
        if specific:
            mapped = mapped > mapped @ columns.ancestors[own][:, own]
        has_terms = in_aspects(direct, columns.aspects)
        return cls(term_ids, mapped.T.tocsr(), has_terms, in_aspects(mapped, columns.aspects[own]))
