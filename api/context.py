"""The state of one GraphQL operation: its snapshot, its batched look-ups and its budget."""

import asyncio
import time
from collections import deque
from collections.abc import Awaitable, Callable, Hashable, Mapping, Sequence, Sized
from dataclasses import dataclass
from typing import Any, TypeVar

import strawberry

from protlore import limits
from protlore.api.readers import Resources
from protlore.errors import LimitError, StoreError
from protlore.store.release import Release
from protlore.store.session import Session

Result = TypeVar("Result")
Items = TypeVar("Items", bound=Sized)

_STATEMENT_COST = 100
_KEYS_ON_LOOP = 250
"""The rows of more keys take long enough to read that other clients would notice."""


class OverspentError(LimitError):
    """Ends the whole operation."""


class OutdatedError(StoreError):
    """A load came between the operation's start and its first statement. It must start again."""


@dataclass(slots=True)
class _Call:
    read: Callable[..., Any]
    keys: list[Any] | None
    arguments: tuple[object, ...]
    result: asyncio.Future[Any]


class Context:
    release: Release
    """Set by `start`. Every statement sees the store that it came from."""

    def __init__(self, resources: Resources, *, heavy: bool = False) -> None:
        self.resources = resources
        self.has_read = False
        self._heavy = heavy
        self._session: Session | None = None
        self._failure: Exception | None = None
        self._release_is_fixed = self._held = self._closed = False
        self._calls: deque[_Call] = deque()
        self._caller: asyncio.Task[None] | None = None
        self._batches: dict[Hashable, _Call] = {}
        self._results: dict[Hashable, asyncio.Future[Any]] = {}
        self.renew_budget()

    async def start(self, *, snapshot: bool) -> None:
        """Without `snapshot`, none is taken until a resolver needs one."""
        if snapshot:
            self._session, self.release = await self.resources.take(heavy=self._heavy)
        else:
            self.release = await self.resources.current()
        self._release_is_fixed = True
        self.renew_budget()

    async def begin(self) -> None:
        """`release` is set before any resolver runs."""

    def read(self, read: Callable[..., Result], *arguments: object) -> Awaitable[Result]:
        """read(connection, *arguments), on a thread."""
        self.spend(_STATEMENT_COST)
        return self._queue(read, None, arguments).result

    def load(
        self, read: Callable[..., Mapping[Any, Result]], key: Hashable, *arguments: Hashable
    ) -> Awaitable[Result | None]:
        """The value for `key`, from one call of read(connection, keys, *arguments) for all keys.

        `read` is a quick look-up that may run on the event loop: see `Session.on_loop`.
        """
        return _value(self._found(read, key, arguments), key)

    async def load_all(
        self, read: Callable[..., Mapping[Any, Result]], keys: Sequence[Any], *arguments: Hashable
    ) -> list[Result | None]:
        """Likewise, for each of `keys`."""
        batches = [self._found(read, key, arguments) for key in keys]
        return [(await found).get(key) for found, key in zip(batches, keys, strict=True)]

    async def cached(self, build: Callable[..., Result], *arguments: Hashable) -> Result:
        """build(connection, release, *arguments), shared by operations until the data changes."""
        kept = self.release.kept(build).find(arguments)
        if kept and kept.done():
            return kept.result()
        result: asyncio.Future[Result] | None = self._results.get((build, arguments))
        if result is None:
            result = self._results[build, arguments] = (
                asyncio.wrap_future(kept)
                if kept
                else self._queue(self._build, None, (build, *arguments)).result
            )
        return await result

    def hold(self) -> None:
        """Let look-ups gather, even across a pause, until `proceed`."""
        self._held = True

    def proceed(self) -> None:
        self._held = False
        if self._calls and not self._caller:
            self._caller = asyncio.create_task(self._make_calls())

    def counted(self, items: Items) -> Items:
        """Count a list that goes into the reply."""
        self.spend(len(items))
        return items

    def spend(self, objects: int) -> None:
        """Count objects, or work worth as many, and stop a reply that grows past the limit."""
        self._objects += objects
        if self._objects > limits.REPLY_OBJECTS:
            raise OverspentError(
                f"The reply would take more than {limits.REPLY_OBJECTS:,} objects to build. "
                "Ask for smaller pages, or nest fewer lists."
            )

    def check_time(self) -> None:
        if time.monotonic() > self._deadline:
            raise OverspentError(
                f"The reply took more than {limits.REPLY_SECONDS} seconds. Ask for less at a time."
            )

    def renew_budget(self) -> None:
        """Waiting for a job is not part of a reply, and each event is a reply of its own."""
        self._objects = 0
        self._deadline = time.monotonic() + limits.REPLY_SECONDS

    def forget(self) -> None:
        """Give up the snapshot and all that was read from it. The next read sees the store anew."""
        self._results.clear()
        self._release_is_fixed, self._failure = False, None
        if self._session and not self._caller:
            self.resources.give_back(self._session, heavy=self._heavy)
            self._session = None

    def close(self) -> None:
        self._closed = True
        self._calls.clear()
        self.forget()

    def _build(self, connection: Any, build: Callable[..., Any], *arguments: Hashable) -> Any:
        return self.release.cached(connection, build, *arguments)

    def _found(
        self, read: Callable[..., Any], key: Hashable, arguments: tuple[Hashable, ...]
    ) -> asyncio.Future[Any]:
        """The result of the batch that has the key."""
        found = self._results.get((read, arguments, key))
        if found is None:
            batch = self._batches.get((read, arguments))
            if batch is None:
                self.spend(_STATEMENT_COST)
                batch = self._batches[read, arguments] = self._queue(read, [], arguments)
            assert batch.keys is not None
            batch.keys.append(key)
            found = self._results[read, arguments, key] = batch.result
        return found

    def _queue(
        self, read: Callable[..., Any], keys: list[Any] | None, arguments: tuple[object, ...]
    ) -> _Call:
        if self._closed:  # A task that a resolver started can outlive the operation.
            raise asyncio.CancelledError
        self.has_read = True
        call = _Call(read, keys, arguments, asyncio.get_running_loop().create_future())
        self._calls.append(call)
        if not self._held:
            self.proceed()
        return call

    async def _make_calls(self) -> None:
        """A task of its own, so that a cancelled operation never leaves a statement half read."""
        while self._calls and not self._held:
            call = self._calls.popleft()
            try:
                result = await self._make(call)
            except Exception as error:
                if not self._session or not self._session.usable:
                    self._failure = error
                if not call.result.done():
                    call.result.set_exception(error)
                    call.result.exception()  # Nobody may be left to take it.
            else:
                if not call.result.done():
                    call.result.set_result(result)
        self._caller = None
        if self._closed:
            self.forget()

    async def _make(self, call: _Call) -> Any:
        arguments = call.arguments
        if call.keys is not None:
            del self._batches[call.read, arguments]
            arguments = call.keys, *arguments
        if self._failure:
            raise self._failure.with_traceback(None)
        self.check_time()
        if self._session is None:
            session, release = await self.resources.take(heavy=self._heavy)
            if self._release_is_fixed and release.stamp != self.release.stamp:
                self.resources.give_back(session, heavy=self._heavy)
                raise OutdatedError
            self._session, self.release = session, release
        if call.keys is not None and len(call.keys) <= _KEYS_ON_LOOP:
            return await self._session.on_loop(call.read, *arguments)
        return await self.resources.on_thread(self._session.run, call.read, *arguments)


async def _value(batch: Awaitable[Mapping[Any, Result]], key: Hashable) -> Result | None:
    return (await batch).get(key)


Info = strawberry.Info[Context, None]
