"""Which stretches of a sequence drove the network's scores (after Kulmanov and Hoehndorf, 3.5)."""

from functools import cached_property

import numpy as np
import torch
from torch import Tensor, nn

from protlore.model.alphabet import encode
from protlore.model.convolution import Batch
from protlore.model.network import Network, windows_of
from protlore.model.reference import Reference
from protlore.prediction import LOWEST_SCORE, Motif
from protlore.vocabulary import columns_in

MOTIFS_PER_TERM = 5


class MotifFinder:
    def __init__(self, network: Network, reference: Reference) -> None:
        self._network = network
        self._reference = reference

    @torch.inference_mode()
    def find(self, residues: str) -> dict[int, list[Motif]]:
        """For each term that the network scores at 0.01 or more, the filters that added most.

        A filter adds its weight times the amount by which it fired above its mean over the
        reference. A term that has its score from a descendant has that descendant's motifs.
        """
        windows = windows_of(encode(residues))
        values, positions = self._network.maxima(Batch.of(list(windows.values())))
        scores, best_windows = (
            t.cpu().numpy() for t in self._network.logits(values).sigmoid().max(dim=0)
        )
        ranked = np.argsort(scores, kind="stable")
        ranked = ranked[scores[ranked] >= LOWEST_SCORE]
        own: dict[int, list[Motif]] = {}
        for number, (offset, window) in enumerate(windows.items()):
            terms = ranked[best_windows[ranked] == number].tolist()
            found = self._in_window(values[number], positions[number], len(window), offset, terms)
            own |= dict(zip(terms, found, strict=True))
        columns, vocabulary = self._reference.network_columns, self._reference.vocabulary
        motifs: dict[int, list[Motif]] = {}
        for term in ranked.tolist():  # Ascending, so a higher score overwrites a lower.
            ancestors = columns_in(vocabulary.closure, columns[term])
            motifs |= dict.fromkeys(vocabulary.term_ids[ancestors].tolist(), own[term])
        return motifs

    def _in_window(
        self, values: Tensor, positions: Tensor, length: int, offset: int, terms: list[int]
    ) -> list[list[Motif]]:
        excess = ((values - self._baseline).clamp(min=0) * (positions < length)).flatten()
        contributions, filters = (self._slopes(values, terms) * excess).topk(MOTIFS_PER_TERM)
        starts = positions.flatten().tolist()
        widths = [len(weight) for weight in self._network.convolutions]

        def motif(number: int, contribution: float) -> Motif:
            end = min(starts[number] + widths[number // values.shape[1]], length)
            return Motif(number, offset + starts[number] + 1, offset + end, round(contribution, 4))

        return [
            [motif(number, amount) for number, amount in zip(*pair, strict=True) if amount >= 1e-4]
            for pair in zip(filters.tolist(), contributions.tolist(), strict=True)
        ]

    def _slopes(self, values: Tensor, terms: list[int]) -> Tensor:
        """[term, filter]: the logit's gradient. Without hidden layers, the dense weights."""
        features = (values + self._network.bias).flatten()
        layers = []
        for layer in self._network.hidden:
            features = layer(features)
            if isinstance(layer, nn.Linear):
                layers.append((features > 0, layer.weight))
        slopes = self._network.output.weight[terms]
        for is_active, weight in reversed(layers):
            slopes = (slopes * is_active) @ weight
        return slopes

    @cached_property
    def _baseline(self) -> Tensor:
        return self._network.mean_maxima(self._reference.sequences)
