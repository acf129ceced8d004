"""Annotations in bulk, as lists of protein row ids with one entry per annotation."""

from collections import Counter
from collections.abc import Collection
from functools import cached_property
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from protlore.postings import ProteinIds, distinct
from protlore.selection import Tests


class Matches:
    """`lists` has the column `proteins`, and a column for each field that a list's rows share."""

    def __init__(self, lists: pa.Table, within: ProteinIds | None = None) -> None:
        """With `within`, only the annotations of those proteins count."""
        self._lists, self._within = lists, within

    def with_values(self, field: str, values: Collection[Any]) -> "Matches":
        column = self._lists[field]
        chosen = pc.is_in(column, pa.array(list(values), column.type))
        return Matches(self._lists.filter(chosen), self._within)

    def passing(self, tests: Tests) -> "Matches":
        """Each test runs once per distinct value."""
        matches = self
        for field, test in tests.items():
            values = pc.unique(matches._lists[field]).to_pylist()
            if len(passed := list(filter(test, values))) < len(values):
                matches = matches.with_values(field, passed)
        return matches

    def of_proteins(self, within: ProteinIds | None) -> "Matches":
        return Matches(self._lists, within)

    @cached_property
    def proteins(self) -> ProteinIds:
        return distinct(self._entries if self._within is None else self._entries[self._counting])

    def total(self) -> int:
        return int(self._sizes.sum())

    def count_by(self, field: str) -> Counter[Any]:
        sized = pa.table({"value": self._lists[field], "size": self._sizes})
        summed = sized.group_by("value").aggregate([("size", "sum")]).to_pydict()
        return +Counter(dict(zip(summed["value"], summed["size_sum"], strict=True)))

    def count_by_protein(self) -> NDArray[np.intp]:
        """Indexed by row id, up to the last protein that has an annotation."""
        return np.bincount(self._entries if self._within is None else self._entries[self._counting])

    @cached_property
    def _entries(self) -> NDArray[np.uint32]:
        return np.asarray(pc.list_flatten(self._lists["proteins"]).to_numpy())

    @cached_property
    def _counting(self) -> NDArray[np.bool_]:
        assert self._within is not None
        marked = np.zeros(max(self._entries.max(initial=0), self._within.max(initial=0)) + 1, bool)
        marked[self._within] = True
        return marked[self._entries]

    @cached_property
    def _sizes(self) -> NDArray[np.int64]:
        sizes = np.asarray(pc.list_value_length(self._lists["proteins"]).to_numpy(), np.int64)
        if self._within is None:
            return sizes
        return np.diff(np.searchsorted(np.flatnonzero(self._counting), sizes.cumsum()), prepend=0)
