from hypothesis import given
from hypothesis import strategies as st

from protlore.ontology import Ontology
from protlore.term_search import TermSearch
from protlore.terms import Aspect, Term

texts = st.text("abé -", max_size=7)


def search(labels, text):
    terms = [
        Term(n, name, Aspect.MOLECULAR_FUNCTION, None, False, [], [], [], synonyms, [], [])
        for n, (name, *synonyms) in enumerate(labels)
    ]
    return TermSearch(Ontology(terms)).find(text, None, slice(0, 99))


@given(st.lists(st.lists(texts, min_size=1, max_size=3), max_size=8), texts)
def test_a_term_matches_if_one_label_begins_every_word(labels, text):
    def matches(label):
        typed, words = text.replace("-", " ").split(), label.replace("-", " ").split()
        return typed and all(any(word.startswith(own) for word in words) for own in typed)

    total, found = search(labels, text.upper())
    expected = [n for n, own in enumerate(labels) if any(map(matches, own))]
    assert (total, sorted(match.term.id for match in found)) == (len(expected), expected)
    assert all(matches(match.label) for match in found)


def test_an_equal_synonym_beats_a_name_that_only_starts_alike():
    labels = [["apoptosis signal"], ["cell death", "death", "Apoptosis"], ["apoptosis"]]
    found = search(labels, "apoptosis")[1]
    assert [match.label for match in found] == ["apoptosis", "Apoptosis", "apoptosis signal"]
