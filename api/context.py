"""The state of one GraphQL operation: its snapshot, its batched look-ups and its budget."""

import asyncio
from collections.abc import Awaitable, Callable, Hashable, Mapping, Sized
from typing import Any, TypeVar

import strawberry
from sqlalchemy import Connection
from strawberry.dataloader import DataLoader

from protlore import limits
from protlore.api.readers import Reader, Resources
from protlore.errors import LimitError, StoreError
from protlore.store.release import Release

Result = TypeVar("Result")
Items = TypeVar("Items", bound=Sized)

_STATEMENT_COST = 100


class Context:
    release: Release
    """Set by the first `read`, from the same snapshot as all later ones."""

    def __init__(self, resources: Resources) -> None:
        self.resources = resources
        self._lock = asyncio.Lock()
        self._reader: Reader | None = None
        self._loaders: dict[Hashable, DataLoader[Any, Any]] = {}
        self._objects = 0
        self._closed = False

    async def begin(self) -> Reader:
        """Take a snapshot, unless this operation has one."""
        async with self._lock:
            if self._reader is None:
                reader = await self.resources.idle.get()
                self._reader = reader
                try:
                    if self._closed:  # A resolver whose sibling failed can outlive the operation.
                        raise StoreError("The operation has ended.")
                    self.release = await reader.run(self.resources.releases.read)
                except BaseException:
                    self.forget()
                    raise
                return reader
            return self._reader

    async def read(self, read: Callable[..., Result], *arguments: object) -> Result:
        """Call read(connection, *arguments)."""
        self.spend(_STATEMENT_COST)

        def call(connection: Connection) -> Result:
            return read(connection, *arguments)

        reader = await self.begin()
        if reader is not self._reader:
            raise StoreError("The operation has ended.")
        return await reader.run(call)

    def load(
        self, read: Callable[..., Mapping[Any, Result]], key: Hashable, *arguments: Hashable
    ) -> Awaitable[Result | None]:
        """The value for `key`, from one call of read(connection, keys, *arguments) for all keys."""
        loader = self._loaders.get((read, arguments))
        if loader is None:

            async def batch(keys: list[Any]) -> list[Result | None]:
                found = await self.read(read, keys, *arguments)
                return [found.get(key) for key in keys]

            loader = self._loaders[read, arguments] = DataLoader(batch)
        return loader.load(key)

    async def cached(self, build: Callable[..., Result], *arguments: Hashable) -> Result:
        """build(connection, release, *arguments), shared by operations until the data changes."""
        await self.begin()
        return await self.read(self.release.cached, build, *arguments)

    def counted(self, items: Items) -> Items:
        """Count a list that goes into the reply."""
        self.spend(len(items))
        return items

    def spend(self, objects: int) -> None:
        """Count objects, or work worth as many, and stop a reply that grows past the limit."""
        self._objects += objects
        if self._objects > limits.REPLY_OBJECTS:
            raise LimitError(
                f"The reply would take more than {limits.REPLY_OBJECTS:,} objects to build. "
                "Ask for smaller pages, or nest fewer lists."
            )

    def forget(self) -> None:
        """Give up the snapshot and all that was read from it. The next read sees the store anew."""
        self._loaders.clear()
        if self._reader:
            self._reader.end_snapshot()
            self.resources.idle.put_nowait(self._reader)
            self._reader = None

    def renew_budget(self) -> None:
        """Waiting for a job is not part of a reply, and each event is a reply of its own."""
        self._objects = 0

    def close(self) -> None:
        self._closed = True
        self.forget()


Info = strawberry.Info[Context, None]
