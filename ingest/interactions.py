"""Loads a STRING network."""

from pathlib import Path

from protlore.errors import InputError
from protlore.formats.fasta import read_entries, read_fasta
from protlore.formats.string_db import read_aliases, read_links
from protlore.formats.text import Text
from protlore.ingest.load import Load, Outcome, companion, digests, run_load
from protlore.interactions import Interactions
from protlore.store import protein_lookup, sources
from protlore.store.database import Database
from protlore.store.sources import Kind


def ingest_interactions(
    database: Database,
    load: Load,
    aliases: Path,
    sequences: Path | None,
    cutoff: float,
) -> Outcome:
    """`load` has the links. Those that score under `cutoff` are left out."""
    report = load.report

    def write(text: Text, source_id: int, proteome_id: int | None) -> None:
        nodes, edges = read_links(text, report, cutoff)
        with companion(aliases, load) as (blocks, own):
            accessions = read_aliases(blocks, own, nodes)
        residues = _sequences(sequences, load, nodes) if sequences else [""] * len(nodes)
        network = Interactions(list(nodes), edges, accessions, residues)
        sources.attach(connection, source_id, network.to_bytes())
        stored = protein_lookup.by_ids(connection, [a for own in accessions for a in own], None)
        present = sum(any(map(stored.get, own)) for own in accessions)
        report.notes.append(
            f"Of its {len(nodes):,} proteins, {accessions.count([]):,} have no UniProt accession, "
            f"and {present:,} are reference proteins here."
        )

    options = digests(aliases=aliases, sequences=sequences)
    with database.transaction() as connection:
        return run_load(connection, load, Kind.INTERACTIONS, options | {"cutoff": cutoff}, write)


def _sequences(path: Path, load: Load, nodes: dict[str, int]) -> list[str]:
    with companion(path, load) as (blocks, report):
        entries = read_entries(read_fasta(blocks), report)
        found = {entry.id: entry.sequence.residues for entry in entries if entry.id in nodes}
        if not found:
            raise InputError("no sequence has an id of the links. Use STRING's own sequences file.")
        report.stored, report.filtered = len(found), report.stored - len(found)
    return [found.get(node, "") for node in nodes]
