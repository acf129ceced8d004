"""Architectures with their enriched terms."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from protlore.architecture import ENTRY, Lexicon
from protlore.corpus import Corpus
from protlore.enrichment import enriched_terms
from protlore.parts import pack_part, unpack_part
from protlore.progress import Progress, silent
from protlore.vocabulary import Vocabulary

MAX_P = 0.001

_PROTEINS_AT_ONCE = 50_000


@dataclass(frozen=True, eq=False)
class ArchitectureTable:
    lexicon: Lexicon
    keys: list[str]
    """Ascending."""
    sizes: NDArray[np.int32]
    """Each architecture's number of proteins."""
    bounds: NDArray[np.int64]
    """Where each architecture's entries start, and then where the last one's end."""
    entries: NDArray[np.void]
    """By architecture, aspect and rank."""

    @cached_property
    def rows(self) -> dict[str, int]:
        return {key: row for row, key in enumerate(self.keys)}

    def entries_of(self, row: int) -> NDArray[np.void]:
        return self.entries[self.bounds[row] : self.bounds[row + 1]]

    def to_bytes(self) -> bytes:
        as_bytes = {"lexicon": self.lexicon.to_json(), "entries": self.entries.view(np.uint8)}
        return pack_part({"keys": self.keys, "sizes": self.sizes, "bounds": self.bounds} | as_bytes)

    @classmethod
    def from_bytes(cls, data: bytes) -> "ArchitectureTable":
        fields = unpack_part(data)
        lexicon, entries = Lexicon.from_json(fields["lexicon"]), fields["entries"].view(ENTRY)
        return cls(lexicon, fields["keys"], fields["sizes"], fields["bounds"], entries)


def build_table(
    corpus: Corpus,
    labels: csr_array,
    vocabulary: Vocabulary,
    left_out: NDArray[np.bool_] | None = None,
    only: set[str] | None = None,
    progress: Progress = silent,
) -> ArchitectureTable:
    """Test each architecture's proteins against all other annotated ones, on propagated terms.

    `labels` are the corpus's direct ones. `left_out` marks proteins, and `only` names keys.
    """
    counted = np.diff(labels.indptr) > 0
    if left_out is not None:
        counted &= ~left_out
    architectures, members = corpus.groups
    keys = [architecture.key for architecture in architectures]
    sizes = members @ counted.astype(np.int32)
    rows = [row for row in np.flatnonzero(sizes).tolist() if only is None or keys[row] in only]
    keys, sizes, members = [keys[row] for row in rows], sizes[rows], members[rows]

    totals = np.zeros(labels.shape[1], np.int64)
    for proteins in _in_parts(np.flatnonzero(counted)):
        totals += np.bincount(
            (labels[proteins] @ vocabulary.closure).indices, minlength=len(totals)
        )
    entries, lengths = bytearray(), np.zeros(len(keys), np.int64)
    cuts = np.flatnonzero(np.diff(np.cumsum(sizes) // _PROTEINS_AT_ONCE, prepend=-1))
    for start, end in pairwise([*cuts.tolist(), len(keys)]):
        progress("Testing enrichment", start, len(keys))
        counts = _term_counts(members[start:end], counted, labels, vocabulary)
        found = enriched_terms(
            counts, sizes[start:end], totals, int(counted.sum()), vocabulary.aspects, MAX_P
        )
        columns = vocabulary.term_ids[found.columns], found.counts, found.log10_p, found.ranks
        entries += np.rec.fromarrays(columns, dtype=ENTRY).tobytes()
        lengths[start:end] = np.bincount(found.groups, minlength=end - start)
    bounds = np.concatenate([[0], np.cumsum(lengths)])
    return ArchitectureTable(corpus.lexicon, keys, sizes, bounds, np.frombuffer(entries, ENTRY))


def _term_counts(
    members: csr_array, counted: NDArray[np.bool_], labels: csr_array, vocabulary: Vocabulary
) -> csr_array:
    """[architecture, term]. Labels are propagated a part at a time, since all would not fit."""
    counts = csr_array((members.shape[0], labels.shape[1]), dtype=np.int32)
    involved = np.unique(members.indices)
    for proteins in _in_parts(involved[counted[involved]]):
        counts += members[:, proteins].astype(np.int32) @ (labels[proteins] @ vocabulary.closure)
    return counts


def _in_parts(proteins: NDArray[np.integer]) -> Iterator[NDArray[np.integer]]:
    size = 2 * _PROTEINS_AT_ONCE
    return (proteins[start : start + size] for start in range(0, len(proteins), size))
