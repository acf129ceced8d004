"""Trains the network: binary cross-entropy, Adam, and early stopping on the validation loss."""

import logging
import math

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from protlore.errors import ModelError
from protlore.model.alphabet import encode
from protlore.model.checkpoint import Checkpoint, optimiser_state, restore_optimiser
from protlore.model.convolution import PADDED_LENGTH, Batch
from protlore.model.descent import Descent
from protlore.model.network import Network
from protlore.model.presets import TrainingSettings
from protlore.model.reference import Reference
from protlore.model.term_loss import TermLoss
from protlore.progress import Progress

log = logging.getLogger(__name__)

_VALIDATION_BATCH = 256


class _Examples:
    """A sequence is trained on its first 2,000 residues."""

    def __init__(self, proteins: Reference, device: torch.device) -> None:
        self.codes = [encode(residues[:PADDED_LENGTH]) for residues in proteins.sequences]
        self.term_loss = TermLoss(proteins, device)

    def loss(self, network: Network, rows: NDArray[np.int64]) -> Tensor:
        return self.term_loss(network(Batch.of([self.codes[row] for row in rows])), rows)


def fit_network(
    training: Reference,
    validation: Reference,
    settings: TrainingSettings,
    device: torch.device,
    checkpoint: Checkpoint,
    progress: Progress,
) -> tuple[Network, list[float]]:
    """The network of the best epoch, and each epoch's validation loss.

    A run that resumes from a checkpoint ends with the same weights as an undisturbed one.
    """
    examples, held_out = _Examples(training, device), _Examples(validation, device)
    network = _initial_network(training, settings, examples.term_loss.first_bias)
    descent = Descent(
        network,
        len(examples.codes),
        epochs=settings.epochs,
        batch_size=settings.batch_size,
        rate=settings.learning_rate,
        seed=settings.seed,
        step_name="Training the network",
        progress=progress,
    )
    optimiser = descent.optimiser
    losses: list[float] = []
    best: dict[str, Tensor] = {}
    if saved := checkpoint.load():
        network.load_state_dict(saved["network"])
        restore_optimiser(optimiser, saved["optimiser"])
        best, losses = saved["best"], saved["history"]["losses"].tolist()
        log.info("Resuming after epoch %d.", len(losses))

    while len(losses) < settings.epochs and not _has_stalled(losses, settings.patience):
        descent.epoch(len(losses), lambda rows: examples.loss(network, rows))
        losses.append(_loss(network, held_out))
        if not math.isfinite(losses[-1]):
            raise ModelError("Training diverged. Lower --learning-rate.")
        if losses[-1] == min(losses):
            best = {name: value.cpu().clone() for name, value in network.state_dict().items()}
        history = {"losses": torch.tensor(losses, dtype=torch.float64)}
        state = {"network": network.state_dict(), "optimiser": optimiser_state(optimiser)}
        checkpoint.save(state | {"best": best, "history": history})
        log.info("Epoch %d of %d: validation loss %.5f.", len(losses), settings.epochs, losses[-1])
    network.load_state_dict(best)
    return network.eval(), losses


@torch.no_grad()
def _initial_network(training: Reference, settings: TrainingSettings, bias: Tensor) -> Network:
    """Starts from centred features and each term's frequency, so neither has to be learnt."""
    torch.manual_seed(settings.seed)
    network = Network(settings, len(training.network_columns)).to(bias.device)
    network.bias.sub_(network.mean_maxima(training.sequences))
    network.output.bias.copy_(bias)
    return network


def _has_stalled(losses: list[float], patience: int) -> bool:
    return bool(losses) and len(losses) - 1 - losses.index(min(losses)) >= patience


@torch.no_grad()
def _loss(network: Network, examples: _Examples) -> float:
    count, terms = len(examples.codes), network.output.out_features
    parts = np.split(np.arange(count), range(_VALIDATION_BATCH, count, _VALIDATION_BATCH))
    return float(sum(examples.loss(network, rows) * len(rows) for rows in parts) / (count * terms))
