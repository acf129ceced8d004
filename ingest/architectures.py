"""Builds, loads and exports the store's table of architectures and enriched terms."""

import hashlib
from collections.abc import Sequence
from typing import TextIO

import numpy as np
import orjson
from sqlalchemy import Connection

from protlore.architecture_table import ArchitectureTable, build_table
from protlore.corpus import Corpus
from protlore.errors import ConflictError, NotFoundError
from protlore.formats.architectures import read_architectures, write_architectures
from protlore.formats.text import Text
from protlore.ingest.load import Load, Outcome, run_load
from protlore.ontology import PROPAGATION
from protlore.progress import Progress, silent
from protlore.report import Report
from protlore.store import architectures, locks, ontology, sources, training_data
from protlore.store.database import Database
from protlore.store.release import read_lexicon
from protlore.store.sources import Kind, Source
from protlore.vocabulary import Vocabulary, live_ids

BUILT = "built-architectures"


def ingest_architectures(database: Database, load: Load) -> Outcome:
    def write(text: Text, source_id: int, proteome_id: int | None) -> None:
        table = read_architectures(text, ontology.require(connection), load.report)
        proteins = training_data.annotated_proteins(connection, sources.for_training(connection))
        _store(connection, source_id, table, Corpus(proteins, table.lexicon))
        load.report.notes.append(describe(table))

    with database.transaction() as connection:
        return run_load(connection, load, Kind.ARCHITECTURES, {}, write)


def check_replaceable(connection: Connection, replace: bool) -> Source | None:
    """The present table. One that was loaded from a file cannot be built again, so it is asked."""
    earlier = sources.only(connection, Kind.ARCHITECTURES)
    if earlier and not earlier.is_built and not replace:
        raise ConflictError(
            f"The table {earlier.name} was loaded from a file. Add --replace to replace it."
        )
    return earlier


def needs_architectures(connection: Connection) -> bool:
    """Whether the table is missing or older than its sources. One from a file is left alone."""
    table, chosen = sources.only(connection, Kind.ARCHITECTURES), sources.to_build_from(connection)
    if not any(source.has(Kind.DOMAINS) or source.has(Kind.HMMS) for source in chosen):
        return False
    return table is None or (table.is_built and any(source.id > table.id for source in chosen))


def build_architectures(
    database: Database,
    source_names: Sequence[str] = (),
    *,
    dark: bool = True,
    replace: bool = False,
    progress: Progress = silent,
) -> ArchitectureTable:
    """From the sources that `train` would use, with annotations of any evidence."""
    with database.transaction() as connection:
        locks.take(connection, locks.Lock.LOAD)
        earlier, graph = check_replaceable(connection, replace), ontology.require(connection)
        chosen = sources.to_build_from(connection, source_names)
        progress("Reading the proteins", 0, 1)
        corpus = Corpus(training_data.annotated_proteins(connection, chosen, dark=dark))
        term_ids = live_ids(np.unique(corpus.term_ids).tolist(), graph)
        vocabulary = Vocabulary.of(term_ids, graph, PROPAGATION)
        labels = corpus.direct_labels(vocabulary, graph)
        table = build_table(corpus, labels, vocabulary, progress=progress)
        if not table.keys:
            raise NotFoundError(
                "No annotated protein has a domain. Run `protlore ingest domains` or `protlore "
                f"ingest hmms` first. {sources.describe_choice(connection, chosen)}"
            )
        source_id = sources.add(
            connection,
            name=BUILT,
            kind=Kind.ARCHITECTURES.value,
            sha256=hashlib.sha256(table.entries.data).hexdigest(),
            options={"built_from": {s.label: s.sha256 for s in chosen}, "dark": dark},
            starter=any(source.starter for source in chosen),
        )
        progress("Storing the table", 0, 1)
        _store(connection, source_id, table, corpus)
        sources.record(connection, source_id, Report(stored=len(table.entries)))
        if earlier:
            sources.drop(connection, earlier)
    return table


def export_architectures(connection: Connection, out: TextIO) -> None:
    source = sources.only(connection, Kind.ARCHITECTURES)
    if source is None:
        raise NotFoundError("The store has no architectures. Run `protlore build architectures`.")
    write_architectures(
        out, architectures.read_table(connection, read_lexicon(connection, source.id))
    )


def describe(table: ArchitectureTable) -> str:
    return f"{len(table.keys):,} architectures have {len(table.entries):,} enriched terms."


def _store(
    connection: Connection, source_id: int, table: ArchitectureTable, corpus: Corpus
) -> None:
    architectures.replace(connection, table, corpus)
    sources.attach(connection, source_id, orjson.dumps(table.lexicon.to_json()))
