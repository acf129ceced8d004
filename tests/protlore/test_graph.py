from itertools import permutations, product

import pytest
from hypothesis import given
from hypothesis import strategies as st

from protlore import graph
from protlore.errors import LimitError
from protlore.ontology import EVERY_EDGE, Ontology
from protlore.terms import Aspect, Relation, Term

NODES = range(5)
edges = st.sets(st.tuples(*map(st.sampled_from, (NODES, list(Relation)[:2], NODES))), max_size=12)


def ontology_of(edges, nodes=NODES):
    def term(n):
        parents = [(relation, parent) for child, relation, parent in edges if child == n]
        return Term(n, "", Aspect.BIOLOGICAL_PROCESS, None, False, [], [], [], [], [], parents)

    return Ontology(map(term, nodes))


def plain_paths(edges, start, goal):
    between = set(NODES) - {start, goal}
    for stops in (own for length in NODES for own in permutations(between, length)):
        hops = zip((start, *stops), (*stops, goal), strict=True)
        yield from product(*([(r, b) for r in Relation if (a, r, b) in edges] for a, b in hops))


@given(edges, st.none() | st.integers(0, 4))
def test_paths_are_all_the_simple_ones_even_on_cycles(edges, most):
    start, found, _ = graph.paths(ontology_of(edges), 0, 1, EVERY_EDGE, most)
    expected = list(plain_paths(edges, 0, 1)) or list(plain_paths(edges, 1, 0))
    assert sorted(found) == sorted(path for path in expected if most is None or len(path) <= most)
    assert [len(path) for path in found] == sorted(map(len, found))
    assert all(path[-1][1] == 1 - start for path in found)


@given(edges)
def test_only_an_edge_on_a_cycle_points_down(edges):
    ontology = ontology_of(edges)
    layers = graph.layers(graph.above(ontology, NODES, EVERY_EDGE))
    for child, _, parent in edges:
        assert layers[child] > layers[parent] or child in ontology.closure(parent, EVERY_EDGE)


@given(edges)
def test_the_lowest_common_ancestors_imply_all(edges):
    ontology = ontology_of(edges)
    lowest, everything = (
        graph.common_ancestors(ontology, [0, 1], EVERY_EDGE, lowest=own)[0] for own in (True, False)
    )
    assert set(everything) == ontology.closure(0, EVERY_EDGE) & ontology.closure(1, EVERY_EDGE)
    assert set().union(*(ontology.closure(term, EVERY_EDGE) for term in lowest)) == set(everything)


def test_too_many_paths_are_refused_not_cut():
    ladder = ontology_of({(n, r, n + 1) for n in range(40) for r in list(Relation)[:2]}, range(41))
    assert len(graph.paths(ladder, 0, 10, EVERY_EDGE, None).found) == 2**10
    with pytest.raises(LimitError, match="maxLength"):
        graph.paths(ladder, 0, 40, EVERY_EDGE, None)
