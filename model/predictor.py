"""The one function that predicts a batch, and how components combine into a method's score."""

from collections.abc import Mapping, Sequence
from itertools import pairwise

import numpy as np
import torch
from numpy.typing import NDArray
from safetensors import SafetensorError

from protlore.errors import ModelError
from protlore.manifest import Manifest
from protlore.methods import Method
from protlore.model.components import Components
from protlore.model.motifs import MotifFinder
from protlore.model.network import Network
from protlore.model.presets import TrainingSettings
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
        try:
            settings = TrainingSettings.model_validate(manifest.settings)
            network = Network.from_bytes(parts["network"], settings)
            self.reference = Reference.from_bytes(parts["reference"])
            if self.reference.network_closure.shape[0] != network.output.out_features:
                raise ValueError("the network and the reference have different terms")
            alpha = np.array([manifest.alpha[aspect] for aspect in Aspect], np.float32)
            self._alpha = alpha[self.reference.vocabulary.aspects]
        except (ValueError, LookupError, RuntimeError, SafetensorError) as error:
            raise ModelError(f"Model {manifest.id} cannot be read: {error}") from error
        self.components = Components(network.to(device), self.reference, settings.search)
        self.batch_size = self.components.engine.batch_size
        self._motifs = MotifFinder(network, self.reference)

    def predict(
        self,
        sequences: Sequence[str],
        method: Method,
        exclude_self: bool = False,
        motifs: bool = False,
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
                motifs=self._motifs.find(sequences[row]) if motifs else {},
            )
            for row, (start, end) in enumerate(pairwise(bounds))
        ]

    def _named(self, hits: Hits) -> list[Hit]:
        accessions = self.reference.accessions
        return [
            Hit(accessions[subject], round(bitscore, 1), float(f"{evalue:.3g}"), round(identity, 3))
            for subject, bitscore, evalue, identity in zip(*(a.tolist() for a in hits), strict=True)
        ]
