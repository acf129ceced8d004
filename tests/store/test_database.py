from concurrent.futures import ThreadPoolExecutor

import pytest
from alembic import command
from sqlalchemy import text

from protlore.errors import LimitError, StoreError
from protlore.settings import Settings
from protlore.store import migrations
from protlore.store.database import open_database


def test_the_migrations_give_the_tables_of_the_code(database):
    with database.transaction() as connection:
        command.check(migrations.alembic_config(connection))
        assert migrations.current_revision(connection) == migrations.known_revisions()[-1]


@pytest.mark.store("template0")
def test_programs_that_start_together_migrate_once(protlore):
    with ThreadPoolExecutor(3) as pool:
        runs = list(pool.map(lambda _: protlore("db", "upgrade"), range(3)))
    assert all(migrations.known_revisions()[-1] in run.stderr for run in runs)


def test_a_newer_schema_is_refused(database, settings):
    with database.transaction() as connection:
        connection.execute(text("UPDATE alembic_version SET version_num = '9999'"))
    with pytest.raises(StoreError, match="schema 9999"), open_database(settings):
        pass


def test_reset_spares_other_tables(database):
    with database.transaction() as connection:
        connection.execute(text("CREATE TABLE theirs AS SELECT 7"))
        migrations.reset(connection)
        assert connection.scalar(text("TABLE theirs")) == 7
        assert connection.scalar(text("SELECT count(*) FROM terms")) == 0


@pytest.mark.parametrize("url", ["postgresql+psycopg://u:secret@/d?host={}", "mysql://u:secret@{}"])
def test_a_bad_url_is_reported_without_its_password(url, tmp_path):
    settings = Settings(database_url=url.format(tmp_path))
    with pytest.raises(StoreError) as caught, open_database(settings):
        pass
    assert "secret" not in str(caught.value)


def test_a_slow_statement_is_stopped(database):
    database.limit_statements(0.05)
    with pytest.raises(LimitError), database.snapshot() as connection:
        connection.execute(text("SELECT pg_sleep(5)"))
