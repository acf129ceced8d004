"""Domains by HMMER, through pyhmmer, at each model's gathering threshold."""

import io
from collections.abc import Sequence

import pyhmmer
import torch
from pyhmmer.easel import Alphabet, TextSequence
from pyhmmer.plan7 import HMMFile, OptimizedProfileBlock

from protlore.features import Feature, library_of


class HmmLibrary:
    def __init__(self, data: bytes) -> None:
        """From what `read_hmms` gives."""
        self._alphabet: Alphabet = Alphabet.amino()
        with HMMFile(io.BytesIO(data)) as file:
            profiles = (hmm.to_profile().to_optimized() for hmm in file)
            self._profiles = OptimizedProfileBlock(self._alphabet, profiles)

    def features(self, sequences: Sequence[str]) -> list[list[Feature]]:
        queries = [TextSequence(sequence=own).digitize(self._alphabet) for own in sequences]
        results = pyhmmer.hmmscan(
            queries, self._profiles, cpus=torch.get_num_threads(), bit_cutoffs="gathering"
        )
        return [
            _without_overlaps(
                [
                    (d.score, hit.name, d.alignment.target_from, d.alignment.target_to)
                    for hit in hits.included
                    for d in hit.domains.included
                ]
            )
            for hits in results
        ]


def _without_overlaps(domains: list[tuple[float, str, int, int]]) -> list[Feature]:
    """Related families hit the same stretch, and InterProScan reports only the best of them."""
    kept: list[Feature] = []
    for bits, name, start, end in sorted(domains, reverse=True):
        if all(2 * (min(end, f.end) - max(start, f.start)) <= end - start for f in kept):
            kept.append(Feature(library_of(name), name, None, start, end, round(bits, 1), True))
    return kept
