"""protlore ingest ontology, taxonomy and slim"""

from pathlib import Path
from typing import Annotated

import typer

from protlore.cli.loads import File, Replace, Skipped, Source, Strict, open_loads, say_outcome
from protlore.cli.options import store

app = typer.Typer()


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

    with store() as database, open_loads([file], source, None, replace, strict, skipped) as loads:
        say_outcome(ingest_ontology(database, loads[0]))


@app.command()
def taxonomy(
    files: Annotated[
        list[Path],
        typer.Argument(help="NCBI's taxdump or NCBITaxon OBO; GO's taxon constraints and unions."),
    ],
    replace: Annotated[
        bool, typer.Option("--replace", help="Load even the same bytes again.")
    ] = False,
    strict: Strict = False,
    skipped: Skipped = None,
) -> None:
    """Load lineages and taxon constraints, each in place of the current ones."""
    from protlore.ingest.taxonomy import ingest_taxonomy

    with store() as database, open_loads(files, None, None, replace, strict, skipped) as loads:
        for outcome in ingest_taxonomy(database, loads):
            say_outcome(outcome)


@app.command()
def slim(
    file: File,
    source: Annotated[
        str | None,
        typer.Option("--source", "--name", help="The slim's name. Default: the file's, less .obo."),
    ] = None,
    replace: Replace = False,
    strict: Strict = False,
    skipped: Skipped = None,
) -> None:
    """Load a slim: an OBO file, or a list of GO ids."""
    from protlore.ingest.slims import ingest_slim

    with store() as database, open_loads([file], source, None, replace, strict, skipped) as loads:
        say_outcome(ingest_slim(database, loads[0]))
