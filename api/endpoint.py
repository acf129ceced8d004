"""GraphQL over HTTP. It is plain ASGI: a framework would take longer than a small query."""

import asyncio
import gzip
import hashlib
from functools import partial
from typing import Any

import orjson
from graphql import OperationType
from starlette.datastructures import Headers, QueryParams
from starlette.types import ASGIApp, Receive, Scope, Send

from protlore import limits
from protlore.api import graphiql
from protlore.api.access import Caller, Gate
from protlore.api.execution.engine import Engine, Operation, Request
from protlore.api.execution.replies import Reply
from protlore.api.origins import may_start_jobs
from protlore.api.refusals import status_of
from protlore.errors import ForbiddenError, InputError, LimitError, ProtloreError

Header = tuple[bytes, bytes]

COMPRESSED_BYTES = 1000
GZIP_LEVEL = 3

_BYTES_ON_LOOP = 100_000
_JSON = (b"content-type", b"application/json"), (b"x-content-type-options", b"nosniff")


class _RefusedError(InputError):
    def __init__(self, message: str, status: int, code: str = InputError.code) -> None:
        super().__init__(message)
        self.status, self.code = status, code


class Endpoint:
    """Middleware that answers at /graphql, and passes other requests on."""

    def __init__(self, app: ASGIApp, engine: Engine, gate: Gate) -> None:
        self._app, self._engine, self._gate = app, engine, gate

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http" or scope["path"] != "/graphql":
            await self._app(scope, receive, send)
            return
        headers, is_post = dict(scope["headers"]), scope["method"] == "POST"
        if not is_post and b"text/html" in headers.get(b"accept", b""):
            await graphiql.page()(scope, receive, send)
            return
        try:
            caller = await self._gate.caller(scope, headers)
            request = await _posted(headers, receive) if is_post else _in_url(scope)
            status, reply = 200, await self._answer(request, caller, scope)
        except ProtloreError as error:
            status = error.status if isinstance(error, _RefusedError) else status_of(error)
            reply = Reply.of(None, [error])
        for failure in reply.errors:
            scope["state"]["metrics"].errors.labels(failure.formatted["extensions"]["code"]).inc()
        body, more = orjson.dumps(reply.formatted()), list[Header]()
        if status == 401:
            more.append((b"www-authenticate", b"Bearer"))
        elif status == 405:
            more.append((b"allow", b"POST"))
        elif not is_post:
            more += (b"cache-control", b"no-cache"), (b"vary", b"Accept, Accept-Encoding")
            if not reply.errors:
                tag = b'"%s"' % hashlib.sha256(body).hexdigest()[:32].encode()
                more.append((b"etag", b"W/" + tag))  # Weak: it stands for the compressed form too.
                if tag in headers.get(b"if-none-match", b""):
                    status, body = 304, b""
        if len(body) >= COMPRESSED_BYTES and b"gzip" in headers.get(b"accept-encoding", b""):
            pack = partial(gzip.compress, body, GZIP_LEVEL, mtime=0)
            body = pack() if len(body) <= _BYTES_ON_LOOP else await asyncio.to_thread(pack)
            more.append((b"content-encoding", b"gzip"))
        if body:
            more += *_JSON, (b"content-length", b"%d" % len(body))
        await send({"type": "http.response.start", "status": status, "headers": more})
        await send({"type": "http.response.body", "body": body})

    async def _answer(self, request: Request, caller: Caller, scope: Scope) -> Reply:
        operation = await self._engine.prepare(request, caller)
        if not isinstance(operation, Operation):
            return operation
        if operation.plan.kind is OperationType.MUTATION:
            if scope["method"] != "POST":
                raise _RefusedError("Send a mutation by POST.", 405, "BAD_QUERY")
            if not may_start_jobs(Headers(scope=scope), self._gate.policy.origins):
                raise ForbiddenError("This site may not start jobs, unless --cors names it.")
        return await self._engine.run(scope["state"]["resources"], operation)


async def _posted(headers: dict[bytes, bytes], receive: Receive) -> Request:
    # A form on another site can send any other type unasked.
    if headers.get(b"content-type", b"").partition(b";")[0].strip().lower() != b"application/json":
        raise _RefusedError("Send JSON, with the header `Content-Type: application/json`.", 415)
    body, more = bytearray(), True
    declared = int(headers.get(b"content-length", 0))
    while more and max(declared, len(body)) <= limits.BODY_BYTES:
        message = await receive()
        if message["type"] != "http.request":
            raise InputError("The request was cut short.")
        body += message.get("body", b"")
        more = message.get("more_body", False)
    if max(declared, len(body)) > limits.BODY_BYTES:
        raise LimitError(f"A request's body may have {limits.BODY_BYTES // 2**20} MiB.")
    return _request(_decoded(body.removeprefix(b"\xef\xbb\xbf"), "The body"))


def _in_url(scope: Scope) -> Request:
    if scope["method"] not in ("GET", "HEAD"):
        raise _RefusedError("Send a query by GET or POST.", 405)
    fields: dict[str, Any] = dict(QueryParams(scope["query_string"]))
    fields["variables"] = _decoded(fields.get("variables") or "null", "`variables`")
    return _request(fields)


def _decoded(text: bytearray | str, what: str) -> Any:
    try:
        return orjson.loads(text)
    except orjson.JSONDecodeError as error:
        raise InputError(f"{what} is not usable JSON: {error}.") from None


def _request(fields: object) -> Request:
    if not isinstance(fields, dict) or not isinstance(fields.get("query"), str):
        raise InputError('Send one `query`, such as {"query": "{ release { ontology } }"}.')
    variables, name = fields.get("variables"), fields.get("operationName")
    if not isinstance(variables, dict | None) or not isinstance(name, str | None):
        raise InputError("`variables` must be a JSON object, and `operationName` a string.")
    return Request(fields["query"], variables, name or None)
