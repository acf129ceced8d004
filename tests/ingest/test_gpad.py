"""tests/cases/gpad-gpi, and GPAD as it is published and saved."""

import csv
import io

import pytest

from protlore.errors import InputError
from protlore.ingest.annotations import ingest_annotations
from protlore.ingest.load import Load
from tests.world import CASES, ids, write

FOLDER = CASES / "gpad-gpi"
ROWS = "annotations { isoform qualifier negated givenTermId eco evidence date }"
EXPECTED = [
    ("P31749", None, "enables", False, "GO:0016301", "ECO:0000314", "IDA"),
    ("P04637", None, "located_in", True, "GO:0005634", "ECO:0000314", "IDA"),
    ("P04637", "UniProtKB:P04637-2", "located_in", False, "GO:0005737", "ECO:0007005", "HDA"),
    ("P62258", None, "enables", False, "GO:0005515", "ECO:0007669", "IEA"),
    ("P60904", None, "enables", False, "GO:0003824", "ECO:0001230", "EXP"),
    ("P60904", None, "enables", False, "GO:0005488", "ECO:0000021", None),
]


def load(database, gpad, gpi=None):
    return ingest_annotations(database, [Load(gpad)], gpi=gpi)[0].report


@pytest.fixture
def stored(ask):
    def proteins(*names):
        query = f"query($ids: [ID!]!) {{ proteins(ids: $ids) {{ id taxon name {ROWS} }} }}"
        return ask(query, ids=names or ["P31749", "P04637", "P62258", "P60904"])

    return proteins


def rows(proteins):
    return [(p["id"], *row.values()) for p in proteins for row in p["annotations"]]


def as_spreadsheet(path, folder):
    """Semicolons, a title in place of the version, and lower case."""
    out = io.StringIO()
    lines = path.read_text().replace("ECO:", "eco:").replace("RO:", "ro:").splitlines()[1:]
    csv.writer(out, delimiter=";").writerows([["My export"], [], *(s.split("\t") for s in lines)])
    return write(folder / f"{path.name}.csv", "\ufeff" + out.getvalue())


@pytest.mark.parametrize("saved", [False, True])
@pytest.mark.parametrize(
    "names", [("v11.gpad", "v12.gpi"), ("v20.gpad", "v20.gpi"), ("v11.gpad", "v20.gpi")]
)
def test_every_version_gives_the_same_rows(database, stored, ask, tmp_path, names, saved):
    paths = [as_spreadsheet(FOLDER / n, tmp_path) if saved else FOLDER / n for n in names]
    report = load(database, *paths)
    assert (report.stored, report.skipped.counts) == (6, {})
    assert report.warnings.examples()[-1][1].endswith("ECO:0000021")
    assert rows(stored()) == [(*row, "2024-01-01") for row in EXPECTED]
    assert {(p["taxon"], p["name"]) for p in stored()} == {(9606, "Test protein")}
    experimental = ask('{ protein(id: "P60904") { terms(filter: {experimental: true}) { id } } }')
    assert ids(experimental["terms"]) == ["GO:0003824"]


def test_without_a_gpi_an_isoform_still_goes_to_its_protein(database, stored):
    load(database, FOLDER / "v20.gpad")
    assert [row[:-1] for row in rows(stored())] == EXPECTED
    assert {protein["taxon"] for protein in stored()} == {None}


def test_a_bare_not_gets_the_default_relation(database, stored):
    load(database, FOLDER / "bare_not.gpad")
    assert [row[:-1] for row in rows(stored("P04637"))] == EXPECTED[1:2]


def test_the_gpi_gives_types_and_parents(database, ask, tmp_path):
    row = "{}\t\tRO:0002327\tGO:0016301\tPMID:1\t{}\t\tNCBITaxon:562\t2024-01-01\tMGI\t\t\n"
    given = ("MGI:MGI:1", "PR:Q1", "MGI:MGI:2", "RNAcentral:URS1", "RGD:7")
    gpad = "".join(row.format(own, "ECO:0000314") for own in given) + row.format("RGD:8", "IDA")
    gpi = (
        "MGI:MGI:1\tAkt1\tkinase\t\tSO:0001217\tNCBITaxon:10090\t\t\t\t\t\n"
        "PR:Q1\tiso\tisoform\t\tPR:000000001\tNCBITaxon:10090\t\tMGI:MGI:1\t\t\t\n"
        "MGI:MGI:2\tMir1\tmicroRNA\t\tSO:0001263\tNCBITaxon:10090\t\t\t\t\t\n"
    )
    report = load(database, write(tmp_path / "a.gpad", gpad), write(tmp_path / "a.gpi", gpi))
    assert report.skipped.counts == {"not a protein": 2, "not an ECO id such as ECO:0000314": 1}
    query = '{ proteins(ids: ["MGI:1", "RGD:7"]) { gene taxon annotations { isoform } } }'
    assert ask(query) == [
        {"gene": "Akt1", "taxon": 10090, "annotations": [{"isoform": None}, {"isoform": "PR:Q1"}]},
        {"gene": None, "taxon": None, "annotations": [{"isoform": None}]},
    ]
    other = ask('{ protein(id: "RGD:7") { annotations { interactingTaxon } } }')
    assert other["annotations"] == [{"interactingTaxon": 562}]


@pytest.mark.parametrize(
    ("gpad", "gpi", "cause"),
    [
        ("v12.gpi", None, "this is a GPI file.*--gpi"),
        ("v11.gpad", "v20.gpad", "v20.gpad: no gene products"),
        ("../gaf-versions/v22.gaf", "v12.gpi", "a GPI goes with a GPAD"),
    ],
)
def test_files_in_the_wrong_place_are_named(database, gpad, gpi, cause):
    with pytest.raises(InputError, match=cause):
        load(database, FOLDER / gpad, gpi and FOLDER / gpi)
