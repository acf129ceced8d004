"""Runs the store's blocking reads off the event loop, one snapshot per operation."""

import asyncio
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, suppress
from typing import TypeVar

from sqlalchemy import Connection

from protlore.errors import StoreError
from protlore.store.database import Database, translated_errors
from protlore.store.release import ReleaseCache

Result = TypeVar("Result")

_READERS = 8


class Reader:
    """A thread with at most one open snapshot. Its calls run in the order they were made."""

    def __init__(self, database: Database) -> None:
        self._database = database
        self._thread = ThreadPoolExecutor(1, "reader")
        self._stack = ExitStack()
        self._connection: Connection | None = None

    def run(self, read: Callable[[Connection], Result]) -> asyncio.Future[Result]:
        return asyncio.wrap_future(self._thread.submit(self._run, read))

    def end_snapshot(self) -> None:
        self._thread.submit(self._end_snapshot)

    def close(self) -> None:
        self.end_snapshot()
        self._thread.shutdown()

    def _run(self, read: Callable[[Connection], Result]) -> Result:
        if self._connection is None:
            self._connection = self._stack.enter_context(self._database.snapshot())
        with translated_errors():
            return read(self._connection)

    def _end_snapshot(self) -> None:
        self._connection = None
        with suppress(StoreError):  # It wrote nothing, so a lost connection loses nothing.
            self._stack.close()


class Resources:
    """What all operations of a process share."""

    def __init__(self, database: Database) -> None:
        self.database = database
        self.releases = ReleaseCache()
        self.idle: asyncio.LifoQueue[Reader] = asyncio.LifoQueue()
        self._readers = [Reader(database) for _ in range(_READERS)]
        for reader in self._readers:
            self.idle.put_nowait(reader)

    def close(self) -> None:
        for reader in self._readers:
            reader.close()
