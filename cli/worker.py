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
from protlore.errors import NotFoundError


def worker(
    device: Device = None,
    check: Annotated[
        bool,
        typer.Option("--check", help="List the live workers, and fail unless one is on this host."),
    ] = False,
    until_eof: Annotated[bool, typer.Option("--until-eof", hidden=True)] = False,
) -> None:
    """Predict queued sequences. On a signal, it hands back what it has not finished."""
    if check:
        return _check()
    stop = threading.Event()
    for number in signal.SIGINT, signal.SIGTERM:
        # On a thread, since the handler may have interrupted a holder of the event's lock.
        signal.signal(number, lambda *_: threading.Thread(target=stop.set).start())
    if until_eof:
        # The server's own announcement should stay the last thing on the screen.
        logging.getLogger("protlore").setLevel(logging.WARNING)
        threading.Thread(target=_stop_at_eof, args=[stop], daemon=True).start()
    from protlore.model.worker import Worker
    from protlore.settings import read_settings

    with store() as database:
        is_idle = Worker(database, read_settings(device=device)).run(stop)
    if not is_idle:
        os._exit(0)  # The interpreter would wait for a batch that has been handed back.
    return None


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
