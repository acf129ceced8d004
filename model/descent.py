"""Gradient descent, as every network here is trained."""

import math
from collections.abc import Callable

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn

from protlore.progress import Progress, silent

_WARM_UP_SHARE = 0.05

Loss = Callable[[NDArray[np.int64]], Tensor]
"""Of the examples with these numbers."""


class Descent:
    """AdamW on shuffled batches. The rate rises briefly, then falls straight to zero."""

    def __init__(
        self,
        network: nn.Module,
        examples: int,
        *,
        epochs: int,
        batch_size: int,
        rate: float,
        decay: float = 0,
        seed: int = 0,
        step_name: str = "",
        progress: Progress = silent,
    ) -> None:
        self.optimiser = torch.optim.AdamW(network.parameters(), weight_decay=decay, fused=True)
        self._network, self._examples, self._epochs = network, examples, epochs
        self._batch_size, self._rate, self._seed = batch_size, rate, seed
        self._step_name, self._progress = step_name, progress

    def run(self, loss: Loss) -> None:
        for number in range(self._epochs):
            self.epoch(number, loss)

    def epoch(self, number: int, loss: Loss) -> None:
        """One pass, after which the network is in evaluation mode."""
        per_epoch = math.ceil(self._examples / self._batch_size)
        steps = per_epoch * self._epochs
        order = np.random.default_rng([self._seed, number]).permutation(self._examples)
        self._network.train()
        for step, start in enumerate(range(0, len(order), self._batch_size), number * per_epoch):
            self._progress(self._step_name, step, steps)
            share = min((step + 1) / (_WARM_UP_SHARE * steps), 1 - step / steps)
            self.optimiser.param_groups[0]["lr"] = self._rate * share
            loss(order[start : start + self._batch_size]).backward()
            self.optimiser.step()
            self.optimiser.zero_grad()
        self._network.eval()
