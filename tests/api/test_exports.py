import csv
import io
import json
from dataclasses import replace

import pyarrow.parquet as pq
import pytest

from protlore.export import Format, Options
from protlore.ingest.export import export_proteome
from protlore.ingest.load import Load
from protlore.ingest.proteins import ingest_proteins
from protlore.ingest.submission import proteome_records
from protlore.ingest.taxonomy import ingest_taxonomy
from protlore.manifest import Manifest
from protlore.ontology import Ontology
from protlore.store import jobs, models
from protlore.store.release import ReleaseCache
from tests.taxa import write_taxa
from tests.world import fasta, load_annotations, member, write

pytestmark = pytest.mark.store("trained")

NAME = 'lab;é "1"'
URL = "/export/proteome/lab%3B%C3%A9%20%221%22"


@pytest.fixture
def proteome(database, worker, tmp_path, monkeypatch):
    """Its last protein waits for a prediction."""
    monkeypatch.setattr("protlore.store.exported.BATCH", 2)
    names = "a.t1", "sp|Q00001|B_TEST", "a.t2", "-late"
    file = write(tmp_path / "p.faa", fasta(**{n: member(f, 50) for f, n in enumerate(names)}))
    genes = write(tmp_path / "genes.tsv", "a.t1\ta\na.t2\ta\n")
    ingest_proteins(database, Load(file, proteome=NAME), 3702, genes)
    with database.transaction() as connection:
        recipe = models.manifests(connection)[0].recipe()
        jobs.submit(connection, proteome_records(connection, NAME, recipe)[:3], recipe)
    worker.drain()


def rows(response):
    assert response.status_code == 200, response.text
    return list(csv.DictReader(io.StringIO(response.text), delimiter="\t"))


def submit(ask, text, accessions=()):
    query = "mutation($f: String, $a: [ID!]) { predict(fasta: $f, accessions: $a) { id } }"
    return f"/export/job/{ask(query, f=text, a=accessions)['id']}"


@pytest.mark.usefixtures("proteome")
def test_an_export_has_the_terms_that_the_api_gives(client, ask):
    for arguments, parameters in [
        ("minScore: null", {"view": ""}),
        ("minScore: 0.02, view: ALL", {"min_score": 0.02, "view": "ALL"}),
        ("aspect: CELLULAR_COMPONENT", {"aspect": "cellular_component"}),
    ]:
        query = f"""query($n: String!) {{ proteome(name: $n) {{ proteins(first: 3) {{ nodes {{
            id prediction {{ terms({arguments}) {{ term {{ id }} score }} }} }} }} }} }}"""
        *found, late = rows(client.get(URL, params=parameters))
        assert [(row["id"], row["term"], float(row["score"])) for row in found] == [
            (protein["id"], scored["term"]["id"], scored["score"])
            for protein in ask(query, n=NAME)["proteins"]["nodes"]
            for scored in protein["prediction"]["terms"]
        ]
        assert (late["id"], late["term"], late["error"][:13]) == ("'-late", "", "not predicted")


@pytest.mark.usefixtures("proteome")
def test_every_format_comes_as_a_file_that_names_its_model(client, ask):
    model = ask("{ release { model { id } } }")["model"]["id"]
    for format in Format:
        headers = client.get(URL, params={"format": format}).headers
        assert f'attachment; filename="lab_1.predictions.{model}.' in headers["content-disposition"]
        counts = headers["protlore-proteins"], headers["protlore-unpredicted"]
        assert (headers["protlore-model"], *counts) == (model, "4", "1")
    genes = client.get(f"{URL}?format=topgo").text.splitlines()
    assert [line.split("\t")[0] for line in genes] == ["'-late", "a", "sp|Q00001|B_TEST"]
    assert all(term in genes[1] for term in ("GO:0016301", "GO:0005886"))


@pytest.mark.usefixtures("proteome")
def test_a_gaf_loads_back(client, database, tmp_path):
    predicted = {(row["id"], row["term"]) for row in rows(client.get(URL))}
    file = write(tmp_path / "p.gaf", client.get(f"{URL}?format=gaf").text)
    report = load_annotations(database, file, proteome=NAME)
    assert not report.skipped.counts + report.warnings.counts
    loaded = rows(client.get(f"{URL}?content=annotations"))
    assert {(row["id"], row["term"]) for row in loaded} == predicted
    assert {(row["evidence"], row["assigned_by"]) for row in loaded[:-1]} == {("IEA", "Protlore")}


@pytest.mark.usefixtures("proteome")
def test_annotations_come_alone_and_only_positive_ones_give_terms(client, database, tmp_path):
    table = "protein,term,evidence,qualifier\na.t1,GO:0005904,IDA,\na.t2,GO:0005515,IPI,\n"
    table += "a.t2,GO:0016301,IMP,NOT\n-late,GO:0008150,ND,\n"
    load_annotations(database, write(tmp_path / "a.csv", table), proteome=NAME)

    def get(format, **more):
        return client.get(URL, params={"content": "annotations", "format": format} | more)

    assert get("topgo").text == "'-late\t\na\tGO:0005515, GO:0005886\nsp|Q00001|B_TEST\t\n"
    function = {"aspect": "molecular_function"}
    assert get("cafa", **function).text == "a.t2\tGO:0005488\na.t2\tGO:0005515\n"
    assert [row["name"] for row in rows(get("clusterprofiler", **function))] == [
        "binding",
        "protein binding",
    ]
    assert "\ta.t2\ta\tNOT|enables\tGO:0016301\t" in get("gaf").text
    assert "generated-by" not in get("gaf").text
    first = json.loads(get("jsonl").text.splitlines()[0])["annotations"][0]
    assert (first["term"], first["given_term"]) == ("GO:0005886", "GO:0005904")
    negated = pq.read_table(io.BytesIO(get("parquet").content))["negated"].to_pylist()
    assert negated == [False, None, False, True, False]
    again = load_annotations(database, write(tmp_path / "a.gaf", get("gaf").text), proteome=NAME)
    assert again.stored == 4


@pytest.mark.usefixtures("proteome")
def test_predictions_outlive_their_model_and_a_gaf_drops_their_retired_terms(database):
    with database.snapshot() as connection:
        release = ReleaseCache().read(connection)
        (old,), terms = release.models, release.ontology.terms
        newer = Manifest(**old.model_dump() | {"proteins": 1})
        retired = terms | {16301: replace(terms[16301], obsolete=True, parents=[])}
        later = replace(release, models=[newer, old], ontology=Ontology(retired.values()))
        for format, is_kept in (Format.TSV, True), (Format.GAF, False):
            export = export_proteome(connection, later, NAME, Options(format))
            assert (b"GO:0016301" in b"".join(export.chunks)) == is_kept
            assert export.origin.model == old
    assert "1 obsolete terms are left out" in "".join(export.describe())


def test_a_job_is_exported_once_it_has_ended_with_its_failures(client, ask, worker):
    url = submit(ask, fasta(z=member(0, 60), bad="1234", a=member(1, 60)) + fasta(z=member(1, 60)))
    waiting = client.get(url)
    assert (waiting.status_code, "1 of 4 records" in waiting.text) == (409, True)
    worker.drain()
    lines = list(map(json.loads, client.get(f"{url}?format=jsonl").text.splitlines()))
    outcomes = [(line["id"], bool(line["terms"]), bool(line["error"])) for line in lines]
    assert outcomes == [(name, name != "bad", name == "bad") for name in ("z", "bad", "a", "z")]
    assert len(client.get(f"{url}?format=topgo").text.splitlines()) == 3
    assert "needs a taxon" in client.get(f"{url}?format=gaf").text
    assert "\ttaxon:562\t" in client.get(f"{url}?format=gaf&taxon=562").text


def test_a_ruled_out_term_gives_way_to_its_ancestors(client, ask, worker, database, tmp_path):
    ingest_taxonomy(database, list(map(Load, write_taxa(tmp_path))))
    own = member(0, 60)
    url = submit(ask, f">yeast OX=4932\n{own}\n>oak OX=38942\n{own}\n>none\n{own}\n")
    worker.drain()

    def having(term, **parameters):
        return [
            row["id"] for row in rows(client.get(url, params=parameters)) if row["term"] == term
        ]

    assert having("GO:0016301") == ["oak", "none"]
    assert having("GO:0016301", taxon=4932, view="all") == ["oak"]
    assert having("GO:0016772") == ["yeast"]


def test_an_accession_has_its_stored_protein_s_taxon(client, ask, worker):
    url = submit(ask, None, ["P10000"])
    worker.drain()
    last = client.get(f"{url}?format=gaf&taxon=562").text.splitlines()[-1].split("\t")
    assert (*last[:2], last[12]) == ("UniProtKB", "P10000", "taxon:9606")


@pytest.mark.usefixtures("proteome")
def test_a_refusal_has_a_status_and_a_cause(client, ask):
    for url, status, cause in [
        ("/export/proteome/none", 404, "no proteome 'none'"),
        ("/export/proteome/%00", 400, "NUL"),
        ("/export/job/1", 404, "no job"),
        (f"{URL}?model=none", 404, "no model"),
        (f"{URL}?format=xlsx", 400, "'clusterprofiler' or 'parquet'"),
        (f"{URL}?minscore=0.5", 400, "min_score"),
        (f"{URL}?min_score=nan", 400, "between 0 and 1"),
        (f"{URL}?taxon=99999999999", 400, "taxon"),
        (f"{URL}?method=cnn", 409, "No protein has a prediction by cnn"),
        (f"{URL}?content=annotations&min_score=0", 400, "no method, model or score"),
        (f"{URL}?content=annotations&view=all", 400, "as loaded"),
        (submit(ask, fasta(bad="1234")), 409, "line 1"),
        (submit(ask, fasta(bad="1234")) + "?method=cnn", 400, "that it was given"),
    ]:
        response = client.get(url)
        assert (response.status_code, cause in response.text) == (status, True), response.text
