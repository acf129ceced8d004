"""Signal peptides, membrane helices and disorder from the sequence alone.

tools/train_residue_network.py makes the weights that ship beside this file.
"""

from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np
import safetensors.torch
import torch
from numpy.typing import NDArray
from torch import Tensor, nn
from torch.nn import functional

from protlore.features import DISORDER, HELIX, OUTSIDE, RESIDUE_NETWORK, SIGNAL, Feature
from protlore.model.alphabet import CHANNELS, encode

WEIGHTS = Path(__file__).with_suffix(".safetensors")
TRACKS = SIGNAL, HELIX, DISORDER
LONGEST_SIGNAL = 60

_WIDTH = 40
_DILATIONS = 1, 2, 4, 8, 16
_PADDING = CHANNELS
_RESIDUES_PER_BATCH = 8192
_SHORTEST = {SIGNAL: 12, HELIX: 12, DISORDER: 20}


class ResidueNetwork(nn.Module):
    """Dilated convolutions that see 66 residues to each side."""

    thresholds: Tensor

    def __init__(self) -> None:
        super().__init__()
        self.letters = nn.Embedding(CHANNELS + 1, 16)
        self.first = nn.Conv1d(16 + 1, _WIDTH, 9, padding="same")
        self.blocks = nn.ModuleList(
            nn.Conv1d(_WIDTH, _WIDTH, 5, padding="same", dilation=step) for step in _DILATIONS
        )
        self.last = nn.Conv1d(_WIDTH, len(TRACKS), 1)
        self.register_buffer("thresholds", torch.full((len(TRACKS),), 0.5))

    @classmethod
    def from_bytes(cls, data: bytes) -> "ResidueNetwork":
        network = cls()
        network.load_state_dict(safetensors.torch.load(data))
        return network.eval()

    def forward(self, codes: Tensor) -> Tensor:
        """Logits, [sequence, track, residue]. Padding is zeroed, so a batch changes nothing."""
        is_residue = (codes != _PADDING)[:, None].float()
        near_start = torch.exp(-torch.arange(codes.shape[1]) / 20).expand_as(is_residue)
        state = torch.cat([self.letters(codes).transpose(1, 2), near_start], dim=1)
        state = self.first(state * is_residue)
        for block in self.blocks:
            state = state + block(functional.relu(state) * is_residue)
        logits: Tensor = self.last(functional.relu(state))
        return logits

    @torch.inference_mode()
    def tracks(self, sequences: Sequence[str]) -> list[NDArray[np.float32]]:
        """Probabilities, [track, residue], for each sequence."""
        found = {}
        for rows, codes in batches(sequences):
            for row, own in zip(rows, self(codes).sigmoid().numpy(), strict=True):
                found[row] = own[:, : len(sequences[row])]
        return [found[row] for row in range(len(sequences))]

    def features(self, sequences: Sequence[str]) -> list[list[Feature]]:
        return [decode(own, self.thresholds.tolist()) for own in self.tracks(sequences)]


def batches(sequences: Sequence[str]) -> Iterator[tuple[list[int], Tensor]]:
    """Groups of like length: their row numbers, and their padded codes."""
    order = sorted(range(len(sequences)), key=lambda row: -len(sequences[row]))
    start = 0
    while start < len(order):
        # Few distinct widths, since the convolutions are set up anew for each.
        width = -(-len(sequences[order[start]]) // 32) * 32
        rows = order[start : start + max(1, _RESIDUES_PER_BATCH // width)]
        codes = np.full((len(rows), width), _PADDING)
        for line, row in zip(codes, rows, strict=True):
            line[: len(sequences[row])] = encode(sequences[row])
        yield rows, torch.from_numpy(codes)
        start += len(rows)


def decode(tracks: NDArray[np.float32], thresholds: Sequence[float]) -> list[Feature]:
    """Regions under Phobius's and MobiDB-lite's names and conventions.

    As with Phobius, no helix lies in a signal peptide, and a protein with a signal peptide and no
    helix is outside the cytoplasm from there on.
    """
    signal, helix, disorder = tracks >= np.array(thresholds)[:, None]
    regions = [(SIGNAL, 1, end) for _, end in _runs(signal[:LONGEST_SIGNAL], SIGNAL)[:1]]
    mature = regions[0][2] if regions else 0
    helices = [(HELIX, mature + a, mature + b) for a, b in _runs(helix[mature:], HELIX)]
    if 0 < mature < len(helix) and not helices:
        regions.append((OUTSIDE, mature + 1, len(helix)))
    regions += helices + [(DISORDER, *run) for run in _runs(disorder, DISORDER)]
    return [Feature(RESIDUE_NETWORK, name, None, a, b, predicted=True) for name, a, b in regions]


def _runs(marked: NDArray[np.bool_], track: str) -> list[tuple[int, int]]:
    edges = np.flatnonzero(np.diff(marked, prepend=False, append=False)).reshape(-1, 2).tolist()
    return [(start + 1, end) for start, end in edges if end - start >= _SHORTEST[track]]
