from collections import Counter

import pytest

from protlore.errors import InputError
from protlore.formats.obo import read_obo
from protlore.formats.text import open_blocks, text_blocks
from protlore.report import Report
from protlore.views import most_specific
from tests.world import CASES, MINI_GO

STANZA = "[Term]\nid: GO:0000001\nname: {}\nnamespace: molecular_function\n"


def read(name):
    report = Report()
    with open_blocks(CASES / name) as blocks:
        return read_obo(blocks, report), report


def test_mini_go_has_its_terms_and_edges(mini_go):
    terms = mini_go.terms.values()
    assert sorted(Counter(t.aspect for t in terms if not t.obsolete).values()) == [7, 12, 13]
    assert (len(terms), sum(len(t.alt_ids) for t in terms)) == (34, 6)
    assert Counter(relation for t in terms for relation, _ in t.parents) == {
        "is_a": 32,
        "part_of": 6,
        "has_part": 1,
        "regulates": 2,
        "negatively_regulates": 2,
    }


def test_untidy_syntax():
    ontology, _ = read("obo-syntax/untidy.obo")
    assert ontology.release == "releases/2021-06-16"
    assert {t.id: t.parents for t in ontology.terms.values() if not t.obsolete} == {
        3824: [("is_a", 3674)],
        16740: [("is_a", 3824)],
        3674: [],
    }
    assert ontology.terms[3824].definition == (
        'Speeds up: A + B = C! Also called "enzyme" work {in vivo}, e.g. on β-sugars.'
    )


def test_a_has_part_loop_is_no_cycle():
    ontology, report = read("obo-cycle/has_part_loop.obo")
    assert not report.warnings.counts
    assert ontology.closure(5634) == {5575, 5634}
    assert ontology.closure(5635) == {5575, 5634, 5635}


def test_a_part_of_cycle_loads_with_a_warning():
    ontology, report = read("obo-cycle/part_of_cycle.obo")
    ((_, warning),) = report.warnings.examples()
    assert "GO:0045257, GO:0045281" in warning
    assert ontology.closure(45257) == ontology.closure(45281) == {5575, 45257, 45281}
    assert len(most_specific(ontology, {45257: 1, 45281: 1})) == 1


@pytest.mark.parametrize(
    ("name", "cause"),
    [
        ("obo-slim/slim.obo", "slim.obo: .*parent GO:0003674, which the file does not define"),
        ("download-damage/error_page.obo", "is this an OBO file"),
    ],
)
def test_what_is_no_whole_ontology_is_refused(name, cause):
    with pytest.raises(InputError, match=cause):
        read(name)


def test_compression_is_recognised_by_content(mini_go, tmp_path):
    misnamed = tmp_path / "plain.obo.gz"
    misnamed.write_bytes(MINI_GO.read_bytes())
    assert read("download-damage/gzip_without_suffix.obo")[0].terms == mini_go.terms
    assert read(misnamed)[0].terms == mini_go.terms


def test_bad_and_repeated_stanzas_are_accounted_for():
    name = "CDP-glycerol {2-(1,2)} synthesis"
    report = Report()
    ontology = read_obo(text_blocks(STANZA.format(name) * 2 + "[Term]\nid: GO:0000002\n"), report)
    assert ontology.terms[1].name == name
    assert report.counts() == {"read": 3, "stored": 1, "duplicate": 1, "skipped": 1}
    assert report.skipped.examples() == [(9, "a term needs one `name`: this one has 0")]


def test_two_definitions_of_one_term_are_refused():
    with pytest.raises(InputError, match="lines 1 and 5"):
        read_obo(text_blocks(STANZA.format("a") + STANZA.format("b")), Report())
