"""From training data to a model's parts. It needs no database."""

import hashlib
import logging
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import torch
from numpy.typing import NDArray

from protlore.manifest import Manifest
from protlore.methods import Method
from protlore.model.association import fit_association
from protlore.model.calibration import calibrate, fit_weights
from protlore.model.checkpoint import Checkpoint
from protlore.model.components import Analysis, Components
from protlore.model.embedding import Embedding, fit_head
from protlore.model.embedding_cache import cached_vectors
from protlore.model.ensemble import INPUTS, fit_ensemble
from protlore.model.fitting import fit_network
from protlore.model.homologues import ENGINES
from protlore.model.inga.fitting import Tables, as_query, build_partners, count_precision
from protlore.model.inga.residue_network import WEIGHTS
from protlore.model.language import LanguageModel
from protlore.model.mixing import mixed
from protlore.model.network import Network
from protlore.model.presets import TrainingSettings
from protlore.model.reference import Reference
from protlore.model.refit import KeptNetwork
from protlore.model.search import Hits
from protlore.model.training_set import TrainingData, build_reference, fingerprints, held_out
from protlore.parts import pack_part
from protlore.progress import Progress, silent
from protlore.supplied import Query

log = logging.getLogger(__name__)

_ALWAYS = (
    *(Method.CNN, Method.HOMOLOGY, Method.DIAMOND_SCORE, Method.DIAMOND_BLAST),
    *(Method.HIT_RANK, Method.NAIVE),
)
_MIXES = {
    Method.ENSEMBLE: INPUTS,
    Method.DEEPGOPLUS: (Method.DIAMOND_SCORE, Method.CNN),
    Method.INGA: (Method.HIT_RANK, Method.ARCHITECTURE, Method.INTERACTION),
}
_MOST_VALIDATING = 10_000


class Trained(NamedTuple):
    manifest: Manifest
    parts: dict[str, bytes]
    checkpoint: Path | None
    """To delete once the model is safe."""


@dataclass
class Training:
    """One run. `folder` keeps its checkpoint and the embeddings. `kept` spares it the network."""

    data: TrainingData
    settings: TrainingSettings
    device: torch.device
    folder: Path | None = None
    kept: KeptNetwork | None = None
    progress: Progress = silent

    def __post_init__(self) -> None:
        kept = self.kept
        self._engine = ENGINES[self.settings.search].describe()
        self._reference = build_reference(self.data, self.settings, kept and kept.term_ids)
        self._is_held_out = held_out(self._reference, self.settings, kept.learnt if kept else ())
        self._rows = np.flatnonzero(~self._is_held_out)
        self._components = Components(self._reference.subset(self._rows), self.settings.search)
        self._parts = {"reference": self._reference.to_bytes()}
        self._left_out: dict[Method, str] = {}

    def run(self) -> Trained:
        """Components learn without the validation proteins, which then fit all that combines them.

        Hits, neighbours and tables take in the validation proteins afterwards.
        """
        checkpoint = self._checkpoint()
        self._add_embedding()
        losses = self._add_network(checkpoint)
        order = np.random.default_rng(self.settings.seed).permutation(len(self._rows))
        self._add_inga(order, self._add_association(order[: self.settings.searched]))
        fitted = self._combine()
        manifest = Manifest(
            format=1,
            engine=self._engine,
            ontology=self.data.ontology.release,
            **self.data.origin,
            settings=self.settings.model_dump(mode="json"),
            proteins=len(self._reference.accessions),
            validation_losses=[round(loss, 6) for loss in losses],
            rank_precision=self._components.precision,
            left_out=self._left_out,
            default_method=Method.ENSEMBLE,
            **fitted,
            parts={name: hashlib.sha256(part).hexdigest() for name, part in self._parts.items()},
        )
        return Trained(manifest, self._parts, checkpoint)

    def _checkpoint(self) -> Path | None:
        """Named after the data and the settings, so that only the same run resumes from it."""
        digest = hashlib.sha256(self._parts["reference"] + self.settings.model_dump_json().encode())
        return (
            self.folder and self.folder / "checkpoints" / f"{digest.hexdigest()[:16]}.safetensors"
        )

    def _add_network(self, checkpoint: Path | None) -> list[float]:
        training = self._components.reference
        network: Network
        if self.kept:
            network, losses, learnt = self.kept.network, self.kept.losses, self.kept.learnt
        else:
            log.info(
                "Training on %s proteins and %s terms, on %s; %s more proteins validate.",
                f"{len(training.accessions):,}",
                f"{len(training.network_columns):,}",
                self.device,
                f"{self._is_held_out.sum():,}",
            )
            validation = self._reference.subset(np.flatnonzero(self._is_held_out))
            network, losses = fit_network(
                training,
                validation,
                self.settings,
                self.device,
                Checkpoint(checkpoint),
                self.progress,
            )
            learnt = fingerprints(training.sequences)
        self._components.network = network.to(self.device)
        self._parts |= {"network": network.to_bytes(), "learnt": pack_part({"learnt": learnt})}
        return losses

    def _add_embedding(self) -> None:
        if self.data.language_model is None:
            self._left_out[Method.EMBEDDING] = "`--preset best` or `--embedding` adds it"
            return
        language, sequences = (
            LanguageModel(self.data.language_model, self.device),
            self._reference.sequences,
        )
        folder = self.folder and self.folder / "embeddings"
        vectors = cached_vectors(language, sequences, folder, self.progress)
        components, own = self._components, vectors[self._rows]
        head = fit_head(own, components.reference, self.settings.seed, self.device, self.progress)
        components.embedding = Embedding(head, own, components.reference)
        components.embed = lambda given: vectors[[self._reference.rows_of(s)[0] for s in given]]
        self._parts |= {
            "language_model": self.data.language_model,
            "head": head.to_bytes(),
            "vectors": pack_part({"vectors": vectors}),
        }

    def _add_association(self, rows: NDArray[np.int64]) -> list[Hits]:
        """Returns these training proteins' hits among the others."""
        components, hits = self._components, list[Hits]()
        queries, size = components.reference.subset(rows), components.homologues.engine.batch_size
        for start in range(0, len(rows), size):
            self.progress("Searching the training proteins against each other", start, len(rows))
            batch = [Query(residues) for residues in queries.sequences[start : start + size]]
            hits += Analysis(components, batch, exclude_self=True).hits
        components.association = fit_association(
            hits, queries, components.reference, self.settings.seed, self.progress
        )
        self._parts["association"] = components.association.to_bytes()
        return hits

    def _add_inga(self, order: NDArray[np.int64], hits: list[Hits]) -> None:
        data, components, vocabulary = self.data, self._components, self._reference.vocabulary
        tables = Tables(data, vocabulary) if data.scans else None
        components.partners = build_partners(data, vocabulary, self.settings.search)
        proteins = [data.proteins[row] for row in self._rows.tolist()]
        counter = count_precision(components, proteins, data, tables, order, hits, self.progress)
        components.precision = counter.precision()
        if tables and counter.has_seen(Method.ARCHITECTURE):
            validating = [data.proteins[row] for row in np.flatnonzero(self._is_held_out).tolist()]
            components.architectures = tables.without(validating)
            whole = tables.whole(self.progress)
            self._parts |= whole.to_parts() | ({"hmms": data.hmms} if data.hmms else {})
            if self.settings.dark and whole.table.lexicon.dark:
                self._parts["residue_network"] = WEIGHTS.read_bytes()
        else:
            self._left_out[Method.ARCHITECTURE] = (
                "no labelled protein has an architecture with an enriched term"
                if tables
                else "no labelled protein has domains (see `ingest domains` and `ingest hmms`)"
            )
        if components.partners and counter.has_seen(Method.INTERACTION):
            self._parts["partners"] = components.partners.to_bytes()
        else:
            self._left_out[Method.INTERACTION] = (
                "no labelled protein has an annotated partner"
                if data.interactions
                else "there are no interactions (see `ingest interactions`)"
            )

    def _validation(self) -> tuple[Analysis, Reference]:
        rows = np.flatnonzero(self._is_held_out)
        rows = rows[:: 1 + (len(rows) - 1) // _MOST_VALIDATING]
        proteins = [self.data.proteins[row] for row in rows.tolist()]
        queries = [as_query(protein, self.data.scans.get(protein.id)) for protein in proteins]
        return Analysis(self._components, queries), self._reference.subset(rows)

    def _combine(self) -> Mapping[str, Any]:
        log.info("Fitting the weights, the ensemble and the thresholds on validation proteins.")
        analysis, validation = self._validation()
        optional = Method.ARCHITECTURE, Method.INTERACTION, Method.EMBEDDING
        present = [*(own for own in optional if own not in self._left_out), *_ALWAYS]
        mixes = {mix: tuple(c for c in own if c in present) for mix, own in _MIXES.items()}
        ensemble, scores = fit_ensemble(
            analysis, mixes[Method.ENSEMBLE], validation, self.settings.seed, self.progress
        )
        self._parts["ensemble"] = ensemble.to_bytes()
        calibration, weights = {Method.ENSEMBLE: calibrate(scores, validation)}, {}
        for mix in Method.DEEPGOPLUS, Method.INGA:
            weights[mix] = fit_weights(analysis, mix, mixes[mix], validation)
            calibration[mix] = calibrate(mixed(analysis, mix, mixes[mix], weights[mix]), validation)
        calibration |= {own: calibrate(analysis.scores(own), validation) for own in present}
        return {"components": mixes, "weights": weights, "calibration": calibration}
