"""The web application."""

import json
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from starlette.applications import Starlette
from starlette.middleware import Middleware
from starlette.middleware.cors import CORSMiddleware
from starlette.middleware.gzip import GZipMiddleware
from starlette.routing import WebSocketRoute

from protlore.api import exports, graphiql, monitoring, pages, uploads
from protlore.api.access import Gate, Guard
from protlore.api.endpoint import COMPRESSED_BYTES, GZIP_LEVEL, Endpoint
from protlore.api.execution.engine import Engine
from protlore.api.resources import Resources
from protlore.api.schema import build_schema
from protlore.api.sockets import Sockets
from protlore.policy import Policy
from protlore.store.database import Database

_EXAMPLE = '{ protein(id: "P04637") { name terms(filter: {evidence: "IMP"}) { id name } } }'
_LOOPBACK = Policy()


def example_request(url: str) -> str:
    body = json.dumps({"query": _EXAMPLE})
    return f"curl {url} -H 'Content-Type: application/json' -d '{body}'"


def create_app(
    database: Database, policy: Policy = _LOOPBACK, replica: Database | None = None
) -> Starlette:
    engine, gate, metrics = Engine(build_schema()), Gate(database, policy), monitoring.Metrics()

    @asynccontextmanager
    async def lifespan(app: Starlette) -> AsyncIterator[dict[str, object]]:
        resources = Resources(database, replica)
        try:
            await resources.check()
            yield {"resources": resources, "metrics": metrics}
        finally:
            await resources.close()

    middleware = [Middleware(monitoring.Observer, metrics, policy.log_requests)]
    if policy.origins:
        middleware.append(
            Middleware(
                CORSMiddleware,
                allow_origins=policy.origins,
                allow_methods=["GET", "POST"],
                allow_headers=["*"],
                expose_headers=["ETag", "Content-Disposition"],
            )
        )
    without_data = [*monitoring.HEALTH_ROUTES, *graphiql.ROUTES, *pages.ROUTES]
    middleware += [
        Middleware(Endpoint, engine, gate),
        Middleware(Guard, gate, without_data),
        Middleware(GZipMiddleware, minimum_size=COMPRESSED_BYTES, compresslevel=GZIP_LEVEL),
    ]
    guarded = [*exports.ROUTES, *uploads.ROUTES, *monitoring.ROUTES]
    return Starlette(
        routes=[WebSocketRoute("/graphql", Sockets(engine, gate)), *guarded, *without_data],
        middleware=middleware,
        lifespan=lifespan,
    )
