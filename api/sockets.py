"""GraphQL over WebSockets: strawberry speaks the protocols, and the engine runs the operations."""

from collections.abc import AsyncGenerator, Sequence
from contextlib import aclosing
from typing import Any, cast

from graphql import GraphQLError
from starlette.requests import Request as HttpRequest
from starlette.responses import Response
from starlette.websockets import WebSocket
from strawberry.asgi import GraphQL
from strawberry.schema import BaseSchema
from strawberry.types.execution import ExecutionResult, PreExecutionError

from protlore.api.execution.engine import Engine, Operation, Request
from protlore.api.origins import ANY


class _Schema:
    """What the handlers of the two protocols call."""

    def __init__(self, engine: Engine) -> None:
        self._engine = engine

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
            operation = await self._engine.prepare(request)
            if not isinstance(operation, Operation):
                yield PreExecutionError(None, operation.errors)
                return
            replies = self._engine.follow(context_value["resources"], operation)
            async with aclosing(replies):
                async for reply in replies:
                    yield ExecutionResult(reply.data, reply.errors or None)

        return results()

    subscribe = stream

    def process_errors(self, errors: list[GraphQLError], execution_context: None = None) -> None:
        """The engine has logged what should be."""


class Sockets(GraphQL[Any, None]):
    """A socket can start jobs, so of other sites only those that `origins` names may open one."""

    def __init__(self, engine: Engine, origins: Sequence[str]) -> None:
        named = [origin for origin in origins if origin != ANY]
        super().__init__(cast(BaseSchema, _Schema(engine)), allowed_origins=named)

    async def get_context(
        self, request: HttpRequest | WebSocket, response: Response | WebSocket
    ) -> dict[str, Any]:
        return {"resources": request.state.resources}
