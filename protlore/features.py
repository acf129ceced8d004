"""Where signatures lie on a sequence: domains, membrane regions and disorder."""

import re
import unicodedata
from collections.abc import Iterable
from functools import lru_cache
from typing import Any, NamedTuple

from protlore.errors import InputError

PHOBIUS, MOBIDB = "Phobius", "MobiDB-lite"
DARK_ANALYSES = frozenset({PHOBIUS, MOBIDB})

SIGNAL, HELIX, DISORDER = "SIGNAL_PEPTIDE", "TRANSMEMBRANE", "mobidb-lite"
INSIDE, OUTSIDE = "CYTOPLASMIC_DOMAIN", "NON_CYTOPLASMIC_DOMAIN"

ENTRY = re.compile(r"IPR[0-9]{6}")
DOMAIN_NAME = re.compile(r"[A-Za-z0-9][A-Za-z0-9_:.\-]{0,63}")
"""Free of what divides a key, and of what starts a formula in a spreadsheet."""

RESIDUE_NETWORK = "Protlore"
"""The library of the features that stand in for Phobius's and MobiDB-lite's."""

UNIPROT = "UniProt"
"""Likewise, of those in UniProt's entries."""
ANY_LIBRARY = "InterPro"
"""That of an entry which is given without its signature."""

# Each library's name here, its other spellings, and the pattern of its accessions.
_LIBRARIES = {
    "AntiFam": ((), r"ANF\d"),
    "CDD": ((), r"[cs]d\d"),
    "Coils": ((), "Coil$"),
    "FunFam": (("CATH-FunFam",), r"G3DSA:[\d.]+:FF:"),
    "Gene3D": (("CATH-Gene3D",), "G3DSA:"),
    "HAMAP": ((), r"MF_\d"),
    MOBIDB: ((), f"{DISORDER}$"),
    "NCBIfam": (("TIGRFAM",), r"(TIGR|NF)\d"),
    "PANTHER": ((), r"PTHR\d"),
    "Pfam": ((), r"PF\d"),
    PHOBIUS: ((), f"{SIGNAL}|{HELIX}$|{INSIDE}$|{OUTSIDE}$"),
    "PIRSF": ((), r"PIRSF\d"),
    "PIRSR": ((), r"PIRSR\d"),
    "PRINTS": ((), r"PR\d"),
    "ProDom": ((), r"PD\d"),
    "PROSITE patterns": ((), r"PS[0-4]\d"),
    "PROSITE profiles": ((), r"PS[5-9]\d"),
    "SFLD": ((), "SFLD"),
    "SMART": ((), r"SM\d"),
    "SUPERFAMILY": ((), r"SSF\d"),
}
_OTHER_LIBRARY = "other"
_NOT_A_DOMAIN = re.compile(
    f"{PHOBIUS}|{MOBIDB}|{RESIDUE_NETWORK}|{UNIPROT}|Coils|signalp|(deep)?tmhmm|tmbed", re.I
)


class Feature(NamedTuple):
    """Positions count from 1 and are inclusive. Both are 0 where the file gave none."""

    library: str
    signature: str
    interpro: str | None
    start: int
    end: int
    score: float | None = None
    predicted: bool = False
    """Found by Protlore, and not read from a file."""

    @property
    def place(self) -> str:
        """Identifies it on its sequence, and sorts by position."""
        return f"{self.start:010d} {self.end:010d} {self.library} {self.signature}"


class Scan(NamedTuple):
    """All that is known of one sequence's features."""

    features: tuple[Feature, ...] = ()
    dark: frozenset[str] = frozenset()
    """Which of Phobius and MobiDB-lite ran. Otherwise, no features means nothing."""
    length: int | None = None

    @classmethod
    def of(cls, features: Iterable[Feature], dark: Iterable[str], length: int | None) -> "Scan":
        """In order of position. Of a location that is given twice, the first counts."""
        distinct = {feature.place: feature for feature in reversed(list(features))}
        ordered = tuple(distinct[place] for place in sorted(distinct))
        return cls(ordered, DARK_ANALYSES.intersection(dark), length)

    @property
    def domains(self) -> list[Feature]:
        return [feature for feature in self.features if is_domain(feature.library)]

    def with_dark(self, predicted: Iterable[Feature]) -> "Scan":
        """With the residue network's features in place of the analyses that did not run."""
        lacking = (
            f
            for f in predicted
            if (MOBIDB if f.signature == DISORDER else PHOBIUS) not in self.dark
        )
        return Scan.of([*self.features, *lacking], DARK_ANALYSES, self.length)

    @property
    def needs_dark(self) -> bool:
        """Without a domain there is no architecture for dark labels to be part of."""
        return self.dark != DARK_ANALYSES and bool(self.domains)

    def to_json(self) -> list[object]:
        return [list(map(tuple, self.features)), sorted(self.dark), self.length]

    @classmethod
    def from_json(cls, fields: list[Any]) -> "Scan":
        features, dark, length = fields
        return cls(tuple(map(Feature._make, features)), frozenset(dark), length)


@lru_cache(256)
def is_domain(library: str) -> bool:
    return not _NOT_A_DOMAIN.match(library)


@lru_cache(256)
def library_named(text: str) -> str:
    """InterProScan spells a library differently by version and format."""
    text = unicodedata.normalize("NFKC", text)
    if not re.fullmatch(r"\w[\w .+\-]{0,63}", text, re.ASCII):
        raise InputError(f"not a library's name: {text[:40]!r}")
    for name, (others, _) in _LIBRARIES.items():
        if _letters(text) in map(_letters, (name, *others)):
            return name
    return _OTHER_LIBRARY if text.lower() == _OTHER_LIBRARY else text.upper()


@lru_cache(2**18)
def library_of(signature: str) -> str:
    """For a file without a library column."""
    matching = (name for name, (_, pattern) in _LIBRARIES.items() if re.match(pattern, signature))
    return next(matching, _OTHER_LIBRARY)


@lru_cache(2**18)
def canonical_accession(text: str) -> str:
    """A signature or entry in the case that InterPro uses, and without an HMM's version."""
    given = re.sub(r"(?i)^((?:PF|TIGR|NF)\d+)\.\d+$", r"\1", text.strip())
    spellings = given, given.upper(), given.lower(), given.capitalize()
    known = (s for s in spellings if ENTRY.fullmatch(s) or library_of(s) != _OTHER_LIBRARY)
    return next(known, given)


def _letters(text: str) -> str:
    return re.sub("[^a-z0-9]", "", text.lower())
