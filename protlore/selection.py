"""Conditions on annotations."""

from collections.abc import Callable, Collection
from typing import Any, NamedTuple

from protlore import evidence
from protlore.errors import NotFoundError
from protlore.ontology import PROPAGATION, Ontology, Route
from protlore.terms import Aspect, format_term_id

Tests = dict[str, Callable[[Any], bool]]
"""By the name of an annotation's field. A text that is missing is tested as ''."""

_KNOWN = (evidence.CODES | {""}) - {evidence.UNKNOWN}


class Selection(NamedTuple):
    """None sets no condition. References and groups are in upper case."""

    evidence: frozenset[str] | None = None
    qualifiers: frozenset[str] | None = None
    negated: bool | None = None
    references: frozenset[str] | None = None
    """Whole ids, or the databases before their colon."""
    assigned_by: frozenset[str] | None = None
    taxon: int | None = None
    aspect: Aspect | None = None
    terms: frozenset[int] | None = None
    route: Route = PROPAGATION
    """From `terms` to the descendants that count as well."""

    def positive(self) -> "Selection":
        """Without NOT and ND."""
        codes = _KNOWN if self.evidence is None else _KNOWN & self.evidence
        return self._replace(evidence=codes, negated=False)

    def tests(self, ontology: Ontology) -> Tests:
        """Every condition but the taxon, which is the protein's and not the row's."""
        tests: Tests = {}
        if self.evidence is not None:
            tests["evidence"] = self.evidence.__contains__
        if self.negated is not None:
            tests["negated"] = self.negated.__eq__
        if (qualifiers := self.qualifiers) is not None:
            tests["qualifier"] = lambda cell: not qualifiers.isdisjoint(cell.split("|"))
        if (groups := self.assigned_by) is not None:
            tests["assigned_by"] = lambda cell: cell.upper() in groups
        if (references := self.references) is not None:
            tests["reference"] = lambda cell: any(
                given in references or given.partition(":")[0] in references
                for given in cell.upper().split("|")
                if ":" in given
            )
        if self.terms is not None or self.aspect:
            tests["term_id"] = self._term_test(ontology)
        return tests

    def ids_under(self, ontology: Ontology, term_ids: Collection[int]) -> set[int]:
        """Every id, outdated ones too, of these terms and their descendants along the route."""
        reached: set[int] = set()
        for term_id in term_ids:
            if term_id not in reached:
                reached.update([term_id], ontology.descendants(term_id, self.route))
        return {given for term_id in reached for given in ontology.ids_of(term_id)}

    def _term_test(self, ontology: Ontology) -> Callable[[int], bool]:
        current, aspect = ontology.current, self.aspect
        if self.terms is None:
            return lambda given: current[given].aspect is aspect
        if unknown := [given for given in self.terms if given not in current]:
            raise NotFoundError(f"The loaded ontology has no term {format_term_id(min(unknown))}.")
        ids = self.ids_under(ontology, {current[given].id for given in self.terms})
        return lambda given: given in ids and aspect in (None, current[given].aspect)


EVERYTHING = Selection()
