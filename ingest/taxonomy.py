"""Loads NCBI's taxonomy, and GO's taxon constraints and unions."""

import dataclasses
import shutil
import sys
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from tempfile import TemporaryDirectory

from sqlalchemy import Connection

from protlore.errors import InputError
from protlore.formats import taxdump
from protlore.formats.taxa import (
    Content,
    content_of,
    read_constraints,
    read_merges,
    read_nodes,
    read_tree,
)
from protlore.formats.text import Text, is_stream, name_of, named, open_blocks
from protlore.ingest.load import Load, Outcome, companion, digests, run_load
from protlore.ingest.renewal import renew
from protlore.store import sources, taxa
from protlore.store.database import Database
from protlore.store.sources import Kind
from protlore.taxon_constraints import Constraints
from protlore.taxonomy import Taxonomy

_EXAMPLES = 10


def ingest_taxonomy(database: Database, loads: Sequence[Load]) -> list[Outcome]:
    """All the files or none. They become up to three sources, each in place of its predecessor."""
    with TemporaryDirectory() as folder:
        saved = [_saved(load, Path(folder, str(number))) for number, load in enumerate(loads)]
        return _ingest(database, saved)


def _saved(load: Load, folder: Path) -> Load:
    """A file is read to tell what it holds, and then again, so a pipe is saved first."""
    if not is_stream(load.path):
        return load
    folder.mkdir()
    path = folder / name_of(load.path)
    with (
        sys.stdin.buffer if str(load.path) == "-" else load.path.open("rb") as pipe,
        path.open("wb") as out,
    ):
        shutil.copyfileobj(pipe, out)
    return dataclasses.replace(load, path=path)


def _ingest(database: Database, loads: Sequence[Load]) -> list[Outcome]:
    files = defaultdict(list)
    for load in loads:
        with named(name_of(load.path)):
            files[content_of(load.path)].append(load)
    trees = files[Content.ARCHIVE] + files[Content.NODES] + files[Content.TREE]
    if len(trees) > 1:
        names = " and ".join(name_of(load.path) for load in trees)
        raise InputError(f"A store has one taxonomy, but {names} each hold one. Give one of them.")
    if (dumps := files[Content.MERGES] + files[Content.OTHER_DUMP]) and not trees:
        raise InputError(f"{name_of(dumps[0].path)} has no lineages. Give NCBI's nodes.dmp too.")
    for unused in files[Content.OTHER_DUMP]:
        trees[0].report.notes.append(f"{name_of(unused.path)} is not needed: taxa go by their ids.")
    with database.transaction() as connection:
        outcomes = []
        if trees:
            outcomes.append(_load_tree(connection, trees[0], files[Content.MERGES]))
        for content in Content.CONSTRAINTS, Content.UNIONS:
            if files[content]:
                outcomes.append(_load_constraints(connection, content, files[content]))
        if reports := [outcome.report for outcome in outcomes if outcome.report]:
            reports[-1].notes += _gaps(taxa.read(connection), taxa.read_constraints(connection))
        return outcomes


def _load_tree(connection: Connection, load: Load, merges: list[Load]) -> Outcome:
    def merged(paths: Sequence[Path] = ()) -> dict[int, int]:
        found: dict[int, int] = {}
        for path in [*paths, *(own.path for own in merges)]:
            with companion(path, load) as (text, report):
                found |= read_merges(text, report)
        return found

    def pack(text: Text) -> bytes:
        if (content := content_of(load.path)) is not Content.ARCHIVE:
            read = read_tree if content is Content.TREE else read_nodes
            return read(text, load.report, merged()).to_bytes()
        with TemporaryDirectory() as folder:
            nodes, *others = taxdump.unpack(load.path, Path(folder))
            with open_blocks(nodes, load.progress) as blocks:
                return read_nodes(blocks, load.report, merged(others)).to_bytes()

    return _load(connection, Kind.TAXONOMY, "taxonomy", [load, *merges], pack)


def _load_constraints(connection: Connection, content: Content, loads: list[Load]) -> Outcome:
    def pack(text: Text) -> bytes:
        parts = [read_constraints(text, loads[0].report)]
        for own in loads[1:]:
            with companion(own.path, loads[0]) as (further, report):
                parts.append(read_constraints(further, report))
        return Constraints.joined(parts).to_bytes()

    name = "taxon-unions" if content is Content.UNIONS else "taxon-constraints"
    return _load(connection, Kind.TAXON_CONSTRAINTS, name, loads, pack)


def _load(
    connection: Connection, kind: Kind, name: str, loads: list[Load], pack: Callable[[Text], bytes]
) -> Outcome:
    """The files make one source, which has the first one's digest and counts."""
    options = digests(**{f"file_{number}": load.path for number, load in enumerate(loads[1:], 2)})

    def write(text: Text, source_id: int, proteome_id: int | None) -> None:
        sources.attach(connection, source_id, pack(text))

    return renew(
        lambda load: run_load(connection, load, kind, options, write),
        dataclasses.replace(loads[0], source=name),
    )


def _gaps(taxonomy: Taxonomy, constraints: Constraints) -> Iterator[str]:
    if constraints.terms and not len(taxonomy.ids):
        yield "Warning: no taxonomy is loaded, so nothing is ruled out. Load NCBI's taxdump too."
    elif unknown := constraints.unknown(taxonomy):
        more = f" and {len(unknown) - _EXAMPLES:,} more" if len(unknown) > _EXAMPLES else ""
        yield (
            "Warning: constraints name taxa or unions that are not loaded, and so may rule out "
            f"too little: {', '.join(unknown[:_EXAMPLES])}{more}. NCBI's whole taxdump has the "
            "taxa, and go-taxon-groupings.obo the unions."
        )
