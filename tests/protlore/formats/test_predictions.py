import csv
import io
import json

import pyarrow.parquet as pq
import pytest
from goatools.anno.gaf_reader import GafReader
from hypothesis import given
from hypothesis import strategies as st

from protlore.export import Format, Predicted, Subject
from protlore.formats.predictions import Origin, write_predictions
from protlore.manifest import Manifest
from protlore.methods import Method

MODEL = Manifest.model_construct(starter=True, engine="none")
PROTEINS = [
    Predicted(Subject("g1.t1", 9606, locus="g1"), {5515: 300, 5634: 10}, None),
    Predicted(Subject("g1.t2", 9606, locus="g1"), {5515: 1000}, None),
    Predicted(Subject("low", 9606), {}, None),
    Predicted(Subject("bad"), {}, "no sequence"),
]


def written(format, ontology, proteins=PROTEINS):
    data = b"".join(write_predictions(format, Origin(ontology, MODEL, Method.CNN, 1), proteins))
    return data if format is Format.PARQUET else data.decode()


def test_the_table_has_a_row_for_every_protein(mini_go):
    made_by = f"cnn\t{MODEL.id} (starter)"
    assert written(Format.TSV, mini_go).splitlines()[2:] == [
        f"g1.t1\tGO:0005634\tnucleus\tcellular_component\t0.010\t{made_by}\t",
        f"g1.t2\tGO:0005515\tprotein binding\tmolecular_function\t1.000\t{made_by}\t",
        f"low\t\t\t\t\t{made_by}\t",
        f"bad\t\t\t\t\t{made_by}\tno sequence",
    ]


def test_parquet_and_json_lines_hold_what_the_table_does(mini_go, monkeypatch):
    monkeypatch.setattr("protlore.formats.parquet._GROUP_ROWS", 2)
    table = list(csv.DictReader(io.StringIO(written(Format.TSV, mini_go)), delimiter="\t"))
    expected = [{k: float(v) if k == "score" else v for k, v in row.items() if v} for row in table]
    file = pq.ParquetFile(io.BytesIO(written(Format.PARQUET, mini_go)))
    assert file.num_row_groups == 3
    rows = file.read(list(table[0])).to_pylist()
    assert [{k: v for k, v in row.items() if v} for row in rows] == expected
    lines = list(map(json.loads, written(Format.JSONL, mini_go).splitlines()))
    assert [(p["id"], p["error"], p["starter"]) for p in lines] == [
        (subject.id, error, True) for subject, _, error in PROTEINS
    ]
    assert [(p["id"], t["id"], t["score"]) for p in lines for t in p["terms"]] == [
        (row["id"], row["term"], row["score"]) for row in expected if "term" in row
    ]


def test_cafa_is_per_protein_and_the_tables_for_r_are_per_gene(mini_go):
    assert written(Format.CAFA, mini_go) == (
        "g1.t1\tGO:0005515\t0.300\ng1.t1\tGO:0005634\t0.010\ng1.t2\tGO:0005515\t1.000\n"
    )
    made_by = f"cnn, model {MODEL.id} (starter)"
    assert written(Format.TOPGO, mini_go).splitlines() == [
        f"g1\tGO:0005515, GO:0005634\t{made_by}",
        f"low\t\t{made_by}",
        "bad\t\tno sequence",
    ]
    rows = [line.split("\t") for line in written(Format.CLUSTERPROFILER, mini_go).splitlines()]
    assert [(*row[:3], row[4]) for row in rows] == [
        ("term", "gene", "name", "score"),
        ("GO:0005515", "g1", "protein binding", "1.000"),
        ("GO:0005634", "g1", "nucleus", "0.010"),
    ]


def test_goatools_reads_the_gaf(mini_go, tmp_path):
    entry = Subject("sp|P04637|P53_HUMAN", 9606, "P04637", "p53", "TP53")
    text = written(Format.GAF, mini_go, [*PROTEINS, Predicted(entry, {8152: 9}, None)])
    assert text.startswith("!gaf-version: 2.2\n")
    assert "\n!generated-by: Protlore\n" in text
    assert "without a row: 1.\n" in text
    (tmp_path / "p.gaf").write_text(text)
    rows = GafReader(str(tmp_path / "p.gaf"), prt=None).associations
    assert [(r.DB, r.DB_ID, r.DB_Symbol, *r.Qualifier, r.GO_ID, r.NS) for r in rows] == [
        ("Protlore", "g1.t1", "g1", "enables", "GO:0005515", "MF"),
        ("Protlore", "g1.t1", "g1", "located_in", "GO:0005634", "CC"),
        ("Protlore", "g1.t2", "g1", "enables", "GO:0005515", "MF"),
        ("UniProtKB", "P04637", "TP53", "acts_upstream_of_or_within", "GO:0008152", "BP"),
    ]
    assert {(r.Evidence_Code, r.Assigned_By, *r.Taxon, *r.DB_Reference) for r in rows} == {
        ("IEA", "Protlore", 9606, f"Protlore:starter-{MODEL.id}")
    }


@pytest.mark.parametrize("format", [f for f in Format if f not in (Format.JSONL, Format.PARQUET)])
@given(st.text('=+-@" \t\r\n\x0b\x85\u2028,aé', min_size=1, max_size=6))
def test_no_text_breaks_a_row_or_starts_a_formula(mini_go, format, text):
    def cells(name):
        subject = Subject(name, 9606, name=name, symbol=name)
        proteins = [Predicted(subject, {5515: 1}, None), Predicted(Subject(name + "x"), {}, name)]
        lines = written(format, mini_go, proteins).splitlines()
        return list(csv.reader(lines, delimiter="\t"))

    rows = cells(text)
    assert list(map(len, rows)) == list(map(len, cells("plain")))
    assert not any(cell.lstrip().startswith(tuple("=+-@")) for row in rows for cell in row)
