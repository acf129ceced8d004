"""From labelled proteins to a model's parts. It needs no database."""

import hashlib
import logging
from collections.abc import Collection, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import torch

from protlore.errors import ModelError
from protlore.manifest import Manifest
from protlore.methods import Method
from protlore.model.calibration import calibrate
from protlore.model.checkpoint import Checkpoint
from protlore.model.components import ENGINES, Components
from protlore.model.fitting import fit_network
from protlore.model.presets import TrainingSettings
from protlore.model.reference import Reference
from protlore.model.vocabulary import Vocabulary
from protlore.ontology import Ontology
from protlore.progress import Progress, silent

log = logging.getLogger(__name__)

Labelled = tuple[str, str, Collection[int]]
"""An accession, its residues, and the GO ids that it is annotated with."""


def build_reference(
    proteins: Sequence[Labelled], ontology: Ontology, settings: TrainingSettings
) -> Reference:
    live = {given: term.id for given, term in ontology.current.items() if not term.obsolete}
    usable = [(a, r, own) for a, r, ids in proteins if (own := {live[t] for t in ids if t in live})]
    annotations = [own for _, _, own in usable]
    vocabulary = Vocabulary.of(set().union(*annotations), ontology, settings.route)
    labels = vocabulary.propagated(annotations)
    counts = np.bincount(labels.indices, minlength=len(vocabulary.term_ids))
    columns = np.flatnonzero(counts >= settings.min_proteins).astype(np.int32)
    if not len(columns):
        raise ModelError(
            f"No term has {settings.min_proteins} or more of the {len(usable):,} labelled "
            "proteins. Load more annotations, or lower --min-proteins."
        )
    return Reference([p[0] for p in usable], [p[1] for p in usable], labels, vocabulary, columns)


def checkpoint_path(folder: Path, reference: Reference, settings: TrainingSettings) -> Path:
    """Named after the data and the settings, so that only the same run resumes from it."""
    digest = hashlib.sha256(reference.to_bytes() + settings.model_dump_json().encode())
    return folder / f"{digest.hexdigest()[:16]}.safetensors"


def train_model(
    reference: Reference,
    settings: TrainingSettings,
    origin: dict[str, Any],
    device: torch.device,
    checkpoint: Path | None = None,
    progress: Progress = silent,
) -> tuple[Manifest, dict[str, bytes]]:
    """`origin` holds the manifest's `starter`, `ontology` and `sources`."""
    engine = ENGINES[settings.search].describe()
    training, validation = _split(reference, settings)
    log.info(
        "Training on %s proteins and %s terms, on %s; %s more proteins validate.",
        f"{len(training.accessions):,}",
        f"{len(reference.network_columns):,}",
        device,
        f"{len(validation.accessions):,}",
    )
    network, losses = fit_network(
        training, validation, settings, device, Checkpoint(checkpoint), progress
    )
    log.info("Fitting alpha and the thresholds on the validation proteins.")
    alpha, calibration = calibrate(Components(network, training, settings.search), validation)
    parts = {"network": network.to_bytes(), "reference": reference.to_bytes()}
    manifest = Manifest(
        format=1,
        engine=engine,
        **origin,
        settings=settings.model_dump(mode="json"),
        proteins=len(reference.accessions),
        validation_losses=[round(loss, 6) for loss in losses],
        alpha=alpha,
        default_method=Method.DEEPGOPLUS,
        calibration=calibration,
        parts={name: hashlib.sha256(part).hexdigest() for name, part in parts.items()},
    )
    return manifest, parts


def _split(reference: Reference, settings: TrainingSettings) -> tuple[Reference, Reference]:
    """By sequence, so that a protein never validates its own copy."""
    distinct = sorted(set(reference.sequences))
    if len(distinct) < 2:
        raise ModelError("Training needs at least two different labelled sequences.")
    count = max(1, round(len(distinct) * settings.validation_share))
    chosen = np.random.default_rng(settings.seed).permutation(len(distinct))[:count]
    held_out = np.zeros(len(reference.sequences), bool)
    held_out[[row for n in chosen for row in reference.rows_of(distinct[n])]] = True
    return reference.subset(np.flatnonzero(~held_out)), reference.subset(np.flatnonzero(held_out))
