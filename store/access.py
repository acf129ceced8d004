"""Tokens, of which only digests are kept, and the rate at which clients start jobs."""

import datetime
import hashlib
import secrets

from sqlalchemy import Connection, delete, select, text
from sqlalchemy.dialects.postgresql import insert

from protlore.errors import ConflictError, NotFoundError
from protlore.store.tables import tokens

# A bucket that holds a minute's worth. One that has been left for a minute is full, so it can go.
_LEFT = "least(:rate, r.tokens + :rate * extract(epoch FROM now() - r.updated_at) / 60)"
_TAKE = text(f"""
    INSERT INTO rate_limits AS r VALUES (:client, :rate - 1, now())
    ON CONFLICT (client) DO UPDATE SET tokens = {_LEFT} - 1, updated_at = now()
    WHERE {_LEFT} >= 1 RETURNING true
""")
_FORGET = text("""
    DELETE FROM rate_limits WHERE client IN (
        SELECT client FROM rate_limits WHERE updated_at < now() - interval '1 minute'
        FOR UPDATE SKIP LOCKED)
""")


def digest_of(token: bytes) -> bytes:
    return hashlib.sha256(token).digest()


def add_token(connection: Connection, name: str) -> str:
    token = secrets.token_hex(32)
    statement = insert(tokens).values(name=name, digest=digest_of(token.encode()))
    if not connection.scalar(statement.on_conflict_do_nothing().returning(tokens.c.name)):
        raise ConflictError(f"There is a token {name!r}. Remove it, or choose another name.")
    return token


def remove_token(connection: Connection, name: str) -> None:
    if not connection.execute(delete(tokens).where(tokens.c.name == name)).rowcount:
        raise NotFoundError(f"There is no token {name!r}. `protlore token list` shows them.")


def list_tokens(connection: Connection) -> list[tuple[str, datetime.datetime]]:
    rows = connection.execute(select(tokens.c.name, tokens.c.created_at).order_by(tokens.c.name))
    return [(name, created_at) for name, created_at in rows]


def token_digests(connection: Connection) -> frozenset[bytes]:
    return frozenset(connection.scalars(select(tokens.c.digest)))


def take_turn(connection: Connection, client: str, per_minute: int) -> bool:
    """Whether the client is within its rate. If so, this counts."""
    allowed = bool(connection.scalar(_TAKE, {"client": client, "rate": per_minute}))
    connection.execute(_FORGET)
    return allowed
