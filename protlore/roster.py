"""The proteins of a proteome or of the reference, as columns in memory."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from protlore.population import Population
from protlore.postings import Postings, ProteinIds, words_of

Positions = NDArray[np.intp]


@dataclass(frozen=True, eq=False)
class Roster:
    """Texts are in upper case, and empty where a protein has none."""

    everyone: Population
    accessions: pa.Array
    uniprot: pa.Array
    symbols: pa.Array
    loci: pa.Array
    name_lengths: NDArray[np.int16]

    @classmethod
    def of(cls, table: pa.Table) -> "Roster":
        """From the columns id, accession, uniprot, gene, locus and name_length."""
        table = table.sort_by("id")
        accessions, uniprot, symbols = (
            pc.utf8_upper(table[name].combine_chunks()) for name in ("accession", "uniprot", "gene")
        )
        loci = table["locus"].combine_chunks()
        alone = _flags(pc.equal(loci, ""))
        shared = loci.dictionary_encode().indices.to_numpy()
        genes = _numbered(np.where(alone, np.arange(len(loci)), len(loci) + shared))
        return cls(
            Population(table["id"].to_numpy(), genes),
            accessions,
            uniprot,
            symbols,
            pc.utf8_upper(loci),
            table["name_length"].to_numpy(),
        )

    @property
    def nbytes(self) -> int:
        columns = self.accessions, self.uniprot, self.symbols, self.loci, self.name_lengths
        return self.everyone.nbytes + sum(int(column.nbytes) for column in columns)

    def among(self, ids: NDArray[np.integer]) -> Population:
        """Those of these proteins that it has."""
        return self._population(self._marked(ids))

    def with_isoforms(self, ids: Sequence[int]) -> Population:
        """These proteins, and the others of their genes."""
        chosen = np.zeros(self.everyone.size, bool)
        chosen[self.everyone.genes[self.everyone.places(ids)]] = True
        return self._population(chosen[self.everyone.genes])

    def named(self, names: Collection[str]) -> dict[str, list[int]]:
        """The proteins with each gene symbol, or failing that, each gene id. Case is ignored."""
        wanted = pc.utf8_upper(pa.array(list(names), pa.string()))
        found: dict[str, list[int]] = {}
        for column in self.loci, self.symbols:
            hits = np.flatnonzero(_flags(pc.is_in(column, wanted.filter(pc.not_equal(wanted, "")))))
            own: dict[str, list[int]] = {}
            ids = self.everyone.ids[hits].tolist()
            for name, protein in zip(column.take(hits).to_pylist(), ids, strict=True):
                own.setdefault(name, []).append(protein)
            found |= own
        pairs = zip(names, wanted.to_pylist(), strict=True)
        return {name: found[upper] for name, upper in pairs if upper in found}

    def search(
        self, text: str, words: Postings, within: ProteinIds | None, page: slice
    ) -> tuple[int, list[int]]:
        """The number of proteins that match, and the ids of one page.

        First comes an equal id, then an equal gene symbol, the start of one, whole words of a name,
        the start of an id, and starts of words. The shorter of two such texts comes first.
        """
        upper = pc.utf8_upper(text.strip()).as_py()
        unmatched = np.iinfo(np.int32).max
        ranks = np.full(len(self.everyone.ids), unmatched, np.int32)

        def rank(hits: Positions, tier: int | NDArray[np.integer], lengths: Positions) -> None:
            ranks[hits] = np.minimum(ranks[hits], tier << 16 | lengths.astype(np.int32))

        tiers = (self.accessions, 0, 4), (self.uniprot, 0, 4), (self.symbols, 1, 2)
        for column, equal, begun in (*tiers, (self.loci, 1, 4)) if upper else ():
            hits = np.flatnonzero(_flags(pc.starts_with(column, upper)))
            if len(hits):
                lengths = pc.binary_length(column).to_numpy()[hits]
                rank(hits, np.where(lengths == len(upper.encode()), equal, begun), lengths)
        typed = set(words_of(text))
        for tier, prefix in ((5, True), (3, False)) if typed else ():
            marked = np.ones(len(ranks), bool)
            for word in typed:
                marked &= self._marked(words.with_word(word, prefix=prefix))
            hits = np.flatnonzero(marked)
            rank(hits, tier, self.name_lengths[hits].astype(np.intp))
        if within is not None:
            ranks[~self._marked(within)] = unmatched
        hits = np.flatnonzero(ranks < unmatched)
        keys = ranks[hits].astype(np.int64) << 32 | self.everyone.ids[hits]
        if page.stop < len(keys):
            keys = np.partition(keys, page.stop)[: page.stop]
        return len(hits), (np.sort(keys)[page] & 0xFFFFFFFF).tolist()

    def _marked(self, ids: NDArray[np.integer]) -> NDArray[np.bool_]:
        own = self.everyone.ids
        if not len(own):
            return np.zeros(0, bool)
        marked = np.zeros(own[-1] + 1 - own[0], bool)
        marked[ids[(ids >= own[0]) & (ids <= own[-1])] - own[0]] = True
        return marked if len(marked) == len(own) else marked[own - own[0]]

    def _population(self, chosen: NDArray[np.bool_]) -> Population:
        return Population(self.everyone.ids[chosen], _numbered(self.everyone.genes[chosen]))


def _flags(booleans: pa.Array) -> NDArray[np.bool_]:
    return np.asarray(booleans.to_numpy(zero_copy_only=False))


def _numbered(values: NDArray[np.integer]) -> NDArray[np.int32]:
    """Each value's rank among the distinct ones."""
    is_used = np.zeros(values.max(initial=0) + 1, bool)
    is_used[values] = True
    return np.asarray(is_used.cumsum(dtype=np.int32)[values] - 1)
