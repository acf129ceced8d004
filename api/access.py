"""Who is calling, and what they may do."""

import asyncio
import hashlib
import ipaddress
import math
import re
import time
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from starlette.routing import BaseRoute, Match
from starlette.types import ASGIApp, Receive, Scope, Send

from protlore.api.refusals import refusal
from protlore.errors import ProtloreError, RateError, UnauthenticatedError
from protlore.policy import Policy, Public
from protlore.store import access, jobs
from protlore.store.database import Database

_TOKEN_SECONDS = 1
_LOOPBACK_HOST = re.compile(rb"(localhost|127(\.[0-9]+){3}|\[::1\])(:[0-9]+)?", re.IGNORECASE)
_PROXY_HEADERS = {b"forwarded", b"via", b"x-forwarded-for", b"x-forwarded-host", b"x-real-ip"}
_IPV6_HOST_BITS = 64


class Caller(NamedTuple):
    """One who may read."""

    may_predict: bool = True
    has_token: bool = False
    is_local: bool = False
    limits: tuple[jobs.Client, int] | None = None
    """For a member of the public: its place in the queue, and its jobs a minute."""

    def admit(self, database: Database) -> jobs.Client | None:
        """Count a job that it starts. The result goes with the job."""
        if self.limits is None:
            return None
        client, rate = self.limits
        with database.transaction() as connection:
            if access.take_turn(connection, client.name, rate):
                return client
        raise RateError(f"One client may start {rate:,} jobs a minute. Try again shortly.")


LOCAL = Caller(is_local=True)
_HOLDER = Caller(has_token=True)
_READER = Caller(may_predict=False)


class Gate:
    def __init__(self, database: Database, policy: Policy) -> None:
        self.policy = policy
        self._database = database
        self._lock = asyncio.Lock()
        self._digests: frozenset[bytes] = frozenset()
        self._read_at = -math.inf

    async def caller(self, scope: Scope, headers: Mapping[bytes, bytes]) -> Caller:
        """Raises if the caller may not even read."""
        scheme, _, token = headers.get(b"authorization", b"").partition(b" ")
        if scheme.lower() == b"bearer":
            if access.digest_of(token.strip()) in await self._tokens():
                return _HOLDER
            raise UnauthenticatedError("This token is not known. It may have been removed.")
        public = self.policy.public
        if public is None and _is_local(scope, headers):
            return LOCAL
        if public is Public.READ:
            return _READER
        if public is Public.PREDICT:
            client = jobs.Client(_client_name(scope), self.policy.client_queue)
            return Caller(limits=(client, self.policy.client_rate))
        raise UnauthenticatedError

    async def _tokens(self) -> frozenset[bytes]:
        def read() -> frozenset[bytes]:
            with self._database.snapshot() as connection:
                return access.token_digests(connection)

        async with self._lock:
            if (now := time.monotonic()) > self._read_at + _TOKEN_SECONDS:
                self._digests, self._read_at = await asyncio.to_thread(read), now
            return self._digests


class Guard:
    """Middleware that lets only readers past, except to the routes that hold no data."""

    def __init__(self, app: ASGIApp, gate: Gate, open_routes: Sequence[BaseRoute]) -> None:
        self._app, self._gate, self._open = app, gate, open_routes

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] == "http" and not any(
            route.matches(scope)[0] is Match.FULL for route in self._open
        ):
            try:
                scope["state"]["caller"] = await self._gate.caller(scope, dict(scope["headers"]))
            except ProtloreError as error:
                await refusal(error)(scope, receive, send)
                return
        await self._app(scope, receive, send)


def _is_local(scope: Scope, headers: Mapping[bytes, bytes]) -> bool:
    """Not through a proxy, and not by another site's name that was made to point here.

    A proxy that adds no header is most often nginx as it comes, which speaks HTTP/1.0.
    """
    return (
        _LOOPBACK_HOST.fullmatch(headers.get(b"host", b"")) is not None
        and _PROXY_HEADERS.isdisjoint(headers)
        and scope.get("http_version") != "1.0"
    )


def _client_name(scope: Scope) -> str:
    """A digest of its address. An IPv6 host has a whole network of them."""
    host = (scope.get("client") or [""])[0]
    if ":" in host:
        try:
            address = ipaddress.IPv6Address(host)
            host = str(address.ipv4_mapped or int(address) >> _IPV6_HOST_BITS)
        except ValueError:
            host = ""
    return hashlib.sha256(host.encode()).hexdigest()[:24]
