"""The two ways to list a protein's terms: with all ancestors, or only the most specific."""

from collections.abc import Collection, Mapping
from functools import lru_cache
from operator import neg

from protlore.ontology import Ontology


def listed(ontology: Ontology, term_ids: Collection[int], *, specific: bool) -> list[int]:
    """Today's terms, unscored: those that no other implies, or all that they imply. Ascending."""
    if specific:
        return sorted(set(term_ids).difference(*map(_implied(ontology).__getitem__, term_ids)))
    return sorted(set[int]().union(*map(ontology.closure, term_ids)))


@lru_cache(2)
def current_ids(ontology: Ontology) -> dict[int, int]:
    """`Ontology.current` as ids alone, which are much quicker to reach than their terms."""
    return {given: term.id for given, term in ontology.current.items()}


def with_ancestors(ontology: Ontology, scores: Mapping[int, int]) -> dict[int, int]:
    """Map ids to today's terms and add their ancestors, each at its best descendant's score."""
    current = ontology.current
    propagated: dict[int, int] = {}
    for given in sorted(scores, key=scores.__getitem__, reverse=True):
        term = current.get(given)
        if term and term.id not in propagated:
            for ancestor in ontology.closure(term.id).difference(propagated):
                propagated[ancestor] = scores[given]
    return propagated


def most_specific(ontology: Ontology, scores: Mapping[int, int], margin: int = 0) -> dict[int, int]:
    """Keep the terms that score more than `margin` above every kept descendant.

    No term may score above an ancestor.
    """
    kept: dict[int, int] = {}
    to_beat: dict[int, int] = {}
    closures = list(map(ontology.closure, scores))
    # A descendant's closure is larger than its ancestor's, so it comes first. Bars only rise.
    for score, _, term_id, closure in sorted(
        zip(scores.values(), map(neg, map(len, closures)), scores, closures, strict=True)
    ):
        if score > to_beat.get(term_id, -1):
            kept[term_id] = score
            to_beat |= dict.fromkeys(closure, score + margin)
    return kept


class _Implied(dict[int, tuple[int, ...]]):
    """The terms that each makes redundant. Of the terms on a cycle, the lowest id stays."""

    def __init__(self, ontology: Ontology) -> None:
        self._closure = ontology.closure

    def __missing__(self, term_id: int) -> tuple[int, ...]:
        closure = self._closure
        above = (t for t in closure(term_id) if t > term_id or term_id not in closure(t))
        return self.setdefault(term_id, tuple(above))


_implied = lru_cache(2)(_Implied)
