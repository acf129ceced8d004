"""The two ways to list a protein's terms: with all ancestors, or only the most specific."""

from collections.abc import Collection, Mapping
from functools import lru_cache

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
    """Keep the terms that score more than `margin` above every kept descendant."""
    kept: dict[int, int] = {}
    to_beat: dict[int, int] = {}
    implied, bar_of = _implied(ontology), to_beat.get
    # A descendant implies more terms than its ancestor does, so it comes first.
    for term_id in sorted(scores, key=lambda term_id: len(implied[term_id]), reverse=True):
        if (score := scores[term_id]) > bar_of(term_id, -1):
            kept[term_id], bar = score, score + margin
            for ancestor in implied[term_id]:
                if bar_of(ancestor, -1) < bar:
                    to_beat[ancestor] = bar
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
