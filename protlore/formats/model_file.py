"""A model as one safetensors file: its parts as byte arrays, and its manifest as metadata."""

from collections.abc import Mapping
from pathlib import Path

import numpy as np
import safetensors.numpy
from safetensors import SafetensorError, safe_open

from protlore.errors import InputError
from protlore.manifest import Manifest


def write_model(path: Path, manifest: Manifest, parts: Mapping[str, bytes]) -> None:
    arrays = {name: np.frombuffer(part, np.uint8) for name, part in parts.items()}
    metadata = {"id": manifest.id, "manifest": manifest.to_json()}
    path.write_bytes(safetensors.numpy.save(arrays, metadata))


def read_model(path: Path) -> tuple[Manifest, dict[str, bytes]]:
    """The id vouches for the manifest, and the manifest for the parts."""
    path.open("rb").close()  # safetensors' own error for a missing file does not say why.
    try:
        with safe_open(path, "numpy") as file:
            metadata = file.metadata() or {}
            manifest = Manifest.model_validate_json(metadata["manifest"])
            parts = {name: file.get_tensor(name).tobytes() for name in manifest.parts}
        is_whole = metadata["id"] == manifest.id
    except (SafetensorError, KeyError, ValueError, TypeError):
        is_whole = False
    if not is_whole:
        raise InputError(
            f"{path.name} is damaged, is not a Protlore model, or comes from a newer Protlore."
        )
    manifest.check_parts(parts)
    return manifest, parts
