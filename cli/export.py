"""protlore export"""

import typer

from protlore.cli.options import Output, store
from protlore.cli.output import open_output

app = typer.Typer(help="Write what the store holds to a file.", no_args_is_help=True)


@app.command("architectures")
def architectures(output: Output = None) -> None:
    """Write the architectures and their enriched terms, as `ingest architectures` reads them."""
    from protlore.ingest.architectures import export_architectures

    with open_output(output) as out, store() as database, database.snapshot() as connection:
        export_architectures(connection, out)
