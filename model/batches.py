"""Batches sized by residues, which shrink when a GPU runs out of memory."""

import logging
from collections.abc import Iterator, Mapping
from typing import TYPE_CHECKING

from protlore.errors import ModelError
from protlore.methods import Recipe, Target
from protlore.prediction import Prediction
from protlore.supplied import Query

if TYPE_CHECKING:
    from protlore.model.predictor import Predictor

log = logging.getLogger(__name__)

TYPICAL_RESIDUES = 512

_FEWEST_RESIDUES = 128
"""What a shorter sequence counts as: its scores take as much room as a longer one's."""


class Batcher:
    def __init__(self, predictor: "Predictor", sequences: int) -> None:
        """A batch has as many residues as so many typical sequences."""
        self.predictor = predictor
        self.residues = sequences * TYPICAL_RESIDUES

    @property
    def sequences(self) -> int:
        return max(1, self.residues // TYPICAL_RESIDUES)

    def split(self, queries: Mapping[Target, Query]) -> Iterator[dict[Target, Query]]:
        """In order. A sequence that is longer than a batch goes alone."""
        batch: dict[Target, Query] = {}
        size = 0
        for target, query in queries.items():
            if batch and size + _weight(query) > self.residues:
                yield batch
                batch, size = {}, 0
            batch[target] = query
            size += _weight(query)
        if batch:
            yield batch

    def predict(self, batch: Mapping[Target, Query], recipe: Recipe) -> dict[Target, Prediction]:
        """A batch that does not fit is halved, and later ones stay that small."""
        import torch

        try:
            made = self.predictor.predict(list(batch.values()), recipe)
            return dict(zip(batch, made, strict=True))
        except torch.OutOfMemoryError:
            pass  # Its traceback holds the tensors, so the memory is free only after this block.
        torch.cuda.empty_cache()
        if len(batch) == 1:
            raise ModelError("The GPU has too little free memory for this sequence.")
        self.residues = min(self.residues, sum(map(_weight, batch.values())) // 2)
        log.warning("The GPU ran out of memory. A batch now has %d residues.", self.residues)
        return {t: p for part in self.split(batch) for t, p in self.predict(part, recipe).items()}


def _weight(query: Query) -> int:
    return max(len(query.residues), _FEWEST_RESIDUES)
