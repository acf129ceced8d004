"""GraphQL over WebSockets: strawberry speaks the protocols, and the engine runs the operations."""

from collections.abc import AsyncGenerator
from contextlib import aclosing
from typing import Any, cast

from graphql import GraphQLError
from starlette.requests import Request as HttpRequest
from starlette.responses import Response
from starlette.websockets import WebSocket
from strawberry.asgi import GraphQL
from strawberry.schema import BaseSchema
from strawberry.types.execution import ExecutionResult, PreExecutionError

from protlore.api.access import Caller, Gate
from protlore.api.execution.engine import Engine, Operation, Request
from protlore.api.execution.replies import Reply
from protlore.api.origins import ANY
from protlore.errors import ProtloreError


class _Schema:
    """What the handlers of the two protocols call."""

    def __init__(self, engine: Engine, gate: Gate) -> None:
        self._engine, self._gate = engine, gate

    async def stream(
        self,
        query: str | None,
        variable_values: dict[str, Any] | None,
        context_value: dict[str, Any],
        root_value: None,
        operation_name: str | None,
    ) -> AsyncGenerator[ExecutionResult]:
        async def results() -> AsyncGenerator[ExecutionResult]:
            request = Request(query or "", variable_values, operation_name)
            try:
                operation = await self._engine.prepare(request, await self._caller(context_value))
            except ProtloreError as error:
                operation = Reply.of(None, [error])
            if not isinstance(operation, Operation):
                yield PreExecutionError(None, operation.errors)
                return
            replies = self._engine.follow(context_value["socket"].state.resources, operation)
            async with aclosing(replies):
                async for reply in replies:
                    yield ExecutionResult(reply.data, reply.errors or None)

        return results()

    subscribe = stream

    async def _caller(self, context: dict[str, Any]) -> Caller:
        """A browser cannot add a header to a socket, so its first message may hold the token."""
        scope, given = context["socket"].scope, context.get("connection_params")
        headers = dict(scope["headers"])
        for name, value in given.items() if isinstance(given, dict) else ():
            if name.lower() == "authorization":
                headers[b"authorization"] = str(value).encode(errors="replace")
        return await self._gate.caller(scope, headers)

    def process_errors(self, errors: list[GraphQLError], execution_context: None = None) -> None:
        """The engine has logged what should be."""


class Sockets(GraphQL[Any, None]):
    """A socket can start jobs, so of other sites only those that the policy names may open one."""

    def __init__(self, engine: Engine, gate: Gate) -> None:
        named = [origin for origin in gate.policy.origins if origin != ANY]
        super().__init__(cast(BaseSchema, _Schema(engine, gate)), allowed_origins=named)

    async def get_context(
        self, request: HttpRequest | WebSocket, response: Response | WebSocket
    ) -> dict[str, Any]:
        return {"socket": request}
