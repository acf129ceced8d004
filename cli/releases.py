"""protlore ingest ontology"""

from typing import TYPE_CHECKING

import typer

from protlore.cli.loads import File, Replace, Skipped, Source, Strict, open_loads, say_outcome
from protlore.cli.options import store

if TYPE_CHECKING:
    pass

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
