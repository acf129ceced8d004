"""Fills in the analyses that a sequence has not been through."""

from collections.abc import Sequence
from functools import cached_property

from protlore.features import Scan
from protlore.model.inga.hmm_library import HmmLibrary
from protlore.model.inga.residue_network import ResidueNetwork


class Scanner:
    def __init__(self, hmms: bytes | None = None, residue_network: bytes | None = None) -> None:
        self._hmms = hmms
        self._network = ResidueNetwork.from_bytes(residue_network) if residue_network else None

    def complete(self, sequences: Sequence[str], scans: Sequence[Scan | None]) -> list[Scan | None]:
        """Domains for the sequences without a scan, then dark features for those that lack them."""
        done = list(scans)
        rows = [row for row, residues in enumerate(sequences) if residues and done[row] is None]
        if rows and self._library:
            found = self._library.features([sequences[row] for row in rows])
            for row, features in zip(rows, found, strict=True):
                done[row] = Scan.of(features, (), len(sequences[row]))
        lacking = {n: s for n, s in enumerate(done) if sequences[n] and s and s.needs_dark}
        if self._network:
            found = self._network.features([sequences[row] for row in lacking])
            for (row, scan), features in zip(lacking.items(), found, strict=True):
                done[row] = scan._replace(length=len(sequences[row])).with_dark(features)
        return done

    @cached_property
    def _library(self) -> HmmLibrary | None:
        return HmmLibrary(self._hmms) if self._hmms else None
