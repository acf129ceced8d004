"""What all operations of a process share: sessions of the store, and its release in memory."""

import asyncio
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from typing import TypeVar

from protlore.errors import StoreError
from protlore.store.database import Database
from protlore.store.release import Release, ReleaseCache
from protlore.store.session import Session

Result = TypeVar("Result")

SNAPSHOTS = 16
HEAVY_SNAPSHOTS = 4
"""Heavy operations queue for these few, so that the others always find a session."""
_LINGER_SECONDS = 0.01


class Resources:
    def __init__(self, database: Database) -> None:
        self.database = database
        self.releases = ReleaseCache()
        self._threads = ThreadPoolExecutor(SNAPSHOTS + 1, "reader")
        self._places = asyncio.Semaphore(SNAPSHOTS)
        self._heavy_places = asyncio.Semaphore(HEAVY_SNAPSHOTS)
        self._open: set[Session] = set()
        self._idle: list[Session] = []
        self._next_check: asyncio.Future[Release] | None = None
        self._checker: asyncio.Task[None] | None = None
        self._tidier: asyncio.Task[None] | None = None

    def on_thread(self, call: Callable[..., Result], *arguments: object) -> asyncio.Future[Result]:
        return asyncio.get_running_loop().run_in_executor(self._threads, call, *arguments)

    async def current(self) -> Release:
        """The release as of a moment after this call. Those who ask together share one check."""
        if self._next_check is None:
            self._next_check = asyncio.get_running_loop().create_future()
            self._checker = self._checker or asyncio.create_task(self._check())
        return await asyncio.shield(self._next_check)

    async def take(self, *, heavy: bool) -> tuple[Session, Release]:
        """A new snapshot, and its release. Pass the session to `give_back` afterwards."""
        if heavy:
            await self._heavy_places.acquire()
        await self._places.acquire()
        try:
            return await self._begin(snapshot=True)
        except BaseException:
            self._free_place(heavy)
            raise

    def give_back(self, session: Session, *, heavy: bool) -> None:
        self._shelve(session)
        self._free_place(heavy)

    async def close(self) -> None:
        if self._tidier:
            self._tidier.cancel()
        await asyncio.gather(*filter(None, [self._tidier, self._checker]), return_exceptions=True)
        await asyncio.to_thread(self._threads.shutdown)
        for session in list(self._open):
            self._drop(session)

    async def _check(self) -> None:
        while answer := self._next_check:
            self._next_check = None
            try:
                session, release = await self._begin(snapshot=False)
            except Exception as error:
                answer.set_exception(error)
            else:
                self._shelve(session)
                answer.set_result(release)
        self._checker = None

    async def _begin(self, *, snapshot: bool) -> tuple[Session, Release]:
        while self._idle:
            with suppress(StoreError):  # The server may have restarted since it was last used.
                return await self._begin_on(self._idle.pop(), snapshot)
        session = await self.on_thread(Session, self.database)
        self._open.add(session)
        return await self._begin_on(session, snapshot)

    async def _begin_on(self, session: Session, snapshot: bool) -> tuple[Session, Release]:
        try:
            stamp, release = await session.stamp(snapshot=snapshot), self.releases.latest
            if release and release.stamp == stamp:
                return session, release
            if not snapshot:
                await session.stamp(snapshot=True)
            return session, await self.on_thread(session.run, self.releases.read_in_full)
        except Exception:
            self._drop(session)
            raise

    def _shelve(self, session: Session) -> None:
        if not session.usable:
            self._drop(session)
            return
        self._idle.append(session)
        if session.in_snapshot and not self._tidier:
            self._tidier = asyncio.create_task(self._tidy())

    async def _tidy(self) -> None:
        """A snapshot ends with its session's next statement, or else here, soon after its use."""
        while any(session.in_snapshot for session in self._idle):
            await asyncio.sleep(_LINGER_SECONDS)
            for session in list(self._idle):
                if session in self._idle and session.in_snapshot:
                    self._idle.remove(session)
                    with suppress(Exception):  # It wrote nothing, so nothing is lost with it.
                        await session.stamp(snapshot=False)
                    self._shelve(session)
        self._tidier = None

    def _free_place(self, heavy: bool) -> None:
        self._places.release()
        if heavy:
            self._heavy_places.release()

    def _drop(self, session: Session) -> None:
        self._open.discard(session)
        session.close()
