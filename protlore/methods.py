"""The names of the predictors, and what decides a prediction."""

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


USING_HITS = frozenset(
    {Method.DIAMOND_SCORE, Method.DIAMOND_BLAST, Method.HOMOLOGY, Method.HIT_RANK}
)
USING_RESIDUES = frozenset({Method.CNN, Method.EMBEDDING})

_OPTIONS = "exclude_self", "motifs"


class Recipe(NamedTuple):
    """How to predict. `components` are the methods that run: a mix's parts, or the method alone."""

    model_id: str
    method: Method
    components: tuple[Method, ...]
    exclude_self: bool = False
    motifs: bool = False

    @property
    def key(self) -> str:
        """Tells the recipes of one model apart."""
        options = [name for name in _OPTIONS if getattr(self, name)]
        return " ".join([self.method, *self.components, *options])

    @classmethod
    def from_key(cls, model_id: str, key: str) -> "Recipe":
        method, *components = (Method(word) for word in key.split() if word not in _OPTIONS)
        return cls(model_id, method, tuple(components), *(o in key.split() for o in _OPTIONS))


class Target(NamedTuple):
    """What to predict. With a recipe, it is the key of a stored prediction."""

    sequence_id: int
    evidence: bytes = b""
    """The digest of what was supplied with the sequence, if anything was."""
