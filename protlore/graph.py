"""Paths, common ancestors and subgraphs of the ontology. All are safe on cycles."""

from collections.abc import Collection, Iterator, Mapping
from typing import NamedTuple

from protlore.errors import LimitError
from protlore.ontology import Links, Ontology, Route
from protlore.terms import Relation

PATH_STEPS = 500_000
"""The edges that one search for paths may follow."""

Path = tuple[tuple[Relation, int], ...]
"""Each edge upwards, with the term that it reaches."""


class Paths(NamedTuple):
    start: int
    found: list[Path]
    steps: int


def above(ontology: Ontology, term_ids: Collection[int], route: Route) -> dict[int, Links]:
    """The terms and their ancestors, each with its edges upwards."""
    terms = ontology.terms
    parents: dict[int, Links] = {}
    waiting = list(term_ids)
    while waiting:
        term = terms[waiting.pop()]
        if term.id not in parents:
            parents[term.id] = [
                (relation, parent)
                for relation, parent in sorted(set(term.parents))
                if relation in route.relations
                and (route.cross_aspect or terms[parent].aspect is term.aspect)
            ]
            waiting.extend(parent for _, parent in parents[term.id])
    return parents


def layers(parents: Mapping[int, Links]) -> dict[int, int]:
    """The most edges from each term to one without parents, but for edges that close a cycle."""
    layer: dict[int, int] = {}
    entered: set[int] = set()
    waiting = sorted(parents, reverse=True)
    while waiting:
        term_id = waiting[-1]
        own = [parent for _, parent in parents[term_id]]
        entered.add(term_id)
        if new := [parent for parent in own if parent not in entered]:
            waiting.append(new[0])
        else:
            layer.setdefault(waiting.pop(), 1 + max((layer.get(p, -1) for p in own), default=-1))
    return layer


def common_ancestors(
    ontology: Ontology, term_ids: Collection[int], route: Route, *, lowest: bool
) -> tuple[list[int], int]:
    """Deepest first, and the terms visited. A term is among its own ancestors here.

    `lowest` leaves out those that lie above another, unless the two share a cycle.
    """
    visits = 0

    def reach(term_id: int) -> set[int]:
        nonlocal visits
        reached = {term_id, *ontology.ancestors(term_id, route)}
        visits += len(reached)
        return reached

    common = set.intersection(*map(reach, term_ids)) if term_ids else set()
    layer = layers(above(ontology, common, route))
    if lowest:
        reached = {term_id: reach(term_id) for term_id in common}
        common -= {up for low, ups in reached.items() for up in ups if low not in reached[up]}
    return sorted(common, key=lambda term_id: (-layer[term_id], term_id)), visits


def paths(ontology: Ontology, one: int, other: int, route: Route, max_length: int | None) -> Paths:
    """Those that visit no term twice, shortest first: up from `one`, or else up from `other`."""
    parents = above(ontology, [one], route)
    if other not in parents:
        one, other, parents = other, one, above(ontology, [other], route)
    if one == other:
        return Paths(one, [()], 1)
    distances = _distances(parents, other)
    longest = len(parents) if max_length is None else max_length
    onward = {t: [link for link in parents[t] if link[1] in distances] for t in distances}
    found: list[Path] = []
    path: list[tuple[Relation, int]] = []
    visited = {one}
    choices: list[Iterator[tuple[Relation, int]]] = [iter(onward.get(one, ()))]
    steps = 0
    while choices:
        for link in choices[-1]:
            steps += 1
            term_id = link[1]
            if term_id in visited or len(path) + distances[term_id] >= longest:
                continue
            if term_id == other:
                found.append((*path, link))
                steps += len(path) // 8
            else:
                path.append(link)
                visited.add(term_id)
                choices.append(iter(onward[term_id]))
                break
        else:
            choices.pop()
            if path:
                visited.remove(path.pop()[1])
        if steps > PATH_STEPS:
            raise LimitError(
                f"Finding all paths would take more than {PATH_STEPS:,} steps. "
                "Follow fewer relations, set `maxLength`, or ask for the `subgraph`."
            )
    return Paths(one, sorted(found, key=len), steps + len(parents))


def _distances(parents: Mapping[int, Links], goal: int) -> dict[int, int]:
    """The fewest edges up to `goal`, for the terms that reach it."""
    children: dict[int, list[int]] = {}
    for child, links in parents.items():
        for _, parent in links:
            children.setdefault(parent, []).append(child)
    distances = {goal: 0} if goal in parents else {}
    waiting = list(distances)
    for term_id in waiting:
        for child in children.get(term_id, ()):
            if child not in distances:
                distances[child] = distances[term_id] + 1
                waiting.append(child)
    return distances
