"""Loads GAF files and plain annotation tables."""

from collections.abc import Callable, Sequence
from functools import cache

from sqlalchemy import Connection

from protlore.errors import InputError
from protlore.formats.annotations import read_annotations
from protlore.formats.text import Blocks
from protlore.identifiers import finder, reference_id
from protlore.ingest.load import Load, Outcome, run_loads
from protlore.store import annotation_load, ontology, protein_lookup
from protlore.store.database import Database
from protlore.store.sources import Kind


def ingest_annotations(
    database: Database, loads: Sequence[Load], evidence: str | None = None
) -> list[Outcome]:
    """All the files or none. `evidence` is the code for rows that have none."""
    read_ontology = cache(lambda: ontology.require(connection))

    def write(load: Load, blocks: Blocks, source_id: int, proteome_id: int | None) -> None:
        report = load.report
        protein_id = _proteome_ids(connection, proteome_id) if proteome_id else reference_id
        rows = read_annotations(
            blocks, read_ontology(), report, protein_id, evidence, scoped=proteome_id is not None
        )
        report.stored, report.duplicates = annotation_load.load(
            connection, source_id, proteome_id, rows
        )
        if not report.stored:
            raise report.nothing_usable("no annotation could be read.")
        total, with_sequence = annotation_load.count_proteins(connection, source_id)
        report.notes.append(f"{with_sequence:,} of its {total:,} proteins have a sequence.")

    options = {"evidence": evidence} if evidence else {}
    with database.transaction() as connection:
        return run_loads(connection, loads, Kind.ANNOTATIONS, options, write)


def _proteome_ids(connection: Connection, proteome_id: int) -> Callable[[str], str]:
    proteins = protein_lookup.in_proteome(connection, proteome_id)
    find = finder(proteins)

    def protein_id(given: str) -> str:
        if protein := find(given):
            return protein.accession
        raise InputError(f"no such protein in the proteome: {given}")

    return protein_id
