"""Liveness, readiness, Prometheus's metrics and the log of requests."""

import asyncio
import logging
import os
import time
from functools import cache

from prometheus_client import (
    CONTENT_TYPE_LATEST,
    CollectorRegistry,
    Counter,
    Histogram,
    generate_latest,
    values,
)
from prometheus_client.core import GaugeMetricFamily
from prometheus_client.multiprocess import MultiProcessCollector
from prometheus_client.registry import Collector
from starlette.requests import Request
from starlette.responses import JSONResponse, Response
from starlette.routing import Route
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from protlore.api.refusals import refusal
from protlore.errors import StoreError, UnauthenticatedError
from protlore.store import queue, workers
from protlore.store.database import Database

log = logging.getLogger(__name__)

FOLDER_VARIABLE = "PROMETHEUS_MULTIPROC_DIR"
"""Names the folder in which the processes of one server pool their counts."""

_NAMED_ROUTES = {"graphql", "export", "proteomes", "health", "metrics"}
_BUCKETS = 0.001, 0.003, 0.01, 0.03, 0.1, 0.3, 1, 3, 10, 30


class Metrics:
    def __init__(self) -> None:
        self.registry = CollectorRegistry()
        values.ValueClass = values.get_value_class()  # type: ignore[no-untyped-call]
        own = None if FOLDER_VARIABLE in os.environ else self.registry
        if own is None:
            MultiProcessCollector(self.registry)  # type: ignore[no-untyped-call]
        self.errors = Counter(
            "protlore_graphql_errors", "Errors in GraphQL replies.", ["code"], registry=own
        )
        seconds = Histogram(
            "protlore_request_seconds",
            "From an HTTP request to the end of its reply.",
            ["route", "status"],
            buckets=_BUCKETS,
            registry=own,
        )
        self.seconds = cache(seconds.labels)


class Observer:
    """Middleware that counts requests. It records no path, since one may hold a job's id."""

    def __init__(self, app: ASGIApp, metrics: Metrics, logs: bool) -> None:
        self._app, self._metrics, self._logs = app, metrics, logs

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            await self._app(scope, receive, send)
            return
        start, status, route = time.perf_counter(), 500, scope["path"][1:].partition("/")[0]

        async def noting(message: Message) -> None:
            nonlocal status
            status = message.get("status", status)
            await send(message)

        try:
            await self._app(scope, receive, noting)
        finally:
            route, seconds = (
                route if route in _NAMED_ROUTES else "pages",
                time.perf_counter() - start,
            )
            self._metrics.seconds(route, status).observe(seconds)
            if self._logs:
                fields = {"route": route, "status": status, "seconds": round(seconds, 4)}
                log.info("%s %d %.3f s", route, status, seconds, extra=fields)


class _Backlog(Collector):
    def __init__(self, database: Database) -> None:
        self._database = database

    def collect(self) -> list[GaugeMetricFamily]:
        try:
            with self._database.snapshot() as connection:
                waiting, alive = queue.size(connection), len(workers.live(connection))
        except StoreError:
            return []
        return [
            GaugeMetricFamily("protlore_queued_sequences", "Those not yet predicted.", waiting),
            GaugeMetricFamily("protlore_workers", "The workers that are alive.", alive),
        ]


async def _metrics(request: Request) -> Response:
    state = request.state
    if not (state.caller.has_token or state.caller.is_local):
        return refusal(UnauthenticatedError("The metrics need a token."))
    sources = state.metrics.registry, _Backlog(state.resources.database)
    parts = await asyncio.to_thread(list, map(generate_latest, sources))
    return Response(b"".join(parts), media_type=CONTENT_TYPE_LATEST)


async def _ready(request: Request) -> Response:
    try:
        await request.state.resources.check()
    except StoreError:
        return JSONResponse({"status": "no database"}, 503)
    return JSONResponse({"status": "ok"})


async def _alive(request: Request) -> Response:
    return JSONResponse({"status": "ok"})


HEALTH_ROUTES = [Route("/health", _ready), Route("/health/live", _alive)]
ROUTES = [Route("/metrics", _metrics)]
