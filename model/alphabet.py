"""Residues as small integers: ARNDCQEGHILKMFPSTWYV are 1 to 20, and any other letter is 0."""

import numpy as np
from numpy.typing import NDArray

AMINO_ACIDS = "ARNDCQEGHILKMFPSTWYV"
CHANNELS = len(AMINO_ACIDS) + 1

Codes = NDArray[np.uint8]

_TABLE = bytes(AMINO_ACIDS.find(chr(byte)) + 1 for byte in range(256))


def encode(residues: str) -> Codes:
    return np.frombuffer(bytearray(residues.encode().translate(_TABLE)), np.uint8)


def decode(codes: Codes) -> str:
    """The letters again, with X for 0."""
    return codes.tobytes().translate(f"X{AMINO_ACIDS}".encode().ljust(256)).decode()
