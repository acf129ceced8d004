import stat

import pytest
from psycopg.conninfo import make_conninfo
from sqlalchemy import text

from protlore.errors import ConflictError, InputError, StoreError
from protlore.store import annotation_tables, backup
from protlore.store.database import Database, open_database
from tests.world import gaf_row, load_annotations, member, write

pytestmark = pytest.mark.store("trained")


def contents(database):
    """Each table's own rows, as a digest."""
    with database.snapshot() as connection:
        names = "SELECT tablename FROM pg_tables WHERE schemaname = 'public'"
        digest = "SELECT md5(string_agg(md5(t::text), '' ORDER BY t::text)) FROM ONLY {} t"
        return {
            name: connection.scalar(text(digest.format(name)))
            for name in connection.scalars(text(names)).all()
        }


@pytest.fixture
def load_large(database, tmp_path, monkeypatch):
    monkeypatch.setattr(annotation_tables, "_FEWEST_ROWS", 2)

    def load(name):
        rows = "".join(gaf_row(f"Q{n:05d}", "GO:0016301", name=name) for n in range(300))
        load_annotations(database, write(tmp_path / f"{name}.gaf", rows))

    return load


@pytest.fixture
def saved(database, load_large, ask, tmp_path):
    load_large("first")
    job = ask(f'mutation {{ predict(fasta: "{member(0, 50)}") {{ id }} }}')["id"]
    with (tmp_path / "store.dump").open("wb") as file:
        backup.dump(database, file)
    return tmp_path / "store.dump", contents(database), job


def test_a_restore_undoes_what_came_after_the_backup(database, saved, load_large, ask, worker):
    path, before, job = saved
    load_large("second")
    children = [name for name in contents(database) if name.startswith("annotations_")]
    assert len(children) == 2
    with pytest.raises(ConflictError, match="--replace"):
        backup.restore(database, path, replace=False)
    backup.restore(database, path, replace=True)
    assert contents(database) == before
    assert ask('{ protein(id: "Q00007") { annotations { evidence } } }')["annotations"] == [
        {"evidence": "IDA"}
    ]
    assert worker.drain() == 1
    assert ask(f'{{ job(id: "{job}") {{ state }} }}') == {"state": "DONE"}
    load_large("third")


def test_a_backup_that_cannot_be_restored_changes_nothing(database, saved, load_large, tmp_path):
    path, *_ = saved
    with database.transaction() as connection:
        connection.execute(text("UPDATE alembic_version SET version_num = '9999'"))
    with (tmp_path / "newer.dump").open("wb") as file:
        backup.dump(database, file)
    load_large("second")
    before, whole = contents(database), path.read_bytes()
    for data, kind, cause in (
        (whole[:-2000], StoreError, "pg_restore failed"),
        ((tmp_path / "newer.dump").read_bytes(), StoreError, "newer Protlore"),
        (b">a\nMKV\n", InputError, "cannot be read as a file from"),
    ):
        path.write_bytes(data)
        with pytest.raises(kind, match=cause):
            backup.restore(database, path, replace=True)
    assert contents(database) == before


def test_the_commands_move_a_store_to_an_embedded_one(
    database, settings, protlore, environment, tmp_path
):
    protlore("db", "backup", "store.dump")
    assert stat.S_IMODE((tmp_path / "store.dump").stat().st_mode) == 0o600
    assert "exists" in protlore("db", "backup", "store.dump", status=1).stderr
    environment.update(PROTLORE_DATABASE_URL="", PROTLORE_HOME=str(tmp_path / "home"))
    embedded = settings.model_copy(update={"database_url": None, "home": tmp_path / "home"})
    with open_database(embedded) as other:
        protlore("db", "restore", "store.dump")
        assert contents(other) == contents(database)


def test_no_password_is_on_a_command_line(settings):
    database = Database(lambda: make_conninfo(settings.database_url, password="hunter2"))
    command, environment = backup.client_command(database, "pg_dump")
    database.close()
    assert "hunter2" not in " ".join(command)
    assert environment["PGPASSWORD"] == "hunter2"
