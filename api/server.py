"""Serves the application over HTTP."""

import ipaddress
import socket
import sys
from collections.abc import Callable

import uvicorn

from protlore import limits
from protlore.api.app import create_app
from protlore.api.http_protocol import HttpProtocol
from protlore.errors import InputError
from protlore.policy import Policy, Public
from protlore.settings import read_settings
from protlore.store.database import Database, open_replica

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


def url_of(listener: socket.socket) -> str:
    address, port = listener.getsockname()[:2]
    return f"http://[{address}]:{port}/" if ":" in address else f"http://{address}:{port}/"


def run_server(
    database: Database, listener: socket.socket, policy: Policy, on_ready: Callable[[], None]
) -> None:
    """Serve until a signal comes. `on_ready` is called once requests are accepted."""

    class Server(uvicorn.Server):
        async def startup(self, sockets: list[socket.socket] | None = None) -> None:
            await super().startup(sockets)
            if self.started:
                on_ready()

    if policy.public is None and not is_loopback(listener):
        policy = policy._replace(public=Public.NONE)
    with open_replica(read_settings()) as replica:
        for own in filter(None, [database, replica]):
            own.limit_statements(limits.STATEMENT_SECONDS)
            with own.snapshot():  # A wrong URL is reported here, and not as a traceback.
                pass
        config = uvicorn.Config(
            create_app(database, policy, replica),
            http=HttpProtocol,
            lifespan="on",
            log_config=None,
            access_log=False,  # A GET's URL may hold a sequence.
            proxy_headers=policy.public is Public.PREDICT,  # Only then does the address matter.
            server_header=False,
            forwarded_allow_ips=list(policy.proxies),
            ws_max_size=limits.BODY_BYTES,
            timeout_graceful_shutdown=_SHUTDOWN_SECONDS,
        )
        sys.setswitchinterval(_SWITCH_SECONDS)
        Server(config).run([listener])
