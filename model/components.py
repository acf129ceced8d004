"""A model's components, and what they find for one batch of queries."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np
from scipy.sparse import csr_array, vstack

from protlore.methods import Method
from protlore.model.alphabet import encode
from protlore.model.embedding import Embedding
from protlore.model.homologues import Homologues
from protlore.model.inga.architectures import ArchitectureLookup, Architectures
from protlore.model.inga.partners import PartnerLookup, Partners
from protlore.model.inga.precision import Precision, scored
from protlore.model.language import Vectors
from protlore.model.network import Network
from protlore.model.reference import Reference
from protlore.model.search import Hits
from protlore.model.sparse import Floats, Found, at_least, best_of, from_dense
from protlore.model.transfer import Transfer
from protlore.supplied import Query
from protlore.terms import Aspect

_NETWORK_FLOOR = 0.002
"""Lower outputs count as 0. No method's score moves by more than a thousandth or two."""


@dataclass(eq=False)
class Components:
    """Those that are None are not in the model."""

    reference: Reference
    engine: str
    network: Network | None = None
    architectures: Architectures | None = None
    partners: Partners | None = None
    embedding: Embedding | None = None
    embed: Callable[[Sequence[str]], Vectors] | None = None
    precision: Precision = field(default_factory=dict)

    @cached_property
    def homologues(self) -> Homologues:
        reference = self.reference
        return Homologues(reference.sequences, reference.row_by_accession, self.engine)


class Analysis:
    """Each component runs when it is first asked for, and once."""

    def __init__(
        self, components: Components, queries: Sequence[Query], exclude_self: bool = False
    ) -> None:
        """`exclude_self` drops the hits and neighbours whose sequence is the query's own."""
        self.components, self.queries = components, queries
        self.reference = components.reference
        self.lengths = np.array([len(query.residues) for query in queries])
        self._excluded = [
            self.reference.rows_of(q.residues) if exclude_self else [] for q in queries
        ]
        self._found: dict[Method, Found] = {}

    def found(self, method: Method) -> Found:
        if method not in self._found:
            self._found[method] = self._run(method)
        return self._found[method]

    def scores(self, method: Method) -> csr_array:
        return self.found(method).scores

    def everywhere(self, scores: Floats, floor: float) -> csr_array:
        """The same score per term for every query."""
        own = at_least(csr_array(scores[None]), floor)
        return csr_array(vstack([own] * len(self.queries), "csr"))

    @cached_property
    def hits(self) -> list[Hits]:
        residues, supplied = zip(
            *((q.residues, q.supplied.hits) for q in self.queries), strict=True
        )
        return self.components.homologues.find(residues, supplied, self._excluded)

    @cached_property
    def transfer(self) -> Transfer:
        return Transfer(self.hits, self.reference)

    @cached_property
    def architectures(self) -> ArchitectureLookup:
        source = self.components.architectures
        assert source
        scans = source.scans(self.queries, self.reference)
        return ArchitectureLookup(source, scans, self.reference.vocabulary)

    @cached_property
    def partners(self) -> PartnerLookup:
        assert self.components.partners
        return PartnerLookup(self.components.partners, self.queries, self.reference.vocabulary)

    @cached_property
    def embedded(self) -> tuple[Found, list[list[str]]]:
        """With each query's neighbours."""
        embedding, embed = self.components.embedding, self.components.embed
        assert embedding
        assert embed
        vectors = embed([query.residues or "X" for query in self.queries])
        return embedding.find(vectors, self.lengths > 0, self._excluded)

    def _run(self, method: Method) -> Found:
        precision = self.components.precision
        searched = np.array([bool(q.residues) or q.supplied.hits is not None for q in self.queries])
        match method:
            case Method.CNN:
                return self._network()
            case Method.HOMOLOGY:
                return self.transfer.found(searched, self.lengths)
            case Method.DIAMOND_SCORE:
                return Found(self.transfer.diamond_score(), searched)
            case Method.DIAMOND_BLAST:
                return Found(self.transfer.diamond_blast(), searched)
            case Method.HIT_RANK:
                ranks = {Method.HIT_RANK.value: self.transfer.ranks()}
                return Found(scored(ranks, precision, self.reference.vocabulary), searched)
            case Method.ARCHITECTURE:
                return self.architectures.found(precision)
            case Method.INTERACTION:
                return self.partners.found(precision)
            case Method.EMBEDDING:
                return self.embedded[0]
        assert method is Method.NAIVE
        everyone = np.ones(len(self.queries), bool)
        return Found(self.everywhere(self.reference.frequencies, _NETWORK_FLOOR), everyone)

    def _network(self) -> Found:
        """The network also learns whether a protein is studied in an aspect at all. Dividing by its
        best score there takes that out again, which is what the ensemble needs."""
        network, ran = self.components.network, self.lengths > 0
        assert network
        columns, vocabulary = self.reference.network_columns, self.reference.vocabulary
        dense = np.zeros((len(ran), len(columns)), np.float32)
        dense[ran] = network.scores([encode(q.residues) for q in self.queries if q.residues])
        aspects, width = vocabulary.aspects[columns], len(vocabulary.term_ids)
        best = np.column_stack(
            [dense.max(axis=1, where=aspects == n, initial=1e-6) for n in range(len(Aspect))]
        )
        relative = from_dense(dense / best[:, aspects], columns, width, 2 * _NETWORK_FLOOR)
        scores = best_of(from_dense(dense, columns, width, _NETWORK_FLOOR), vocabulary.closure)
        return Found(scores, ran, [relative], [best])
