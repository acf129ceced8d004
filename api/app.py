"""The web application."""

import asyncio
import json
from collections.abc import AsyncIterator, Sequence
from contextlib import asynccontextmanager
from typing import Any

import orjson
from starlette.applications import Starlette
from starlette.middleware import Middleware
from starlette.middleware.trustedhost import TrustedHostMiddleware
from starlette.requests import Request
from starlette.responses import JSONResponse, PlainTextResponse, Response
from starlette.routing import Route, WebSocketRoute
from starlette.websockets import WebSocket
from strawberry.asgi import GraphQL

from protlore import limits
from protlore.api import exports, pages
from protlore.api.context import Context
from protlore.api.readers import Resources
from protlore.api.schema import build_schema
from protlore.errors import StoreError
from protlore.store.database import Database

LOOPBACK_HOSTS = ("localhost", "127.0.0.1", "[::1]")

_EXAMPLE = '{ protein(id: "P04637") { name terms(filter: {evidence: "IMP"}) { id name } } }'


class _Endpoint(GraphQL[Any, None]):
    async def get_context(
        self, request: Request | WebSocket, response: Response | WebSocket
    ) -> dict[str, Any]:
        return {"resources": request.state.resources}

    def encode_json(self, data: object) -> str:
        try:
            return orjson.dumps(data).decode()
        except orjson.JSONEncodeError:  # An error message may quote text that is not Unicode.
            return json.dumps(data)


def example_request(url: str) -> str:
    body = json.dumps({"query": _EXAMPLE})
    return f"curl {url} -H 'Content-Type: application/json' -d '{body}'"


def create_app(database: Database, hosts: Sequence[str] = LOOPBACK_HOSTS) -> Starlette:
    """Requests must name one of `hosts`, so that another site's DNS cannot point at this server."""

    @asynccontextmanager
    async def lifespan(app: Starlette) -> AsyncIterator[dict[str, Resources]]:
        resources = Resources(database)
        try:
            await _read_release(resources)
            yield {"resources": resources}
        finally:
            await asyncio.to_thread(resources.close)

    # strawberry's GraphiQL page would load scripts from an outside host.
    endpoint = _Endpoint(build_schema(), graphql_ide=None)
    return Starlette(
        routes=[
            *exports.ROUTES,
            *pages.ROUTES,
            Route("/", _home),
            Route("/health", _health),
            Route("/graphql", endpoint),
            WebSocketRoute("/graphql", endpoint),
        ],
        middleware=[Middleware(TrustedHostMiddleware, allowed_hosts=hosts)],
        lifespan=lifespan,
        max_body_size=limits.BODY_BYTES,
    )


async def _read_release(resources: Resources) -> None:
    context = Context(resources)
    try:
        await context.begin()
    finally:
        context.close()


async def _home(request: Request) -> Response:
    url = f"{request.base_url}graphql"
    return PlainTextResponse(f"Protlore answers GraphQL at {url}. Try:\n\n{example_request(url)}\n")


async def _health(request: Request) -> Response:
    try:
        await _read_release(request.state.resources)
    except StoreError:
        return JSONResponse({"status": "no database"}, 503)
    return JSONResponse({"status": "ok"})
