"""Breaks loads of ten times human GOA: by kill -9, by a full disk, and by a second load.

A reader asks all the while, and must see the old release or the new. The full disk is a tmpfs,
which needs root.
"""

import json
import os
import random
import subprocess
import threading
import time
import urllib.request
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import psycopg

from harness import arguments, protlore, start_protlore
from ingest_data import HUMAN, enlarged, serving
from protlore.store.embedded import EmbeddedServer

_TIMES = 10
_SMALL_DISK = "700m"
_QUERY = """{
  proteins(ids: ["P04637", "C0_P04637", "C9_P04637"]) { annotations { negated } }
  term(id: "GO:0016301") { proteins(first: 0) { totalCount } }
}"""
_STATE = """
    SELECT (SELECT array_agg(sha256 ORDER BY id) FROM sources),
        (SELECT (count(*), sum(line * term_id))::text FROM annotations),
        (SELECT count(*) FROM proteins), (SELECT count(*) FROM protein_records),
        (SELECT count(*) FROM gene_products), (SELECT count(*) FROM postings),
        (SELECT array_agg(tablename ORDER BY tablename) FROM pg_tables)
"""


def state(home: Path) -> tuple[tuple[object, ...], float]:
    """What the store holds once no load runs, and its size in MB."""
    with EmbeddedServer(home) as server, psycopg.connect(server.conninfo()) as connection:
        while connection.execute("SELECT FROM pg_locks WHERE locktype = 'advisory'").fetchall():
            time.sleep(0.1)
        ((size,),) = connection.execute("SELECT pg_database_size(current_database())").fetchall()
        return connection.execute(_STATE).fetchall()[0], size / 2**20


def answer(url: str) -> str:
    body, headers = json.dumps({"query": _QUERY}).encode(), {"Content-Type": "application/json"}
    with urllib.request.urlopen(urllib.request.Request(url, body, headers)) as reply:
        return str(json.load(reply))


@contextmanager
def reading(url: str) -> Iterator[Counter[str]]:
    seen, stop = Counter[str](), threading.Event()

    def ask() -> None:
        while not stop.wait(0.1):
            try:
                seen[answer(url)] += 1
            except OSError as error:
                seen[str(error)] += 1

    thread = threading.Thread(target=ask)
    thread.start()
    try:
        yield seen
    finally:
        stop.set()
        thread.join()


def kills(data: Path, work: Path, count: int) -> None:
    home = work / "fault-store"
    old, new = (
        ("ingest", "annotations", path, "--source", "goa", "--replace")
        for path in (data / HUMAN, enlarged(data, work, _TIMES))
    )
    with serving(data, home) as url:
        protlore(home, *old)
        before = answer(url)
        with reading(url) as seen:
            seconds = protlore(home, *new).seconds
            after, whole = answer(url), state(home)[0]
            protlore(home, *old)
            (expected, size), moments, done = state(home), random.Random(0), 0
            while done < count:
                began, moment = time.monotonic(), moments.uniform(0, seconds)
                with start_protlore(home, *new) as load:
                    with suppress(subprocess.TimeoutExpired):
                        load.wait(moment)
                    load.kill()
                found, now = state(home)
                if found == expected:
                    done += 1
                    print(f"Killed at {moment:.1f} s: whole, {now - size:+.0f} MB", flush=True)
                else:
                    assert found[:-1] == whole[:-1], found
                    print(f"It had committed by {moment:.1f} s, and is whole.", flush=True)
                    seconds = 0.95 * min(moment, time.monotonic() - began)
                    protlore(home, *old)
                    expected = state(home)[0]
            with start_protlore(home, *new) as first, start_protlore(home, *new) as second:
                pass
        assert first.returncode == second.returncode == 0
        assert state(home)[0][:-1] == whole[:-1]
        print("Two at once both passed, and left one copy.")
        assert before != after
        assert set(seen) == {before, after}, [reply[:200] for reply in seen]
        print(f"Of {seen.total():,} replies, {seen[before]:,} were old and the others new.")


def full_disk(data: Path, work: Path) -> None:
    (home := work / "small-disk").mkdir(exist_ok=True)
    new = "ingest", "annotations", enlarged(data, work, _TIMES), "--source", "goa", "--replace"
    subprocess.run(["mount", "-t", "tmpfs", "-o", f"size={_SMALL_DISK}", "tmpfs", home], check=True)
    try:
        with serving(data, home) as url:
            protlore(home, "ingest", "annotations", data / HUMAN, "--source", "goa")
            before, (expected, size) = answer(url), state(home)
            with start_protlore(home, *new) as load:
                pass
            found, now = state(home)
            assert (load.returncode, found, answer(url)) == (1, expected, before)
            subprocess.run(["mount", "-o", "remount,size=4g", home], check=True)
            protlore(home, *new)
            assert answer(url) != before
        print(
            f"A full disk left the store whole, {now - size:+.0f} MB. With room, the load passed."
        )
    finally:
        subprocess.run(["umount", home], check=True)


if __name__ == "__main__":
    data, work, more = arguments(__doc__, "the number of kills, by default 20")
    if count := int(more[0]) if more else 20:
        kills(data, work, count)
    if os.geteuid() == 0:
        full_disk(data, work)
