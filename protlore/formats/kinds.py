"""Names the kind of a file from its start, so that a wrong one is refused as what it is."""

import re
from collections.abc import Collection
from enum import Enum

from protlore.errors import InputError

_START = 20_000
_CELL = r"[^\t\n]*\t"


class Format(Enum):
    """What it is called, what to do with it, and a pattern that only its kind matches."""

    WEB_PAGE = (
        "a web page, perhaps a server's error message",
        "Download the file again",
        r"(?i)\A\s*(<\?xml[^>]*>\s*)?<(!doctype html|html|head|error)\b",
    )
    OBO = (
        "an OBO file",
        "Load it with `protlore ingest ontology`, `slim` or `taxonomy`",
        r"\A\s*format-version:|^\[Term\]",
    )
    OWL = "an OWL file", "Download the OBO form of the ontology", r"\A\s*<[\s\S]*<owl:Ontology\b"
    UNIPROT = (
        "a UniProt flat file",
        "Load it with `protlore ingest proteins`",
        r"^ID   \S+ .* AA\.\s*\nAC   ",
    )
    HMMS = "an HMM library", "Load it with `protlore ingest hmms`", r"\AHMMER3/"
    NUCLEOTIDES = (
        "a file of nucleotide sequences",
        "Give the proteins' sequences, as FASTA",
        r"\A@.*\n[ACGTN]+\n\+|\ALOCUS .* bp |\AID   .* BP\.$",
    )
    GPI = (
        "a GPI file",
        "Give it with its GPAD, to `protlore ingest annotations --gpi`",
        r"^!\s*gpi-version",
    )
    GPAD = (
        "a GPAD file",
        "Load it with `protlore ingest annotations`",
        rf"^!\s*gpad?-version|^(?:{_CELL}){{3}}GO:\d{{7}}\t{_CELL}ECO:",
    )
    GAF = (
        "a GAF file",
        "Load it with `protlore ingest annotations`",
        rf"^!\s*gaf-version|^(?:{_CELL}){{4}}GO:\d{{7}}\t(?:{_CELL}){{3}}[FPC]\t",
    )
    DOMAINS = (
        "InterProScan's output or protein2ipr",
        "Load it with `protlore ingest domains`",
        rf"^{_CELL}(?:[0-9a-fA-F]{{32}}\t\d+\t|IPR\d{{6}}\t(?:{_CELL}){{2}}\d+\t\d+$)"
        r"|\A[\s\S]{0,500}interproscan-version",
    )
    INTERPRO2GO = (
        "interpro2go",
        "Give it to `protlore ingest domains --interpro2go`",
        r"^InterPro:IPR\d{6} .* > GO:",
    )
    ENTRY_LIST = (
        "a list of InterPro's entries",
        "Protlore needs only protein2ipr and interpro2go",
        r"\AENTRY_AC\t|\AIPR\d{6}::",
    )
    ECO_MAP = (
        "a mapping of ECO to GO's evidence codes",
        "Protlore has one built in",
        r"^ECO:\d{7}\t[A-Z]{2,3}\b|^[A-Z]{2,3}\t\S+\tECO:\d{7}$",
    )
    STRING = (
        "a STRING network",
        "Load it with `protlore ingest interactions`",
        r"\Aprotein1\sprotein2\s",
    )
    FASTA = "FASTA", "Load it with `protlore ingest proteins`", r"\A\s*>.*\n[A-Za-z*]+$"


def recognise(head: str) -> Format | None:
    start = head[:_START]
    return next((kind for kind in Format if re.search(kind.value[2], start, re.MULTILINE)), None)


def refuse_others(head: str, accepted: Collection[Format]) -> None:
    """A text of no known kind passes, and is left to its reader."""
    kind = recognise(head)
    if kind and kind not in accepted:
        name, advice, _ = kind.value
        expected = " or ".join(own.value[0] for own in accepted)
        raise InputError(f"this is {name}{expected and ', not '}{expected}. {advice}.")
