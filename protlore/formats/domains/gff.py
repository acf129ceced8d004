"""InterProScan's GFF3."""

import re
from collections.abc import Iterator
from urllib.parse import unquote

from protlore.errors import InputError
from protlore.features import ENTRY, canonical_accession, library_named, library_of
from protlore.formats.domains.location import Location, Subject
from protlore.formats.text import Blocks, numbered_lines
from protlore.report import Report

_COLUMNS = 9
_NOT_A_MATCH = ("polypeptide", "orf", "nucleic_acid")


def read_gff(blocks: Blocks, report: Report) -> Iterator[Location]:
    lengths: dict[str, str] = {}
    digests: dict[str, str] = {}
    in_fasta = False
    for line, text in numbered_lines(blocks):
        text = text.strip()
        words = text.lower().split()
        if text.startswith("##"):
            # Files of several runs may follow one another.
            in_fasta = words[0] == "##fasta"
            if words[0] == "##sequence-region" and len(words) == 4:
                lengths = {unquote(text.split()[1]): words[3]}
        elif text and not in_fasta and not text.startswith("#"):
            cells = [cell.strip() for cell in text.split("\t")]
            if len(cells) != _COLUMNS:
                report.skip(line, f"wrong number of columns: {len(cells)}, not {_COLUMNS}")
                continue
            pairs = (pair.partition("=") for pair in cells[8].split(";"))
            attributes = {name.strip().lower(): unquote(value) for name, _, value in pairs}
            given_id = unquote(cells[0])
            if cells[2].lower() in _NOT_A_MATCH:
                digests = {given_id: attributes.get("md5", "")}
                continue
            try:
                subject = Subject.of(given_id, digests.get(given_id, ""), lengths.get(given_id, ""))
                yield _location(line, subject, cells, attributes)
            except InputError as error:
                report.skip(line, str(error))


def _location(
    line: int, subject: Subject, cells: list[str], attributes: dict[str, str]
) -> Location:
    """Versions differ in whether Name or Alias has the accession."""
    given = [attributes[name] for name in ("alias", "name") if attributes.get(name)]
    if not given:
        raise InputError("no signature in Name or Alias")
    library = library_named(cells[1])
    fitting = (name for name in given if library_of(canonical_accession(name)) == library)
    entry = re.search(ENTRY.pattern, attributes.get("dbxref", ""), re.IGNORECASE)
    names = cells[1], next(fitting, given[0]), entry[0] if entry else ""
    terms = attributes.get("ontology_term", "")
    return Location.of(line, subject, names, (cells[3], cells[4]), cells[5], terms)
