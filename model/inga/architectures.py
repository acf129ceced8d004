"""The `architecture` component: the terms enriched among proteins of the query's architecture."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import orjson
from numpy.typing import NDArray
from scipy.sparse import csr_array

from protlore.architecture import Architecture, Level
from protlore.architecture_table import ArchitectureTable
from protlore.enrichment import ranked
from protlore.features import Scan
from protlore.methods import Method
from protlore.model.inga.precision import Ranks
from protlore.model.inga.scanner import Scanner
from protlore.model.reference import Reference
from protlore.model.sparse import Floats, Indices, Signals, best_of, matrix
from protlore.parts import pack_part, unpack_part
from protlore.supplied import Query
from protlore.terms import Aspect
from protlore.vocabulary import Vocabulary, columns_in


class _Matches(NamedTuple):
    """The table's entries for a batch at one level."""

    pairs: list[tuple[int, int]]
    """A query, and a row of the table."""
    pair_of: NDArray[np.intp]
    """Each entry's place in `pairs`."""
    rows: NDArray[np.intp]
    columns: Indices
    log10_p: NDArray[np.float64]
    shares: NDArray[np.float64]


@dataclass(frozen=True, eq=False)
class Architectures:
    table: ArchitectureTable
    columns: Indices
    """The vocabulary's column for each entry of the table, or -1 for an obsolete term."""
    known: Sequence[str] = ()
    """For each protein of the reference, its scan as JSON."""
    scanner: Scanner | None = None

    def to_parts(self) -> dict[str, bytes]:
        own = pack_part({"columns": self.columns, "known": self.known})
        return {"architecture_table": self.table.to_bytes(), "architectures": own}

    @classmethod
    def from_parts(cls, parts: Mapping[str, bytes], vocabulary: Vocabulary) -> "Architectures":
        read = cls(
            ArchitectureTable.from_bytes(parts["architecture_table"]),
            scanner=Scanner(parts.get("hmms"), parts.get("residue_network")),
            **unpack_part(parts["architectures"]),
        )
        if read.columns.max(initial=-1) >= len(vocabulary.term_ids):  # The kernels do not check.
            raise ValueError("the architectures do not fit the terms")
        return read

    def scans(self, queries: Sequence[Query], reference: Reference) -> list[Scan | None]:
        """What was supplied; else that of a reference protein with the sequence; else a new one."""

        def given(query: Query) -> Scan | None:
            if query.supplied.scan or not self.known:
                return query.supplied.scan
            known = (orjson.loads(self.known[row]) for row in reference.rows_of(query.residues))
            return next((Scan.from_json(fields) for fields in known if fields), None)

        scans = [given(query) for query in queries]
        if self.scanner is None:
            return scans
        return self.scanner.complete([query.residues for query in queries], scans)


class ArchitectureLookup:
    """A batch of scans, looked up at each level."""

    def __init__(
        self, source: Architectures, scans: Sequence[Scan | None], vocabulary: Vocabulary
    ) -> None:
        self.scans = scans
        self.architectures = [scan and source.table.lexicon.architecture(scan) for scan in scans]
        self._table, self._vocabulary = source.table, vocabulary
        self._shape = len(scans), len(vocabulary.term_ids)
        self._levels = {level: self._matches(level, source.columns) for level in Level}
        # In each aspect, a query takes the closest level that has an enriched term.
        self._chosen = np.full((len(scans), len(Aspect)), -1)
        for number, own in reversed(list(enumerate(self._levels.values()))):
            self._chosen[own.rows, vocabulary.aspects[own.columns]] = number

    def ranks(self, *, every_level: bool = False) -> Ranks:
        """Of several single domains, the one with the lowest p counts for a term."""
        found = {}
        for number, (level, own) in enumerate(self._levels.items()):
            kept = self._lowest(own, own.log10_p)
            if not every_level:
                kept = kept[self._is_chosen(number)[kept]]
            rows, columns = own.rows[kept], own.columns[kept]
            aspects = self._vocabulary.aspects[columns]
            order, ranks = ranked(rows, aspects, columns, own.log10_p[kept])
            track = f"{Method.ARCHITECTURE}/{level}"
            found[track] = matrix(rows[order], columns[order], ranks, self._shape)
        return found

    def signals(self, scores: csr_array) -> Signals:
        """Beside its scores: each level's size, and the share of it that has each term."""
        shares, sizes = [], []
        for own in self._levels.values():
            kept = self._lowest(own, -own.shares)
            shares.append(matrix(own.rows[kept], own.columns[kept], own.shares[kept], self._shape))
            largest: Floats = np.zeros((len(self.scans), len(Aspect)), np.float32)
            for query, row in own.pairs:
                largest[query] = max(largest[query, 0], self._table.sizes[row])
            sizes.append(np.log1p(largest) / 4)
        return Signals([scores, *reversed(shares)], sizes)

    def origins(self) -> list[dict[str, Indices]]:
        """For each query, the keys that gave it terms, and the columns that those terms imply."""
        found: list[dict[str, Indices]] = [{} for _ in self.scans]
        for number, own in enumerate(self._levels.values()):
            used = self._is_chosen(number)
            shape = len(own.pairs), self._shape[1]
            given = matrix(own.pair_of[used], own.columns[used], np.ones(used.sum()), shape)
            implied = best_of(given, self._vocabulary.closure)
            for pair, (query, row) in enumerate(own.pairs):
                if len(columns := columns_in(implied, pair)):
                    found[query][self._table.keys[row]] = columns
        return found

    def _matches(self, level: Level, columns: Indices) -> _Matches:
        table = self._table
        pairs = [
            (query, table.rows[own.key])
            for query, closest in enumerate(self.architectures)
            for own in with_broader(closest)
            if own.level is level and own.key in table.rows
        ]
        queries, rows = np.array(pairs, np.intp).reshape(-1, 2).T
        starts, lengths = table.bounds[rows], table.bounds[rows + 1] - table.bounds[rows]
        pair_of = np.repeat(np.arange(len(pairs)), lengths)
        places = np.arange(len(pair_of)) + (starts - np.cumsum(lengths) + lengths)[pair_of]
        is_live = columns[places] >= 0
        places, pair_of = places[is_live], pair_of[is_live]
        entries = table.entries[places]
        shares = entries["count"] / (table.sizes[rows[pair_of]] + 1)
        return _Matches(
            pairs, pair_of, queries[pair_of], columns[places], entries["log10_p"], shares
        )

    def _is_chosen(self, number: int) -> NDArray[np.bool_]:
        own = list(self._levels.values())[number]
        return np.asarray(self._chosen[own.rows, self._vocabulary.aspects[own.columns]] == number)

    def _lowest(self, own: _Matches, values: NDArray[np.float64]) -> NDArray[np.intp]:
        """For each query and term, the entry with the lowest value."""
        cells = own.rows * self._shape[1] + own.columns
        order = np.lexsort((values, cells))
        return order.compress(np.diff(cells[order], prepend=-1) != 0)


def with_broader(closest: Architecture | None) -> list[Architecture]:
    return [closest, *closest.broader()] if closest else []
