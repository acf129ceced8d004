"""Makes the residue network's weights, and reports its accuracy on held-out proteins.

docs/inga.md lists the files that it reads.
"""

import argparse
import csv
import zlib
from collections import defaultdict
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np
import safetensors.torch
import torch
from numpy.typing import NDArray
from torch import Tensor
from torch.nn.functional import binary_cross_entropy_with_logits
from xopen import xopen

from protlore.cli.console import progress
from protlore.features import DISORDER, HELIX, SIGNAL
from protlore.model.descent import Descent
from protlore.model.evaluation.inputs import read_sequences
from protlore.model.inga.residue_network import (
    LONGEST_SIGNAL,
    TRACKS,
    WEIGHTS,
    ResidueNetwork,
    batches,
    decode,
)
from protlore.report import Report

EPOCHS = 6
SIGNAL_WEIGHT = 4
UNIPROT_NAMES = {"SIGNAL": SIGNAL, "TRANSMEM": HELIX}

Regions = list[tuple[str, int, int]]


class Example(NamedTuple):
    residues: str
    known: tuple[str, ...]
    """The tracks that its source annotates."""
    marks: NDArray[np.bool_]


def marks_of(regions: Iterable[tuple[str, int, int]], length: int) -> NDArray[np.bool_]:
    marks = np.zeros((len(TRACKS), length), bool)
    for track, start, end in regions:
        if track in TRACKS:
            marks[TRACKS.index(track), start - 1 : end] = True
    return marks


def membrane_examples(path: Path, sequences: dict[str, str]) -> list[Example]:
    """A protein is left out if its chain does not end where the sequence does."""
    regions: dict[str, Regions] = defaultdict(list)
    with xopen(path) as file:
        for row in csv.DictReader(file):
            if row["start"] and row["end"] and not row["isoform_id"]:
                name = UNIPROT_NAMES.get(row["feature"], row["feature"])
                regions[row["protein_id"]].append(
                    (name, int(float(row["start"])), int(float(row["end"])))
                )
    return [
        Example(residues, (SIGNAL, HELIX), marks_of(own, len(residues)))
        for accession, own in regions.items()
        if (residues := sequences.get(accession)) and max(r[2] for r in own) == len(residues)
    ]


def disorder_examples(path: Path, human: dict[str, str]) -> list[Example]:
    """The file lists only proteins with disorder, so the other human proteins have none."""
    with xopen(path) as file:
        rows = {row[0]: row for row in csv.reader(file, delimiter="\t")}
    examples = []
    for accession, residues in human.items():
        row = rows.get(accession)
        if row is None or int(row[5]) == len(residues):
            spans = [span.split("..") for span in row[2].split(",")] if row else []
            regions = [(DISORDER, int(start), int(end)) for start, end in spans]
            examples.append(Example(residues, (DISORDER,), marks_of(regions, len(residues))))
    return examples


def fit(examples: Sequence[Example]) -> ResidueNetwork:
    torch.manual_seed(0)
    network = ResidueNetwork()
    groups = list(batches([example.residues for example in examples]))

    def loss(numbers: NDArray[np.int64]) -> Tensor:
        rows, codes = groups[numbers[0]]
        marks, weights = torch.zeros(2, len(rows), len(TRACKS), codes.shape[1])
        for line, row in enumerate(rows):
            residues, known, own = examples[row]
            marks[line, :, : len(residues)] = torch.from_numpy(own)
            weights[line, [TRACKS.index(track) for track in known], : len(residues)] = 1
        weights[:, TRACKS.index(SIGNAL), :LONGEST_SIGNAL] *= SIGNAL_WEIGHT
        return binary_cross_entropy_with_logits(network(codes), marks, weights)

    with progress() as show:
        Descent(
            network,
            len(groups),
            epochs=EPOCHS,
            batch_size=1,
            rate=3e-3,
            decay=0.1,
            step_name="Training",
            progress=show,
        ).run(loss)
    return network


def accuracy(
    examples: Sequence[Example],
    tracks: Sequence[NDArray[np.float32]],
    thresholds: Sequence[float],
    track: str,
) -> dict[str, tuple[int, float, float]]:
    """The number of true cases, precision and recall: of whole proteins, and of residues."""
    number, pairs = TRACKS.index(track), []
    for example, own in zip(examples, tracks, strict=True):
        if track in example.known:
            found = [(f.signature, f.start, f.end) for f in decode(own, thresholds)]
            pairs.append(np.array([example.marks[number], marks_of(found, own.shape[1])[number]]))
    cases = {"protein": np.array([p.any(axis=1) for p in pairs]).T, "residue": np.hstack(pairs)}
    return {
        unit: (int(true.sum()), float(true[said].sum() / max(said.sum(), 1)), said[true].mean())
        for unit, (true, said) in cases.items()
    }


def choose_thresholds(network: ResidueNetwork, examples: Sequence[Example]) -> None:
    """Track by track, the one with the best mean of F1 for proteins and for residues."""
    tracks = network.tracks([example.residues for example in examples])
    for number, track in enumerate(TRACKS):
        quality = {}
        for threshold in np.arange(0.2, 0.75, 0.05).tolist():
            network.thresholds[number] = threshold
            found = accuracy(examples, tracks, network.thresholds.tolist(), track)
            quality[threshold] = sum(p * r / max(p + r, 1e-9) for _, p, r in found.values())
        network.thresholds[number] = max(quality, key=quality.__getitem__)


parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("data", type=Path, help="has domains/, proteomes/ and starter/")
parser.add_argument("swissprot", type=Path, help="FASTA, for the proteins that those lack")
options = parser.parse_args()
domains = options.data / "domains"
sequences = read_sequences(options.swissprot, Report())
sequences |= read_sequences(options.data / "proteomes/yeast_2022-08.fasta.gz", Report())
human = read_sequences(options.data / "starter/human.fasta.xz", Report())
examples = disorder_examples(domains / "mobidb_lite_human.tsv.gz", human)
for path in sorted(domains.glob("uniprot_features_*.csv.gz")):
    examples += membrane_examples(path, sequences)

parts = defaultdict(list)
for example in examples:
    tenth = zlib.crc32(example.residues.encode()) % 10
    parts["test" if tenth < 2 else "validation" if tenth < 3 else "training"].append(example)
print({name: len(part) for name, part in parts.items()})
network = fit(parts["training"])
choose_thresholds(network, parts["validation"])
safetensors.torch.save_file(network.state_dict(), WEIGHTS)

tracks = network.tracks([example.residues for example in parts["test"]])
for track in TRACKS:
    found = accuracy(parts["test"], tracks, network.thresholds.tolist(), track)
    for unit, (count, precision, recall) in found.items():
        print(f"{track}, by {unit}: {count:,} true; precision {precision:.3f}, recall {recall:.3f}")
