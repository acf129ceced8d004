"""Connections to the store, and the one place where driver errors become Protlore's."""

import re
from collections.abc import Callable, Iterable, Iterator
from contextlib import AbstractContextManager, ExitStack, closing, contextmanager, nullcontext
from typing import Any, cast

import psycopg
import sqlalchemy
from sqlalchemy import Connection

from protlore.errors import InputError, LimitError, StoreError
from protlore.settings import Settings
from protlore.store.embedded import EmbeddedServer
from protlore.store.migrations import upgrade
from protlore.store.postgres_binaries import OLDEST_VERSION

_KEEPALIVES = {"keepalives_idle": 10, "keepalives_interval": 3, "keepalives_count": 3}
"""For both ends, or a host that vanishes would keep its locks, or its clients, for hours."""


class Database:
    """A pool of connections. `conninfo` is asked again for each new one."""

    def __init__(self, conninfo: Callable[[], str]) -> None:
        self.conninfo = conninfo
        self._statement_seconds: float | None = None
        self._engine = sqlalchemy.create_engine(
            "postgresql+psycopg://",
            creator=lambda: self.connect(),
            pool_size=10,
            max_overflow=30,
            pool_pre_ping=True,
            pool_use_lifo=True,
            hide_parameters=True,
        )

    def connect(
        self, kind: type[psycopg.Connection[Any]] = psycopg.Connection
    ) -> psycopg.Connection[Any]:
        """A driver connection outside the pool."""
        conninfo = self.conninfo()
        try:
            given = psycopg.conninfo.conninfo_to_dict(conninfo)
        except psycopg.ProgrammingError:
            # The driver's message would quote the URL, password included.
            raise StoreError(
                "PROTLORE_DATABASE_URL must look like postgresql://user:password@host/database."
            ) from None
        defaults = {"connect_timeout": 10, "application_name": "protlore"} | _KEEPALIVES
        parameters: dict[str, Any] = {**defaults, **given, "client_encoding": "utf8"}
        connection = kind.connect(**parameters)
        if connection.info.server_version < OLDEST_VERSION * 10_000:
            connection.close()
            raise StoreError(f"Protlore needs PostgreSQL {OLDEST_VERSION} or newer.")
        # No statement here runs long enough to repay its compilation.
        connection.execute("SET jit = off")
        connection.execute(";".join(f"SET tcp_{name} = {n}" for name, n in _KEEPALIVES.items()))
        # A plan kept from when a table was empty would scan it once it has grown.
        connection.execute("SET plan_cache_mode = force_custom_plan")
        if self._statement_seconds:
            connection.execute(f"SET statement_timeout = {int(self._statement_seconds * 1000)}")
        connection.commit()
        return connection

    def unpooled(self, kind: type[psycopg.Connection[Any]]) -> Connection:
        """A connection to keep, which begins no transaction by itself."""
        return sqlalchemy.create_engine(
            "postgresql+psycopg://",
            creator=lambda: self.connect(kind),
            poolclass=sqlalchemy.NullPool,
            isolation_level="AUTOCOMMIT",
            hide_parameters=True,
        ).connect()

    def limit_statements(self, seconds: float) -> None:
        """From now on, a statement that runs longer fails with a LimitError."""
        self._statement_seconds = seconds
        self._engine.dispose()

    @contextmanager
    def transaction(self) -> Iterator[Connection]:
        """Commits if the block ends normally."""
        with translated_errors(), self._engine.begin() as connection:
            yield connection

    @contextmanager
    def snapshot(self) -> Iterator[Connection]:
        """Read-only. All its statements see the store as it was at the first."""
        with translated_errors(), self._engine.connect() as connection:
            connection.execution_options(
                isolation_level="REPEATABLE READ", postgresql_readonly=True
            )
            with connection.begin():
                yield connection

    def close(self) -> None:
        self._engine.dispose()


@contextmanager
def open_database(settings: Settings) -> Iterator[Database]:
    """The server that the settings name, or else the embedded one, with its schema up to date."""
    with ExitStack() as stack:
        if settings.database_url:
            database = _at(settings.database_url)
        else:
            server = stack.enter_context(EmbeddedServer(settings.home, settings.postgres_bin))
            database = Database(server.conninfo)
        stack.callback(database.close)
        with database.transaction() as connection:
            upgrade(connection)
        yield database


def open_replica(settings: Settings) -> AbstractContextManager[Database | None]:
    """The read-only copy that the settings name, if any."""
    return closing(_at(settings.replica_url)) if settings.replica_url else nullcontext()


def _at(given: str) -> Database:
    url = re.sub(r"^postgres(ql)?\+\w+://", "postgresql://", given.strip())
    return Database(lambda: url)


@contextmanager
def translated_errors() -> Iterator[None]:
    """Turn the failures that an operator can act on into StoreError, without any SQL text."""
    try:
        yield
    except UnicodeEncodeError as error:
        raise InputError("A text holds a character that is not valid Unicode.") from error
    except (sqlalchemy.exc.DBAPIError, psycopg.Error) as error:
        cause = error.orig if isinstance(error, sqlalchemy.exc.DBAPIError) else error
        if isinstance(cause, psycopg.DataError) and "NUL" in str(cause):
            raise InputError("A text holds a NUL character.") from error
        if isinstance(cause, psycopg.errors.QueryCanceled):
            raise LimitError("The database took too long. Ask for less at a time.") from error
        if isinstance(cause, psycopg.OperationalError | psycopg.errors.InsufficientPrivilege):
            reason = cause.diag.message_primary or str(cause).splitlines()[0]
            raise StoreError(f"The database is not available: {reason}") from error
        raise


def driver(connection: Connection) -> psycopg.Connection[Any]:
    """The psycopg connection underneath, in the same transaction."""
    return cast(psycopg.Connection[Any], connection.connection.driver_connection)


def int_array(numbers: Iterable[int]) -> str:
    """A parameter to cast to an array. psycopg would convert a list item by item."""
    return f"{{{','.join(map(str, numbers))}}}"
