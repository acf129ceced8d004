"""The training entry point: reads the store, trains, and activates the model."""

from collections.abc import Sequence

from sqlalchemy import Connection

from protlore.errors import ModelError
from protlore.manifest import Manifest
from protlore.model.device import prepare_device
from protlore.model.presets import TrainingSettings
from protlore.model.training import Labelled, build_reference, checkpoint_path, train_model
from protlore.progress import Progress, silent
from protlore.settings import Settings
from protlore.store import models, ontology, sources, training_data
from protlore.store.database import Database
from protlore.store.sources import Kind, Source


def train(
    database: Database,
    settings: Settings,
    training: TrainingSettings,
    source_names: Sequence[str] = (),
    progress: Progress = silent,
) -> Manifest:
    device = prepare_device(settings)
    with database.snapshot() as connection:
        graph = ontology.require(connection)
        chosen = _choose_sources(connection, source_names)
        proteins = _labelled_proteins(connection, chosen, training)
    reference = build_reference(proteins, graph, training)
    origin = {
        "starter": any(source.starter for source in chosen),
        "ontology": graph.release,
        "sources": {source.label: source.sha256 for source in chosen},
    }
    checkpoint = checkpoint_path(settings.home.expanduser() / "checkpoints", reference, training)
    manifest, parts = train_model(reference, training, origin, device, checkpoint, progress)
    with database.transaction() as connection:
        models.add(connection, manifest, parts.values())
    checkpoint.unlink(missing_ok=True)
    return manifest


def _choose_sources(connection: Connection, names: Sequence[str]) -> list[Source]:
    """Those named; else the user's own reference sources; else the starter's."""
    found = [sources.find(connection, name) for name in names]
    if not names:
        found = [source for source in sources.list_all(connection) if source.proteome is None]
    found = [source for source in found if source.kind != Kind.ONTOLOGY]
    return found if names else [source for source in found if not source.starter] or found


def _labelled_proteins(
    connection: Connection, chosen: list[Source], training: TrainingSettings
) -> list[Labelled]:
    found = training_data.labelled_proteins(connection, [s.id for s in chosen], training.evidence)
    used = (
        f"Sources used: {', '.join(source.label for source in chosen) or 'none'}. The starter is "
        "not mixed with other sources unless --source names them."
    )
    if not found:
        raise ModelError(
            f"No annotation has one of the evidence codes {', '.join(training.evidence)}. "
            f"Load annotations, or choose other codes with --evidence. {used}"
        )
    usable: list[Labelled] = [(p.accession, p.residues, p.term_ids) for p in found if p.residues]
    if len(usable) < len(found) / 20:
        raise ModelError(
            f"Only {len(usable):,} of the {len(found):,} annotated proteins have a sequence. Load "
            f"theirs, under the same ids, with `protlore ingest proteins --reference`. {used}"
        )
    return usable
