"""protlore db"""

import os
import subprocess
from contextlib import suppress
from pathlib import Path
from typing import Annotated

import typer

from protlore.cli import console
from protlore.cli.options import store
from protlore.cli.output import replacing
from protlore.errors import ConflictError

app = typer.Typer(help="Manage the database.", no_args_is_help=True)


@app.command()
def upgrade() -> None:
    """Create or migrate the schema. Every other command does this too."""
    from protlore.store.migrations import current_revision

    with store() as database, database.snapshot() as connection:
        console.say(f"The schema is at revision {current_revision(connection)}.")


@app.command(context_settings={"allow_extra_args": True, "ignore_unknown_options": True})
def shell(context: typer.Context) -> None:
    """Open psql on the store. Further arguments go to psql."""
    from protlore.settings import read_settings
    from protlore.store.backup import client_command

    with store() as database:
        command, environment = client_command(database, "psql", read_settings().postgres_bin)
        command += context.args
        with subprocess.Popen(command, env=environment) as process:
            while process.poll() is None:
                with suppress(KeyboardInterrupt):  # Ctrl-C is meant for psql.
                    process.wait()
    raise typer.Exit(process.returncode)


@app.command()
def backup(
    file: Annotated[Path, typer.Argument(dir_okay=False, help="The file to write.")],
    replace: Annotated[bool, typer.Option("--replace", help="Overwrite the file.")] = False,
) -> None:
    """Write the whole store to one file, which only you can read. Nothing has to stop."""
    from protlore.settings import read_settings
    from protlore.store.backup import dump

    if file.is_file() and not replace:
        raise ConflictError(f"{file} exists. --replace overwrites it.")
    with replacing(file, mode=0o600) as draft, draft.open("wb") as out, store() as database:
        dump(database, out, read_settings().postgres_bin)
        if draft.is_file():
            os.fsync(out.fileno())
    console.say(f"Wrote the store to {file}.")


@app.command()
def restore(
    file: Annotated[Path, typer.Argument(help="A file from `db backup`.")],
    replace: Annotated[
        bool, typer.Option("--replace", help="Delete all that the store holds now.")
    ] = False,
) -> None:
    """Make the store what it was at a backup, or else change nothing."""
    from protlore.settings import read_settings
    from protlore.store.backup import restore as restore_from

    with store() as database:
        restore_from(database, file, replace=replace, binaries=read_settings().postgres_bin)
    console.say(f"Restored the store from {file}.")


@app.command()
def reset(yes: Annotated[bool, typer.Option("--yes", help="Do not ask.")] = False) -> None:
    """Delete everything in the store: data, models, predictions and jobs."""
    from protlore.store import migrations

    if not yes:
        typer.confirm("Delete all data, models and predictions?", abort=True, err=True)
    with store() as database, database.transaction() as connection:
        migrations.reset(connection)
    console.say("The store is empty.")
