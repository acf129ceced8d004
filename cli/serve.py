"""protlore demo and serve"""

import socket
from contextlib import nullcontext, suppress
from typing import TYPE_CHECKING, Annotated

import typer

from protlore import limits
from protlore.cli import console
from protlore.cli.architectures import run_build
from protlore.cli.loads import say_outcome
from protlore.cli.options import store
from protlore.cli.supervisor import supervised_worker
from protlore.cli.train import run_training
from protlore.errors import ConflictError, Terminated

if TYPE_CHECKING:
    from protlore.store.database import Database

Port = Annotated[
    int, typer.Option(min=0, max=65535, envvar="PROTLORE_PORT", help="0: any free one.")
]

Cors = Annotated[
    list[str] | None,
    typer.Option(
        envvar="PROTLORE_CORS",
        metavar="ORIGIN",
        help="A site whose pages may query and start jobs, such as https://portal.example.org. "
        "* lets every site query, and none start a job.",
    ),
]

_LOOPBACK = "127.0.0.1"


def demo(port: Port = 8000) -> None:
    """Load the starter data and train a quick model, once; then serve."""
    from protlore.api.server import reserve
    from protlore.manifest import STARTER_NOTICE
    from protlore.model.presets import PRESETS
    from protlore.store import models, sources
    from protlore.store.sources import Kind

    with reserve(_LOOPBACK, port) as listener, store() as database:
        with database.snapshot() as connection:
            manifests = models.manifests(connection)
        if not manifests:
            from protlore.ingest.starter import load_starter

            console.say(
                "First run: loading data and training a small model. It takes a minute or two."
            )
            with console.progress() as progress:
                for outcome in load_starter(database, progress):
                    say_outcome(outcome)
            with database.snapshot() as connection:
                kinds = {source.kind for source in sources.for_training(connection)}
            if Kind.DOMAINS in kinds and Kind.ARCHITECTURES not in kinds:
                with suppress(ConflictError):  # The user has loaded a table.
                    run_build(database)
            manifests = [run_training(database, PRESETS["quick"], (), None)]
        if manifests[0].starter:
            console.say(STARTER_NOTICE)
        _serve(database, listener, [], with_worker=True)


def serve(
    host: Annotated[
        str, typer.Option(envvar="PROTLORE_HOST", help="The address to bind.")
    ] = _LOOPBACK,
    port: Port = 8000,
    no_worker: Annotated[bool, typer.Option("--no-worker", help="Start no model worker.")] = False,
    cors: Cors = None,
) -> None:
    """Serve GraphQL, with one model worker."""
    from protlore.api.origins import parse_origins
    from protlore.api.server import is_loopback, reserve

    origins = parse_origins(cors or ())
    with reserve(host, port) as listener, store() as database:
        if not is_loopback(listener):
            console.say(f"Everyone who can reach {host} can read the store and start predictions.")
        _serve(database, listener, origins, with_worker=not no_worker)


def _serve(
    database: "Database", listener: socket.socket, origins: list[str], *, with_worker: bool
) -> None:
    from protlore.api.app import example_request
    from protlore.api.server import run_server

    def announce(url: str) -> None:
        print(f"\nProtlore is serving at {url}graphql (Ctrl-C stops it).")
        print(f"Open {url} in a browser, or try:\n")
        print(f"  {example_request(f'{url}graphql')}\n", flush=True)

    database.limit_statements(limits.STATEMENT_SECONDS)
    with (
        suppress(KeyboardInterrupt, Terminated),
        supervised_worker() if with_worker else nullcontext(),
    ):
        run_server(database, listener, origins, announce)
