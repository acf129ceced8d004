"""Annotations in bulk, as the postings hold them: lists with a protein's row id for each."""

from collections import Counter
from functools import cached_property, reduce
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from protlore.postings import ProteinIds, distinct
from protlore.selection import Tests, among


class Matches:
    """Those that pass the tests of the lists' keys, and belong to a protein `within` if given."""

    def __init__(self, lists: pa.Table, tests: Tests, within: ProteinIds | None) -> None:
        masks = []
        for field in tests.keys() & lists.column_names:
            values = pc.unique(lists[field])
            passing = values.filter(pa.array(map(tests[field], values.to_pylist()), pa.bool_()))
            if len(passing) < len(values):
                masks.append(pc.is_in(lists[field], passing))
        self._lists = lists.filter(reduce(pc.and_, masks)) if masks else lists
        self._within = within

    @cached_property
    def proteins(self) -> ProteinIds:
        return among(distinct(self._entries), self._within)

    def total(self) -> int:
        return int(self._sizes.sum())

    def count_by(self, field: str) -> Counter[Any]:
        return _sums(self._lists[field], self._sizes)

    def count_by_protein(self, values: NDArray[np.int32]) -> Counter[Any]:
        """By a property of their proteins. `values` is indexed by row id."""
        counts = np.zeros(len(values), np.int64)
        np.add.at(counts, self._entries, 1)
        return _sums(values[self.proteins], counts[self.proteins])

    @cached_property
    def _entries(self) -> NDArray[np.uint32]:
        return np.asarray(pc.list_flatten(self._lists["proteins"]).to_numpy())

    @cached_property
    def _sizes(self) -> NDArray[np.int64]:
        sizes = np.asarray(pc.list_value_length(self._lists["proteins"]).to_numpy(), np.int64)
        if self._within is None:
            return sizes
        marked = np.zeros(max(self._entries.max(initial=0), self._within.max(initial=0)) + 1, bool)
        marked[self._within] = True
        return np.diff(
            np.flatnonzero(marked[self._entries]).searchsorted(sizes.cumsum()), prepend=0
        )


def citing(cells: pa.ChunkedArray, references: frozenset[str]) -> NDArray[np.intp]:
    """The places of the cells that have one of a selection's references."""
    split = pc.split_pattern(pc.ascii_upper(cells), "|")
    ids, wanted = pc.list_flatten(split), pa.array(list(references), pa.string())
    found = pc.is_in(ids, wanted)
    if any(":" not in given for given in references):
        found = pc.or_(found, pc.is_in(pc.list_element(pc.split_pattern(ids, ":"), 0), wanted))
    return np.asarray(pc.list_parent_indices(split).filter(found).to_numpy())


def _sums(values: object, sizes: NDArray[np.int64]) -> Counter[Any]:
    table = pa.table({"value": values, "size": sizes})
    sums = table.group_by("value", use_threads=False).aggregate([("size", "sum")]).to_pydict()
    return +Counter(dict(zip(sums["value"], sums["size_sum"], strict=True)))
