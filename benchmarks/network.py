"""The paper-size network against the literal padded fp32 conv1d, on the same sequences and weights.

Usage: python benchmarks/network.py DATA_FOLDER
"""

import argparse
import random
import time
from collections.abc import Sequence
from pathlib import Path

import numpy as np
import torch
from torch.nn import functional

from protlore.formats.fasta import read_fasta
from protlore.formats.text import open_blocks
from protlore.model.alphabet import CHANNELS, Codes, encode
from protlore.model.convolution import PADDED_LENGTH, Batch
from protlore.model.network import Network
from protlore.model.presets import PRESETS

PAPER_TERMS = 5220


@torch.inference_mode()
def literal(network: Network, sequences: Sequence[Codes]) -> torch.Tensor:
    codes = torch.from_numpy(Batch.of(sequences).codes[:, :PADDED_LENGTH]).long()
    one_hot = functional.one_hot(codes, CHANNELS).transpose(1, 2).float()
    features = [
        functional.conv1d(one_hot, weight.permute(2, 1, 0), bias).amax(dim=2)
        for weight, bias in zip(network.convolutions, network.bias, strict=True)
    ]
    scores: torch.Tensor = network.output(torch.cat(features, dim=1)).sigmoid()
    return scores


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="folder with proteomes/yeast_2022-08.fasta.gz")
    parser.add_argument("--sample", type=int, default=64, help="sequences for the literal network")
    parser.add_argument("--device", default="cpu")
    options = parser.parse_args()
    with open_blocks(options.data / "proteomes/yeast_2022-08.fasta.gz") as blocks:
        sequences = [encode(r.sequence.residues) for r in read_fasta(blocks) if r.sequence]
    sample = random.Random(0).sample(
        [s for s in sequences if len(s) <= PADDED_LENGTH], options.sample
    )
    torch.manual_seed(0)
    network = Network(PRESETS["paper"], PAPER_TERMS).eval()

    literal(network, sample[:2])
    start = time.perf_counter()
    expected = torch.cat([literal(network, sample[n : n + 16]) for n in range(0, len(sample), 16)])
    literal_rate = len(sample) / (time.perf_counter() - start)

    network.to(options.device)
    difference = np.abs(network.scores(sample) - expected.numpy()).max()
    start = time.perf_counter()
    network.scores(sequences)
    rate = len(sequences) / (time.perf_counter() - start)

    print(f"{torch.get_num_threads()} threads, {torch.backends.cpu.get_cpu_capability()}")
    print(f"literal conv1d: {literal_rate:8.2f} proteins/s ({len(sample)} sequences)")
    print(f"protlore:       {rate:8.2f} proteins/s ({len(sequences)} sequences)")
    print(f"ratio:          {rate / literal_rate:8.1f}")
    print(f"largest difference in a score: {difference:.5f}")


if __name__ == "__main__":
    main()
