"""Fills the prediction cache. Workers and commands both predict through it."""

from collections.abc import Collection
from dataclasses import replace
from typing import TYPE_CHECKING

from protlore.methods import Recipe, Target
from protlore.progress import Progress, silent
from protlore.settings import Settings
from protlore.store import models, predictions, targets
from protlore.store.database import Database

if TYPE_CHECKING:
    from protlore.model.predictor import Predictor


class Service:
    """Keeps the last model used in memory. torch is not imported until a sequence needs it."""

    def __init__(self, database: Database, settings: Settings) -> None:
        self._database = database
        self._settings = settings
        self._loaded: dict[str, Predictor] = {}

    def predictor(self, model_id: str) -> "Predictor":
        if model_id not in self._loaded:
            from protlore.model.device import prepare_device
            from protlore.model.predictor import Predictor

            device = prepare_device(self._settings)
            self._loaded.clear()
            with self._database.snapshot() as connection:
                manifest = models.find(connection, model_id)
                parts = models.read_parts(connection, manifest)
            self._loaded[model_id] = Predictor(manifest, parts, device)
        return self._loaded[model_id]

    def fill(self, wanted: Collection[Target], recipe: Recipe, progress: Progress = silent) -> int:
        """Predict the targets that have no prediction yet, and count them.

        Each batch commits alone, so an interrupted call loses one at most.
        """
        with self._database.snapshot() as connection:
            missing = predictions.missing(connection, wanted, recipe)
        if not missing:
            return 0
        progress("Predicting", 0, len(missing))
        predictor = self.predictor(recipe.model_id)
        for start in range(0, len(missing), predictor.batch_size):
            batch = missing[start : start + predictor.batch_size]
            with self._database.snapshot() as connection:
                queries = targets.queries(connection, batch)
            made = dict(zip(batch, predictor.predict(queries, recipe), strict=True))
            with self._database.transaction() as connection:
                if recipe.motifs:
                    plain = {target: replace(own, motifs={}) for target, own in made.items()}
                    predictions.write(connection, recipe._replace(motifs=False), plain)
                predictions.write(connection, recipe, made)
            progress("Predicting", start + len(batch), len(missing))
        return len(missing)
