"""A model's parts as bytes: arrays, boolean sparse matrices and JSON in one safetensors file."""

from collections.abc import Collection, Mapping
from typing import Any

import numpy as np
import orjson
import safetensors.numpy
from scipy.sparse import csr_array


def pack_part(fields: Mapping[str, object]) -> bytes:
    arrays: dict[str, Any] = {}
    for name, value in fields.items():
        if isinstance(value, np.ndarray):
            arrays[name] = np.ascontiguousarray(value)
        elif isinstance(value, csr_array):
            arrays[f"{name}/indptr"], arrays[f"{name}/indices"] = value.indptr, value.indices
            arrays[f"{name}/shape"] = np.array(value.shape)
        else:
            arrays[f"{name}/json"] = np.frombuffer(orjson.dumps(value), np.uint8)
    return safetensors.numpy.save(arrays)


def unpack_part(data: bytes, names: Collection[str] | None = None) -> dict[str, Any]:
    """All its fields, or those of `names` that it has."""
    arrays = safetensors.numpy.load(data)
    fields: dict[str, Any] = {}
    for key, array in arrays.items():
        name, _, kind = key.partition("/")
        if names is not None and name not in names:
            continue
        if not kind:
            fields[name] = array
        elif kind == "json":
            fields[name] = orjson.loads(array.data)
        elif kind == "indices":
            ones, shape = np.ones(len(array), bool), tuple(arrays[f"{name}/shape"].tolist())
            fields[name] = csr_array((ones, array, arrays[f"{name}/indptr"]), shape)
            fields[name].check_format()  # The kernels do not check bounds.
    return fields
