"""What the store holds, in numbers."""

from sqlalchemy import Connection, text

_COUNTS = text("""
    SELECT (SELECT count(*) FROM terms WHERE NOT obsolete) AS terms,
           (SELECT count(*) FROM terms WHERE obsolete) AS obsolete_terms,
           (SELECT count(*) FROM proteins WHERE proteome_id IS NULL) AS reference_proteins,
           (SELECT count(*) FROM proteins WHERE proteome_id IS NOT NULL) AS proteome_proteins,
           (SELECT count(*) FROM annotations) AS annotations,
           (SELECT count(*) FROM sequences) AS sequences,
           (SELECT count(*) FROM predictions) AS predictions,
           (SELECT count(*) FROM pgqueuer) AS queued
""")


def counts(connection: Connection) -> dict[str, int]:
    return dict(connection.execute(_COUNTS).one()._asdict())
