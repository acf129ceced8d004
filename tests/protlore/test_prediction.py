import io

import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from protlore.features import Feature
from protlore.formats.predictions import write_cafa, write_tsv
from protlore.manifest import Calibration, Manifest
from protlore.methods import Method
from protlore.prediction import Hit, Motif, Prediction
from protlore.terms import Aspect

MODEL = Manifest(
    format=1,
    engine="none",
    starter=True,
    ontology=None,
    sources={},
    settings={},
    proteins=0,
    validation_losses=[],
    weights={},
    rank_precision={},
    components={},
    left_out={},
    default_method=Method.CNN,
    calibration={Method.CNN: dict.fromkeys(Aspect, Calibration(threshold=0.3, fmax=None))},
    parts={},
)


def prediction(scores, components=(), hits=(), trained_on=()):
    ids = sorted(scores)
    values = np.array([scores[term] for term in ids], np.uint16)
    parts = dict.fromkeys(components, values[::-1])
    return Prediction(np.array(ids, np.int32), values, parts, list(hits), list(trained_on))


@given(
    st.dictionaries(st.integers(0, 9_999_999), st.integers(0, 1000)),
    st.lists(st.sampled_from(Method), unique=True, max_size=3),
    st.lists(st.builds(Hit, st.text(), *[st.floats(0, 1e6)] * 3), max_size=3),
    st.lists(st.sampled_from(Aspect), unique=True),
)
def test_packing_loses_nothing(scores, components, hits, trained_on):
    original = prediction(scores, components, hits, trained_on)
    original.motifs.update({term: [Motif(3, 1, 8, 0.25)] for term in scores})
    original.origins.update({key: original.scores % n > 0 for key, n in [("A+*", 2), ("B+*", 3)]})
    original.features.append(Feature("Pfam", "PF00069", None, 3, 90, 1e-30))
    original.proteins[Method.INTERACTION] = ["P04637"]
    np.testing.assert_equal(vars(Prediction.unpack(original.pack())), vars(original))


def test_stored_ids_are_read_under_the_ontology_now_loaded(mini_go):
    # A secondary id of plasma membrane, outscoring its parent; and a term that went obsolete.
    stored = prediction({5904: 800, 16020: 400, 44444: 500})
    scored = stored.terms(mini_go, dict.fromkeys(Aspect, 0.5), specific=False)
    assert [(term.id, score) for term, score in scored] == [
        (5886, 0.8),
        (16020, 0.8),
        (71944, 0.8),
        (110165, 0.8),
        (44444, 0.5),
    ]


def test_the_table_keeps_every_record_and_defuses_formulas(mini_go):
    out = io.StringIO()
    results = [("=cmd()", prediction({5515: 300})), ("low", prediction({5515: 299}))]
    write_tsv(out, results, mini_go, MODEL, Method.CNN, None)
    made_by = f"cnn\t{MODEL.id} (starter)"
    assert out.getvalue().splitlines()[1:] == [
        f"'=cmd()\tGO:0005515\tprotein binding\tmolecular_function\t0.300\t{made_by}",
        f"low\t\t\t\t\t{made_by}",
    ]


def test_cafa_has_ancestors_down_to_the_lowest_score(mini_go):
    out = io.StringIO()
    write_cafa(out, [("T1", prediction({5515: 10}))], mini_go, MODEL, Method.CNN, None)
    assert out.getvalue() == "T1\tGO:0005515\t0.010\nT1\tGO:0005488\t0.010\n"
