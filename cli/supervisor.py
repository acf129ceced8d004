"""Keeps one worker running beside the server, as a child process."""

import logging
import subprocess
import sys
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager

log = logging.getLogger(__name__)

_GRACE_SECONDS = 10
_LONGEST_PAUSE_SECONDS = 60


@contextmanager
def supervised_worker() -> Iterator[None]:
    stop = threading.Event()
    thread = threading.Thread(target=_supervise, args=[stop], name="supervisor")
    thread.start()
    try:
        yield
    finally:
        stop.set()
        thread.join()


def _supervise(stop: threading.Event) -> None:
    # -P keeps the current folder off the import path. The worker ends when its input closes,
    # which also happens if this process is killed.
    command = [sys.executable, "-P", "-m", "protlore.cli", "worker", "--until-eof"]
    pause = 1
    while not stop.is_set():
        began = time.monotonic()
        with subprocess.Popen(command, stdin=subprocess.PIPE, start_new_session=True) as worker:
            while worker.poll() is None and not stop.wait(0.2):
                pass
            try:
                worker.communicate(timeout=_GRACE_SECONDS)
            except subprocess.TimeoutExpired:
                worker.kill()
        if not stop.is_set():
            pause = 1 if time.monotonic() - began > _LONGEST_PAUSE_SECONDS else pause
            log.warning("The worker ended with status %s. Next in %d s.", worker.returncode, pause)
            stop.wait(pause)
            pause = min(2 * pause, _LONGEST_PAUSE_SECONDS)
