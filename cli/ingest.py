"""protlore ingest"""

from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from protlore.cli import console
from protlore.cli.options import Device, store
from protlore.cli.output import open_output
from protlore.errors import InputError, NoModelError
from protlore.evidence import parse_evidence
from protlore.report import Report

if TYPE_CHECKING:
    from protlore.ingest.load import Load, Outcome
    from protlore.store.database import Database

app = typer.Typer(help="Load files into the store, all or nothing.", no_args_is_help=True)

File = Annotated[Path, typer.Argument(help="Plain, or compressed with gzip, bzip2, xz or zstd.")]
Source = Annotated[str | None, typer.Option(help="The load's name. Default: the file's.")]
Replace = Annotated[bool, typer.Option("--replace", help="Replace the source of that name.")]
Strict = Annotated[bool, typer.Option("--strict", help="Store nothing if any record is bad.")]
Skipped = Annotated[Path | None, typer.Option(help="Save the list of all skipped records here.")]


@app.command()
def ontology(
    file: File,
    source: Source = None,
    replace: Replace = False,
    strict: Strict = False,
    skipped: Skipped = None,
) -> None:
    """Load a GO release (OBO) in place of the current one."""
    from protlore.ingest.ontology import ingest_ontology

    with store() as database, _loads([file], source, None, replace, strict, skipped) as loads:
        say_outcome(ingest_ontology(database, loads[0]))


@app.command()
def annotations(
    files: Annotated[
        list[Path], typer.Argument(help="GAF files, or protein/term/evidence tables.")
    ],
    proteome: Annotated[str | None, typer.Option(help="The ids are this proteome's.")] = None,
    evidence: Annotated[str | None, typer.Option(help="The code for rows that have none.")] = None,
    source: Source = None,
    replace: Replace = False,
    strict: Strict = False,
    skipped: Skipped = None,
) -> None:
    """Load GO annotations."""
    from protlore.ingest.annotations import ingest_annotations

    code = parse_evidence(evidence) if evidence else None
    with store() as database, _loads(files, source, proteome, replace, strict, skipped) as loads:
        for outcome in ingest_annotations(database, loads, code):
            say_outcome(outcome)


@app.command()
def proteins(
    file: File,
    reference: Annotated[
        bool, typer.Option("--reference", help="Load as reference proteins, by accession.")
    ] = False,
    proteome: Annotated[
        str | None, typer.Option(help="Load as this proteome, and predict.")
    ] = None,
    taxon: Annotated[
        int | None, typer.Option(min=1, max=2**31 - 1, help="NCBI taxon, where a header has none.")
    ] = None,
    queue: Annotated[
        bool, typer.Option("--queue", help="Leave predicting to the workers.")
    ] = False,
    source: Source = None,
    replace: Replace = False,
    strict: Strict = False,
    skipped: Skipped = None,
    device: Device = None,
) -> None:
    """Load protein sequences (FASTA)."""
    from protlore.ingest.proteins import ingest_proteins

    if reference == (proteome is not None):
        raise InputError("Give either --reference or --proteome NAME.")
    if queue and reference:
        raise InputError("--queue goes with --proteome: reference proteins are not predicted.")
    with store() as database:
        with _loads([file], source, proteome, replace, strict, skipped) as loads:
            say_outcome(ingest_proteins(database, loads[0], taxon))
        if proteome is not None:
            _predict_proteome(database, proteome, queue, device)


def say_outcome(outcome: "Outcome") -> None:
    if outcome.report:
        console.say_report(outcome.source, outcome.report)
    else:
        console.say(f"{outcome.source}: already loaded from the same bytes; nothing changed.")


@contextmanager
def _loads(
    files: Sequence[Path],
    source: str | None,
    proteome: str | None,
    replace: bool,
    strict: bool,
    skipped: Path | None,
) -> Iterator[list["Load"]]:
    from protlore.ingest.load import Load

    with ExitStack() as stack:
        out = stack.enter_context(open_output(skipped, files)) if skipped else None
        progress = stack.enter_context(console.progress())

        def save(file: Path, line: int, cause: str) -> None:
            if out:
                out.write(f"{file.absolute()}:{line}: {cause}\n")

        yield [
            Load(
                file,
                source,
                proteome,
                replace,
                report=Report(strict, partial(save, file)),
                progress=progress,
            )
            for file in files
        ]


def _predict_proteome(database: "Database", name: str, queue: bool, device: str | None) -> None:
    from protlore.cli.predict import fill
    from protlore.ingest.submission import proteome_records
    from protlore.store import jobs, models

    with database.transaction() as connection:
        records = proteome_records(connection, name)
        active = models.manifests(connection)[:1]
        if not active:
            console.say(f"Nothing is predicted yet. {NoModelError()} Then repeat this command.")
            return
        recipe = active[0].recipe(None)
        if queue:
            console.say("Queued for the workers, as the job:")
            print(jobs.submit(connection, records, recipe))
            return
    fill(database, [r.sequence_id for r in records if r.sequence_id], active[0], recipe, device)
