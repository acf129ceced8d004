"""Loads a library of profile HMMs."""

from protlore.formats.hmms import read_hmms
from protlore.formats.text import Text
from protlore.ingest.load import Load, Outcome, run_load
from protlore.store import sources
from protlore.store.database import Database
from protlore.store.sources import Kind


def ingest_hmms(database: Database, load: Load) -> Outcome:
    def write(text: Text, source_id: int, proteome_id: int | None) -> None:
        sources.attach(connection, source_id, read_hmms(text, load.report))

    with database.transaction() as connection:
        return run_load(connection, load, Kind.HMMS, {}, write)
