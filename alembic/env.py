"""Runs migrations on the caller's connection, or on the store that the settings name."""

from alembic import context
from sqlalchemy import Connection

from protlore.settings import read_settings
from protlore.store.database import open_database
from protlore.store.tables import metadata


def is_ours(name: str | None, kind: str, parents: object) -> bool:
    return kind != "table" or not str(name).startswith(("pgqueuer", "annotations_"))


def migrate(connection: Connection) -> None:
    context.configure(connection=connection, target_metadata=metadata, include_name=is_ours)
    with context.begin_transaction():
        context.run_migrations()


if given := context.config.attributes.get("connection"):
    migrate(given)
else:
    with open_database(read_settings()) as database, database.transaction() as own:
        migrate(own)
