"""The one function that predicts a batch, and how components combine into a method's score."""

from collections.abc import Mapping, Sequence
from itertools import pairwise

import numpy as np
import torch
from numpy.typing import NDArray

from protlore.manifest import Manifest
from protlore.methods import Method
from protlore.model.components import Components
from protlore.model.network import Network
from protlore.model.presets import Shape
from protlore.model.reference import Reference
from protlore.model.search import Hits
from protlore.model.transfer import Scores
from protlore.prediction import LOWEST_SCORE, SCALE, Hit, Prediction
from protlore.terms import Aspect

DEEPGOPLUS_COMPONENTS = (Method.DIAMOND_SCORE, Method.CNN)


def deepgoplus(scores: Mapping[Method, Scores], alpha: float | Scores) -> Scores:
    """The weighted sum of Kulmanov and Hoehndorf (2020), section 3.1."""
    return np.asarray(alpha * scores[Method.DIAMOND_SCORE] + (1 - alpha) * scores[Method.CNN])


def thousandths(scores: Scores) -> NDArray[np.uint16]:
    return np.rint(scores * SCALE).astype(np.uint16)


class Predictor:
    """A model in memory. It needs no database."""

    def __init__(
        self, manifest: Manifest, parts: Mapping[str, bytes], device: torch.device
    ) -> None:
        network = Network.from_bytes(parts["network"], Shape.model_validate(manifest.settings))
        self.reference = Reference.from_bytes(parts["reference"])
        self.components = Components(network.to(device), self.reference)
        alpha = np.array([manifest.alpha[aspect] for aspect in Aspect], np.float32)
        self._alpha = alpha[self.reference.vocabulary.aspects]

    def predict(
        self, sequences: Sequence[str], method: Method, exclude_self: bool = False
    ) -> list[Prediction]:
        """One prediction per normalised sequence, in order."""
        mixed = method is Method.DEEPGOPLUS
        found = self.components.run(
            sequences, DEEPGOPLUS_COMPONENTS if mixed else [method], exclude_self
        )
        raw = (
            deepgoplus(found.scores, self._alpha[found.columns]) if mixed else found.scores[method]
        )
        scores = thousandths(raw)
        kept = scores >= LOWEST_SCORE * SCALE
        scores, term_ids = scores[kept], self.reference.vocabulary.term_ids[found.columns[kept]]
        components = {m: thousandths(s[kept]) for m, s in found.scores.items()} if mixed else {}
        bounds = np.searchsorted(found.rows[kept], np.arange(len(sequences) + 1))
        return [
            Prediction(
                term_ids=term_ids[start:end],
                scores=scores[start:end],
                components={m: own[start:end] for m, own in components.items()},
                hits=self._named(found.hits[row]) if found.hits else [],
                trained_on=self.reference.aspects_of(self.reference.rows_of(sequences[row])),
            )
            for row, (start, end) in enumerate(pairwise(bounds))
        ]

    def _named(self, hits: Hits) -> list[Hit]:
        accessions = self.reference.accessions
        return [
            Hit(accessions[subject], round(bitscore, 1), float(f"{evalue:.3g}"), round(identity, 3))
            for subject, bitscore, evalue, identity in zip(*(a.tolist() for a in hits), strict=True)
        ]
