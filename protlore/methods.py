"""The names of the predictors."""

import hashlib
from enum import StrEnum
from typing import NamedTuple


class Method(StrEnum):
    ENSEMBLE = "ensemble"
    DEEPGOPLUS = "deepgoplus"
    INGA = "inga"
    CNN = "cnn"
    DIAMOND_SCORE = "diamond_score"
    DIAMOND_BLAST = "diamond_blast"
    HOMOLOGY = "homology"
    HIT_RANK = "hit_rank"
    ARCHITECTURE = "architecture"
    INTERACTION = "interaction"
    EMBEDDING = "embedding"
    NAIVE = "naive"


NETWORK_METHODS = frozenset({Method.CNN, Method.DEEPGOPLUS})


class Recipe(NamedTuple):
    """All that decides a prediction besides its sequence."""

    model_id: str
    method: Method
    exclude_self: bool = False
    motifs: bool = False

    @property
    def evidence(self) -> bytes:
        """A digest of the options in force, or nothing for a plain prediction."""
        options = [name for name in ("exclude_self", "motifs") if getattr(self, name)]
        return hashlib.sha256(" ".join(options).encode()).digest() if options else b""
