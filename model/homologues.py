"""Finds each query's hits among some sequences: by a search, or in what was supplied."""

from collections.abc import Mapping, Sequence
from functools import cached_property

import numpy as np

from protlore.model.alphabet import encode
from protlore.model.diamond import DiamondIndex
from protlore.model.search import MAX_EVALUE, Hits, SearchIndex
from protlore.supplied import SuppliedHit

ENGINES: dict[str, type[SearchIndex | DiamondIndex]] = {
    "builtin": SearchIndex,
    "diamond": DiamondIndex,
}

_TYPICAL_LENGTH = 400


class Homologues:
    def __init__(self, sequences: Sequence[str], rows: Mapping[str, int], engine: str) -> None:
        """`rows` numbers the sequences by the names that supplied hits have."""
        self._sequences, self._rows = sequences, rows
        self.engine = ENGINES[engine]

    @cached_property
    def index(self) -> SearchIndex | DiamondIndex:
        return self.engine([encode(residues or "X") for residues in self._sequences])

    def find(
        self,
        queries: Sequence[str],
        supplied: Sequence[Sequence[SuppliedHit] | None],
        excluded: Sequence[Sequence[int]],
    ) -> list[Hits]:
        """One entry of each list per query. An empty query is not searched for."""
        wanted = [n for n, residues in enumerate(queries) if residues and supplied[n] is None]
        searched = {}
        if wanted:
            codes = [encode(queries[n]) for n in wanted]
            found = self.index.search(codes, [excluded[n] for n in wanted])
            searched = dict(zip(wanted, found, strict=True))
        return [
            searched[n]
            if n in searched
            else self._given(supplied[n] or (), len(query), excluded[n])
            for n, query in enumerate(queries)
        ]

    def _given(self, hits: Sequence[SuppliedHit], length: int, excluded: Sequence[int]) -> Hits:
        """Under the rules of the search. A missing e-value is worked out as the search would."""
        rows = []
        for subject, bitscore, evalue, identity in hits:
            if evalue is None:
                evalue = (length or _TYPICAL_LENGTH) * self._residues * 2**-bitscore
            row = self._rows.get(subject)
            if row is not None and row not in excluded and evalue <= MAX_EVALUE:
                rows.append((row, bitscore, evalue, np.nan if identity is None else identity))
        return Hits.best_of(rows)

    @cached_property
    def _residues(self) -> int:
        return sum(map(len, self._sequences))
