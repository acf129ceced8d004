"""protlore db"""

import os
import shutil
import subprocess
from contextlib import suppress
from typing import Annotated

import typer

from protlore.cli import console
from protlore.cli.options import store
from protlore.errors import NotFoundError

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
    from psycopg.conninfo import conninfo_to_dict, make_conninfo

    from protlore.store.postgres_binaries import bundled_binaries

    path = os.pathsep.join([os.environ.get("PATH", ""), *map(str, bundled_binaries())])
    psql = shutil.which("psql", path=path)
    if psql is None:
        raise NotFoundError("psql is not installed.")
    with store() as database:
        parameters = conninfo_to_dict(database.conninfo())
        # Any user of the machine can read a command line, but not the environment.
        password = parameters.pop("password", None)
        environment = os.environ | ({"PGPASSWORD": str(password)} if password else {})
        command = [psql, "--dbname", make_conninfo("", **parameters), *context.args]
        with subprocess.Popen(command, env=environment) as process:
            while process.poll() is None:
                with suppress(KeyboardInterrupt):  # Ctrl-C is meant for psql.
                    process.wait()
    raise typer.Exit(process.returncode)


@app.command()
def reset(yes: Annotated[bool, typer.Option("--yes", help="Do not ask.")] = False) -> None:
    """Delete everything in the store: data, models, predictions and jobs."""
    from protlore.store import migrations

    if not yes:
        typer.confirm("Delete all data, models and predictions?", abort=True, err=True)
    with store() as database, database.transaction() as connection:
        migrations.reset(connection)
    console.say("The store is empty.")
