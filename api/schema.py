"""The GraphQL schema, with its limits and its handling of errors."""

import asyncio
import logging
from collections.abc import Iterator
from typing import Any

import strawberry
from graphql import GraphQLError
from strawberry.extensions import (
    AddValidationRules,
    MaxAliasesLimiter,
    MaxTokensLimiter,
    ParserCache,
    QueryDepthLimiter,
    SchemaExtension,
    ValidationCache,
)
from strawberry.types import ExecutionContext

from protlore import limits
from protlore.api.context import Context
from protlore.api.operations import Mutation, Query, Subscription
from protlore.api.readers import Resources
from protlore.errors import LimitError, ProtloreError, StoreError
from protlore.store.database import Database

log = logging.getLogger(__name__)

_CACHED_CHARACTERS = 20_000
"""A longer query holds data, and would fill the caches with text that never comes again."""


class _OperationContext(SchemaExtension):
    """A transport passes the shared resources; each operation gets a context of its own."""

    def on_operation(self) -> Iterator[None]:
        context = Context(self.execution_context.context["resources"])
        self.execution_context.context = context
        try:
            yield
        finally:
            context.close()


class _Parser(ParserCache):
    def on_parse(self) -> Iterator[None]:
        size = len(self.execution_context.query or "")
        if size > limits.QUERY_CHARACTERS:
            raise LimitError(
                f"A query may have {limits.QUERY_CHARACTERS:,} characters. "
                "Send sequences and long lists as variables."
            )
        yield from super().on_parse() if size <= _CACHED_CHARACTERS else [None]


class _Validator(ValidationCache):
    def on_validate(self) -> Iterator[None]:
        size = len(self.execution_context.query or "")
        yield from super().on_validate() if size <= _CACHED_CHARACTERS else [None]


class _Schema(strawberry.Schema):
    def process_errors(
        self, errors: list[GraphQLError], execution_context: ExecutionContext | None = None
    ) -> None:
        """Give each error a code. What only the operator should see goes to the log."""
        for error in errors:
            cause = error.original_error
            if isinstance(cause, StoreError):
                log.error("%s", cause)
                code, error.message = cause.code, "The database is not available."
            elif isinstance(cause, ProtloreError):
                code = cause.code
            elif isinstance(cause, RecursionError):
                code, error.message = "BAD_QUERY", "The query is nested too deeply."
            elif cause is None or isinstance(cause, GraphQLError):
                code = "BAD_QUERY"
            else:
                log.error("A resolver failed at %s.", error.path, exc_info=cause)
                code, error.message = "INTERNAL", "Internal error. The server's log has the cause."
            error.extensions = {"code": code}


def build_schema() -> strawberry.Schema:
    # Made once: the validation cache is keyed by the identity of its rules.
    rules = [
        *QueryDepthLimiter(limits.QUERY_DEPTH).validation_rules,
        *MaxAliasesLimiter(limits.QUERY_ALIASES).validation_rules,
    ]
    extensions: list[Any] = [
        _OperationContext,
        lambda: MaxTokensLimiter(limits.QUERY_TOKENS),
        lambda: AddValidationRules(rules),
        _Parser,
        _Validator,
    ]
    return _Schema(Query, Mutation, Subscription, extensions=extensions)


def run_query(
    database: Database, query: str, variables: dict[str, Any] | None = None
) -> dict[str, Any]:
    """The reply to one query or mutation, without a server."""
    resources = Resources(database)
    try:
        result = asyncio.run(build_schema().execute(query, variables, {"resources": resources}))
    finally:
        resources.close()
    errors = {"errors": [error.formatted for error in result.errors]} if result.errors else {}
    return {"data": result.data} | errors
