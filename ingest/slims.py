"""Loads a slim."""

import dataclasses
from pathlib import Path

from protlore.formats.slims import read_slim
from protlore.formats.text import Text
from protlore.ingest.load import Load, Outcome, run_load
from protlore.store import ontology, slims
from protlore.store.database import Database
from protlore.store.sources import Kind

_SUFFIXES = ".gz", ".bz2", ".xz", ".zst", ".obo", ".txt", ".tsv", ".csv"


def ingest_slim(database: Database, load: Load) -> Outcome:
    """The slim has its source's name: by default the file's, less its suffixes."""
    path = Path(load.name)
    while path.suffix.lower() in _SUFFIXES:
        path = path.with_suffix("")
    name = load.source or path.name

    def write(text: Text, source_id: int, proteome_id: int | None) -> None:
        slims.add(connection, source_id, read_slim(text, ontology.require(connection), load.report))

    with database.transaction() as connection:
        # As an option, the name lets the same terms be loaded under another.
        named = dataclasses.replace(load, source=name)
        return run_load(connection, named, Kind.SLIM, {"name": name}, write)
