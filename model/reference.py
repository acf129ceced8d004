"""The labelled proteins that a model carries with it, and the terms that it can predict."""

from collections import defaultdict
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from protlore.parts import pack_part, unpack_part
from protlore.terms import Aspect
from protlore.vocabulary import Vocabulary

_OWN_FIELDS = "accessions", "sequences", "labels", "network_columns"
_TERM_FIELDS = "term_ids", "aspects", "closure"


@dataclass(frozen=True, eq=False)
class Reference:
    accessions: list[str]
    sequences: list[str]
    labels: csr_array
    """Boolean [protein, term], propagated."""
    vocabulary: Vocabulary
    network_columns: NDArray[np.int32]
    """The terms that the network predicts."""

    def subset(self, rows: Sequence[int] | NDArray[np.int64]) -> "Reference":
        return Reference(
            [self.accessions[row] for row in rows],
            [self.sequences[row] for row in rows],
            self.labels[rows],
            self.vocabulary,
            self.network_columns,
        )

    def rows_of(self, residues: str) -> list[int]:
        """The proteins with exactly this sequence."""
        return self._rows.get(residues, [])

    def aspects_of(self, rows: Collection[int]) -> list[Aspect]:
        return [a for n, a in enumerate(Aspect) if any(self.labelled[row, n] for row in rows)]

    @cached_property
    def row_by_accession(self) -> dict[str, int]:
        return {accession: row for row, accession in enumerate(self.accessions)}

    @cached_property
    def labelled(self) -> NDArray[np.bool_]:
        """[protein, aspect]: whether the protein has any label there."""
        return np.asarray(
            self.labels @ (self.vocabulary.aspects[:, None] == np.arange(len(Aspect)))
        )

    @cached_property
    def frequencies(self) -> NDArray[np.float32]:
        """The share of the proteins that have each term."""
        counts = np.bincount(self.labels.indices, minlength=self.labels.shape[1])
        return (counts / len(self.accessions)).astype(np.float32)

    @cached_property
    def priors(self) -> NDArray[np.float32]:
        """Likewise, of the proteins that have some label in the term's aspect."""
        shares = np.maximum(self.labelled.mean(axis=0, dtype=np.float32), 1e-9)
        return np.asarray(self.frequencies / shares[self.vocabulary.aspects])

    @cached_property
    def _rows(self) -> dict[str, list[int]]:
        rows = defaultdict(list)
        for row, residues in enumerate(self.sequences):
            rows[residues].append(row)
        return rows

    def to_bytes(self) -> bytes:
        own = {name: getattr(self, name) for name in _OWN_FIELDS}
        return pack_part(own | {name: getattr(self.vocabulary, name) for name in _TERM_FIELDS})

    @classmethod
    def from_bytes(cls, data: bytes) -> "Reference":
        fields = unpack_part(data)
        vocabulary = Vocabulary(*(fields[name] for name in _TERM_FIELDS))
        terms, proteins = len(vocabulary.term_ids), len(fields["sequences"])
        if (fields["labels"].shape, vocabulary.closure.shape) != (
            (proteins, terms),
            (terms, terms),
        ):
            raise ValueError("the labels do not fit the terms")
        return cls(vocabulary=vocabulary, **{name: fields[name] for name in _OWN_FIELDS})
