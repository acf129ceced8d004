"""The loss of every network that has one output per term."""

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor
from torch.nn.functional import binary_cross_entropy_with_logits

from protlore.model.reference import Reference


class TermLoss:
    """Binary cross-entropy. A protein with no label in an aspect is unstudied there, and teaches
    only that aspect's root. So a root's output is the chance of having a label in the aspect, and
    any other term's is its chance given that."""

    def __init__(self, proteins: Reference, device: torch.device) -> None:
        columns, vocabulary = proteins.network_columns, proteins.vocabulary
        is_root = vocabulary.scored_aspects[columns] < 0
        rates = np.where(is_root, proteins.frequencies[columns], proteins.priors[columns])
        self.first_bias = torch.from_numpy(rates).logit(eps=1e-4).to(device)
        self._labels, self._device = proteins.labels[:, columns], device
        # The roots' aspect is -1, which is the added column.
        counts = np.column_stack([proteins.labelled, np.ones(len(proteins.accessions))])
        self._counts = torch.from_numpy(counts).float().to(device)
        aspects = vocabulary.scored_aspects[columns].astype(np.int64) % counts.shape[1]
        self._aspects = torch.eye(counts.shape[1])[:, aspects].to(device)

    def __call__(self, logits: Tensor, rows: NDArray[np.int64]) -> Tensor:
        """Summed over terms: with the mean, gradients would be as small as Adam's epsilon."""
        labels = torch.from_numpy(self._labels[rows].toarray()).to(self._device).float()
        weights = self._counts[rows] @ self._aspects
        return binary_cross_entropy_with_logits(logits, labels, weights, reduction="sum") / len(
            rows
        )
