"""Loads InterProScan output and protein2ipr, with the GO terms that come with the domains."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import islice
from pathlib import Path
from typing import TypeVar

from sqlalchemy import Connection

from protlore.features import DARK_ANALYSES, ENTRY
from protlore.formats.annotations import read_annotations
from protlore.formats.domains import read_domains
from protlore.formats.domains.location import Location
from protlore.formats.interpro2go import read_interpro2go
from protlore.formats.text import Text, open_blocks
from protlore.identifiers import reference_id
from protlore.ingest.load import Load, Outcome, digest_of, run_loads
from protlore.matching import Known, Matcher
from protlore.report import Report
from protlore.store import annotation_load, ontology, scans
from protlore.store.database import Database
from protlore.store.sources import Kind
from protlore.terms import format_term_id

Item = TypeVar("Item")

_AT_ONCE = 20_000
_INTERPRO2GO = "GO_REF:0000002"


def ingest_domains(
    database: Database, loads: Sequence[Load], interpro2go: Path | None = None
) -> list[Outcome]:
    """All the files or none. `interpro2go` gives GO terms to the entries."""
    mapping: Mapping[str, set[int]] = {}
    options = {"interpro2go": digest_of(interpro2go)} if interpro2go else {}
    if interpro2go:
        with open_blocks(interpro2go) as blocks:
            mapping = read_interpro2go(blocks, own := Report(loads[0].report.strict))
        loads[0].report.notes += own.describe(interpro2go.name)

    def write(load: Load, text: Text, source_id: int, proteome_id: int | None) -> None:
        report, loader = load.report, scans.ScanLoader(connection)
        libraries, matched, has_terms = set[str](), 0, False
        for part in _in_parts(read_domains(text, report)):
            libraries.update(location.feature.library for location in part if location.feature)
            part = [_with_terms(location, mapping) for location in part] if mapping else part
            found = list(_matched(connection, part, proteome_id, report))
            loader.stage(found)
            matched += sum(location.feature is not None for location, _ in found)
            has_terms = has_terms or any(location.term_ids for location, _ in found)
        report.stored, proteins = loader.store(source_id, DARK_ANALYSES & libraries)
        report.duplicates = matched - report.stored
        if not proteins:
            raise report.nothing_usable("no domain belongs to a protein that is loaded here.")
        report.notes.append(
            f"It describes {proteins:,} proteins, by {', '.join(sorted(libraries)) or 'no match'}."
        )
        if has_terms:
            report.notes.append(_load_terms(connection, loader, source_id, proteome_id))
        loader.close(source_id)

    with database.transaction() as connection:
        return run_loads(connection, loads, Kind.DOMAINS, options, write)


def _in_parts(items: Iterable[Item]) -> Iterator[list[Item]]:
    rest = iter(items)
    while part := list(islice(rest, _AT_ONCE)):
        yield part


def _with_terms(location: Location, mapping: Mapping[str, set[int]]) -> Location:
    more = mapping.get((location.feature and location.feature.interpro) or "", ())
    return location._replace(term_ids=tuple({*location.term_ids, *more}))


def _matched(
    connection: Connection, part: Sequence[Location], proteome_id: int | None, report: Report
) -> Iterator[tuple[Location, list[Known]]]:
    ids = {location.subject.id for location in part}
    digests = {location.subject.md5 for location in part if location.subject.md5}
    rows = scans.known(connection, ids.union(map(reference_id, ids)), digests, proteome_id)
    return Matcher([Known(*row) for row in rows]).matched(part, report)


def _load_terms(
    connection: Connection, loader: scans.ScanLoader, source_id: int, proteome_id: int | None
) -> str:
    """As IEA rows of a GAF, so that they pass the checks that any annotation does."""
    database = "UniProtKB" if proteome_id is None else "local"

    def lines() -> Iterator[str]:
        for accession, term_id, origins in loader.annotations():
            entries = [f"InterPro:{name}" for name in origins if ENTRY.fullmatch(name)]
            reference, support = _INTERPRO2GO if entries else "", "|".join(entries or origins)
            start = database, accession, "", "", format_term_id(term_id), reference, "IEA", support
            yield "\t".join([*start, "", "", "", "protein", "", "", "InterPro"])

    own = Report()
    graph = ontology.require(connection)
    rows = read_annotations(_in_parts(lines()), graph, own, str, scoped=True)
    stored, _ = annotation_load.load(connection, source_id, proteome_id, rows)
    unusable = "".join(f"; {n:,} left out ({cause})" for cause, n in own.skipped.counts.items())
    return f"Its GO terms are stored as {stored:,} IEA annotations{unusable}."
