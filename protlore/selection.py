"""Conditions on annotations."""

import sys
from collections.abc import Callable, Collection
from typing import Any, NamedTuple

import numpy as np

from protlore import evidence
from protlore.annotation import Annotation
from protlore.errors import NotFoundError
from protlore.ontology import PROPAGATION, Ontology, Route
from protlore.postings import ProteinIds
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

    def ids_under(self, ontology: Ontology, term_ids: Collection[int]) -> set[int]:
        """Every id, outdated ones too, of these terms and their descendants along the route."""
        reached: set[int] = set()
        for term_id in term_ids:
            if term_id not in reached:
                reached.update([term_id], ontology.descendants(term_id, self.route))
        return {given for term_id in reached for given in ontology.ids_of(term_id)}


EVERYTHING = Selection()


class Sieve:
    """A selection under one ontology. `members` are the proteins in its taxon, if it names one."""

    def __init__(
        self, selection: Selection, ontology: Ontology, members: ProteinIds | None
    ) -> None:
        self._members = members
        self.tests = _field_tests(selection)
        self.nbytes = 0 if members is None else members.nbytes
        current, aspect = ontology.current, selection.aspect
        if selection.terms is not None:
            if unknown := [given for given in selection.terms if given not in current]:
                raise NotFoundError(f"The ontology has no term {format_term_id(min(unknown))}.")
            under = selection.ids_under(ontology, {current[given].id for given in selection.terms})
            ids = {given for given in under if aspect in (None, current[given].aspect)}
            self.tests["term_id"] = ids.__contains__
            self.nbytes += sys.getsizeof(ids)
        elif aspect:
            self.tests["term_id"] = lambda given: current[given].aspect is aspect

    def proteins(self, within: ProteinIds | None) -> ProteinIds | None:
        """Those in the taxon. None stands for all proteins."""
        return self._members if within is None else among(within, self._members)

    def rows(self, protein_id: int, rows: list[Annotation]) -> list[Annotation]:
        """Those of one protein that pass."""
        if not len(among(np.array([protein_id], np.uint32), self._members)):
            return []
        for field, test in self.tests.items():
            at = Annotation._fields.index(field)
            rows = [row for row in rows if test("" if row[at] is None else row[at])]
        return rows


def among(ids: ProteinIds, others: ProteinIds | None) -> ProteinIds:
    """Those in both. None stands for all proteins."""
    if others is None:
        return ids
    few, many = sorted([ids, others], key=len)
    if len(few) > len(many) // 20:
        return few.compress(np.isin(few, many, kind="table"))
    return few.compress(many.take(many.searchsorted(few), mode="clip") == few)


def _field_tests(selection: Selection) -> Tests:
    tests: Tests = {}
    if selection.evidence is not None:
        tests["evidence"] = selection.evidence.__contains__
    if selection.negated is not None:
        tests["negated"] = selection.negated.__eq__
    if (qualifiers := selection.qualifiers) is not None:
        tests["qualifier"] = lambda cell: not qualifiers.isdisjoint(cell.split("|"))
    if (groups := selection.assigned_by) is not None:
        tests["assigned_by"] = lambda cell: cell.upper() in groups
    if (references := selection.references) is not None:
        tests["reference"] = lambda cell: any(
            given in references or given.partition(":")[0] in references
            for given in cell.upper().split("|")
            if ":" in given
        )
    return tests
