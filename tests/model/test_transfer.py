import numpy as np
import pytest

from protlore.model.search import Hits
from protlore.model.training_set import build_reference
from protlore.model.transfer import Transfer
from tests.world import TINY, training_data

KINASE, BINDING, NUCLEUS, PHOSPHORYLATION = 16301, 5515, 5634, 16310
PROTEINS = [("A", "M", [NUCLEUS]), ("B", "MK", [KINASE]), ("C", "MKL", [KINASE, BINDING])]


@pytest.mark.parametrize(
    ("method", "expected"),
    [
        (Transfer.diamond_blast, [0.6, 0.4, 1]),
        (Transfer.diamond_score, [0.5, 0.2, 0.5]),
        (Transfer.homology.func, [1, 0.4, 1]),
        (Transfer.ranks, [1, 2, 1]),
    ],
)
def test_the_paper_s_equations(mini_go, method, expected):
    reference = build_reference(training_data(PROTEINS, mini_go), TINY.changed(min_proteins=1))
    some = Hits(np.arange(3), np.array([100.0, 60, 40]), np.zeros(3), np.ones(3))
    none = Hits(*(column[:0] for column in some))
    scores = method(Transfer([some, none], reference)).toarray()
    columns = reference.vocabulary.columns([KINASE, BINDING, NUCLEUS])
    np.testing.assert_allclose(scores[0, columns], expected, rtol=1e-6)
    assert not scores[1].any()


def test_tied_hits_share_a_rank_and_a_hit_with_no_new_term_takes_one(mini_go):
    terms = [5488, 16740, 16740, KINASE]
    proteins = [(f"P{n}", "M" * (n + 1), [term]) for n, term in enumerate(terms)]
    reference = build_reference(training_data(proteins, mini_go), TINY.changed(min_proteins=1))
    hits = Hits(np.arange(4), np.array([90.0, 90, 60, 40]), np.zeros(4), np.ones(4))
    ranks = Transfer([hits], reference).ranks().toarray()[0]
    assert ranks[reference.vocabulary.columns(terms)].tolist() == [1, 1, 1, 3]


@pytest.mark.parametrize(("relations", "crosses"), [("default", False), ("all", True)])
def test_labels_leave_their_aspect_only_under_all_relations(mini_go, relations, crosses):
    reference = build_reference(
        training_data(PROTEINS, mini_go), TINY.changed(min_proteins=1, relations=relations)
    )
    labels = reference.vocabulary.term_ids[reference.labels[[1]].indices]
    assert (PHOSPHORYLATION in labels) is crosses
