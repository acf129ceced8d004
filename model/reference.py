"""The labelled proteins that a model carries with it, and the terms that it can predict."""

import json
from collections import defaultdict
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import safetensors.numpy
from numpy.typing import NDArray
from scipy.sparse import csr_array

from protlore.model.vocabulary import Vocabulary
from protlore.terms import Aspect


@dataclass(frozen=True, eq=False)
class Reference:
    accessions: list[str]
    sequences: list[str]
    labels: csr_array
    """Boolean [protein, term], propagated."""
    vocabulary: Vocabulary
    network_columns: NDArray[np.int32]
    """The terms that the network predicts. They include all their ancestors."""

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
    def network_closure(self) -> csr_array:
        """The vocabulary's closure among the network's terms."""
        return self.vocabulary.closure[self.network_columns][:, self.network_columns]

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
    def _rows(self) -> dict[str, list[int]]:
        rows = defaultdict(list)
        for row, residues in enumerate(self.sequences):
            rows[residues].append(row)
        return rows

    def to_bytes(self) -> bytes:
        proteins = json.dumps([self.accessions, self.sequences]).encode()
        arrays: dict[str, NDArray[np.integer]] = {
            "proteins": np.frombuffer(proteins, np.uint8),
            "term_ids": self.vocabulary.term_ids,
            "aspects": self.vocabulary.aspects,
            "network_columns": self.network_columns,
        }
        for name, matrix in ("labels", self.labels), ("closure", self.vocabulary.closure):
            arrays |= {f"{name}.indptr": matrix.indptr, f"{name}.indices": matrix.indices}
        return safetensors.numpy.save(arrays)

    @classmethod
    def from_bytes(cls, data: bytes) -> "Reference":
        arrays = safetensors.numpy.load(data)

        def matrix(name: str) -> csr_array:
            indices, indptr = arrays[f"{name}.indices"], arrays[f"{name}.indptr"]
            shape = len(indptr) - 1, len(arrays["term_ids"])
            result = csr_array((np.ones(len(indices), bool), indices, indptr), shape)
            result.check_format()  # The kernels do not check bounds.
            return result

        accessions, sequences = json.loads(arrays["proteins"].tobytes())
        vocabulary = Vocabulary(arrays["term_ids"], arrays["aspects"], matrix("closure"))
        return cls(accessions, sequences, matrix("labels"), vocabulary, arrays["network_columns"])
