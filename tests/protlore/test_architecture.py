import random

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

from protlore import architecture_table
from protlore.architecture import DARK_LABELS, Architecture, Level, Lexicon, dark_labels
from protlore.corpus import Annotated, Corpus
from protlore.errors import InputError
from protlore.features import DARK_ANALYSES, Feature, Scan, library_of
from protlore.ontology import PROPAGATION
from protlore.vocabulary import Vocabulary

HELIX, SIGNAL, DISORDER = "TRANSMEMBRANE", "SIGNAL_PEPTIDE", "mobidb-lite"


def scan(*regions, dark=DARK_ANALYSES):
    given = [(*r, None)[:4] if isinstance(r, tuple) else (r, 1, 9, None) for r in regions]
    return Scan.of([Feature(library_of(s), s, entry, a, b) for s, a, b, entry in given], dark, 200)


@pytest.mark.parametrize(
    ("regions", "labels"),
    [
        ([(SIGNAL, 1, 20), ("NON_CYTOPLASMIC_DOMAIN", 21, 200)], {"signal", "extracellular"}),
        ([(HELIX, 10, 30), ("CYTOPLASMIC_DOMAIN", 31, 200)], {"transmembrane"}),
        ([("CYTOPLASMIC_DOMAIN", 1, 50), ("NON_CYTOPLASMIC_DOMAIN", 51, 99)], {"cytoplasmic"}),
        ([(DISORDER, 30, 49), (DISORDER, 152, 171)], {"N-term disorder", "C-term disorder"}),
        ([(DISORDER, 31, 50), (DISORDER, 151, 170)], {"central disorder"}),
        ([(DISORDER, 1, 19)], set()),
        ([(DISORDER, 1, 151)], {"fully disordered"}),
        ([(DISORDER, 1, 150), (DISORDER, 60, 120)], {"N-term disorder"}),
    ],
)
def test_dark_labels(regions, labels):
    assert set(dark_labels(scan(*regions))) == labels


def test_a_query_is_cut_down_to_what_built_the_table():
    lexicon = Lexicon({"PF00001": "IPR000001", "PF00002": "PF00002"}, ("Pfam", "Phobius"))
    regions = [
        "PF00001",  # Its run had no InterPro look-up.
        ("PF00002", 1, 9, "IPR000002"),  # Integrated since.
        "PF00003",
        ("SM00001", 1, 9, "IPR000001"),
        (HELIX, 10, 30),
        (DISORDER, 1, 190),
    ]
    assert lexicon.architecture(scan(*regions)).key == "IPR000001+PF00002/transmembrane"
    assert lexicon.architecture(scan(*regions[:2])).key == "IPR000001+PF00002/none"
    assert lexicon.architecture(scan(*regions[:2], dark=())).key == "IPR000001+PF00002"
    assert lexicon.architecture(scan(*regions[2:])) is None


@given(
    st.lists(st.sampled_from(["IPR000001", "PF00002", "cd00003", "G3DSA:1.10.8.10"]), min_size=1),
    st.lists(st.sampled_from(DARK_LABELS), unique=True, min_size=1),
)
def test_a_key_is_read_in_any_order_and_case(domains, labels):
    full = Architecture.parse(f"{' + '.join(domains).swapcase()}/{'+'.join(labels).upper()}")
    assert full == (Level.FULL, tuple(sorted(set(domains))), tuple(sorted(labels)))
    assert all(Architecture.parse(own.key) == own for own in (full, *full.broader()))


@pytest.mark.parametrize("key", ["", "*", "A++B", "A+B+*", "A/", "A/shiny", "A+*/none", "=1"])
def test_a_bad_key_is_refused(key):
    with pytest.raises(InputError):
        Architecture.parse(key)


def test_a_table_built_in_parts_is_the_plain_test_of_every_group_and_term(mini_go, monkeypatch):
    monkeypatch.setattr(architecture_table, "_PROTEINS_AT_ONCE", 20)
    rng, proteins = random.Random(0), []
    for number in range(400):
        domains = rng.sample(["PF00001", "PF00002", "PF00003"], rng.randint(0, 2))
        helix = [(HELIX, 10, 30)] * (rng.random() < 0.3)
        terms = [16301] * ("PF00001" in domains) + [5904] * len(helix) + [rng.choice([5515, 5634])]
        own = scan(*domains, *helix, dark=DARK_ANALYSES if number % 5 else ())
        proteins.append(Annotated(number, 0, terms, own))
    corpus = Corpus(proteins)
    vocabulary = Vocabulary.of([16301, 5886, 5515, 5634], mini_go, PROPAGATION)
    left_out = np.arange(400) % 7 == 0
    labels = corpus.direct_labels(vocabulary, mini_go)
    table = architecture_table.build_table(corpus, labels, vocabulary, left_out)

    kept = [protein for protein in proteins if not left_out[protein.id]]
    has = [{t for i in p.term_ids for t in mini_go.closure(mini_go.current[i].id)} for p in kept]
    closest = [corpus.lexicon.architecture(protein.scan) for protein in kept]
    keys = [{own.key for own in (c, *c.broader())} if c else set() for c in closest]
    assert table.keys == sorted(set().union(*keys))
    for row, key in enumerate(table.keys):
        expected, inside = {}, np.array([key in own for own in keys])
        for term in vocabulary.term_ids.tolist():
            marked = np.array([term in own for own in has])
            cells = [[(a & b).sum() for b in (marked, ~marked)] for a in (inside, ~inside)]
            if (p := stats.fisher_exact(cells, alternative="greater").pvalue) < 0.001:
                expected[term] = cells[0][0], pytest.approx(np.log10(p))
        assert table.sizes[row] == inside.sum()
        assert {t: (count, p) for t, count, p, _ in table.entries_of(row).tolist()} == expected
    assert len(table.entries) > 50
