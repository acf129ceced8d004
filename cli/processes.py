"""Keeps further server processes running beside this one."""

import logging
import multiprocessing
import os
import signal
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from multiprocessing.process import BaseProcess

log = logging.getLogger(__name__)

_CHECK_SECONDS = 1
_GRACE_SECONDS = 10


@contextmanager
def siblings(count: int, serve: Callable[[], None]) -> Iterator[None]:
    """`serve` is pickled for each. One that ends is replaced, and none outlives this process."""
    stop = threading.Event()

    def start() -> BaseProcess:
        process = multiprocessing.get_context("spawn").Process(target=_run, args=[serve])
        process.start()
        return process

    def supervise() -> None:
        while not stop.wait(_CHECK_SECONDS):
            for place, process in enumerate(processes):
                if not process.is_alive():
                    log.warning("A server process ended with status %s.", process.exitcode)
                    processes[place] = start()

    processes = [start() for _ in range(count)]
    supervisor = threading.Thread(target=supervise, name="siblings")
    supervisor.start()
    try:
        yield
    finally:
        stop.set()
        supervisor.join()
        for process in processes:
            process.terminate()
        for process in processes:
            process.join(_GRACE_SECONDS)
            process.kill()


def _run(serve: Callable[[], None]) -> None:
    def follow_parent() -> None:
        parent = multiprocessing.parent_process()
        assert parent
        parent.join()
        os.kill(os.getpid(), signal.SIGTERM)

    os.setsid()  # Ctrl-C is for the parent, which stops the others.
    threading.Thread(target=follow_parent, daemon=True).start()
    serve()
