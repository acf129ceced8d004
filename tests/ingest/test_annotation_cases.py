"""The GAF and GO-id folders of tests/cases, loaded and read back over GraphQL."""

import pytest

from tests.world import CASES, ids, load_annotations

ROW = "term { id aspect } givenTermId evidence negated qualifier isoform conflicting"


@pytest.fixture
def under(ask):
    def proteins(term, wanted="{}"):
        page = ask(
            f'{{ term(id: "{term}") {{ proteins(filter: {wanted}) {{ nodes {{ id }} }} }} }}'
        )
        return sorted(ids(page["proteins"]["nodes"]))

    return proteins


@pytest.fixture
def protein(ask):
    return lambda name, fields: ask(f'{{ protein(id: "{name}") {{ {fields} }} }}')


def counts(report):
    return tuple(report.counts().values())


def test_propagation(database, protein, under):
    load_annotations(database, CASES / "obo-propagation/annotations.gaf")
    closures = {
        "P04637": [5575, 5622, 5634, 43226, 43227, 43229, 43231, 110165],
        "P62258": [8150, 9892, 19222, 48519, 50789, 65007],
        "P31749": [3674, 3824, 16301, 16740, 16772],
        "P60904": [5575, 16020, 31090, 43226, 43227, 110165],
    }
    for name, closure in closures.items():
        terms = protein(name, "terms(view: ALL) { id }")["terms"]
        assert ids(terms) == [f"GO:{number:07d}" for number in closure]
    assert under("GO:0016020") == ["P60904"]
    assert under("GO:0008152") == []


def test_id_drift(database, protein, under, ask):
    report = load_annotations(database, CASES / "go-id-drift/annotations.gaf")
    assert counts(report) == (6, 3, 1, 2)
    assert report.skipped.examples() == [
        (7, "obsolete term without a single replacement: GO:0044444 (consider GO:0005737)"),
        (8, "GO id not in the loaded ontology: GO:9999999"),
    ]
    (row,) = protein("P62258", f"annotations {{ {ROW} }}")["annotations"]
    assert (row["term"]["id"], row["givenTermId"]) == ("GO:0016020", "GO:0031225")
    assert under("GO:0016020") == ["P04637", "P46531", "P62258"]
    assert under("GO:0005737") == []
    assert ask('{ term(id: "GO:0005904") { id } }') == {"id": "GO:0005886"}


def test_bad_rows(database, protein):
    report = load_annotations(database, CASES / "gaf-bad-rows/annotations.gaf")
    assert counts(report) == (6, 3, 0, 3)
    assert [line for line, _ in report.skipped.examples()] == [5, 6, 9]
    (_, aspect), (_, cut) = report.warnings.examples()
    assert "it says P" in aspect
    assert "cut short" in cut
    assert protein("P31749", "name") == {"name": "\"Unclosed quote, 5'-end #1 \\N"}
    assert protein("P04637", "gene") == {"gene": "NA"}
    assert protein("P62258", "id") is None
    assert protein("P60904", "terms { aspect }")["terms"] == [{"aspect": "MOLECULAR_FUNCTION"}]


def test_not(database, protein, under):
    assert counts(load_annotations(database, CASES / "gaf-not/annotations.gaf")) == (7, 7, 0, 0)
    assert under("GO:0003824") == ["Q9H9G7", "Q9UKV8"]
    assert under("GO:0016740") == under("GO:0016301") == ["Q9UKV8"]
    assert under("GO:0005515") == ["P46531"]
    assert under("GO:0005634") == ["Q9HCK5"]
    assert protein("Q9UL18", "terms(view: ALL) { id }") == {"terms": []}
    for name, conflicting in ("Q9HCK5", True), ("Q9H9G7", False):
        rows = protein(name, f"annotations {{ {ROW} }}")["annotations"]
        assert [(r["negated"], r["conflicting"]) for r in rows] == [
            (False, conflicting),
            (True, conflicting),
        ]


def test_objects(database, protein, under):
    report = load_annotations(database, CASES / "gaf-objects/annotations.gaf")
    assert counts(report) == (8, 6, 0, 2)
    assert report.skipped.counts == {"not a protein": 2}
    rows = protein("P04637", f"annotations {{ {ROW} }}")["annotations"]
    assert [(r["negated"], r["isoform"], r["conflicting"]) for r in rows] == [
        (False, None, False),
        (True, "UniProtKB:P04637-2", False),
    ]
    assert protein("P0DTC2", "taxon annotations { interactingTaxon }") == {
        "taxon": 2697049,
        "annotations": [{"interactingTaxon": 9606}],
    }
    assert under("GO:0016020", "{taxon: 9606}") == []
    assert under("GO:0016020", "{taxon: 2697049}") == ["P0DTC2"]
    assert protein("MGI:98834", "annotations { database }")["annotations"] == [{"database": "MGI"}]
    assert protein("Q8N2H2", "annotations { evidence } terms { id }") == {
        "annotations": [{"evidence": "ND"}],
        "terms": [],
    }
    assert under("GO:0003674") == ["P62258"]
    assert protein("P62258", "annotations { references withFrom date }")["annotations"] == [
        {
            "references": ["PMID:1", "GO_REF:0000001"],
            "withFrom": [["UniProtKB:P04637", "UniProtKB:P31749"], ["UniProtKB:P60904"]],
            "date": "2024-01-01",
        }
    ]


@pytest.mark.parametrize(
    "path", sorted((CASES / "gaf-versions").glob("*.g*")), ids=lambda p: p.name
)
def test_versions(database, protein, path):
    assert counts(load_annotations(database, path)) == (3, 3, 0, 0)
    for name, expected in {
        "P31749": ("enables", False, "GO:0016301", "IDA", None),
        "P04637": ("located_in", True, "GO:0005634", "IDA", None),
        "P62258": ("contributes_to", False, "GO:0003824", "IDA", None),
    }.items():
        (r,) = protein(name, f"annotations {{ {ROW} }}")["annotations"]
        assert (
            r["qualifier"],
            r["negated"],
            r["term"]["id"],
            r["evidence"],
            r["isoform"],
        ) == expected
