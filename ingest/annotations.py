"""Loads GAF and GPAD files, and plain annotation tables."""

from collections import defaultdict
from collections.abc import Callable, Collection, Mapping, Sequence
from functools import cache
from pathlib import Path

import pyarrow as pa
import pyarrow.compute as pc
from sqlalchemy import Connection

from protlore.annotation import PROTLORE
from protlore.errors import InputError
from protlore.formats.annotation_filter import EVERYTHING, Keep
from protlore.formats.annotations import read_annotations
from protlore.formats.gpi import Product, read_gpi
from protlore.formats.id_pairs import read_pairs
from protlore.formats.text import Blocks
from protlore.identifiers import finder, reference_id
from protlore.ingest.load import Load, Outcome, companion, digests, loading, run_loads
from protlore.report import Report
from protlore.store import annotation_load, ontology, protein_lookup, proteins, taxa
from protlore.store.database import Database
from protlore.store.sources import PREDICTIONS, Kind


def ingest_annotations(
    database: Database,
    loads: Sequence[Load],
    evidence: str | None = None,
    *,
    keep: Keep = EVERYTHING,
    gpi: Path | None = None,
    id_map: Path | None = None,
) -> list[Outcome]:
    """All the files or none. `evidence` is the code for rows that have none."""
    read_ontology = cache(lambda: ontology.require(connection))

    @cache
    def read_products() -> Mapping[str, Product]:
        if gpi is None:
            return {}
        with companion(gpi, loads[0]) as (text, report):
            return read_gpi(text, report)

    def write(load: Load, blocks: Blocks, source_id: int, proteome_id: int | None) -> None:
        report = load.report
        ids = _Ids(database, connection, proteome_id)
        if id_map:
            ids.read_map(id_map, load)
        tables = read_annotations(
            blocks,
            read_ontology(),
            report,
            ids.resolve,
            evidence,
            scoped=proteome_id is not None,
            keep=_with_descendants(connection, keep),
            products=read_products(),
            wanted=ids.loaded if keep.loaded_only else None,
        )
        tables = (ids.spread(_noting_origin(table, report)) for table in tables)
        report.stored, report.duplicates = annotation_load.load(
            connection, source_id, proteome_id, tables
        )
        if not report.stored:
            left_out = f" The filters left out {report.filtered:,}." if report.filtered else ""
            raise report.nothing_usable(f"no annotation could be read.{left_out}")
        total, with_sequence = proteins.count(connection, source_id)
        report.notes.append(f"{with_sequence:,} of its {total:,} proteins have a sequence.")

    options = keep.to_json() | digests(gpi=gpi, id_map=id_map)
    options |= {"evidence": evidence} if evidence else {}
    with loading(database) as connection:
        return run_loads(connection, loads, Kind.ANNOTATIONS, options, write)


class _Ids:
    """From a file's protein ids to the store's."""

    def __init__(self, database: Database, connection: Connection, proteome_id: int | None) -> None:
        self._database, self._proteome_id = database, proteome_id
        self._stored: Callable[[str], str | None] = reference_id
        if proteome_id:
            find = finder(protein_lookup.in_proteome(connection, proteome_id))
            self._stored = lambda given: (protein := find(given)) and protein.accession
        self._mapped: dict[str, list[str]] = {}

    def read_map(self, path: Path, load: Load) -> None:
        def find(ids: Collection[str]) -> dict[str, list[str]]:
            return {given: [self.resolve(given)] for given in self.loaded(ids)}

        mapped = defaultdict(list)
        with companion(path, load) as (text, report):
            for accession, given in read_pairs(text, report, find, usual=1):
                mapped[reference_id(given)].append(accession)
        self._mapped = dict(mapped)

    def loaded(self, ids: Collection[str]) -> set[str]:
        """Those that lead to a protein with a sequence."""
        stored = {given: self._stored(given) or "" for given in ids}
        with self._database.snapshot() as connection:  # The load's own is busy writing.
            found = proteins.with_sequence(connection, stored.values(), self._proteome_id)
        return {given for given, own in stored.items() if own in found or self._targets(given)}

    def resolve(self, given: str) -> str:
        """Several proteins are joined by line ends, which no id has."""
        if stored := "\n".join(self._targets(given)) or self._stored(given):
            return stored
        raise InputError(f"no such protein in the proteome: {given}")

    def spread(self, table: pa.Table) -> pa.Table:
        """A row for each protein of an id that maps to several."""
        if not self._mapped:
            return table
        targets = pc.split_pattern(table["protein"], "\n")
        rows = table.drop_columns("protein").take(pc.list_parent_indices(targets))
        return rows.append_column("protein", pc.list_flatten(targets))

    def _targets(self, given: str) -> Sequence[str]:
        """The reader has put its database before a bare number, which a map may not."""
        if not self._mapped:
            return ()
        bare = given.partition(":")[2]
        return self._mapped.get(reference_id(given)) or self._mapped.get(bare, ())


def _with_descendants(connection: Connection, keep: Keep) -> Keep:
    if keep.taxa is None:
        return keep
    taxonomy = taxa.read(connection)
    return keep._replace(
        taxa=frozenset(t for own in keep.taxa for t in taxonomy.under(own).tolist())
    )


def _noting_origin(table: pa.Table, report: Report) -> pa.Table:
    is_own = pc.equal(table["assigned_by"], PROTLORE).unique().to_pylist()
    report.holds.update(PREDICTIONS if own else Kind.ANNOTATIONS for own in is_own)
    return table
