"""A library of profile HMMs, such as Pfam-A.hmm."""

import io
from typing import Any

from pyhmmer.plan7 import HMM, HMMFile

from protlore.errors import InputError
from protlore.formats.domains.location import checked_names
from protlore.formats.text import Blocks, numbered_lines
from protlore.report import Report

_DEFAULT_BITS = 25.0


def read_hmms(blocks: Blocks, report: Report) -> bytes:
    """In HMMER's binary format, each model named by its signature and given a threshold."""
    out, signatures = io.BytesIO(), set()
    start, lines = 0, list[str]()
    for line, text in numbered_lines(blocks):
        if text.startswith("HMMER"):
            if lines:
                report.skip(start, "a model without its closing //")
            start, lines = line, [text]
        elif lines:
            lines.append(text)
            if text.strip() == "//":
                try:
                    hmm = _parsed("\n".join(lines) + "\n")
                except InputError as error:
                    report.skip(start, str(error))
                else:
                    if hmm.name not in signatures:
                        hmm.write(out, binary=True)
                    report.duplicates += hmm.name in signatures
                    signatures.add(hmm.name)
                lines = []
    if lines:
        raise InputError(f"the file is cut short, inside the model at line {start}.")
    report.stored = len(signatures)
    if not signatures:
        raise report.nothing_usable("no HMM found. Expected HMMER's text format, as in Pfam-A.hmm.")
    return out.getvalue()


def _parsed(text: str) -> "HMM[Any]":
    try:
        with HMMFile(io.BytesIO(text.encode())) as file:
            (hmm,) = file
    except (ValueError, EOFError) as error:
        raise InputError(f"a damaged model: {error}") from None
    if not hmm.alphabet.is_amino():
        raise InputError(f"a model of nucleotides: {hmm.name}")
    _, hmm.name, _ = checked_names("", hmm.accession or hmm.name, "")
    if not hmm.cutoffs.gathering_available():
        hmm.cutoffs.gathering = _DEFAULT_BITS, _DEFAULT_BITS
    return hmm
