"""Loads a GO release."""

from protlore.formats.obo import read_obo
from protlore.formats.text import Blocks
from protlore.ingest.load import Load, Outcome, run_load
from protlore.store import ontology as stored
from protlore.store.database import Database
from protlore.store.sources import Kind


def ingest_ontology(database: Database, load: Load) -> Outcome:
    """The new release takes the old one's place. Stored annotations and predictions follow it."""

    def write(blocks: Blocks, source_id: int, proteome_id: int | None) -> None:
        release = read_obo(blocks, load.report)
        whole = release.inheriting(stored.read(connection))
        if inherited := len(whole.terms) - len(release.terms):
            load.report.notes.append(
                f"{inherited:,} terms loaded earlier are not in this file. They stay, as obsolete."
            )
        stored.replace(connection, source_id, whole)

    with database.transaction() as connection:
        return run_load(connection, load, Kind.ONTOLOGY, {}, write)
