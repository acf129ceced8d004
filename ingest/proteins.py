"""Loads a FASTA file as reference proteins or as a proteome."""

from collections.abc import Iterator

from protlore.formats.fasta import parse_description, read_entries, read_fasta
from protlore.formats.text import Blocks
from protlore.identifiers import entry_accession, reference_id
from protlore.ingest.load import Load, Outcome, run_load
from protlore.store import proteins, proteomes
from protlore.store.database import Database
from protlore.store.proteins import NewProtein
from protlore.store.sources import Kind


def ingest_proteins(database: Database, load: Load, taxon: int | None = None) -> Outcome:
    """`taxon` is the proteome's, and that of every protein whose header names none."""

    def read(blocks: Blocks) -> Iterator[NewProtein]:
        key = reference_id if load.proteome is None else str
        for entry in read_entries(read_fasta(blocks), load.report, key):
            name, gene, own_taxon = parse_description(entry.description)
            uniprot = None if load.proteome is None else entry_accession(entry.id)
            yield NewProtein(key(entry.id), uniprot, name, gene, own_taxon or taxon, entry.sequence)

    def write(blocks: Blocks, source_id: int, proteome_id: int | None) -> None:
        proteins.load(connection, source_id, proteome_id, read(blocks))
        if proteome_id:
            proteomes.set_taxon(connection, proteome_id, source_id, taxon)

    with database.transaction() as connection:
        return run_load(connection, load, Kind.PROTEINS, {"taxon": taxon} if taxon else {}, write)
