"""protlore worker"""

import logging
import os
import signal
import socket
import sys
import threading
from typing import Annotated

import typer

from protlore.cli import console
from protlore.cli.options import Device, store
from protlore.errors import NotFoundError, ProtloreError

log = logging.getLogger(__name__)


def worker(
    device: Device = None,
    check: Annotated[
        bool,
        typer.Option("--check", help="List the live workers, and fail unless one is on this host."),
    ] = False,
    log_batches: Annotated[
        bool,
        typer.Option(
            "--log-batches", envvar="PROTLORE_LOG_BATCHES", help="Log each batch's size and time."
        ),
    ] = False,
    until_eof: Annotated[bool, typer.Option("--until-eof", hidden=True)] = False,
) -> None:
    """Predict queued sequences. On a signal, it hands back what it has not finished."""
    if check:
        _check()
        return
    stop = threading.Event()
    for number in signal.SIGINT, signal.SIGTERM:
        # On a thread, since the handler may have interrupted a holder of the event's lock.
        signal.signal(number, lambda *_: threading.Thread(target=stop.set).start())
    if until_eof:
        # The server's own announcement should stay the last thing on the screen.
        logging.getLogger("protlore").setLevel(logging.WARNING)
        threading.Thread(target=_stop_at_eof, args=[stop], daemon=True).start()
    if log_batches:
        logging.getLogger("protlore.model").setLevel(logging.DEBUG)
    from protlore.model.worker import Worker
    from protlore.settings import read_settings

    try:
        with store() as database:
            is_idle = Worker(database, read_settings(device=device)).run(stop)
    except Exception as error:  # Through the log, for its format and for what that hides.
        log.error("The worker stops. %s", error, exc_info=not isinstance(error, ProtloreError))
        raise typer.Exit(1) from None
    if not is_idle:
        os._exit(0)  # The interpreter would wait for a batch that has been handed back.


def _stop_at_eof(stop: threading.Event) -> None:
    os.read(sys.stdin.fileno(), 1)
    stop.set()


def _check() -> None:
    from protlore.store import workers

    with store() as database, database.snapshot() as connection:
        live = workers.live(connection)
    console.print_table([("host", "pid", "device", "model"), *(own[1:] for own in live)])
    if all(own.host != socket.gethostname() for own in live):
        raise NotFoundError("No worker is running on this host.")
