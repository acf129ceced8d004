"""Runs a plan level by level, and each field for all of its parents at once.

So the checks of types are made once per column, every look-up of a level joins one batch, and no
resolver needs a task. A field that fails leaves its exception in the reply, for `nulls` to settle.
"""

import asyncio
import math
from collections.abc import Coroutine, Iterable
from contextlib import suppress
from dataclasses import dataclass
from functools import lru_cache
from itertools import accumulate, chain, pairwise, repeat
from time import perf_counter
from types import CoroutineType, NoneType
from typing import Any

from graphql import GRAPHQL_MAX_INT, GRAPHQL_MIN_INT, GraphQLEnumType, GraphQLSchema

from protlore import limits
from protlore.api.context import Context, OverspentError
from protlore.api.execution.plans import Bound, Step
from protlore.api.snapshot import AccessError

Column = list[Any]
Row = dict[str, Any]

_TURN_SECONDS = 0.002
_BYTES_PER_VALUE = 8
_BYTES_PER_KEPT_VALUE = 40
_SHAPES, _ROWS_PER_SHAPE = 8, 100_000
_ABSENT = NoneType, Exception
_PLAIN = {str, int, float, bool, list}


@dataclass(slots=True)
class ResolverInfo:
    """All that the resolvers use of strawberry's `Info`, and introspection of graphql-core's."""

    context: Context
    schema: GraphQLSchema


class Execution:
    def __init__(self, info: ResolverInfo, bound: Bound) -> None:
        self.failed = False
        """Whether the reply holds an exception or a forbidden null."""
        self._info, self._context, self._bound = info, info.context, bound
        self._level: list[tuple[list[Step], Column, list[Row]]] = []
        self._waiting: dict[Any, list[tuple[Coroutine[Any, Any, Any], Column, int]]] = {}
        self._bytes = 0
        self._turn_ends = perf_counter() + _TURN_SECONDS

    async def run(self, steps: list[Step]) -> Row:
        data: Row = {}
        self._level = [(steps, [None], [data])]
        await self._run_levels()
        return data

    async def complete(self, step: Step, value: object) -> Row:
        """For a subscription's event, which is the value of its one root field."""
        (completed,) = self._complete(step, 0, [value])
        await self._run_levels()
        return {step.key: completed}

    async def take_turns(self) -> None:
        """Let other clients in, if this one has had the event loop for long enough."""
        if perf_counter() > self._turn_ends:
            self._context.check_time()
            await asyncio.sleep(0)
            self._turn_ends = perf_counter() + _TURN_SECONDS

    async def _run_levels(self) -> None:
        self._context.hold()
        try:
            while self._level:
                level, self._level, columns = self._level, [], []
                for steps, parents, rows in level:
                    for step in steps:
                        self._count((len(step.key) + _BYTES_PER_VALUE) * len(parents))
                        read = step.field.read
                        column = [*map(read, parents)] if read else await self._call(step, parents)
                        columns.append((step, column, rows))
                        if perf_counter() > self._turn_ends:
                            await self.take_turns()
                await self._finish_calls()
                for step, column, rows in columns:
                    key = step.key
                    for row, value in zip(rows, self._complete(step, 0, column), strict=True):
                        row[key] = value
                    if perf_counter() > self._turn_ends:
                        await self.take_turns()
        finally:
            for coroutine, _, _ in chain.from_iterable(self._waiting.values()):
                coroutine.close()
            self._context.proceed()

    async def _call(self, step: Step, parents: Column) -> Column:
        arguments = self._bound.get(step, step.arguments)
        if isinstance(arguments, Exception):
            return [arguments] * len(parents)
        resolve, info, column = step.field.resolve, self._info, [None] * len(parents)
        assert resolve
        for place, parent in enumerate(parents):
            try:
                value = resolve(parent, info, arguments)
            except Exception as error:
                value = _kept(error)
            if type(value) is CoroutineType:
                self._advance(value, column, place)
            else:
                column[place] = value
            if perf_counter() > self._turn_ends:
                await self.take_turns()
        return column

    def _advance(self, coroutine: Coroutine[Any, Any, Any], column: Column, place: int) -> None:
        """Run a resolver up to its next wait, as a task would."""
        try:
            future = coroutine.send(None)
        except StopIteration as end:
            column[place] = end.value
        except Exception as error:
            column[place] = _kept(error)
        else:
            if future is None:  # It only gives way.
                future = asyncio.ensure_future(asyncio.sleep(0))
            future._asyncio_future_blocking = False
            self._waiting.setdefault(future, []).append((coroutine, column, place))

    async def _finish_calls(self) -> None:
        waiting = self._waiting
        while waiting:
            self._context.proceed()
            await _any_done(waiting)
            self._context.hold()
            self._context.check_time()
            self._turn_ends = perf_counter() + _TURN_SECONDS
            for future in [future for future in waiting if future.done()]:
                for resolver in waiting[future]:
                    self._advance(*resolver)
                    if perf_counter() > self._turn_ends:
                        await self.take_turns()
                del waiting[future]

    def _complete(self, step: Step, depth: int, values: Column) -> Column:
        """The values as the reply has them. Objects are empty rows, which the next level fills."""
        field, kinds = step.field, set(map(type, values))
        if not kinds <= _PLAIN and any(map(issubclass, kinds, repeat(_ABSENT))):
            present = [value for value in values if not _is_absent(value)]
            nulls = 0 if field.required[depth] else sum(value is None for value in values)
            self.failed |= len(present) + nulls < len(values)
            completed = iter(self._complete(step, depth, present))
            return [value if _is_absent(value) else next(completed) for value in values]
        if not values:
            return values
        if depth + 1 < len(field.required):
            if len(values) == 1:
                items = list(values[0])
                self._count(len(items) * _BYTES_PER_VALUE)
                return [self._complete(step, depth + 1, items)]
            lists = values if kinds == {list} else [list(items) for items in values]
            ends = list(accumulate(map(len, lists), initial=0))
            self._count(ends[-1] * _BYTES_PER_VALUE)
            items = self._complete(step, depth + 1, list(chain.from_iterable(lists)))
            return [items[start:end] for start, end in pairwise(ends)]
        if step.below is None:
            return self._serialised(field.type, kinds, values)
        if step.shape:
            return self._kept_rows(step.below, _rows_of(step.shape), values)
        rows: list[Row] = [{} for _ in values]
        self._level.append((step.below, values, rows))
        return rows

    def _kept_rows(self, steps: list[Step], kept: dict[object, Row], values: Column) -> Column:
        """Terms fill most of most replies, and the same few of their fields are asked for."""
        self._count(len(values) * len(steps) * _BYTES_PER_KEPT_VALUE)
        with suppress(KeyError):
            return list(map(kept.__getitem__, values))
        if len(kept) > _ROWS_PER_SHAPE:
            kept.clear()
        new = list(set(values).difference(kept))
        columns = [
            self._complete(s, 0, list(map(s.field.read, new))) for s in steps if s.field.read
        ]
        keys = [step.key for step in steps]
        for value, own in zip(new, zip(*columns, strict=True), strict=True):
            kept[value] = dict(zip(keys, own, strict=True))
        return list(map(kept.__getitem__, values))

    def _serialised(self, leaf: Any, kinds: set[type], values: Column) -> Column:
        name, kind = leaf.name, next(iter(kinds)) if len(kinds) == 1 else None
        if kind is str and name in ("String", "ID"):
            self._count(sum(map(len, values)))
            return values
        if (
            (kind is bool and name == "Boolean")
            or (kind is float and name == "Float" and math.isfinite(sum(values)))
            or (kind is int and name == "Int" and _fit_an_int(values))
        ):
            return values
        if isinstance(leaf, GraphQLEnumType):
            names = {value: self._serialise(leaf, value) for value in set(values)}
            return [names[value] for value in values]
        return [self._serialise(leaf, value) for value in values]

    def _serialise(self, leaf: Any, value: object) -> object:
        try:
            return leaf.coerce_output_value(value)
        except Exception as error:
            self.failed = True
            return error

    def _count(self, size: int) -> None:
        self._bytes += size
        if self._bytes > limits.REPLY_BYTES:
            raise OverspentError(
                f"The reply would be larger than {limits.REPLY_BYTES // 2**20} MiB. "
                "Ask for smaller pages, or for fewer fields."
            )


@lru_cache(_SHAPES)
def _rows_of(shape: tuple[str, ...]) -> dict[object, Row]:
    return {}


def _kept(error: Exception) -> Exception:
    """A field's failure stays in its place, unless it ends the operation."""
    if isinstance(error, OverspentError | AccessError):
        raise error
    return error


def _is_absent(value: object) -> bool:
    return isinstance(value, _ABSENT)


def _fit_an_int(values: list[int]) -> bool:
    return min(values) >= GRAPHQL_MIN_INT and max(values) <= GRAPHQL_MAX_INT


async def _any_done(futures: Iterable[asyncio.Future[Any]]) -> None:
    first, *others = futures
    if others:
        await asyncio.wait([first, *others], return_when=asyncio.FIRST_COMPLETED)
        return
    try:
        await first
    except Exception:  # The resolvers that wait for it will get it.
        return
