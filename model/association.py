"""Reads all of a query's homology scores together, as one more input of the ensemble.

It learns which terms transfer between homologues, and which go with which, across aspects too.
"""

from collections.abc import Sequence

import numpy as np
import safetensors.torch
import torch
from numpy.typing import NDArray
from scipy.sparse import csr_array, vstack
from torch import Tensor, nn

from protlore.model.descent import Descent
from protlore.model.reference import Reference
from protlore.model.search import Hits
from protlore.model.sparse import Floats, at_least, from_dense
from protlore.model.term_loss import TermLoss
from protlore.model.transfer import Transfer
from protlore.progress import Progress

_HIDDEN = 384
_STRENGTHS = 9
_LOWEST_INPUT, _LOWEST_OUTPUT = 0.05, 0.004
_EPOCHS = 6
_QUERIES_AT_ONCE = 4096


class Association(nn.Module):
    def __init__(self, terms: int) -> None:
        super().__init__()
        self.terms = nn.EmbeddingBag(terms, _HIDDEN, mode="sum", include_last_offset=True)
        self.terms.weight.data *= 0.02
        self.strengths = nn.Linear(_STRENGTHS, _HIDDEN)
        self.hidden = nn.Sequential(nn.LayerNorm(_HIDDEN), nn.GELU(), nn.Dropout(0.2))
        self.output = nn.Linear(_HIDDEN, terms)
        self.trust = nn.Parameter(torch.full((terms,), 2.0))

    def forward(self, scores: csr_array, strengths: Floats) -> Tensor:
        bags = map(torch.from_numpy, (scores.indices, scores.indptr, scores.data))
        state = self.hidden(self.terms(*bags) + self.strengths(torch.from_numpy(strengths)))
        return torch.addcmul(self.output(state), torch.from_numpy(scores.toarray()), self.trust)

    @torch.inference_mode()
    def scores(self, transfer: Transfer, reference: Reference) -> csr_array:
        dense = self(*_inputs(transfer, reference)).sigmoid().numpy()
        return from_dense(
            dense, reference.network_columns, reference.labels.shape[1], _LOWEST_OUTPUT
        )

    def to_bytes(self) -> bytes:
        return safetensors.torch.save(self.state_dict())

    @classmethod
    def from_bytes(cls, data: bytes, terms: int) -> "Association":
        association = cls(terms)
        association.load_state_dict(safetensors.torch.load(data))
        return association.eval()


def fit_association(
    hits: Sequence[Hits], queries: Reference, reference: Reference, seed: int, progress: Progress
) -> Association:
    """From the hits that the queries have in the reference, their own sequences left out."""
    starts = range(0, len(hits), _QUERIES_AT_ONCE)
    parts = [
        _inputs(Transfer(hits[n : n + _QUERIES_AT_ONCE], reference), reference) for n in starts
    ]
    scores, strengths = vstack([p[0] for p in parts], "csr"), np.concatenate([p[1] for p in parts])
    torch.manual_seed(seed)
    association, term_loss = Association(scores.shape[1]), TermLoss(queries, torch.device("cpu"))
    association.output.bias.data = term_loss.first_bias

    def loss(rows: NDArray[np.int64]) -> Tensor:
        return term_loss(association(scores[rows], strengths[rows]), rows)

    Descent(
        association,
        len(hits),
        epochs=_EPOCHS,
        batch_size=min(256, 1 + len(hits) // 32),
        rate=4e-3,
        decay=0.05,
        seed=seed,
        step_name="Learning which terms go together",
        progress=progress,
    ).run(loss)
    return association


def _inputs(transfer: Transfer, reference: Reference) -> tuple[csr_array, Floats]:
    mean = at_least(transfer.homology + transfer.close_homology, 2 * _LOWEST_INPUT)
    scores = (mean[:, reference.network_columns] / 2).astype(np.float32)
    return scores, np.hstack(transfer.strengths, dtype=np.float32)
