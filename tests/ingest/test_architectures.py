import io

import pytest

from protlore.errors import ConflictError, NotFoundError
from protlore.ingest.architectures import (
    build_architectures,
    export_architectures,
    ingest_architectures,
)
from protlore.ingest.domains import ingest_domains
from protlore.ingest.load import Load
from protlore.ingest.proteins import ingest_proteins
from protlore.methods import Method
from protlore.model.train import train
from protlore.store import sources
from tests.world import (
    MEMBERS,
    TINY,
    accession,
    fasta,
    ids,
    load_annotations,
    member,
    scan_rows,
    write,
)

pytestmark = pytest.mark.store("inga")

KINASES = "IPR000000+IPR000009/none"
VIEW = """{
    protein(id: "P00001") { architecture { key signatures proteinCount broader { key proteinCount }
        enrichedTerms(aspect: MOLECULAR_FUNCTION) { term { id } count log10P rank }
        proteins(first: 2) { totalCount nodes { id } } } }
    term(id: "GO:0016740") { architectures(first: 2) { totalCount pageInfo { hasNextPage }
        nodes { count rank architecture { key } } } }
}"""


def exported(database):
    out = io.StringIO()
    with database.snapshot() as connection:
        export_architectures(connection, out)
    return out.getvalue()


def test_an_architecture_has_its_terms_and_proteins_and_a_term_its_architectures(reply, ask):
    data = reply(VIEW)["data"]
    own, page = data["protein"]["architecture"], data["term"]["architectures"]
    assert (own["key"], own["proteinCount"]) == (KINASES, MEMBERS)
    assert [(a["key"], a["proteinCount"]) for a in own["broader"]] == [
        ("IPR000000+IPR000009", 30),
        ("IPR000000+*", 30),
        ("IPR000009+*", 60),
    ]
    ranks = {(e["term"]["id"][3:], e["count"], e["rank"]) for e in own["enrichedTerms"]}
    assert ranks == {("0016301", 30, 1), ("0016772", 30, 1), ("0016740", 30, 2), ("0003824", 30, 2)}
    assert own["proteins"]["totalCount"] == MEMBERS
    assert ids(own["proteins"]["nodes"]) == [accession(0, 0), accession(0, 1)]
    assert (page["totalCount"], page["pageInfo"]["hasNextPage"]) == (7, True)
    assert page["nodes"][0] == {"count": 60, "rank": 1, "architecture": {"key": "IPR000009+*"}}
    assert ask('{ architecture(key: "ipr000009 + IPR000000/none") { key } }') == {"key": KINASES}
    assert ask('{ architecture(key: "IPR999999") { key } }') is None
    assert ask('{ architecture(key: "++") { key } }') is None


def test_a_round_trip_changes_nothing(database, reply, tmp_path):
    text, before = exported(database), reply(VIEW)
    report = ingest_architectures(database, Load(write(tmp_path / "table.tsv", text))).report
    assert report.counts()["stored"] == len(text.splitlines()) - 1
    assert (exported(database), reply(VIEW)) == (text, before)
    header, *rows = text.splitlines(True)
    untidy = f"Our table\n\n{header.upper()}{''.join(rows[::-1] + rows[-1:])}".replace("\t", ";")
    ingest_architectures(database, Load(write(tmp_path / "table.csv", untidy), replace=True))
    assert exported(database) == text
    with pytest.raises(ConflictError, match="--replace"):
        build_architectures(database)
    build_architectures(database, replace=True)
    assert exported(database) == text


def test_a_precomputed_table_is_what_a_model_predicts_from(
    database, settings, ask, worker, tmp_path
):
    text = """architecture\tproteins\tterm\tcount\tlog10_p
        IPR000000+*\t900\tGO:0016301\t800\t-700.5
        IPR000001+*\t500\tGO:0016301\t400\t-300
        IPR000001+*\t500\tGO:0005515\t501\t-30
        IPR000001+*\t400\tGO:0005515\t300\t-30
        IPR000001+*\t500\tGO:0005515\t300\t0.001
    """
    report = ingest_architectures(database, Load(write(tmp_path / "own.tsv", text))).report
    assert report.counts() == {"read": 5, "stored": 2, "duplicate": 0, "skipped": 3}
    assert Method.ARCHITECTURE in train(database, settings, TINY.changed(epochs=1)).calibration
    job = ask('mutation { predict(accessions: ["P10001"], method: ARCHITECTURE) { id } }')["id"]
    worker.drain()
    fields = "results { nodes { prediction { terms(minScore: 0.01) { term { name } } } } }"
    (node,) = ask(f'{{ job(id: "{job}") {{ {fields} }} }}')["results"]["nodes"]
    assert node["prediction"]["terms"] == [{"term": {"name": "kinase activity"}}]


def test_a_proteome_s_domains_and_annotations_stay_out_of_the_table(database, tmp_path):
    before = exported(database)
    ingest_proteins(database, Load(write(tmp_path / "p.faa", fasta(g=member(0, 0))), proteome="p"))
    rows = write(tmp_path / "p.tsv", scan_rows("g", member(0, 0), 1))
    ingest_domains(database, [Load(rows, proteome="p")])
    load_annotations(database, write(tmp_path / "p.txt", "g\tGO:0005634\tIDA\n"), proteome="p")
    build_architectures(database)
    assert exported(database) == before


def test_without_domains_there_is_no_table(database, ask):
    with database.transaction() as connection:
        for name in "domains.tsv", "built-architectures":
            sources.remove(connection, name)
    assert ask(f'{{ architecture(key: "{KINASES}") {{ key }} }}') is None
    with pytest.raises(NotFoundError, match="ingest domains"):
        build_architectures(database)
