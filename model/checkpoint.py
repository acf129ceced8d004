"""The state of an unfinished training run, on disk."""

from pathlib import Path

import safetensors
import safetensors.torch
import torch
from torch import Tensor


class Checkpoint:
    def __init__(self, path: Path | None) -> None:
        """Without a path, nothing is kept."""
        self._path = path

    def save(self, groups: dict[str, dict[str, Tensor]]) -> None:
        if self._path:
            flat = {
                f"{g}/{k}": v.cpu() for g, tensors in groups.items() for k, v in tensors.items()
            }
            self._path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
            draft = self._path.with_suffix(".new")
            safetensors.torch.save_file(flat, draft)
            draft.replace(self._path)

    def load(self) -> dict[str, dict[str, Tensor]]:
        """Empty if there is no checkpoint, or only one that a crash left unreadable."""
        groups: dict[str, dict[str, Tensor]] = {}
        if self._path and self._path.exists():
            try:
                flat = safetensors.torch.load_file(self._path)
            except safetensors.SafetensorError:
                return groups
            for name, tensor in flat.items():
                group, _, key = name.partition("/")
                groups.setdefault(group, {})[key] = tensor
        return groups


def optimiser_state(optimiser: torch.optim.Optimizer) -> dict[str, Tensor]:
    state = optimiser.state_dict()["state"]
    return {f"{number}/{key}": value for number in state for key, value in state[number].items()}


def restore_optimiser(optimiser: torch.optim.Optimizer, saved: dict[str, Tensor]) -> None:
    state: dict[int, dict[str, Tensor]] = {}
    for name, value in saved.items():
        number, _, key = name.partition("/")
        state.setdefault(int(number), {})[key] = value
    optimiser.load_state_dict(optimiser.state_dict() | {"state": state})
