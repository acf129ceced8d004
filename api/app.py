"""The web application."""

import json
from collections.abc import AsyncIterator, Sequence
from contextlib import asynccontextmanager

from starlette.applications import Starlette
from starlette.middleware import Middleware
from starlette.middleware.body_limit import RequestBodyLimitMiddleware
from starlette.middleware.cors import CORSMiddleware
from starlette.middleware.gzip import GZipMiddleware
from starlette.middleware.trustedhost import TrustedHostMiddleware
from starlette.requests import Request
from starlette.responses import JSONResponse, Response
from starlette.routing import Route, WebSocketRoute

from protlore import limits
from protlore.api import exports, graphiql, pages
from protlore.api.endpoint import COMPRESSED_BYTES, GZIP_LEVEL, Endpoint
from protlore.api.execution.engine import Engine
from protlore.api.resources import Resources
from protlore.api.schema import build_schema
from protlore.api.sockets import Sockets
from protlore.errors import StoreError
from protlore.store.database import Database

LOOPBACK_HOSTS = ("localhost", "127.0.0.1", "[::1]")

_EXAMPLE = '{ protein(id: "P04637") { name terms(filter: {evidence: "IMP"}) { id name } } }'


def example_request(url: str) -> str:
    body = json.dumps({"query": _EXAMPLE})
    return f"curl {url} -H 'Content-Type: application/json' -d '{body}'"


def create_app(
    database: Database, hosts: Sequence[str] = LOOPBACK_HOSTS, origins: Sequence[str] = ()
) -> Starlette:
    """Requests must name one of `hosts`, so that another site's DNS cannot point at this server.

    Pages on the sites in `origins`, as `parse_origins` gives them, may read the replies.
    """

    @asynccontextmanager
    async def lifespan(app: Starlette) -> AsyncIterator[dict[str, Resources]]:
        resources = Resources(database)
        try:
            await resources.current()
            yield {"resources": resources}
        finally:
            await resources.close()

    engine = Engine(build_schema())
    middleware = [Middleware(TrustedHostMiddleware, allowed_hosts=hosts)]
    if origins:
        middleware.append(
            Middleware(
                CORSMiddleware,
                allow_origins=origins,
                allow_methods=["GET", "POST"],
                allow_headers=["*"],
                expose_headers=["ETag", "Content-Disposition"],
            )
        )
    middleware += [
        Middleware(Endpoint, engine, origins),
        Middleware(RequestBodyLimitMiddleware, max_body_size=limits.BODY_BYTES),
        Middleware(GZipMiddleware, minimum_size=COMPRESSED_BYTES, compresslevel=GZIP_LEVEL),
    ]
    return Starlette(
        routes=[
            WebSocketRoute("/graphql", Sockets(engine, origins)),
            Route("/health", _health),
            *graphiql.ROUTES,
            *exports.ROUTES,
            *pages.ROUTES,
        ],
        middleware=middleware,
        lifespan=lifespan,
    )


async def _health(request: Request) -> Response:
    try:
        await request.state.resources.current()
    except StoreError:
        return JSONResponse({"status": "no database"}, 503)
    return JSONResponse({"status": "ok"})
