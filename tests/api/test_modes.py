"""INGA's modes: chosen components, accessions, and supplied domains and hits."""

import pytest

from protlore import limits
from protlore.ingest.domains import ingest_domains
from protlore.ingest.load import Load
from protlore.ingest.proteins import ingest_proteins
from protlore.ingest.submission import proteome_records
from protlore.store import jobs, models
from tests.world import (
    accession,
    fasta,
    load_annotations,
    member,
    mutated,
    random_protein,
    scan_rows,
    write,
)

pytestmark = pytest.mark.store("inga")

ALIEN = random_protein("alien")
PREDICTION = """method architecture { key } features { signature predicted } hits { accession }
    terms { term { name } components { method score proteins architectures { key } } }"""
ARGUMENTS = {
    "fasta": "String",
    "accessions": "[ID!]",
    "method": "Method",
    "components": "[Method!]",
    "domains": "String",
    "hits": "String",
    "stringHits": "String",
    "hitColumns": "[String!]",
}
PREDICT = "mutation({}) {{ predict({}) {{ id }} }}".format(
    ", ".join(f"${name}: {type_}" for name, type_ in ARGUMENTS.items()),
    ", ".join(f"{name}: ${name}" for name in ARGUMENTS),
)


@pytest.fixture
def job(ask, worker):
    def run(**arguments):
        job_id = ask(PREDICT, **arguments)["id"]
        worker.drain()
        node = f"id error sequence {{ length }} prediction {{ {PREDICTION} }}"
        return ask(f'{{ job(id: "{job_id}") {{ cached notes results {{ nodes {{ {node} }} }} }} }}')

    return run


@pytest.fixture
def one(job):
    return lambda **arguments: job(**arguments)["results"]["nodes"][0]["prediction"]


def names(prediction):
    return {scored["term"]["name"] for scored in prediction["terms"]}


def components(prediction, name):
    (scored,) = (own for own in prediction["terms"] if own["term"]["name"] == name)
    return {component.pop("method"): component for component in scored["components"]}


def test_each_term_shows_its_components_and_where_they_came_from(one):
    prediction = one(accessions=["P00001"], method="INGA")
    assert prediction["architecture"] == {"key": "IPR000000+IPR000009/none"}
    found = components(prediction, "kinase activity")
    assert list(found) == ["HIT_RANK", "ARCHITECTURE", "INTERACTION"]
    assert found["HIT_RANK"]["proteins"] == [hit["accession"] for hit in prediction["hits"]]
    assert found["ARCHITECTURE"]["architectures"] == [prediction["architecture"]]
    assert found["INTERACTION"]["proteins"] == [accession(0, n) for n in (0, 2, 3, 4, 28, 29)]


def test_a_hit_is_named_only_for_the_terms_that_it_has(one):
    chimera = member(0, 50)[:75] + member(1, 50)[75:]
    found = components(one(fasta=chimera, method="DIAMOND_BLAST"), "nucleus")["DIAMOND_BLAST"]
    assert {name[:2] for name in found["proteins"]} == {"P1"}


@pytest.mark.parametrize(
    ("rows", "key", "origins"),
    [
        (
            scan_rows("q", ALIEN, 2) + scan_rows("r", ALIEN[::-1], 1),
            "/transmembrane",
            ["/transmembrane"],
        ),
        (scan_rows("q", ALIEN, 2, dark=False), "", [""]),
    ],
)
def test_domains_alone_name_the_proteins_and_a_missing_analysis_falls_back(job, rows, key, origins):
    (node, *_) = job(domains=rows, method="INGA", components=["ARCHITECTURE"])["results"]["nodes"]
    prediction, domains = node["prediction"], "IPR000002+IPR000009"
    assert (node["id"], node["sequence"], prediction["method"]) == ("q", None, "ARCHITECTURE")
    assert prediction["architecture"]["key"] == domains + key
    found = components(prediction, "plasma membrane")["ARCHITECTURE"]["architectures"]
    assert found == [{"key": domains + origin} for origin in origins]


def test_an_unknown_combination_falls_back_to_single_domains(one):
    rows = scan_rows("q", ALIEN, 1, dark=False) + scan_rows("q", ALIEN, 2, dark=False)
    prediction = one(domains=rows, method="ARCHITECTURE")
    assert components(prediction, "nucleus")["ARCHITECTURE"]["architectures"] == [
        {"key": "IPR000001+*"}
    ]


def test_with_a_sequence_the_missing_dark_features_are_predicted_and_marked(one):
    residues = ALIEN[:110] + "LLIVLAVLLFVIALLIVFLIL" + "KRK" + ALIEN[134:]
    rows = scan_rows("q", residues, 2, dark=False)
    prediction = one(fasta=fasta(q=residues), domains=rows, method="ARCHITECTURE")
    assert {"signature": "TRANSMEMBRANE", "predicted": True} in prediction["features"]
    assert {"signature": "PF00002", "predicted": False} in prediction["features"]
    assert "transmembrane" in prediction["architecture"]["key"]


def test_what_one_caller_supplies_never_changes_another_s_answer(job, one, ask):
    arguments = {"fasta": fasta(q=ALIEN), "method": "ARCHITECTURE"}
    assert "kinase activity" in names(one(**arguments, domains=scan_rows("q", ALIEN, 0)))
    query = (
        f'{{ sequence(residues: "{ALIEN}") {{ prediction(method: ARCHITECTURE) {{ method }} }} }}'
    )
    assert ask(query)["prediction"] is None
    assert names(one(**arguments)) == set()
    assert "nucleus" in names(one(**arguments, domains=scan_rows("q", ALIEN, 1)))
    assert job(**arguments, domains=scan_rows("other name", ALIEN, 0))["cached"] == 1


def test_a_reference_sequence_brings_its_known_domains(one):
    assert one(fasta=member(1, 3))["architecture"] == {"key": "IPR000001/C-term disorder"}


def test_supplied_hits_replace_the_search(job):
    hits = "q\tsp|P10002|X\t90\nq\tQ99999\t500\nabsent\tP10002\t70\n"
    given = fasta(q=member(0, 50), unlisted=member(0, 51))
    done = job(
        fasta=given, hits=hits, hitColumns=["qseqid", "sseqid", "bitscore"], method="HIT_RANK"
    )
    found, unlisted = (node["prediction"] for node in done["results"]["nodes"])
    assert (found["hits"], unlisted["hits"]) == ([{"accession": "P10002"}], [])
    assert "nucleus" in names(found)
    assert done["notes"][0] == "hits: 3 read = 1 stored + 0 duplicate + 2 skipped"


def test_a_query_finds_its_string_protein_by_sequence_by_search_or_by_a_supplied_hit(one):
    partners = [accession(1, n) for n in range(5)]
    row = "q\t1.lone\t95\t150\t0\t0\t1\t150\t1\t150\t1e-90\t300\n"
    for arguments in (
        {"fasta": random_protein("lone")},
        {"fasta": mutated(random_protein("lone"), 0)},
        {"stringHits": row},
    ):
        prediction = one(**arguments, method="INTERACTION")
        assert components(prediction, "nucleus")["INTERACTION"]["proteins"] == partners


def test_an_accession_without_a_sequence_is_predicted_from_its_domains(
    job, ask, database, tmp_path
):
    load_annotations(
        database, write(tmp_path / "a", "Q11111\tGO:0005634\tIEA\nQ22222\tGO:0005634\tIEA\n")
    )
    ingest_domains(database, [Load(write(tmp_path / "d", scan_rows("Q11111", ALIEN, 0)))])
    found, bare = job(accessions=["Q11111", "Q22222"], method="ARCHITECTURE")["results"]["nodes"]
    assert "kinase activity" in names(found["prediction"])
    assert "no sequence" in bare["error"]
    stored = ask(
        f'{{ protein(id: "Q11111") {{ prediction(method: ARCHITECTURE) {{ {PREDICTION} }} }} }}'
    )
    assert stored["prediction"] == found["prediction"]
    assert "no sequence" in job(accessions=["Q11111"], method="CNN")["results"]["nodes"][0]["error"]


def test_a_proteome_s_domains_change_its_own_predictions_only(database, ask, worker, tmp_path):
    path = write(tmp_path / "p.faa", fasta(g=ALIEN))
    for name in "with", "without":
        ingest_proteins(database, Load(path, proteome=name))
    rows = write(tmp_path / "p.tsv", scan_rows("g", ALIEN, 0, dark=False))
    ingest_domains(database, [Load(rows, proteome="with")])
    found = {}
    for name in "with", "without":
        with database.transaction() as connection:
            recipe = models.find(connection).recipe()
            jobs.submit(connection, proteome_records(connection, name, recipe), recipe)
        assert worker.drain() == 1
        found[name] = ask(
            f'{{ protein(id: "g", proteome: "{name}") {{ prediction {{ {PREDICTION} }} }} }}'
        )
    assert found["with"]["prediction"]["architecture"]["key"].startswith("IPR000000+IPR000009/")
    assert found["without"]["prediction"]["architecture"] is None


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ({"fasta": ALIEN, "method": "INGA", "components": ["CNN"]}, "components of inga are"),
        ({"fasta": ALIEN, "components": []}, "components of ensemble are"),
        ({"fasta": fasta(q=ALIEN), "hits": "q\tP00001\t200"}, "hits: line 1 has 3 columns"),
        ({"fasta": fasta(q=ALIEN), "domains": scan_rows("z", ALIEN[1:], 0)}, "unknown protein: z"),
        ({"domains": scan_rows("q", ALIEN, 0), "method": "CNN"}, "domains is not used"),
        ({"hits": "\0"}, "NUL"),
    ],
)
def test_a_mode_that_cannot_work_says_why(reply, arguments, cause):
    (error,) = reply(PREDICT, **arguments)["errors"]
    assert (error["extensions"]["code"], cause in error["message"]) == ("BAD_INPUT", True)


def test_evidence_that_many_records_share_counts_for_each(reply, monkeypatch):
    monkeypatch.setattr(limits, "JOB_EVIDENCE", 5)
    copies = fasta(a=ALIEN, b=ALIEN, c=ALIEN)
    (error,) = reply(PREDICT, fasta=copies, domains=scan_rows("other", ALIEN, 0))["errors"]
    assert error["extensions"]["code"] == "LIMIT_EXCEEDED"
