"""What one GO release changes against the one before."""

from collections import defaultdict
from collections.abc import Mapping
from enum import StrEnum

from protlore.ontology import PROPAGATION, Ontology
from protlore.terms import Term


class Change(StrEnum):
    NEW = "new"
    MERGED = "merged into another"
    REPLACED = "obsolete with a replacement"
    RETIRED = "obsolete without one"
    RENAMED = "renamed"
    MOVED = "moved"


def compare(old: Ontology, new: Ontology) -> Mapping[Change, list[int]]:
    """The terms of each change. `new` has inherited from `old`, so it knows all its ids.

    A term has moved if its is_a and part_of parents are others, merged ones apart.
    """
    changed = defaultdict(list)
    for term in new.terms.values():
        if not term.obsolete and (term.id not in old.terms or old.terms[term.id].obsolete):
            changed[Change.NEW].append(term.id)
    for term in old.terms.values():
        if term.obsolete:
            continue
        shown, entry = new.current[term.id], new.get(term.id)
        if shown.obsolete:
            changed[Change.RETIRED].append(term.id)
        elif shown.id != term.id:
            changed[Change.REPLACED if entry and entry.obsolete else Change.MERGED].append(term.id)
        else:
            if shown.name != term.name:
                changed[Change.RENAMED].append(term.id)
            if shown.parents != term.parents and _place(shown, new) != _place(term, new):
                changed[Change.MOVED].append(term.id)
    return {change: changed[change] for change in Change}


def _place(term: Term, ontology: Ontology) -> set[tuple[str, int]]:
    return {
        (relation, ontology.current[parent].id)
        for relation, parent in term.parents
        if relation in PROPAGATION.relations
    }
