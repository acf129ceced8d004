"""The store at one moment, and the queue of calls that wait to read it."""

import asyncio
from collections import deque
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from protlore.api.sessions import Sessions
from protlore.store.release import Release
from protlore.store.session import Session

_KEYS_ON_LOOP = 250
"""The rows of more keys take long enough to read that other clients would notice."""


class AccessError(Exception):
    """The operation needs more access than it was started with, and must start again."""


@dataclass(slots=True)
class Call:
    """read(connection, keys, *arguments), or without the keys if they are None."""

    read: Callable[..., Any]
    keys: list[Any] | None
    arguments: tuple[object, ...]
    result: asyncio.Future[Any]

    @property
    def is_quick(self) -> bool:
        return self.keys is not None and len(self.keys) <= _KEYS_ON_LOOP

    def settle(self, value: object, error: Exception | None = None) -> None:
        if self.result.done():
            return
        if error:
            self.result.set_exception(error)
            self.result.exception()  # Nobody may be left to take it.
        else:
            self.result.set_result(value)


class Snapshot:
    """Its session goes back once all its users have left. Without one, it has only the release."""

    def __init__(
        self, release: Release, lease: tuple[Sessions, Session, bool] | None = None
    ) -> None:
        self.release = release
        self._lease = lease
        self._users = 1
        self._is_shared = False
        self._calls: deque[Call] = deque()
        self._caller: asyncio.Task[None] | None = None
        self._failure: Exception | None = None

    @classmethod
    async def take(cls, sessions: Sessions, *, heavy: bool) -> "Snapshot":
        session, release = await sessions.take(heavy=heavy)
        return cls(release, (sessions, session, heavy))

    def joined(self) -> "Snapshot":
        self._users += 1
        self._is_shared = True
        return self

    def leave(self) -> None:
        self._users -= 1
        if not self._users and self._lease:
            sessions, session, heavy = self._lease
            sessions.give_back(session, heavy=heavy)

    def submit(self, calls: list[Call]) -> None:
        self._calls += calls
        if not self._caller:
            self._users += 1
            self._caller = asyncio.create_task(self._make_calls())

    async def _make_calls(self) -> None:
        """A task of its own, so that a cancelled operation never leaves a statement half read."""
        while self._calls:
            if self._calls[0].result.done():  # Its operation has ended.
                self._calls.popleft()
                continue
            calls, keys = self._next_calls()
            try:
                value, error = await self._make(calls[0], keys), None
            except Exception as failure:
                # Each tries again alone, so that none gets an error that another has caused.
                value, error = None, AccessError() if self._is_shared else failure
            for call in calls:
                call.settle(value, error)
        self._caller = None
        self.leave()

    def _next_calls(self) -> tuple[list[Call], list[Any] | None]:
        """The first that waits, with those that make the same look-up, and all their keys."""
        first = self._calls.popleft()
        if first.keys is None or not self._calls:
            return [first], first.keys
        calls, keys, others = [first], list(first.keys), deque[Call]()
        for call in self._calls:
            is_same = call.read == first.read and call.arguments == first.arguments
            if is_same and call.keys and len(keys) + len(call.keys) <= 2 * _KEYS_ON_LOOP:
                calls.append(call)
                keys += call.keys
            else:
                others.append(call)
        self._calls = others
        return calls, list(dict.fromkeys(keys))

    async def _make(self, call: Call, keys: list[Any] | None) -> Any:
        assert self._lease
        sessions, session, _ = self._lease
        if self._failure:
            raise self._failure.with_traceback(None)
        arguments = call.arguments if keys is None else (keys, *call.arguments)
        try:
            if call.is_quick:
                return await session.on_loop(call.read, *arguments)
            return await sessions.on_thread(session.run, call.read, *arguments)
        except Exception as error:
            if not session.usable:
                self._failure = error
            raise
