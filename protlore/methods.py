"""The names of the predictors."""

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


class Recipe(NamedTuple):
    """All that decides a prediction besides its sequence."""

    model_id: str
    method: Method
    exclude_self: bool = False
