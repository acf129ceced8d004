"""A protein's architecture: its set of domains, and the labels of its dark regions.

After Piovesan and Tosatto (2019). The lengths below are Protlore's own choices.
"""

from collections.abc import Collection, Iterable
from dataclasses import dataclass, field
from enum import StrEnum
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from protlore.errors import InputError
from protlore.features import (
    ANY_LIBRARY,
    DARK_ANALYSES,
    DISORDER,
    DOMAIN_NAME,
    HELIX,
    INSIDE,
    MOBIDB,
    OUTSIDE,
    PHOBIUS,
    SIGNAL,
    UNIPROT,
    Feature,
    Scan,
    canonical_accession,
)

DARK_LABELS = (
    "transmembrane",
    "signal",
    "cytoplasmic",
    "extracellular",
    "C-term disorder",
    "N-term disorder",
    "central disorder",
    "fully disordered",
)

ENTRY = np.dtype([("term_id", "<i4"), ("count", "<i4"), ("log10_p", "<f8"), ("rank", "<i4")])
"""One enriched term of one architecture."""

_LONG_REGION = 50
_DISORDERED_REGION = 20
_NEAR_AN_END = 30
_FULLY_DISORDERED = 0.75
_NO_LABEL, _ANYTHING = "none", "*"
_LABELS_BY_CASE = {label.lower(): label for label in DARK_LABELS}


class Level(StrEnum):
    """From the closest match to the loosest."""

    FULL = "full"
    DOMAINS = "domains"
    SINGLE = "single"


class Architecture(NamedTuple):
    """Names a group of proteins. Domains and labels are sorted."""

    level: Level
    domains: tuple[str, ...]
    labels: tuple[str, ...] = ()

    @property
    def key(self) -> str:
        """`A+B/signal` or `A+B/none` with dark labels, `A+B` whatever they are, `A+*` for one."""
        domains = "+".join(self.domains)
        if self.level is Level.FULL:
            return f"{domains}/{'+'.join(self.labels) or _NO_LABEL}"
        return f"{domains}+{_ANYTHING}" if self.level is Level.SINGLE else domains

    @classmethod
    def parse(cls, key: str) -> "Architecture":
        """Takes the parts of a key in any order."""
        head, slash, tail = key.partition("/")
        domains = {canonical_accession(part) for part in head.split("+")}
        labels = {" ".join(part.lower().split()) for part in tail.split("+")} if slash else set()
        named = tuple(sorted(domains - {_ANYTHING}))
        is_named = named and all(map(DOMAIN_NAME.fullmatch, named))
        if not is_named or (_ANYTHING in domains and (slash or len(named) > 1)):
            raise InputError(f"not an architecture such as IPR000719+IPR000961: {key[:60]!r}")
        if labels != {_NO_LABEL} and (unknown := labels - _LABELS_BY_CASE.keys()):
            raise InputError(f"not a dark label such as transmembrane: {min(unknown)[:40]!r}")
        level = Level.FULL if slash else Level.SINGLE if _ANYTHING in domains else Level.DOMAINS
        return cls(level, named, tuple(sorted(_LABELS_BY_CASE[a] for a in labels - {_NO_LABEL})))

    def broader(self) -> list["Architecture"]:
        """What to fall back on, closest first."""
        singles = [Architecture(Level.SINGLE, (domain,)) for domain in self.domains]
        if self.level is Level.FULL:
            return [Architecture(Level.DOMAINS, self.domains), *singles]
        return singles if self.level is Level.DOMAINS else []


@dataclass(frozen=True)
class Lexicon:
    """What a table was built from. A query is cut down to this, or its key would silently miss."""

    domains: dict[str, str] = field(default_factory=dict)
    """Each signature's InterPro entry, or the signature itself where it has none."""
    analyses: tuple[str, ...] = ()
    """The libraries. If no domain library is named, any will do."""

    @cached_property
    def dark(self) -> frozenset[str]:
        return DARK_ANALYSES.intersection(self.analyses)

    def architecture(self, scan: Scan) -> Architecture | None:
        """The closest one that the scan allows. None without a domain that the table knows."""
        domains = self.known_domains(scan)
        return self.closest(domains, dark_labels(scan), scan.dark) if domains else None

    def known_domains(self, scan: Scan) -> tuple[str, ...]:
        return tuple(sorted({name for f in scan.domains if (name := self._name(f))}))

    def closest(
        self, domains: tuple[str, ...], labels: Iterable[str], dark: frozenset[str]
    ) -> Architecture:
        """With the labels of the table's dark analyses, if all of those are among `dark`."""
        if not self.dark or not self.dark <= dark:
            return Architecture(Level.DOMAINS, domains)
        own = (a for a in labels if (MOBIDB if "disorder" in a else PHOBIUS) in self.dark)
        return Architecture(Level.FULL, domains, tuple(own))

    def _name(self, feature: Feature) -> str | None:
        is_entry = feature.interpro and ANY_LIBRARY in (feature.library, *self._libraries)
        if self._libraries and feature.library not in self._libraries and not is_entry:
            return None
        given = self.domains.get(feature.signature) or feature.interpro or feature.signature
        return given if given in self._names else None

    @cached_property
    def _libraries(self) -> frozenset[str]:
        return frozenset(self.analyses) - DARK_ANALYSES

    @cached_property
    def _names(self) -> frozenset[str]:
        return frozenset(self.domains.values())

    def to_json(self) -> dict[str, Any]:
        return {"domains": self.domains, "analyses": self.analyses}

    @classmethod
    def from_json(cls, fields: dict[str, Any]) -> "Lexicon":
        return cls(fields["domains"], tuple(fields["analyses"]))

    @classmethod
    def of(cls, scan: Scan) -> "Lexicon":
        """One that cuts nothing from this scan, for a store without a table."""
        return cls({f.signature: f.interpro or f.signature for f in scan.domains}, tuple(scan.dark))


def dark_labels(scan: Scan) -> tuple[str, ...]:
    labels, sides, disorder = set[str](), set[str](), []
    for library, signature, _, start, end, _, _ in scan.features:
        if signature == DISORDER:
            disorder.append((start, end))
        elif signature in (HELIX, SIGNAL):
            labels.add("transmembrane" if signature == HELIX else "signal")
            # Phobius gives the rest of a secreted protein a region, and UniProt does not.
            if (library, signature) == (UNIPROT, SIGNAL) and (
                scan.length or 0
            ) - end >= _LONG_REGION:
                sides.add("extracellular")
        elif signature in (INSIDE, OUTSIDE) and end - start + 1 >= _LONG_REGION:
            sides.add("cytoplasmic" if signature == INSIDE else "extracellular")
    if "transmembrane" not in labels:
        labels |= sides
    if disorder:
        length = scan.length or max(feature.end for feature in scan.features)
        labels |= _disorder_labels(merged(disorder), length)
    return tuple(sorted(labels))


def merged(regions: Iterable[tuple[int, int]]) -> list[tuple[int, int]]:
    """The union, since MobiDB-lite also lists the parts of a region."""
    union: list[tuple[int, int]] = []
    for start, end in sorted(regions):
        if union and start <= union[-1][1] + 1:
            union[-1] = union[-1][0], max(union[-1][1], end)
        else:
            union.append((start, end))
    return union


def _disorder_labels(regions: Collection[tuple[int, int]], length: int) -> set[str]:
    if sum(end - start + 1 for start, end in regions) > _FULLY_DISORDERED * length:
        return {"fully disordered"}
    labels = set[str]()
    for start, end in regions:
        if end - start + 1 >= _DISORDERED_REGION:
            near = {"N-term": start <= _NEAR_AN_END, "C-term": end > length - _NEAR_AN_END}
            places = [place for place, is_near in near.items() if is_near] or ["central"]
            labels.update(f"{place} disorder" for place in places)
    return labels
