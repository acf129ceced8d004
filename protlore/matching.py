"""Ties the proteins of a domain file to known ones, and checks that the sequences agree."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from protlore.errors import InputError
from protlore.formats.domains.location import Location, Subject
from protlore.identifiers import finder
from protlore.report import Report


class Known(NamedTuple):
    """A protein that features can go to. The last three fields describe its sequence, if any."""

    key: int
    accession: str
    uniprot: str | None
    md5: bytes | None
    length: int | None
    unknown_residues: int | None


class Matcher:
    def __init__(self, proteins: Sequence[Known]) -> None:
        self._by_id = finder(proteins)
        self._by_md5 = defaultdict(list)
        for protein in proteins:
            if protein.md5:
                self._by_md5[protein.md5].append(protein)

    def matched(
        self, locations: Iterable[Location], report: Report
    ) -> Iterator[tuple[Location, list[Known]]]:
        for location in locations:
            try:
                yield location, self._match(location)
            except InputError as error:
                if location.feature:
                    report.skip(location.line, str(error))

    def _match(self, location: Location) -> list[Known]:
        """The protein of that id, or else all that have the scanned sequence."""
        subject = location.subject
        named = self._by_id(subject.id)
        if named and _fits(named, subject, location.feature.end if location.feature else 0):
            return [named]
        if subject.md5 and subject.md5 in self._by_md5:
            return self._by_md5[subject.md5]
        cause = (
            "scanned with another sequence than this protein has" if named else "unknown protein"
        )
        raise InputError(f"{cause}: {subject.id}")


def _fits(protein: Known, subject: Subject, end: int) -> bool:
    """An inner stop is X here, but users also delete it before a scan, which changes the MD5."""
    if protein.length is None or protein.md5 == subject.md5:
        return True
    if subject.length is None:
        return end <= protein.length
    deleted = protein.length - subject.length
    return (deleted > 0 or subject.md5 is None) and 0 <= deleted <= (protein.unknown_residues or 0)
