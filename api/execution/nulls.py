"""Turns the exceptions in a reply into errors, and into nulls at the nearest nullable places."""

from collections.abc import Awaitable, Callable
from typing import Any

from graphql import located_error

from protlore import limits
from protlore.api.execution.executor import Row
from protlore.api.execution.plans import Step
from protlore.errors import LimitError

Path = tuple[str | int, ...]


class _SpreadingNullError(Exception):
    """A place that must not be null has failed, so its parent fails."""


class Nulls:
    def __init__(self, take_turns: Callable[[], Awaitable[None]]) -> None:
        self._take_turns = take_turns
        self._errors: list[Exception] = []
        self._left_out = 0

    async def settle(self, steps: list[Step], data: Row) -> tuple[Row | None, list[Exception]]:
        settled: Row | None = data
        try:
            await self._row(steps, data, ())
        except _SpreadingNullError:
            settled = None
        if self._left_out:
            self._errors.append(LimitError(f"{self._left_out:,} more errors are left out."))
        return settled, self._errors

    async def _row(self, steps: list[Step], row: Row, path: Path) -> None:
        await self._take_turns()
        for step in steps:
            row[step.key] = await self._value(step, 0, row[step.key], (*path, step.key))

    async def _value(self, step: Step, depth: int, value: Any, path: Path) -> Any:
        required = step.field.required
        if value is None and required[depth]:
            value = TypeError(f"Cannot return null for non-nullable field {step.field.name}.")
        try:
            if isinstance(value, Exception):
                self._note(value, step, path)
                raise _SpreadingNullError
            if value is not None and depth + 1 < len(required):
                for place, item in enumerate(value):
                    value[place] = await self._value(step, depth + 1, item, (*path, place))
            elif value is not None and step.below is not None:
                await self._row(step.below, value, path)
        except _SpreadingNullError:
            if required[depth]:
                raise
            return None
        return value

    def _note(self, error: Exception, step: Step, path: Path) -> None:
        if len(self._errors) < limits.REPLY_ERRORS:
            self._errors.append(located_error(error, step.nodes, path))
        else:
            self._left_out += 1
