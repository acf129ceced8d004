"""What all loads share: one transaction, one at a time, and the rules for naming a source."""

import hashlib
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

from sqlalchemy import Connection

from protlore import limits
from protlore.errors import ConflictError, InputError
from protlore.formats.text import Text, open_blocks
from protlore.progress import Progress, silent
from protlore.report import Report
from protlore.store import locks, proteomes, sources
from protlore.store.sources import Kind, Source


@dataclass(frozen=True)
class Load:
    """A file to load. `source` names it in the store, and defaults to the file's name."""

    path: Path
    source: str | None = None
    proteome: str | None = None
    replace: bool = False
    starter: bool = False
    report: Report = field(default_factory=Report)
    progress: Progress = silent

    @property
    def name(self) -> str:
        return self.source or self.path.name


class Outcome(NamedTuple):
    source: str
    report: Report | None
    """None if the store held these bytes already."""


Writer = Callable[[Text, int, int | None], None]
"""Stores a file's lines under a source id and a proteome id."""


def run_load(
    connection: Connection, load: Load, kind: Kind, options: dict[str, Any], write: Writer
) -> Outcome:
    """Call `write` unless the store has these bytes, then drop the sources that they replace."""
    name = _checked_name(load.name, "source")
    digest = digest_of(load.path)
    locks.take(connection, locks.Lock.LOAD)
    peers = [s for s in sources.list_all(connection) if s.proteome == load.proteome]
    twins = [s for s in peers if (s.kind, s.sha256, s.options) == (kind, digest, options)]
    if twins and not load.replace:
        return Outcome(twins[0].name, None)
    replaced = [s for s in peers if s in twins or s.name == name or _only_one(s, kind)]
    for source in replaced:
        _check_replaceable(source, kind, load)
    proteome_id = None
    if load.proteome is not None:
        find = proteomes.ensure if kind is Kind.PROTEINS else proteomes.find
        proteome_id = find(connection, _checked_name(load.proteome, "proteome")).id
    source_id = sources.add(
        connection,
        name=name,
        proteome_id=proteome_id,
        kind=kind.value,
        sha256=digest,
        options=options,
        starter=load.starter,
    )
    with open_blocks(load.path, load.progress) as blocks:
        write(blocks, source_id, proteome_id)
    for source in replaced:
        sources.drop(connection, source)
        load.report.notes.append(f"It replaces the earlier load of {source.name}.")
    sources.record(connection, source_id, load.report)
    return Outcome(name, load.report)


def run_loads(
    connection: Connection,
    loads: Sequence[Load],
    kind: Kind,
    options: dict[str, Any],
    write: Callable[[Load, Text, int, int | None], None],
) -> list[Outcome]:
    names = [load.name for load in loads]
    if len(set(names)) < len(names):
        raise InputError("Each file needs a source name of its own. Load them one at a time.")
    return [run_load(connection, load, kind, options, partial(write, load)) for load in loads]


def _only_one(source: Source, kind: Kind) -> bool:
    """A store has one ontology, HMM library and architecture table, and a proteome one FASTA."""
    return source.kind == kind and (
        kind in (Kind.ONTOLOGY, Kind.HMMS, Kind.ARCHITECTURES)
        or (kind is Kind.PROTEINS and source.proteome is not None)
    )


def _check_replaceable(source: Source, kind: Kind, load: Load) -> None:
    if source.kind != kind:
        raise ConflictError(
            f"The source {source.label} holds {source.kind}. Choose another name with --source."
        )
    if load.replace or source.is_built or (kind is Kind.ONTOLOGY and source.name != load.name):
        return
    if kind in (Kind.HMMS, Kind.ARCHITECTURES):
        raise ConflictError(
            f"The store has the {kind} of {source.label}. Add --replace to replace them."
        )
    option = "--proteome" if kind is Kind.PROTEINS and load.proteome else "--source"
    raise ConflictError(
        f"The source {source.label} was loaded from other bytes or with other options. "
        f"Add --replace to replace it, or choose another name with {option}."
    )


def _checked_name(name: str, what: str) -> str:
    if (
        not (name.strip() and name.isprintable() and len(name) <= limits.ID_CHARACTERS)
        or "/" in name
    ):
        raise InputError(
            f"A {what}'s name has 1 to {limits.ID_CHARACTERS} printable characters, and no slash."
        )
    return name


def digest_of(path: Path) -> str:
    if path.exists() and not path.is_file():
        raise InputError(f"{path} is not a regular file. A load reads it twice, so save it first.")
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()
