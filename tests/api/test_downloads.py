import asyncio
import itertools
import threading
from contextlib import contextmanager

import pytest

from protlore.api import downloads
from protlore.api.downloads import AT_ONCE, CUT_SHORT, Download, File

BLOCK = b"x" * 2**16


class Exchange:
    """One request, as a server hands it to the application."""

    def __init__(self, chunks, *, stalls=False):
        self.chunks, self.stalls, self.sent = chunks, stalls, []
        self.begun, self.gone, self.freed = asyncio.Event(), asyncio.Event(), threading.Event()

    @contextmanager
    def file(self):
        try:
            yield File({}, self.chunks)
        finally:
            self.freed.set()

    async def receive(self):
        await self.gone.wait()
        return {"type": "http.disconnect"}

    async def send(self, message):
        self.sent.append(message)
        self.begun.set()
        if self.stalls and message.get("more_body"):
            await self.gone.wait()

    async def run(self):
        await Download(self.file())({"type": "http", "method": "GET"}, self.receive, self.send)

    @property
    def is_whole(self):
        assert self.freed.wait(10)
        return not self.sent[-1].get("more_body")


@pytest.fixture(autouse=True)
def slots(monkeypatch):
    monkeypatch.setattr(downloads, "_slots", threading.Semaphore(AT_ONCE))


def test_a_failure_midway_does_not_look_like_the_end():
    def chunks():
        yield BLOCK
        raise OSError

    whole, cut = Exchange(iter([BLOCK, b"", b"end"])), Exchange(chunks())
    for exchange in whole, cut:
        asyncio.run(exchange.run())
    assert (whole.is_whole, cut.is_whole) == (True, False)
    assert b"".join(message.get("body", b"") for message in whole.sent) == BLOCK + b"end"
    assert cut.sent[-1]["body"] == CUT_SHORT


def test_a_stalled_client_is_dropped(monkeypatch):
    monkeypatch.setattr(downloads, "STALL_SECONDS", 0.01)
    exchange = Exchange(itertools.repeat(BLOCK), stalls=True)
    asyncio.run(exchange.run())
    assert not exchange.is_whole


def test_only_a_few_run_at_once_and_a_client_that_leaves_makes_room():
    async def crowd():
        slow = [Exchange(itertools.repeat(BLOCK), stalls=True) for _ in range(AT_ONCE)]
        running = asyncio.gather(*(exchange.run() for exchange in slow))
        await asyncio.gather(*(exchange.begun.wait() for exchange in slow))
        refused = Exchange(iter([]))
        await refused.run()
        assert refused.sent[0]["status"] == 503
        for exchange in slow:
            exchange.gone.set()
        await running
        assert not any(exchange.is_whole for exchange in slow)

    asyncio.run(crowd())
    assert all(downloads._slots.acquire(timeout=10) for _ in range(AT_ONCE))
