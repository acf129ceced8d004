"""Protein sequences, normalised once and identified by their digest."""

import hashlib
import re
from dataclasses import dataclass

from protlore import limits
from protlore.errors import InputError, LimitError

_NOT_A_RESIDUE = re.compile(r"[^A-Za-z*.\-]")
_STOPS_AND_GAPS = str.maketrans("*.", "XX", "-")
_NUCLEOTIDES = re.compile(r"[ACGTUN][ACGTUNRYKMSWBDHV]{19,}")


class NucleotideError(InputError):
    def __init__(self) -> None:
        super().__init__("probably nucleotides, not amino acids; translate the sequence first")


@dataclass(frozen=True, slots=True)
class ProteinSequence:
    residues: str
    sha256: bytes
    md5: bytes

    @classmethod
    def of(cls, residues: str) -> "ProteinSequence":
        data = residues.encode()
        md5 = hashlib.md5(data, usedforsecurity=False).digest()
        return cls(residues, hashlib.sha256(data).digest(), md5)


NO_SEQUENCE = ProteinSequence.of("")
"""Stands in for the sequence of a protein that is known only by its domains or hits."""


def parse_sequence(text: str) -> tuple[ProteinSequence, str | None]:
    """Upper-case the residues, and drop white space and the final stop.

    Also returns a warning if the residues had to change: an inner stop becomes X, and alignment
    gaps are removed.
    """
    given = "".join(text.split()).rstrip("*.")
    warning = None
    if not (given.isascii() and given.isalpha()):
        if bad := _NOT_A_RESIDUE.search(given):
            raise InputError(f"not an amino acid: {bad[0]!r} at position {bad.start() + 1}")
        given = given.rstrip("*.-")
        if "*" in given or "." in given:
            warning = "stop inside the sequence, read as X"
        elif "-" in text:
            warning = "alignment gaps removed"
        given = given.translate(_STOPS_AND_GAPS)
    residues = given.upper()
    if not residues:
        raise InputError("no sequence")
    if _NUCLEOTIDES.fullmatch(residues) and _is_mostly_bases(residues):
        raise NucleotideError
    if len(residues) > limits.SEQUENCE_RESIDUES:
        raise LimitError(f"more than {limits.SEQUENCE_RESIDUES:,} residues: {len(residues):,}")
    return ProteinSequence.of(residues), warning


def _is_mostly_bases(residues: str) -> bool:
    """Three kinds of base are needed, since a Gly-Ala repeat is a protein."""
    bases = sum(map(residues.count, "ACGTUN"))
    return bases >= 0.9 * len(residues) and sum(base in residues for base in "ACGTU") >= 3


def parse_digest(text: str) -> bytes:
    """An MD5 (16 bytes) or SHA-256 (32 bytes) from hexadecimal in either case."""
    if not re.fullmatch(r"(?:[0-9a-fA-F]{32}){1,2}", text.strip()):
        raise InputError(f"not an MD5 or SHA-256 in hexadecimal: {text[:70]!r}")
    return bytes.fromhex(text)
