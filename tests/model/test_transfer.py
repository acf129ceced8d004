import numpy as np
import pytest

from protlore.model import transfer
from protlore.model.search import Hits
from protlore.model.training import build_reference
from tests.world import TINY

KINASE, BINDING, NUCLEUS, PHOSPHORYLATION = 16301, 5515, 5634, 16310
PROTEINS = [("A", "M", [NUCLEUS]), ("B", "MK", [KINASE]), ("C", "MKL", [KINASE, BINDING])]


@pytest.mark.parametrize(
    ("method", "expected"),
    [
        (transfer.diamond_blast, [0.6, 0.4, 1]),
        (transfer.diamond_score, [0.5, 0.2, 0.5]),
        (transfer.homology, [1, 0.4, 1]),
    ],
)
def test_the_paper_s_equations(mini_go, method, expected):
    reference = build_reference(PROTEINS, mini_go, TINY.changed(min_proteins=1))
    some = Hits(np.arange(3), np.array([100.0, 60, 40]), np.zeros(3), np.ones(3))
    none = Hits(*(column[:0] for column in some))
    scores = method([some, none], reference)
    columns = reference.vocabulary.columns([KINASE, BINDING, NUCLEUS])
    np.testing.assert_allclose(scores[0, columns], expected, rtol=1e-6)
    assert not scores[1].any()


@pytest.mark.parametrize(("relations", "crosses"), [("default", False), ("all", True)])
def test_labels_leave_their_aspect_only_under_all_relations(mini_go, relations, crosses):
    reference = build_reference(
        PROTEINS, mini_go, TINY.changed(min_proteins=1, relations=relations)
    )
    labels = reference.vocabulary.term_ids[reference.labels[[1]].indices]
    assert (PHOSPHORYLATION in labels) is crosses
