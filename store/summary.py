"""What the store holds, in numbers."""

from sqlalchemy import Connection, text

from protlore.store import models

_SUMMARY = text("""
    SELECT current_setting('server_version') AS postgresql,
           (SELECT max(release) FROM sources WHERE kind = 'ontology') AS ontology,
           (SELECT count(*) FROM terms WHERE NOT obsolete) AS live_terms,
           (SELECT count(*) FROM terms WHERE obsolete) AS obsolete_terms,
           (SELECT count(*) FROM sources) AS sources,
           (SELECT count(*) FROM proteins WHERE proteome_id IS NULL) AS reference_proteins,
           (SELECT count(*) FROM proteomes) AS proteomes,
           (SELECT count(*) FROM proteins WHERE proteome_id IS NOT NULL) AS proteome_proteins,
           (SELECT count(*) FROM annotations) AS annotations,
           (SELECT count(DISTINCT protein_id) FROM scans) AS proteins_with_domains,
           (SELECT count(*) FROM architectures) AS architectures,
           (SELECT count(*) FROM sequences) AS sequences,
           (SELECT count(*) FROM predictions) AS predictions,
           (SELECT count(*) FROM pgqueuer) AS queued_sequences,
           (SELECT count(*) FROM models) AS models
""")


def summarise(connection: Connection) -> dict[str, object]:
    active = next((manifest.label for manifest in models.manifests(connection)), None)
    return connection.execute(_SUMMARY).one()._asdict() | {"active_model": active}
