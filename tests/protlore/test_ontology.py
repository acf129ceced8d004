import numpy as np
from hypothesis import given
from hypothesis import strategies as st
from scipy.sparse.csgraph import shortest_path

from protlore.ontology import PROPAGATION, Ontology, Route
from protlore.terms import Aspect, Relation, Term
from protlore.views import most_specific, with_ancestors

SIZE = 9


def term(number, parents=(), aspect=Aspect.MOLECULAR_FUNCTION, alt_ids=(), replaced_by=None):
    obsolete = replaced_by is not None
    fields = [list(alt_ids), replaced_by or [], [], [], [], list(parents)]
    return Term(number, f"term {number}", aspect, None, obsolete, *fields)


nodes = st.integers(0, SIZE - 1)
edges = st.sets(st.tuples(st.sampled_from(list(Relation)[:3]), nodes), max_size=3)
graphs = st.tuples(
    *(st.builds(term, st.just(n), edges, st.sampled_from(list(Aspect)[:2])) for n in range(SIZE))
).map(Ontology)
routes = st.builds(Route, st.frozensets(st.sampled_from(Relation), min_size=1), st.booleans())
scores = st.dictionaries(nodes, st.integers(10, 1000))


def distances(ontology, route):
    links = np.zeros((SIZE, SIZE))
    for child in ontology.terms.values():
        for relation, parent in child.parents:
            same_aspect = ontology.terms[parent].aspect is child.aspect
            if relation in route.relations and (route.cross_aspect or same_aspect):
                links[child.id, parent] = 1
    return shortest_path(links, unweighted=True)


@given(graphs, routes | st.just(PROPAGATION), nodes, st.none() | st.integers(0, 3))
def test_traversal_follows_shortest_paths_even_with_cycles(ontology, route, start, limit):
    steps = distances(ontology, route)
    for found, row in [
        (ontology.ancestors(start, route, limit), steps[start]),
        (ontology.descendants(start, route, limit), steps[:, start]),
    ]:
        reached = [n for n in range(SIZE) if 0 < row[n] <= (SIZE if limit is None else limit)]
        assert list(found) == sorted(reached, key=lambda n: (row[n], n))


@given(graphs, scores)
def test_a_term_gets_the_best_score_at_or_below_it(ontology, given):
    steps = distances(ontology, PROPAGATION)
    below = {n: [s for t, s in given.items() if steps[t, n] < np.inf] for n in range(SIZE)}
    assert with_ancestors(ontology, given) == {n: max(s) for n, s in below.items() if s}


@given(graphs, st.sets(nodes))
def test_the_most_specific_terms_imply_the_same_and_none_implies_another(ontology, chosen):
    everything = with_ancestors(ontology, dict.fromkeys(chosen, 1))
    specific = most_specific(ontology, everything)
    assert with_ancestors(ontology, specific) == everything
    assert all(ontology.closure(kept) & specific.keys() == {kept} for kept in specific)


def test_an_ancestor_stays_only_if_it_beats_listed_descendants_by_the_margin():
    chain = Ontology([term(0), *(term(n, [(Relation.IS_A, n - 1)]) for n in (1, 2))])
    assert most_specific(chain, {2: 500, 1: 600, 0: 601}, 100) == {2: 500, 0: 601}


def test_a_replacement_applies_only_if_it_ends_in_one_live_term():
    ontology = Ontology(
        [
            term(1, alt_ids=[11]),
            term(2),
            term(3, replaced_by=[11]),
            term(4, replaced_by=[3]),
            term(5, replaced_by=[1, 2]),
            term(6, replaced_by=[7]),
            term(7, replaced_by=[6]),
            term(8, replaced_by=[1, 4]),
        ]
    )
    successors = {n: getattr(ontology.successor(n), "id", None) for n in (11, 3, 4, 5, 6, 8, 99)}
    assert successors == {11: 1, 3: 1, 4: 1, 5: None, 6: None, 8: 1, 99: None}
    assert sorted(ontology.ids_under(1)) == [1, 3, 4, 8, 11]


def test_a_release_inherits_every_id_that_it_lacks():
    old = Ontology([term(1, alt_ids=[11]), term(2, [(Relation.IS_A, 1)], alt_ids=[12]), term(3)])
    merged = Ontology([term(3, alt_ids=[1])]).inheriting(old)
    assert {n: t.id for n, t in merged.current.items()} == {1: 3, 11: 3, 2: 2, 12: 2, 3: 3}
    assert merged.terms[2].obsolete
    assert not old.terms[2].obsolete
