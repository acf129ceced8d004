"""The `embedding` component: a small head on a protein's vector, and its nearest neighbours."""

from collections.abc import Sequence
from functools import cached_property

import numpy as np
import safetensors.torch
import torch
from numpy.typing import NDArray
from scipy.sparse import csr_array
from torch import Tensor, nn
from torch.nn import functional

from protlore.model.descent import Descent
from protlore.model.language import Vectors
from protlore.model.reference import Reference
from protlore.model.sparse import Signals, at_least, best_of, from_dense, matrix
from protlore.model.term_loss import TermLoss
from protlore.model.transfer import shares
from protlore.progress import Progress
from protlore.terms import Aspect
from protlore.vocabulary import columns_in

NEIGHBOURS = 30

_HIDDEN = 1024
_EPOCHS = 16
_FLOOR = 0.004
_QUERIES_AT_ONCE = 256


class Head(nn.Module):
    mean: Tensor
    deviation: Tensor
    centre: Tensor

    def __init__(self, size: int, terms: int) -> None:
        super().__init__()
        self.register_buffer("mean", torch.zeros(size))
        self.register_buffer("deviation", torch.ones(size))
        self.register_buffer("centre", torch.zeros(_HIDDEN))
        self.hidden = nn.Sequential(
            nn.Dropout(0.05), nn.Linear(size, _HIDDEN), nn.GELU(), nn.Dropout(0.2)
        )
        self.output = nn.Linear(_HIDDEN, terms)

    def standardised(self, vectors: Vectors) -> Tensor:
        return (torch.from_numpy(vectors).to(self.mean) - self.mean) / self.deviation

    def forward(self, standardised: Tensor) -> Tensor:
        logits: Tensor = self.output(self.hidden(standardised))
        return logits

    def points(self, standardised: Tensor) -> Tensor:
        """Unit vectors of the hidden layer, where nearness follows function better."""
        return functional.normalize(self.hidden(standardised) - self.centre)

    def to_bytes(self) -> bytes:
        return safetensors.torch.save({k: v.cpu() for k, v in self.state_dict().items()})

    @classmethod
    def from_bytes(cls, data: bytes) -> "Head":
        weights = safetensors.torch.load(data)
        head = cls(len(weights["mean"]), len(weights["output.bias"]))
        head.load_state_dict(weights)
        return head.eval()


def fit_head(
    vectors: Vectors, training: Reference, seed: int, device: torch.device, progress: Progress
) -> Head:
    torch.manual_seed(seed)
    head = Head(vectors.shape[1], len(training.network_columns))
    head.deviation, head.mean = torch.std_mean(torch.from_numpy(vectors).float(), 0, correction=0)
    head.deviation += 1e-4
    inputs, loss = head.to(device).standardised(vectors), TermLoss(training, device)
    head.output.bias.data = loss.first_bias
    Descent(
        head,
        len(inputs),
        epochs=_EPOCHS,
        batch_size=min(256, 1 + len(inputs) // 16),
        rate=4e-3,
        decay=0.05,
        seed=seed,
        step_name="Training the embedding's head",
        progress=progress,
    ).run(lambda rows: loss(head(inputs[rows]), rows))
    with torch.no_grad():
        head.centre = head.hidden(inputs).mean(dim=0)
    return head


class Embedding:
    def __init__(self, head: Head, vectors: Vectors, reference: Reference) -> None:
        """`vectors` are the reference's."""
        if (len(vectors), head.output.out_features) != (
            len(reference.accessions),
            len(reference.network_columns),
        ):
            raise ValueError("the embeddings do not fit the reference")
        self._head, self._vectors, self._reference = head, vectors, reference

    @torch.inference_mode()
    def find(
        self, vectors: Vectors, ran: NDArray[np.bool_], excluded: Sequence[Sequence[int]]
    ) -> tuple[Signals, list[list[str]]]:
        """The head's and the neighbours' scores, and each query's neighbours."""
        reference, inputs = self._reference, self._head.standardised(vectors)
        dense = self._head(inputs).sigmoid().cpu().numpy() * ran[:, None]
        own = from_dense(dense, reference.network_columns, reference.labels.shape[1], _FLOOR)
        own = best_of(own, reference.vocabulary.closure)
        weights, closest = self._neighbours(inputs, ran, excluded)
        near = at_least(shares(weights, reference), _FLOOR)
        similarity = np.repeat(closest[:, None], len(Aspect), axis=1)
        names = [
            [reference.accessions[row] for row in columns_in(weights, query)]
            for query in range(len(vectors))
        ]
        return Signals([own, near], [similarity]), names

    def _neighbours(
        self, inputs: Tensor, ran: NDArray[np.bool_], excluded: Sequence[Sequence[int]]
    ) -> tuple[csr_array, NDArray[np.float32]]:
        """[query, protein]. A weight falls to 0 at the last neighbour, so that rounding, which may
        swap that one for the next, changes no score by much. Also the best similarity."""
        similarities, proteins = [], []
        for start in range(0, len(inputs), _QUERIES_AT_ONCE):
            part = self._head.points(inputs[start : start + _QUERIES_AT_ONCE]) @ self._points.T
            for own, unwanted in zip(part, excluded[start:], strict=False):
                if unwanted:
                    own[list(unwanted)] = -1
            best = part.topk(min(NEIGHBOURS + 1, part.shape[1]))
            similarities.append(best.values.cpu().numpy())
            proteins.append(best.indices.cpu().numpy())
        similarity = np.concatenate(similarities)
        weights = (similarity - similarity[:, -1:]) ** 2 * ran[:, None]
        rows, places = np.nonzero(weights)
        columns, shape = np.concatenate(proteins)[rows, places], (len(inputs), len(self._points))
        return matrix(rows, columns, weights[rows, places], shape), similarity[:, 0]

    @cached_property
    def _points(self) -> Tensor:
        return self._head.points(self._head.standardised(self._vectors))
