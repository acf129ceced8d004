import csv
import io
import json

import pytest

from protlore.errors import InputError
from protlore.formats.domains import read_domains
from protlore.formats.text import text_blocks
from protlore.ingest.domains import ingest_domains
from protlore.ingest.load import Load
from protlore.ingest.proteins import ingest_proteins
from protlore.report import Report
from protlore.store import sources
from tests.world import CASES, UBIQUITIN, fasta, ids, random_protein, scan_rows, write

IPS = CASES / "interproscan"
PHOBIUS = {
    "SIGNAL_PEPTIDE": (1, 20),
    "SIGNAL_PEPTIDE_N_REGION": (1, 4),
    "SIGNAL_PEPTIDE_H_REGION": (5, 15),
    "SIGNAL_PEPTIDE_C_REGION": (16, 20),
    "NON_CYTOPLASMIC_DOMAIN": (21, 50),
    "TRANSMEMBRANE": (51, 71),
    "CYTOPLASMIC_DOMAIN": (72, 150),
}
LOCATIONS = {
    ("Pfam", "PF00069", 75, 115, "IPR000719"),
    ("PANTHER", "PTHR00001", 1, 148, None),
    *(("Phobius", name, *span, None) for name, span in PHOBIUS.items()),
    *(("MobiDB-lite", "mobidb-lite", *span, None) for span in [(121, 150), (125, 140)]),
}
FILES = [f"v{version}.{kind}" for version in (5, 6) for kind in ("tsv", "json", "xml", "gff3")]
ALL_TERMS = ["GO:0005886", "GO:0016301", "GO:0016740"]
SHARED_RECORD = "<protein>{}<matches><m><locations>{}</locations></m></matches></protein>".format(
    '<xref id="a"/>' * 400, "<location/>" * 400
)
FIELDS = """id features { library signature start end interpro score } architecture { key }
    annotations { evidence term { id } }"""


@pytest.fixture
def lab(database, ask):
    ingest_proteins(database, Load(IPS / "proteins.faa", proteome="lab"))
    query = f'{{ proteome(name: "lab") {{ proteins {{ nodes {{ {FIELDS} }} }} }} }}'
    return lambda: ask(query)["proteins"]["nodes"]


def load(database, path, interpro2go=None, **options):
    return ingest_domains(database, [Load(path, **options)], interpro2go)[0].report


def direct_terms(protein):
    return sorted(row["term"]["id"] for row in protein["annotations"])


@pytest.mark.parametrize(
    ("name", "terms"),
    [
        *((name, ALL_TERMS) for name in FILES),
        ("v5_13col.tsv", []),
        ("v5_ragged.tsv", ["GO:0016301"]),
    ],
)
def test_every_interproscan_format_gives_the_same_locations(database, lab, name, terms):
    report = load(database, IPS / name, proteome="lab")
    assert report.counts() == {"read": 22, "stored": 22, "duplicate": 0, "skipped": 0}
    assert any("GO column" in line for line in report.warnings.describe()) is not terms
    *scanned, unmatched = proteins = lab()
    assert ids(proteins) == ["protA", "gnl|lab|protB", "protC"]
    assert (unmatched["features"], unmatched["architecture"]) == ([], None)
    for protein in scanned:
        scores = {f["library"]: f.pop("score") for f in protein["features"]}
        assert [scores[name] for name in ("Pfam", "Phobius", "MobiDB-lite")] == [
            1.2e-30,
            None,
            None,
        ]
        assert sorted(tuple(f.values()) for f in protein["features"]) == sorted(LOCATIONS)
        key = "IPR000719+PTHR00001/C-term disorder+signal+transmembrane"
        assert (protein["architecture"]["key"], direct_terms(protein)) == (key, terms)
        assert all(row["evidence"] == "IEA" for row in protein["annotations"])


def test_a_term_with_two_sources_counts_once(database, lab):
    assert load(database, IPS / "both_sources.tsv", proteome="lab").stored == 1
    assert direct_terms(lab()[0]) == ["GO:0005886", "GO:0016301"]


def test_protein2ipr_with_interpro2go(database, ask, tmp_path):
    ingest_proteins(database, Load(write(tmp_path / "p.faa", fasta(P31749=random_protein(0, 480)))))
    folder = CASES / "protein2ipr"
    report = load(database, folder / "protein2ipr.dat", folder / "interpro2go")
    assert report.counts() == {"read": 5, "stored": 4, "duplicate": 0, "skipped": 1}
    protein = ask(f'{{ protein(id: "P31749") {{ {FIELDS} }} }}')
    assert protein["architecture"]["key"] == "IPR000719+IPR011009"
    assert [f["library"] for f in protein["features"]].count("Pfam") == 1
    assert direct_terms(protein) == ["GO:0016020", "GO:0016301"]


def as_csv(text, delimiter):
    out = io.StringIO()
    csv.writer(out, delimiter=delimiter).writerows(s.split("\t") for s in text.splitlines())
    return out.getvalue()


def read(text):
    report = Report()
    found = [location[1:] for location in read_domains(text_blocks(text), report)]
    assert not report.skipped.counts
    return found


@pytest.mark.parametrize("path", [IPS / "v5.tsv", CASES / "protein2ipr/protein2ipr.dat"])
@pytest.mark.parametrize(
    "save",
    [
        lambda text: as_csv(text, ","),
        lambda text: as_csv(text.replace("1.2E", "1,2E"), ";"),
        lambda text: (
            "\ufeffMy domains\n\nprotein\tx\ty\tstart\n" + text.replace("\n", "\r\n\t\t\r\n")
        ),
        lambda text: text.replace("IPR", "ipr").replace("PF0", "pf0").replace("Pfam", "PFAM"),
    ],
)
def test_a_table_as_people_save_it_reads_the_same(path, save):
    assert read(save(path.read_text())) == read(path.read_text())


def test_json_lines_are_json():
    text = (IPS / "v6.json").read_text()
    assert read(f"{json.dumps(json.loads(text))}\n" * 2) == read(text) * 2


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ((IPS / "v5.json").read_text()[:-40], "JSON is cut short"),
        ((IPS / "v5.xml").read_text()[:-40], "XML is cut short"),
        ('{"results": [1]}', "not laid out as"),
        ('{"error": "not found"}', "not InterProScan's JSON"),
        ("<html><body>404</body></html>", "a web page"),
        ("<list><item/></list>", "not InterProScan's XML"),
        ('<!DOCTYPE r [<!ENTITY a "b">]><r>&a;</r>', "has no DOCTYPE"),
        (SHARED_RECORD, "over 100,000 locations"),
        (fasta(protA=UBIQUITIN), "this is FASTA"),
        ("a\tb\n", "no domains found"),
        (scan_rows("other", UBIQUITIN * 2, 0), "unknown protein: other"),
    ],
    ids=lambda value: value[:20],
)
def test_a_wrong_file_stores_nothing_and_says_why(database, lab, tmp_path, text, cause):
    with pytest.raises(InputError, match=f"^wrong: (?s:.*){cause}"):
        load(database, write(tmp_path / "wrong", text), proteome="lab")
    assert not any(protein["features"] for protein in lab())


def test_features_follow_the_sequence_and_not_only_the_id(database, ask, tmp_path):
    one, two, three = (random_protein(n) for n in range(3))
    given = fasta(renamed=one, changed=two, stopped=f"{three[:50]}*{three[50:]}")
    ingest_proteins(database, Load(write(tmp_path / "p.faa", given), proteome="p"))
    scanned = {"g1": one, "changed": random_protein(9), "stopped": three}
    rows = "".join(scan_rows(name, residues, 3) for name, residues in scanned.items())
    report = load(database, write(tmp_path / "d.tsv", rows + rows), proteome="p")
    assert report.counts() == {"read": 6, "stored": 2, "duplicate": 2, "skipped": 2}
    assert "another sequence" in next(report.skipped.describe())

    def counts():
        query = '{ proteome(name: "p") { proteins { nodes { features { start } } } } }'
        return [len(node["features"]) for node in ask(query)["proteins"]["nodes"]]

    assert counts() == [1, 0, 1]
    again = write(tmp_path / "p.faa", given.replace(one, random_protein(8)))
    ingest_proteins(database, Load(again, proteome="p", replace=True))
    assert counts() == [0, 0, 1]
    with database.transaction() as connection:
        sources.remove(connection, "d.tsv")
    assert counts() == [0, 0, 0]
