"""Predicts the features that the store's annotated proteins lack, once for each sequence."""

import hashlib
from collections.abc import Callable, Sequence

from protlore.features import Feature
from protlore.progress import Progress, silent
from protlore.settings import Settings
from protlore.store import scans, sequences, sources, training_data
from protlore.store.database import Database
from protlore.store.sources import Kind, Source

Scan = Callable[[Sequence[str]], list[list[Feature]]]

_BATCH = 1000


def predict_features(
    database: Database,
    settings: Settings,
    chosen: Sequence[Source],
    *,
    dark: bool,
    progress: Progress = silent,
) -> None:
    """Domains where none is loaded, if the sources include HMMs; then the dark features.

    Each batch commits alone, so a run that was killed goes on where it stopped.
    """
    import torch

    from protlore.model.inga.hmm_library import HmmLibrary
    from protlore.model.inga.residue_network import WEIGHTS, ResidueNetwork

    torch.set_num_threads(settings.threads)

    def fill(scanner: scans.Scanner, version: str, make: Callable[[], Scan], step: str) -> None:
        with database.snapshot() as connection:
            ids = training_data.unscanned(connection, chosen, scanner, version)
        if not ids:
            return
        scan = make()
        for start in range(0, len(ids), _BATCH):
            progress(step, start, len(ids))
            with database.snapshot() as connection:
                batch = sequences.residues(connection, ids[start : start + _BATCH])
            found = dict(zip(batch, scan(list(batch.values())), strict=True))
            with database.transaction() as connection:
                scans.write_predicted(connection, scanner, version, found)

    def library(source: Source) -> Scan:
        with database.snapshot() as connection:
            return HmmLibrary(sources.attachment(connection, source.id)).features

    if hmms := next((source for source in chosen if source.kind == Kind.HMMS), None):
        fill("hmms", hmms.sha256, lambda: library(hmms), "Scanning with the HMMs")
    if dark:
        weights = WEIGHTS.read_bytes()
        version, step = hashlib.sha256(weights).hexdigest(), "Predicting dark features"
        fill("dark", version, lambda: ResidueNetwork.from_bytes(weights).features, step)
