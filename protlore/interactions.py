"""A STRING network."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from protlore.parts import pack_part, unpack_part


@dataclass(frozen=True, eq=False)
class Interactions:
    nodes: list[str]
    """STRING's ids, such as 4932.YAL001C."""
    edges: NDArray[np.int32]
    """A row per pair: the two nodes' numbers, and the score in thousandths."""
    accessions: list[list[str]]
    """Each node's UniProt accessions, secondary ones too."""
    sequences: list[str]
    """Empty where STRING's was not loaded."""

    @classmethod
    def joined(cls, networks: Sequence["Interactions"]) -> "Interactions":
        """A node that several of them have is one."""
        numbers: dict[str, int] = {}
        edges, accessions, sequences = [], defaultdict[str, list[str]](list), dict[str, str]()
        for own in networks:
            renumbered = np.array(
                [numbers.setdefault(n, len(numbers)) for n in own.nodes], np.int32
            )
            edges.append(np.column_stack([renumbered[own.edges[:, :2]], own.edges[:, 2]]))
            for node, given, residues in zip(own.nodes, own.accessions, own.sequences, strict=True):
                accessions[node] += [a for a in given if a not in accessions[node]]
                sequences[node] = residues or sequences.get(node, "")
        return cls(
            list(numbers),
            np.concatenate(edges),
            list(accessions.values()),
            list(sequences.values()),
        )

    def to_bytes(self) -> bytes:
        return pack_part(vars(self))

    @classmethod
    def from_bytes(cls, data: bytes) -> "Interactions":
        return cls(**unpack_part(data))


def taxon_of(node: str) -> str:
    return node.partition(".")[0]
