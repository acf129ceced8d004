"""The whole GPU check, with no database: training, agreement with the CPU, and speed.

It trains the paper preset on CAFA3 on PROTLORE_DEVICE, and fails if a check does.
"""

import logging
import sys

import numpy as np
import torch

from harness import YEAST, cafa3_ontology, folders, sequences_in, timed
from protlore.methods import Method
from protlore.model.device import prepare_device
from protlore.model.evaluation.inputs import read_labels, read_sequences
from protlore.model.predictor import Predictor
from protlore.model.presets import PRESETS
from protlore.model.training import build_reference, train_model
from protlore.report import Report
from protlore.settings import read_settings

TARGET_RATE = 15_000

data, _ = folders(__doc__)
logging.basicConfig(level=logging.INFO, format="%(message)s")
settings = read_settings()
device = prepare_device(settings)
if device.type == "cpu" and settings.device == "auto":
    sys.exit("There is no CUDA device here.")

training = PRESETS["paper"].changed(relations="all")
ontology = cafa3_ontology(data)
labels = read_labels(data / "cafa3/train_annotations.tsv.gz", ontology, Report(), training.evidence)
residues = read_sequences(data / "cafa3/train.fasta.gz", Report())
proteins = [
    (name, residues[name], labels[name]) for name in sorted(labels.keys() & residues.keys())
]
reference = build_reference(proteins, ontology, training)
origin: dict[str, object] = {"starter": False, "ontology": ontology.release, "sources": {}}
(manifest, parts), seconds = timed(lambda: train_model(reference, training, origin, device))

network, on_cpu = (
    Predictor(manifest, parts, d).components.network for d in (device, torch.device("cpu"))
)
yeast = sequences_in(data / YEAST)
difference = np.abs(network.scores(yeast)[:1000] - on_cpu.scores(yeast[:1000])).max()
rate = len(yeast) / timed(lambda: network.scores(yeast))[1]
cnn, naive = (manifest.calibration[method].values() for method in (Method.CNN, Method.NAIVE))
checks = {
    f"the network beats naive after {seconds:.0f} s of training": all(
        (own.fmax or 0) > (baseline.fmax or 0) for own, baseline in zip(cnn, naive, strict=True)
    ),
    f"scores are within 0.01 of the CPU's: {difference:.4f}": difference <= 0.01,
    f"{rate:,.0f} proteins/s, of {TARGET_RATE:,} on an H100": rate >= TARGET_RATE,
}
print(torch.cuda.get_device_name(device) if device.type == "cuda" else "cpu")
for check, passed in checks.items():
    print("pass" if passed else "FAIL", check)
sys.exit(not all(checks.values()))
