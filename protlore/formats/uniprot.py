"""UniProt's flat files. Line types that are not used here are passed over."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from protlore import limits
from protlore.errors import InputError, LimitError
from protlore.features import (
    ANY_LIBRARY,
    DARK_ANALYSES,
    DISORDER,
    HELIX,
    INSIDE,
    OUTSIDE,
    PHOBIUS,
    SIGNAL,
    UNIPROT,
    Feature,
    Scan,
)
from protlore.formats.fasta import Description, Record, sequence_record
from protlore.formats.text import Text

_END = re.compile(r"\n//[ \t]*(?=\n)")
_START = re.compile(r"^ID   \S+.*?(?:(\d+) AA\.)?\s*$", re.MULTILINE)
_ACCESSIONS = re.compile(r"\nAC   (.*)")
_NAME = re.compile(r"\nDE   (?:(?:Rec|Sub)Name: Full=)?(.+?)(?: \{ECO:.*|[;.])? *\n")
_GENE = re.compile(r"\nGN   (?:Name|OrderedLocusNames|ORFNames)=(.+?)(?: \{|[;,]\s|\n)")
_TAXON = re.compile(r"\nOX   NCBI_TaxID=([0-9]{1,9})")
_GO = re.compile(r"\nDR   GO; (GO:\d+); [^\n]*; ([A-Z]+):([^\s;]*?)\.?(?=\s)")
_ENTRY = re.compile(r"\nDR   InterPro; (IPR\d{6});")
# The note follows the positions until 2019, and has a line of its own since.
_FEATURE = re.compile(
    r"\nFT   (TRANSMEM|SIGNAL|TOPO_DOM|REGION) +[<?]?(\d{1,9})(?:\.\.| +)[>?]?(\d{1,9})"
    r'(?:\s*\nFT +/note="| *)(\w*)'
)
_YEAR = re.compile(r"-(\d{4}), entry version")
_FIRST_YEAR_OF_DISORDER = 2022
_SIGNATURES = {"TRANSMEM": HELIX, "SIGNAL": SIGNAL, "TOPO_DOM": OUTSIDE}
_NOTED = {("TOPO_DOM", "Cytoplasmic"): INSIDE, ("REGION", "Disordered"): DISORDER}


class GoLine(NamedTuple):
    term: str
    evidence: str
    assigned_by: str


class Details(NamedTuple):
    described: Description
    secondary: list[str]
    terms: list[GoLine]
    scan: Scan
    """The file gives no positions for InterPro's entries, so theirs are 0."""


def read_uniprot(text: Text) -> Iterator[Record[Details]]:
    """Every entry, good or bad, under its primary accession."""
    line, rest = 1, ""
    for piece in text.pieces():
        *entries, rest = _END.split(rest + piece)
        for entry in entries:
            yield _record(line, entry)
            line += entry.count("\n") + 1
        if len(rest) > limits.LINE_CHARACTERS:
            raise LimitError(f"line {line}: an entry has no end, which is a line with `//`.")
    if rest.rstrip().endswith("\n//"):
        yield _record(line, rest.rstrip().removesuffix("//"))
    elif rest.strip():
        raise InputError(f"line {line + 1}: the last entry has no `//`: the file is cut short.")


def _record(line: int, entry: str) -> Record[Details]:
    start = _START.search(entry)
    line += entry.count("\n", 0, start.start()) if start else 1
    fields, _, sequence = entry.partition("\nSQ   ")
    fields += "\n"
    accessions = " ".join(_ACCESSIONS.findall(fields)).replace(";", " ").upper().split()
    if not (start and accessions):
        return Record(line, "", error=InputError("an entry needs an ID and an AC line"))
    residues = "".join(sequence.partition("\n")[2].split())
    if start[1] and int(start[1]) != len(residues):
        cause = f"not the length that the ID line states: {len(residues)} for {start[1]}"
        return Record(line, accessions[0], error=InputError(cause))
    name, gene, taxon = (m and m[1] for m in (p.search(fields) for p in (_NAME, _GENE, _TAXON)))
    details = Details(
        Description(name, gene, int(taxon) if taxon else None),
        [own for own in accessions[1:] if len(own) <= limits.ID_CHARACTERS],
        list(map(GoLine._make, _GO.findall(fields))),
        Scan(_features(fields, len(residues)), _analyses(fields), len(residues)),
    )
    return sequence_record(line, accessions[0], details, residues)


def _features(fields: str, length: int) -> tuple[Feature, ...]:
    located = {
        Feature(UNIPROT, signature, None, int(start), int(end))
        for key, start, end, note in _FEATURE.findall(fields)
        if (signature := _NOTED.get((key, note)) or _SIGNATURES.get(key))
        and 1 <= int(start) <= int(end) <= length
    }
    entries = (Feature(ANY_LIBRARY, own, own, 0, 0) for own in sorted(set(_ENTRY.findall(fields))))
    return *entries, *sorted(located, key=lambda feature: feature.place)


def _analyses(fields: str) -> frozenset[str]:
    """Which of the two its features stand in for. Older entries have no predicted disorder."""
    year = _YEAR.search(fields)
    is_recent = year and int(year[1]) >= _FIRST_YEAR_OF_DISORDER
    return DARK_ANALYSES if is_recent or '"Disordered"' in fields else frozenset({PHOBIUS})
