"""The one function that predicts a batch."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import cache
from itertools import pairwise

import numpy as np
import torch
from safetensors import SafetensorError
from scipy.sparse import csr_array

from protlore.errors import ModelError
from protlore.manifest import Manifest
from protlore.methods import USING_HITS, Method, Recipe
from protlore.model.association import Association
from protlore.model.components import Analysis, Components
from protlore.model.embedding import Embedding, Head
from protlore.model.ensemble import Ensemble
from protlore.model.inga.architectures import Architectures
from protlore.model.inga.partners import Partners
from protlore.model.language import LanguageModel
from protlore.model.mixing import RULES, mixed
from protlore.model.motifs import MotifFinder
from protlore.model.network import Network
from protlore.model.presets import TrainingSettings
from protlore.model.reference import Reference
from protlore.model.search import Hits
from protlore.model.sparse import aligned, at_least
from protlore.parts import unpack_part
from protlore.prediction import LOWEST_SCORE, SCALE, Hit, Prediction, thousandths
from protlore.supplied import Query


class Predictor:
    """A model in memory. It needs no database."""

    def __init__(
        self, manifest: Manifest, parts: Mapping[str, bytes], device: torch.device
    ) -> None:
        self.manifest = manifest
        try:
            settings = TrainingSettings.model_validate(manifest.settings)
            self.reference = reference = Reference.from_bytes(parts["reference"])
            self.network = Network.from_bytes(parts["network"], settings).to(device)
            if len(reference.network_columns) != self.network.output.out_features:
                raise ValueError("the network and the reference have different terms")
            self.components = components = Components(
                reference, settings.search, self.network, precision=manifest.rank_precision
            )
            terms = len(reference.network_columns)
            components.association = Association.from_bytes(parts["association"], terms)
            if Method.ARCHITECTURE in manifest.calibration:
                components.architectures = Architectures.from_parts(parts, reference.vocabulary)
            if Method.INTERACTION in manifest.calibration:
                components.partners = Partners.from_bytes(parts["partners"], reference.vocabulary)
            if Method.EMBEDDING in manifest.calibration:
                head, weights = Head.from_bytes(parts["head"]).to(device), parts["language_model"]
                language = cache(lambda: LanguageModel(weights, device))
                components.embed = lambda sequences: language().embed(sequences)
                vectors = unpack_part(parts["vectors"])["vectors"]
                components.embedding = Embedding(head, vectors, reference)
            inputs = manifest.components[Method.ENSEMBLE]
            self._ensemble = Ensemble.from_bytes(parts["ensemble"], inputs)
        except (ValueError, LookupError, TypeError, RuntimeError, SafetensorError) as error:
            raise ModelError(f"Model {manifest.id} cannot be read: {error}") from error
        self.batch_size = components.homologues.engine.batch_size
        self._motifs = MotifFinder(self.network, reference)

    def predict(self, queries: Sequence[Query], recipe: Recipe) -> list[Prediction]:
        """One prediction per query, in order."""
        analysis = Analysis(self.components, queries, recipe.exclude_self)
        found = at_least(self.scores(analysis, recipe), LOWEST_SCORE - 0.5 / SCALE)
        scores, term_ids = (
            thousandths(found.data),
            self.reference.vocabulary.term_ids[found.indices],
        )
        parts = {
            own: thousandths(aligned(analysis.scores(own), found))
            for own in recipe.components
            if own is not recipe.method
        }
        predictions = [
            Prediction(
                term_ids=term_ids[start:end],
                scores=scores[start:end],
                components={own: values[start:end] for own, values in parts.items()},
                hits=self._named(analysis.hits[row]) if USING_HITS & {*recipe.components} else [],
                trained_on=self.reference.aspects_of(self.reference.rows_of(residues)),
                motifs=self._motifs.find(residues) if recipe.motifs and residues else {},
                proteins=_proteins(analysis, recipe, row),
            )
            for row, ((residues, _), (start, end)) in enumerate(
                zip(queries, pairwise(found.indptr), strict=True)
            )
        ]
        if Method.ARCHITECTURE in recipe.components:
            return self._with_architectures(predictions, analysis)
        return predictions

    def scores(self, analysis: Analysis, recipe: Recipe) -> csr_array:
        if recipe.method is Method.ENSEMBLE:
            return self._ensemble.scores(analysis, recipe.components)
        if recipe.method in RULES:
            weights = self.manifest.weights[recipe.method]
            return mixed(analysis, recipe.method, recipe.components, weights)
        return analysis.scores(recipe.method)

    def _named(self, hits: Hits) -> list[Hit]:
        return [
            Hit(
                self.reference.accessions[subject],
                round(bitscore, 1),
                float(f"{evalue:.3g}"),
                None if math.isnan(identity) else round(identity, 3),
            )
            for subject, bitscore, evalue, identity in zip(*(a.tolist() for a in hits), strict=True)
        ]

    def _with_architectures(
        self, predictions: list[Prediction], analysis: Analysis
    ) -> list[Prediction]:
        lookup, term_ids = analysis.architectures, self.reference.vocabulary.term_ids
        return [
            replace(
                prediction,
                features=list(scan.features) if scan else [],
                architecture=architecture and architecture.key,
                origins={
                    key: np.isin(prediction.term_ids, term_ids[columns], assume_unique=True)
                    for key, columns in origins.items()
                },
            )
            for prediction, scan, architecture, origins in zip(
                predictions, lookup.scans, lookup.architectures, lookup.origins(), strict=True
            )
        ]


def _proteins(analysis: Analysis, recipe: Recipe, row: int) -> dict[Method, list[str]]:
    found = {}
    if Method.INTERACTION in recipe.components:
        found[Method.INTERACTION] = analysis.partners.accessions(row)
    if Method.EMBEDDING in recipe.components:
        found[Method.EMBEDDING] = analysis.embedded[1][row]
    return found
