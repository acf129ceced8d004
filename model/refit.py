"""An earlier model's network, for a training run that keeps it."""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from torch import nn

from protlore.manifest import Manifest
from protlore.model.network import Network
from protlore.model.presets import TrainingSettings
from protlore.ontology import Ontology
from protlore.parts import unpack_part

KEPT_PARTS = "network", "learnt", "reference"


class KeptNetwork(NamedTuple):
    network: Network
    term_ids: list[int]
    learnt: NDArray[np.int64]
    """The fingerprints of the sequences that it was trained on."""
    losses: list[float]

    @classmethod
    def of(
        cls, manifest: Manifest, parts: Mapping[str, bytes], ontology: Ontology
    ) -> "KeptNetwork":
        """A merged or replaced term's output goes to its successor, unless that has its own."""
        shape = TrainingSettings.model_validate(manifest.settings)
        network, reference = (
            Network.from_bytes(parts["network"], shape),
            unpack_part(parts["reference"]),
        )
        outputs: dict[int, int] = {}
        for output, given in enumerate(
            reference["term_ids"][reference["network_columns"]].tolist()
        ):
            term = ontology.successor(given)
            if term and (term.id == given or term.id not in outputs):
                outputs[term.id] = output
        kept, layer = [outputs[term_id] for term_id in sorted(outputs)], network.output
        layer.weight, layer.bias = (nn.Parameter(own[kept]) for own in (layer.weight, layer.bias))
        layer.out_features = len(kept)
        learnt = unpack_part(parts["learnt"])["learnt"]
        return cls(network, sorted(outputs), learnt, manifest.validation_losses)
