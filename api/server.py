"""Serves the application over HTTP."""

import ipaddress
import socket
import sys
from collections.abc import Callable, Sequence

import uvicorn

from protlore import limits
from protlore.api.app import LOOPBACK_HOSTS, create_app
from protlore.errors import InputError
from protlore.store.database import Database

_SHUTDOWN_SECONDS = 3
_SWITCH_SECONDS = 0.0005
"""How long a thread that computes may keep the event loop waiting, each time that it wakes."""


def reserve(host: str, port: int) -> socket.socket:
    """Bind without listening yet, so that a taken port is reported before any long work."""
    listener = socket.socket(socket.AF_INET6 if ":" in host else socket.AF_INET)
    listener.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
    try:
        listener.bind((host, port))
    except OSError as error:
        listener.close()
        raise InputError(
            f"Cannot serve on {host} port {port}: {error.strerror}. Choose another with --port."
        ) from None
    return listener


def is_loopback(listener: socket.socket) -> bool:
    return ipaddress.ip_address(listener.getsockname()[0]).is_loopback


def run_server(
    database: Database,
    listener: socket.socket,
    origins: Sequence[str],
    on_ready: Callable[[str], None],
) -> None:
    """Serve until a signal comes. `on_ready` gets the server's URL once requests are accepted."""
    address, port = listener.getsockname()[:2]
    host = f"[{address}]" if ":" in address else address

    class Server(uvicorn.Server):
        async def startup(self, sockets: list[socket.socket] | None = None) -> None:
            await super().startup(sockets)
            if self.started:
                on_ready(f"http://{host}:{port}/")

    config = uvicorn.Config(
        create_app(database, [*LOOPBACK_HOSTS, host] if is_loopback(listener) else ["*"], origins),
        lifespan="on",
        log_config=None,
        access_log=False,  # A GET's URL may hold a sequence.
        ws_max_size=limits.BODY_BYTES,
        timeout_graceful_shutdown=_SHUTDOWN_SECONDS,
    )
    sys.setswitchinterval(_SWITCH_SECONDS)
    Server(config).run([listener])
