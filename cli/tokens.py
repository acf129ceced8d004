"""protlore token"""

from typing import Annotated

import typer

from protlore import limits
from protlore.cli import console
from protlore.cli.options import store
from protlore.errors import InputError

app = typer.Typer(help="Manage the tokens that the server asks for.", no_args_is_help=True)

Name = Annotated[str, typer.Argument(help="Whose it is, or what it is for.")]


@app.command()
def add(name: Name) -> None:
    """Print a new token. Its holder may read, predict, and load or remove proteomes."""
    from protlore.store import access

    if not (name.strip() and name.isprintable() and len(name) <= limits.ID_CHARACTERS):
        raise InputError(f"A token's name has 1 to {limits.ID_CHARACTERS} printable characters.")
    with store() as database, database.transaction() as connection:
        token = access.add_token(connection, name)
    console.say("Send it as `Authorization: Bearer TOKEN`. It cannot be shown again.")
    print(token)


@app.command("list")
def list_tokens() -> None:
    """Show the tokens' names."""
    from protlore.store import access

    with store() as database, database.snapshot() as connection:
        rows = [(name, f"{made:%Y-%m-%d}") for name, made in access.list_tokens(connection)]
    console.print_table([("name", "created"), *rows])


@app.command()
def remove(name: Name) -> None:
    """Withdraw a token. Servers refuse it within a second."""
    from protlore.store import access

    with store() as database, database.transaction() as connection:
        access.remove_token(connection, name)
    console.say(f"Removed {name}.")
