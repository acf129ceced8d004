"""The two ways to list a protein's terms: with all ancestors, or only the most specific."""

from collections.abc import Collection, Mapping

from protlore.ontology import Ontology


def listed(ontology: Ontology, term_ids: Collection[int], *, specific: bool) -> list[int]:
    """Today's terms, unscored: those that no other implies, or all that they imply. Ascending."""
    closures = {term_id: ontology.closure(term_id) for term_id in term_ids}
    lowest, implied = [], set[int]()
    for _, term_id in sorted([(-len(closure), t) for t, closure in closures.items()]):
        if term_id not in implied:
            lowest.append(term_id)
            implied |= closures[term_id]
    return sorted(lowest if specific else implied)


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
    # A descendant's closure is larger than its ancestor's; on a cycle they are equal.
    for term_id in sorted(scores, key=lambda t: (-len(ontology.closure(t)), t)):
        score = scores[term_id]
        if score > to_beat.get(term_id, -1):
            kept[term_id] = score
            for ancestor in ontology.closure(term_id):
                to_beat[ancestor] = max(to_beat.get(ancestor, 0), score + margin)
    return kept
