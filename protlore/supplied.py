"""Evidence that comes with a sequence, in place of the model's own search or scan."""

import hashlib
import zlib
from typing import NamedTuple

import orjson

from protlore.features import Scan
from protlore.methods import USING_HITS, USING_RESIDUES, Method, Recipe


class SuppliedHit(NamedTuple):
    subject: str
    bitscore: float
    evalue: float | None
    identity: float | None


class Supplied(NamedTuple):
    """None leaves a thing to the model. No hits at all is an answer, too."""

    scan: Scan | None = None
    hits: tuple[SuppliedHit, ...] | None = None
    string_hits: tuple[SuppliedHit, ...] | None = None
    accession: str | None = None
    """A reference protein's, which finds it in STRING."""

    def used_by(self, recipe: Recipe) -> "Supplied":
        """Without what the recipe ignores, so that it does not split the cache."""
        interacts = Method.INTERACTION in recipe.components
        return Supplied(
            self.scan if Method.ARCHITECTURE in recipe.components else None,
            self.hits if USING_HITS.intersection(recipe.components) else None,
            self.string_hits if interacts else None,
            self.accession if interacts else None,
        )

    def suffices(self, recipe: Recipe) -> bool:
        """Whether the recipe has anything to go on for a protein without a sequence."""
        return recipe.method not in (Method.DEEPGOPLUS, *USING_RESIDUES) and any(
            part is not None for part in self.used_by(recipe)
        )

    def digest(self) -> bytes:
        return b"" if self == NOTHING else hashlib.sha256(self._to_json()).digest()

    def pack(self) -> bytes:
        return zlib.compress(self._to_json(), 1)

    @classmethod
    def unpack(cls, packed: bytes) -> "Supplied":
        scan, *lists, accession = orjson.loads(zlib.decompress(packed))
        hits, string_hits = (None if h is None else tuple(map(SuppliedHit._make, h)) for h in lists)
        return cls(scan and Scan.from_json(scan), hits, string_hits, accession)

    def _to_json(self) -> bytes:
        return orjson.dumps([self.scan and self.scan.to_json(), *self[1:]], default=list)


NOTHING = Supplied()


class Query(NamedTuple):
    """`residues` are normalised, and empty for a protein that is known only by its evidence."""

    residues: str
    supplied: Supplied = NOTHING
