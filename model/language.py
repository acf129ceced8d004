"""A frozen ESM-2 that turns each sequence into one vector."""

import hashlib
import math
import threading
from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor
from torch.nn.attention import SDPBackend, sdpa_kernel

from protlore.errors import ModelError
from protlore.parts import pack_part, unpack_part

Vectors = NDArray[np.float16]

DEFAULTS = {"cpu": "facebook/esm2_t6_8M_UR50D", "cuda": "facebook/esm2_t30_150M_UR50D"}

WINDOW = 1022
"""The most residues that ESM-2 saw at once in its training."""

_SHAPE = ("hidden_size", "intermediate_size", "num_attention_heads", "num_hidden_layers")
_FAMILY = {
    "model_type": "esm",
    "vocab_size": 33,
    "pad_token_id": 1,
    "mask_token_id": 32,
    "position_embedding_type": "rotary",
    "token_dropout": True,
    "emb_layer_norm_before": False,
    "layer_norm_eps": 1e-5,
}
_START, _PAD, _END, _UNKNOWN, _FIRST_LETTER = range(5)
_LETTERS = "LAGVSERTIDPKQNFYMHWCXBUZO"
_TOKENS = bytes(max(_LETTERS.find(chr(byte)) + _FIRST_LETTER, _UNKNOWN) for byte in range(256))
_SEQUENCES_PER_BATCH = {"cpu": 64, "cuda": 2048}
_TOKENS_PER_BATCH = {"cpu": 1024, "cuda": 65536}
# cuDNN's attention is left out: it compiles anew for each length.
_ATTENTION = [SDPBackend.FLASH_ATTENTION, SDPBackend.EFFICIENT_ATTENTION, SDPBackend.MATH]
_ATTENTION_LOCK = threading.Lock()  # That choice holds for the whole process.


def fetch_language_model(name: str) -> bytes:
    """From Hugging Face or a folder, as a model's part. Weights are rounded to half precision."""
    transformers = _transformers()
    try:
        network, loading = transformers.EsmModel.from_pretrained(
            name, use_safetensors=True, add_pooling_layer=False, output_loading_info=True
        )
    except Exception as error:  # The hub, the network and the files each have their own classes.
        raise ModelError(
            f"Cannot load the language model {name!r}: {str(error).splitlines()[0]} "
            "--embedding takes a Hugging Face name, or a folder with config.json and "
            "model.safetensors."
        ) from None
    is_whole = all(key.startswith("contact_head") for key in loading["missing_keys"])
    if not is_whole or any(getattr(network.config, k, None) != v for k, v in _FAMILY.items()):
        raise ModelError(f"{name!r} is not an ESM-2 model.")
    del network.contact_head
    weights = {key: value.half().numpy() for key, value in network.state_dict().items()}
    return pack_part(weights | {"shape": {key: getattr(network.config, key) for key in _SHAPE}})


class LanguageModel:
    def __init__(self, part: bytes, device: torch.device) -> None:
        transformers, weights = _transformers(), unpack_part(part)
        shape = weights.pop("shape")
        config = transformers.EsmConfig(**{key: int(shape[key]) for key in _SHAPE}, **_FAMILY)
        with torch.device("meta"):
            network = transformers.EsmModel(config, add_pooling_layer=False)
        del network.contact_head, network.embeddings.position_ids
        network.load_state_dict({k: torch.from_numpy(v) for k, v in weights.items()}, assign=True)
        dtype = torch.float16 if device.type == "cuda" else torch.float32
        self._network = network.to(device, dtype).eval()
        self._device = device
        self._layers = [config.num_hidden_layers * 2 // 3, config.num_hidden_layers]
        self._part = part
        self.batch_size = _SEQUENCES_PER_BATCH[device.type]
        self.size: int = config.hidden_size * len(self._layers)

    @property
    def digest(self) -> str:
        return hashlib.sha256(self._part).hexdigest()

    @torch.inference_mode()
    def embed(self, sequences: Sequence[str]) -> Vectors:
        """Two layers' means over all residues. A long sequence goes in windows of equal length."""
        windows = [(row, w) for row, residues in enumerate(sequences) for w in _windows(residues)]
        windows.sort(key=lambda window: -len(window[1]))
        totals = torch.zeros(len(sequences), self.size, device=self._device)
        start = 0
        while start < len(windows):
            count = max(1, _TOKENS_PER_BATCH[self._device.type] // (len(windows[start][1]) + 2))
            rows, pieces = zip(*windows[start : start + count], strict=True)
            totals.index_add_(0, torch.tensor(rows, device=self._device), self._sums(pieces))
            start += count
        lengths = np.array([len(residues) for residues in sequences])[:, None]
        return np.asarray(totals.cpu().numpy() / lengths, np.float16)

    def _sums(self, pieces: Sequence[str]) -> Tensor:
        given = np.full((len(pieces), len(pieces[0]) + 2), _PAD, np.uint8)
        for row, piece in zip(given, pieces, strict=True):
            own = bytes([_START]) + piece.encode().translate(_TOKENS) + bytes([_END])
            row[: len(own)] = np.frombuffer(own, np.uint8)
        tokens = torch.from_numpy(given).to(self._device).long()
        with _ATTENTION_LOCK, sdpa_kernel(_ATTENTION):
            output = self._network(tokens, attention_mask=tokens != _PAD, output_hidden_states=True)
        is_residue = (tokens >= _UNKNOWN).float()[:, None]
        sums = [is_residue @ output.hidden_states[layer].float() for layer in self._layers]
        return torch.cat(sums, dim=2)[:, 0]


def _windows(residues: str) -> Iterator[str]:
    count = math.ceil(len(residues) / WINDOW)
    bounds = (len(residues) * number // count for number in range(count + 1))
    return (residues[start:end] for start, end in pairwise(bounds))


def _transformers() -> Any:
    try:
        import transformers
    except ImportError:
        raise ModelError(
            'The `embedding` component needs an extra: run `pip install ".[embedding]"` in '
            "Protlore's folder."
        ) from None
    transformers.logging.set_verbosity_error()
    transformers.logging.disable_progress_bar()
    return transformers
