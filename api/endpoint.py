"""GraphQL over HTTP. It is plain ASGI: a framework would take longer than a small query."""

import hashlib
from collections.abc import Sequence
from typing import Any

import orjson
from graphql import OperationType
from starlette.datastructures import Headers, QueryParams
from starlette.types import Receive, Scope, Send

from protlore.api import graphiql
from protlore.api.execution.engine import Engine, Operation, Request
from protlore.api.execution.replies import Reply
from protlore.api.origins import may_start_jobs
from protlore.errors import InputError

Header = tuple[bytes, bytes]

_JSON = (b"content-type", b"application/json"), (b"x-content-type-options", b"nosniff")


class _RefusedError(InputError):
    def __init__(self, message: str, status: int = 400, code: str = InputError.code) -> None:
        super().__init__(message)
        self.status, self.code = status, code


class Endpoint:
    def __init__(self, engine: Engine, origins: Sequence[str]) -> None:
        self._engine, self._origins = engine, origins

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        headers, is_post = Headers(scope=scope), scope["method"] == "POST"
        if not is_post and "text/html" in headers.get("accept", ""):
            await graphiql.page()(scope, receive, send)
            return
        try:
            request = await _posted(headers, receive) if is_post else _in_url(scope)
            status, reply = 200, await self._answer(request, scope, headers)
        except _RefusedError as error:
            status, reply = error.status, Reply.of(None, [error])
        body, more = orjson.dumps(reply.formatted()), list[Header]()
        if status == 405:
            more.append((b"allow", b"POST"))
        elif not is_post:
            more += (b"cache-control", b"no-cache"), (b"vary", b"Accept")
            if not reply.errors:
                # Weak, because it stands for the compressed form too.
                tag = f'"{hashlib.sha256(body).hexdigest()[:32]}"'
                more.append((b"etag", f"W/{tag}".encode()))
                if tag in headers.get("if-none-match", ""):
                    status, body = 304, b""
        if body:
            more += *_JSON, (b"content-length", b"%d" % len(body))
        await send({"type": "http.response.start", "status": status, "headers": more})
        await send({"type": "http.response.body", "body": body})

    async def _answer(self, request: Request, scope: Scope, headers: Headers) -> Reply:
        operation = await self._engine.prepare(request)
        if not isinstance(operation, Operation):
            return operation
        if operation.plan.kind is OperationType.MUTATION:
            if scope["method"] != "POST":
                raise _RefusedError("Send a mutation by POST.", 405, "BAD_QUERY")
            if not may_start_jobs(headers, self._origins):
                message = "This site may not start jobs. The server's --cors option must name it."
                raise _RefusedError(message, 403, "FORBIDDEN")
        return await self._engine.run(scope["state"]["resources"], operation)


async def _posted(headers: Headers, receive: Receive) -> Request:
    # A form on another site can send any other type unasked.
    if headers.get("content-type", "").partition(";")[0].strip().lower() != "application/json":
        raise _RefusedError("Send JSON, with the header `Content-Type: application/json`.", 415)
    parts, more = [], True
    while more:
        message = await receive()
        if message["type"] != "http.request":
            raise _RefusedError("The request was cut short.")
        parts.append(message.get("body", b""))
        more = message.get("more_body", False)
    return _request(_decoded(b"".join(parts).removeprefix(b"\xef\xbb\xbf"), "The body"))


def _in_url(scope: Scope) -> Request:
    fields: dict[str, Any] = dict(QueryParams(scope["query_string"]))
    fields["variables"] = _decoded(fields.get("variables") or "null", "`variables`")
    return _request(fields)


def _decoded(text: bytes | str, what: str) -> Any:
    try:
        return orjson.loads(text)
    except orjson.JSONDecodeError as error:
        raise _RefusedError(f"{what} is not usable JSON: {error}.") from None


def _request(fields: object) -> Request:
    if not isinstance(fields, dict) or not isinstance(fields.get("query"), str):
        raise _RefusedError('Send one `query`, such as {"query": "{ release { ontology } }"}.')
    variables, name = fields.get("variables"), fields.get("operationName")
    if not isinstance(variables, dict | None) or not isinstance(name, str | None):
        raise _RefusedError("`variables` must be a JSON object, and `operationName` a string.")
    return Request(fields["query"], variables, name or None)
