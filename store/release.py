"""The ontology and models that a snapshot of the store holds."""

import threading
from datetime import datetime
from typing import NamedTuple

from sqlalchemy import Connection, text

from protlore.manifest import Manifest
from protlore.ontology import Ontology
from protlore.store import models, ontology

_STATE = text("""
    SELECT (SELECT max(loaded_at) FROM sources WHERE kind = 'ontology'),
           ARRAY(SELECT id FROM models ORDER BY active DESC, created_at DESC)
""")


class Release(NamedTuple):
    ontology: Ontology
    models: list[Manifest]
    """The active one, then the others from newest to oldest."""


class ReleaseCache:
    """Keeps one graph per process, and follows a new release at the price of one statement."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._ontology: tuple[datetime | None, Ontology] = (None, Ontology([]))
        self._models: tuple[list[str], list[Manifest]] = ([], [])

    def read(self, connection: Connection) -> Release:
        loaded_at, model_ids = connection.execute(_STATE).one()
        with self._lock:
            if self._ontology[0] != loaded_at:
                self._ontology = loaded_at, ontology.read(connection)
            if self._models[0] != model_ids:
                self._models = model_ids, models.manifests(connection)
            return Release(self._ontology[1], self._models[1])
