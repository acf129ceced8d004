"""One signature at one place of one protein, as every domain format gives it."""

import re
from functools import lru_cache
from typing import NamedTuple

from protlore import limits
from protlore.errors import InputError
from protlore.features import (
    DARK_ANALYSES,
    DOMAIN_NAME,
    ENTRY,
    Feature,
    canonical_accession,
    is_domain,
    library_named,
    library_of,
)
from protlore.formats.rows import is_number, number, whole_number
from protlore.identifiers import checked_id
from protlore.terms import TERM_ID

MD5 = re.compile(r"[0-9a-fA-F]{32}")

_ABSENT = ("", "-", ".", "null", "none", "na", "n/a")
_LONGEST_NAME = 64


class Subject(NamedTuple):
    """What a file says of the sequence that was scanned."""

    id: str
    md5: bytes | None = None
    length: int | None = None
    residues: str | None = None

    @classmethod
    def of(cls, given_id: str, md5: str = "", length: str = "", residues: str = "") -> "Subject":
        if md5 and not MD5.fullmatch(md5):
            raise InputError(f"not an MD5: {md5[:40]!r}")
        size = whole_number(length, "the length") if length else len(residues) or None
        return cls(checked_id(given_id), bytes.fromhex(md5) or None, size, residues or None)


class Location(NamedTuple):
    line: int
    subject: Subject
    feature: Feature | None
    """None for a protein that was scanned and has no match."""
    term_ids: tuple[int, ...] = ()

    @classmethod
    def of(
        cls,
        line: int,
        subject: Subject,
        names: tuple[str, str, str],
        span: tuple[str, str],
        score: str = "",
        terms: str = "",
    ) -> "Location":
        """From text. `names` are the library, the signature and the entry."""
        start, end = (whole_number(place, "a position") for place in span)
        if not 1 <= start <= end <= (subject.length or limits.SEQUENCE_RESIDUES):
            raise InputError(f"positions outside the sequence: {start} to {end}")
        library, signature, entry = checked_names(*names)
        has_score = library not in DARK_ANALYSES and is_number(score)
        value = number(score, "the score") if has_score else None
        term_ids = tuple(sorted(set(map(int, TERM_ID.findall(terms)))))
        return cls(line, subject, Feature(library, signature, entry, start, end, value), term_ids)


@lru_cache(2**18)
def checked_names(library: str, signature: str, entry: str) -> tuple[str, str, str | None]:
    if max(len(library), len(signature)) > _LONGEST_NAME or not (library + signature).isprintable():
        raise InputError(f"not a library and signature: {f'{library} {signature}'[:40]!r}")
    signature = canonical_accession(signature)
    library = library_named(library) if library else library_of(signature)
    if is_domain(library) and not DOMAIN_NAME.fullmatch(signature):
        raise InputError(f"not a signature such as PF00069: {signature!r}")
    if entry.lower() in _ABSENT:
        return library, signature, None
    if not ENTRY.fullmatch(entry.upper()):
        raise InputError(f"not an InterPro entry such as IPR000719: {entry[:40]!r}")
    return library, signature, entry.upper()
