"""The starter data that ships with Protlore. CREDITS.md says what it is and who made it."""

from collections.abc import Iterator
from pathlib import Path

from protlore.ingest.annotations import ingest_annotations
from protlore.ingest.domains import ingest_domains
from protlore.ingest.load import Load, Outcome
from protlore.ingest.ontology import ingest_ontology
from protlore.ingest.proteins import ingest_proteins
from protlore.progress import Progress, silent
from protlore.store import sources
from protlore.store.database import Database
from protlore.store.sources import Kind

FOLDER = Path(__file__).parent


def load_starter(
    database: Database, progress: Progress = silent, folder: Path = FOLDER
) -> Iterator[Outcome]:
    """Load the files that the store lacks. A user's own ontology or reference is left alone."""
    with database.snapshot() as connection:
        loaded = [source for source in sources.list_all(connection) if source.proteome is None]
    kinds = {source.kind for source in loaded}

    def load(name: str) -> Load:
        return Load(folder / name, f"starter-{name.split('.')[1]}", starter=True, progress=progress)

    if Kind.ONTOLOGY not in kinds:
        yield ingest_ontology(database, load("go.obo.xz"))
    if any(s.kind in (Kind.PROTEINS, Kind.ANNOTATIONS) and not s.starter for s in loaded):
        return
    if Kind.PROTEINS not in kinds:
        yield ingest_proteins(database, load("human.fasta.xz"))
    if Kind.ANNOTATIONS not in kinds:
        yield from ingest_annotations(database, [load("human.gaf.xz")])
    if Kind.DOMAINS not in kinds:
        yield from ingest_domains(database, [load("human.protein2ipr.xz")])
