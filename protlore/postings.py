"""Which proteins have a term, a taxon or a word: lists that each load leaves, kept in memory."""

import re
from collections.abc import Collection, Iterable
from typing import Literal

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

Index = Literal["terms", "taxa", "words"]
ProteinIds = NDArray[np.uint32]
"""Row ids of proteins, ascending and distinct unless a function says otherwise."""

_PROTEINS = pa.field("proteins", pa.list_(pa.uint32()))
SCHEMAS: dict[Index, pa.Schema] = {
    "terms": pa.schema([("term_id", pa.int32()), ("evidence", pa.string()), _PROTEINS]),
    "taxa": pa.schema([("taxon", pa.int32()), _PROTEINS]),
    "words": pa.schema([("word", pa.string()), _PROTEINS]),
}


class Postings:
    """One index of the whole store. A key may have several lists, one from each part of a load."""

    def __init__(self, index: Index, parts: Iterable[pa.Table]) -> None:
        self._lists = pa.concat_tables([SCHEMAS[index].empty_table(), *parts])

    def annotated_to(
        self, term_ids: Collection[int], evidence: Collection[str] | None = None
    ) -> ProteinIds:
        """Those with a positive annotation to one of these ids as given. '' is no evidence code."""
        return self._union(pc.and_(self._among("term_id", term_ids), self._by(evidence)))

    def pairs(
        self, evidence: Collection[str] | None = None
    ) -> tuple[ProteinIds, NDArray[np.int32]]:
        """The protein and the GO id, as given, of positive annotations: unordered, with repeats."""
        lists = self._lists.filter(self._by(evidence))
        sizes = pc.list_value_length(lists["proteins"]).to_numpy()
        return pc.list_flatten(lists["proteins"]).to_numpy(), lists["term_id"].to_numpy().repeat(
            sizes
        )

    def in_taxa(self, taxa: Collection[int]) -> ProteinIds:
        """Those that any source places in one of these very taxa."""
        return self._union(self._among("taxon", taxa))

    def with_word(self, word: str, *, prefix: bool = False) -> ProteinIds:
        """Those with this word, as `words_of` gives it, in a name or gene from any source."""
        words = self._lists["word"]
        return self._union(pc.starts_with(words, word) if prefix else pc.equal(words, word))

    def _among(self, column: str, values: Collection[object]) -> pa.ChunkedArray:
        keys = self._lists[column]
        return pc.is_in(keys, pa.array(list(values), keys.type))

    def _by(self, evidence: Collection[str] | None) -> pa.ChunkedArray:
        if evidence is None:
            return pc.is_valid(self._lists["evidence"])
        return self._among("evidence", evidence)

    def _union(self, chosen: pa.ChunkedArray) -> ProteinIds:
        ids = pc.list_flatten(self._lists["proteins"].filter(chosen)).to_numpy()
        return distinct(ids)


def distinct(ids: NDArray[np.integer]) -> ProteinIds:
    """Sorts few ids, and marks many in a table."""
    if not len(ids) or len(ids) * 50 < ids.max():
        return np.unique(ids).astype(np.uint32)
    marked = np.zeros(ids.max() + 1, bool)
    marked[ids] = True
    return np.flatnonzero(marked).astype(np.uint32)


def words_of(text: str) -> list[str]:
    return re.findall(r"[^\W_]+", text.lower())
