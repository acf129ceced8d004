"""Replies, and what a client is told of each kind of error."""

import logging
from collections.abc import Iterable
from typing import Any, NamedTuple

from graphql import GraphQLError, located_error

from protlore.errors import ProtloreError, StoreError

log = logging.getLogger(__name__)

_QUOTING_CHARACTERS = 1000


class Reply(NamedTuple):
    data: dict[str, Any] | None
    errors: list[GraphQLError]

    @classmethod
    def of(cls, data: dict[str, Any] | None, errors: Iterable[Exception]) -> "Reply":
        return cls(data, [public(error) for error in errors])

    def formatted(self) -> dict[str, Any]:
        errors = {"errors": [error.formatted for error in self.errors]} if self.errors else {}
        return {"data": self.data} | errors


def public(failure: Exception) -> GraphQLError:
    """The error with its code. What only the operator should see goes to the log."""
    error = failure if isinstance(failure, GraphQLError) else located_error(failure)
    cause, message = error.original_error, error.message
    if isinstance(cause, StoreError):
        log.error("%s", cause)
        code, message = cause.code, "The database is not available."
    elif isinstance(cause, ProtloreError):
        code = cause.code
    elif cause is None or isinstance(cause, GraphQLError) or (error.nodes and not error.path):
        code = "BAD_QUERY"
        if len(message) > _QUOTING_CHARACTERS:
            message = (
                f"{message[: _QUOTING_CHARACTERS // 2]}…{message[-_QUOTING_CHARACTERS // 2 :]}"
            )
    else:
        log.error("A resolver failed at %s.", error.path, exc_info=cause)
        code, message = "INTERNAL", "Internal error. The server's log has the cause."
    return GraphQLError(
        message, error.nodes, error.source, error.positions, error.path, extensions={"code": code}
    )
