import os
import signal
import stat
import subprocess
import sys
import time
from pathlib import Path

import psycopg
import pytest
from psycopg.conninfo import conninfo_to_dict

from protlore.errors import StoreError
from protlore.store.embedded import EmbeddedServer
from protlore.store.postgres_binaries import bundled_binaries

HOLD = """
import pathlib, sys
from protlore.store.embedded import EmbeddedServer
with EmbeddedServer(pathlib.Path(sys.argv[1])) as server:
    print(server.conninfo(), flush=True)
    sys.stdin.read()
"""


def run(server, statement):
    with psycopg.connect(server.conninfo()) as connection:
        cursor = connection.execute(statement)
        return cursor.fetchone()[0] if cursor.description else None


def is_running(home):
    return (home / "postgres/data/postmaster.pid").exists()


def test_it_is_private_and_works_under_a_closed_and_odd_path(tmp_path):
    tmp_path.chmod(0o700)
    home = tmp_path / ("it's a long name " * 8)
    with EmbeddedServer(home) as server:
        assert run(server, "SHOW listen_addresses") == ""
        sockets = Path(conninfo_to_dict(server.conninfo())["host"])
        modes = [stat.S_IMODE(p.stat().st_mode) for p in (tmp_path, home / "postgres", sockets)]
    assert modes == [0o700] * 3
    assert not sockets.exists()


def test_it_runs_until_its_last_user_leaves_and_a_killed_one_holds_nothing(tmp_path):
    command = [sys.executable, "-c", HOLD, tmp_path]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as other:
        with EmbeddedServer(tmp_path) as server:
            assert other.stdout.readline().decode().strip() == server.conninfo()
        assert is_running(tmp_path)
        other.kill()
    with EmbeddedServer(tmp_path) as server:
        assert run(server, "SELECT 1") == 1
    assert not is_running(tmp_path)


def test_it_comes_back_from_a_crash_with_its_data(tmp_path):
    with EmbeddedServer(tmp_path) as server:
        run(server, "CREATE TABLE kept AS SELECT 7")
        pid = int((tmp_path / "postgres/data/postmaster.pid").read_text().split()[0])
        os.kill(pid, signal.SIGKILL)
        deadline = time.monotonic() + 60
        while True:
            try:
                assert run(server, "TABLE kept") == 7
                break
            except psycopg.OperationalError:
                assert time.monotonic() < deadline
                time.sleep(0.1)


def test_an_interrupted_creation_is_done_again(tmp_path):
    (tmp_path / "postgres/data.new").mkdir(parents=True)
    (tmp_path / "postgres/data.new/PG_VERSION").write_text("15")
    with EmbeddedServer(tmp_path) as server:
        assert run(server, "SELECT 1") == 1


def test_bundled_binaries_work_and_the_data_s_version_picks_them_again(tmp_path):
    with EmbeddedServer(tmp_path, bundled_binaries()[0]) as server:
        version = run(server, "SHOW server_version_num")
    with EmbeddedServer(tmp_path) as server:
        assert run(server, "SHOW server_version_num")[:2] == version[:2]
    (tmp_path / "postgres/data/PG_VERSION").write_text("99\n")
    with EmbeddedServer(tmp_path) as server, pytest.raises(StoreError, match="PostgreSQL 99"):
        server.conninfo()
