"""GO's taxon constraints: the terms that occur only in some taxa, or never in them."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

import orjson

from protlore.ontology import SUBTYPES_AND_PARTS, Ontology
from protlore.taxonomy import Taxonomy

TAXON, UNION = "NCBITaxon:", "NCBITaxon_Union:"

_NO_ORGANISM = 12908, 28384
"""Unclassified sequences, such as metagenomes, and other ones, such as synthetic constructs."""


class Rule(NamedTuple):
    only: bool
    """Only in the group; otherwise, never in it."""
    group: str
    """A taxon or a union, as GO writes it."""


@dataclass(eq=False)
class Constraints:
    terms: dict[Rule, set[int]] = field(default_factory=dict)
    unions: dict[str, set[str]] = field(default_factory=dict)

    def to_bytes(self) -> bytes:
        rules = [(*rule, terms) for rule, terms in self.terms.items()]
        return orjson.dumps([rules, self.unions], default=sorted)

    @classmethod
    def from_bytes(cls, packed: bytes) -> "Constraints":
        rules, unions = orjson.loads(packed)
        return cls(
            {Rule(only, group): set(terms) for only, group, terms in rules},
            {union: set(members) for union, members in unions.items()},
        )

    @classmethod
    def joined(cls, parts: Iterable["Constraints"]) -> "Constraints":
        whole = cls()
        for part in parts:
            for rule, terms in part.terms.items():
                whole.terms.setdefault(rule, set()).update(terms)
            whole.unions |= part.unions
        return whole

    @cached_property
    def members(self) -> dict[Rule, set[str]]:
        """What each rule's group comes down to: taxa, and any unions that are not defined."""
        found = {}
        for rule in self.terms:
            reached, waiting = {rule.group}, [rule.group]
            while waiting:
                more = self.unions.get(waiting.pop(), set()) - reached
                reached |= more
                waiting += more
            found[rule] = reached - self.unions.keys() or {rule.group}
        return found

    def unknown(self, taxonomy: Taxonomy) -> list[str]:
        """The taxa and unions that rules name, and that nothing defines."""
        named = set[str]().union(*self.members.values())
        return sorted(name for name in named if taxonomy.clade(_number(name)) is None)

    def broken_by(self, taxon: int, taxonomy: Taxonomy) -> frozenset[Rule]:
        """The rules that every organism of the taxon breaks. What is unknown breaks none."""
        own = taxonomy.clade(taxon)
        if not own or any(c and c.holds(own) for c in map(taxonomy.clade, _NO_ORGANISM)):
            return frozenset()
        tree = taxonomy.tree(own)

        def is_broken(rule: Rule) -> bool:
            clades = [taxonomy.clade(_number(name)) for name in self.members[rule]]
            if rule.only:
                return all(
                    c and tree.holds(c) and not (c.holds(own) or own.holds(c)) for c in clades
                )
            return any(c and c.holds(own) for c in clades)

        return frozenset(filter(is_broken, self.terms))

    def barred_by(self, rules: Iterable[Rule], ontology: Ontology) -> frozenset[int]:
        """Their terms, and all subtypes and parts of those, even ones that have gone obsolete.

        A merged id passes its constraints on. A replaced one does not: GO often replaces a term
        by a broader one.
        """
        named = (term for rule in rules for term in map(ontology.get, self.terms[rule]) if term)
        barred = ontology.with_descendants((term.id for term in named), SUBTYPES_AND_PARTS)
        return barred | {
            term_id
            for term_id, ancestors in ontology.former_ancestors.items()
            if not barred.isdisjoint(ancestors)
        }


def _number(name: str) -> int:
    """-1, which no taxonomy has, for a union."""
    return int(name.removeprefix(TAXON)) if name.startswith(TAXON) else -1
