from concurrent.futures import ThreadPoolExecutor

import pytest
from sqlalchemy import text

from protlore.errors import ConflictError, NotFoundError
from protlore.ingest.load import Load
from protlore.ingest.proteins import ingest_proteins
from protlore.sequence import ProteinSequence
from protlore.store import sequences, sources
from tests.world import CASES, UBIQUITIN, fasta, ids, load_annotations, write

HEADERS = CASES / "fasta-ids/headers.faa"
PROTEOME = (
    '{ proteome(name: "lab") { taxon proteins { nodes { id accession taxon sequence { md5 } } } } }'
)


def test_a_proteome_keeps_its_ids_as_given(database, ask):
    ingest_proteins(database, Load(HEADERS, proteome="lab"))
    proteome = ask(PROTEOME)
    nodes = proteome["proteins"]["nodes"]
    headers = [line for line in HEADERS.read_text().splitlines() if line.startswith(">")]
    assert ids(nodes) == [header[1:].split()[0] for header in headers]
    assert [(node["accession"], node["taxon"]) for node in nodes] == [
        ("P04637", 9606),
        ("P04637-2", 9606),
        ("A0A023I7E1", 83333),
        *[(None, None)] * 10,
    ]
    assert len({node["sequence"]["md5"] for node in nodes}) == 1
    assert proteome["taxon"] is None
    assert ask('{ protein(id: "P04637", proteome: "lab") { id } }')["id"] == "sp|P04637|P53_HUMAN"
    assert ask('{ protein(id: "P31749") { id } }') is None


def test_two_proteomes_may_share_ids_and_a_file_name(database, ask, tmp_path):
    for name, residues in ("a", UBIQUITIN), ("b", "MKLV"):
        path = write(tmp_path / "genes.faa", f">g1.t1\n{residues}\n")
        ingest_proteins(database, Load(path, proteome=name), taxon=7)
    query = (
        'query($p: String) { protein(id: "g1.t1", proteome: $p) { key taxon sequence { length } } }'
    )
    a, b = ask(query, p="a"), ask(query, p="b")
    assert (a["sequence"]["length"], b["sequence"]["length"], b["taxon"]) == (76, 4, 7)
    assert a["key"] != b["key"]


def test_another_file_replaces_a_proteome_only_when_told(database, ask, tmp_path):
    ingest_proteins(database, Load(HEADERS, proteome="lab"))
    other = write(tmp_path / "v2.faa", fasta(new=UBIQUITIN))
    with pytest.raises(ConflictError, match="--replace"):
        ingest_proteins(database, Load(other, proteome="lab"))
    ingest_proteins(database, Load(other, proteome="lab", replace=True))
    assert ids(ask(PROTEOME)["proteins"]["nodes"]) == ["new"]
    with database.transaction() as connection:
        sources.remove(connection, "v2.faa")
    assert ask(PROTEOME) is None


def test_removing_a_source_brings_back_what_the_others_say(database, ask, tmp_path):
    query = '{ protein(id: "P04637") { name sequence { residues } terms { id } } }'
    for name, residues in ("old", "MKLV"), ("new", "MKLW"):
        ingest_proteins(
            database, Load(write(tmp_path / name, f">sp|P04637|X {name}\n{residues}\n"))
        )
    load_annotations(database, CASES / "obo-propagation/annotations.gaf")
    seen = [ask(query)]
    for name in "new", "old", "annotations.gaf":
        with database.transaction() as connection:
            sources.remove(connection, name)
        seen.append(ask(query))
    terms = [{"id": "GO:0005634"}]
    assert seen == [
        {"name": "new", "sequence": {"residues": "MKLW"}, "terms": terms},
        {"name": "old", "sequence": {"residues": "MKLV"}, "terms": terms},
        {"name": "Test protein", "sequence": None, "terms": terms},
        None,
    ]


def test_a_gaf_finds_a_proteome_s_numeric_ids(database, ask, tmp_path):
    ingest_proteins(database, Load(HEADERS, proteome="lab"))
    rows = (CASES / "obo-propagation/annotations.gaf").read_text().replace("P04637", "00123")
    rows = rows.replace("P62258", "MGI:00123")
    load_annotations(database, write(tmp_path / "lab.gaf", rows), proteome="lab")
    assert ids(ask('{ protein(id: "00123", proteome: "lab") { terms { id } } }')["terms"]) == [
        "GO:0005634"
    ]


def test_a_proteome_s_annotations_stay_in_it(database, ask, tmp_path):
    table = write(tmp_path / "t.tsv", "P04637\tGO:0005634\ng1.t1\tGO:0016301\nnope\tGO:0016301\n")
    with pytest.raises(NotFoundError, match="no proteome"):
        load_annotations(database, table, proteome="lab")
    ingest_proteins(database, Load(HEADERS, proteome="lab"))
    report = load_annotations(database, table, proteome="lab")
    assert report.skipped.examples() == [(3, "no such protein in the proteome: nope")]
    assert report.notes == ["2 of its 2 proteins have a sequence."]
    found = ask('{ term(id: "GO:0005634") { proteins { nodes { id proteome { name } } } } }')
    assert found["proteins"]["nodes"] == [
        {"id": "sp|P04637|P53_HUMAN", "proteome": {"name": "lab"}}
    ]
    assert ask('{ protein(id: "P04637") { id } }') is None


def test_a_job_that_meets_a_load_waits_and_fails_neither(database):
    first, second = sorted(map(ProteinSequence.of, ["MKV", "MKL"]), key=lambda own: own.sha256)

    def submit():
        with database.transaction() as connection:
            return sequences.add(connection, [first, second])

    with ThreadPoolExecutor(1) as pool:
        with database.transaction() as load:
            ids = sequences.add(load, [second])
            job = pool.submit(submit)
            while not load.execute(text("SELECT FROM pg_locks WHERE NOT granted")).all():
                pass
            ids += sequences.add(load, [first])
        assert job.result() == ids[::-1]
