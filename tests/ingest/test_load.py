"""The rules that all loads share."""

from concurrent.futures import ThreadPoolExecutor

import pytest

from protlore.errors import ConflictError, InputError, NoOntologyError
from protlore.formats import text
from protlore.ingest.annotations import ingest_annotations
from protlore.ingest.load import Load
from protlore.ingest.ontology import ingest_ontology
from protlore.ingest.proteins import ingest_proteins
from protlore.report import Report
from protlore.store import ontology, sources, training_data
from protlore.store.summary import summarise
from tests.world import CASES, MINI_GO, gaf_row, ids, load_annotations, write

GAF = CASES / "gaf-not/annotations.gaf"
TERMS = '{ protein(id: "P1") { terms { id obsolete } } }'


def summary(database):
    with database.snapshot() as connection:
        return summarise(connection)


def test_the_ontology_comes_back_from_the_store_unchanged(database, mini_go):
    with database.snapshot() as connection:
        stored = ontology.read(connection)
    assert (stored.terms, stored.release) == (mini_go.terms, "releases/2021-01-01")


@pytest.mark.parametrize(
    ("load", "cause"),
    [
        (lambda db: load_annotations(db, CASES / "download-damage/cut_short.gaf.gz"), "cut short"),
        (
            lambda db: load_annotations(
                db, CASES / "gaf-bad-rows/annotations.gaf", report=Report(strict=True)
            ),
            "line 5",
        ),
        (lambda db: ingest_annotations(db, [Load(GAF), Load(MINI_GO)]), "mini-go.obo"),
        (
            lambda db: ingest_proteins(
                db, Load(CASES / "fasta-ids/duplicate_ids.faa", proteome="p")
            ),
            "g1.t1",
        ),
        (lambda db: ingest_ontology(db, Load(CASES / "obo-slim/slim.obo")), "does not define"),
    ],
    ids=["cut", "strict", "second file", "duplicate id", "slim"],
)
def test_a_failed_load_stores_nothing(database, monkeypatch, load, cause):
    monkeypatch.setattr(text, "_BLOCK_CHARACTERS", 500)
    before = summary(database)
    with pytest.raises((InputError, ConflictError), match=cause):
        load(database)
    assert summary(database) == before


def test_the_same_bytes_change_nothing_under_any_name(database):
    load_annotations(database, GAF)
    assert load_annotations(database, GAF) is None
    assert load_annotations(database, GAF, source="copy") is None
    assert summary(database)["annotations"] == 7


def test_two_loads_at_once_store_the_file_once(database):
    with ThreadPoolExecutor(2) as pool:
        reports = list(pool.map(lambda _: load_annotations(database, GAF), range(2)))
    assert reports.count(None) == 1
    assert summary(database)["annotations"] == 7


def test_readers_see_the_old_rows_until_a_replacement_commits(database, ask, tmp_path):
    path = write(tmp_path / "t.tsv", "P1\tGO:0005634\tIDA\n")
    load_annotations(database, path)
    write(path, "P1\tGO:0016301\tIDA\n")
    with pytest.raises(ConflictError, match="--replace"):
        load_annotations(database, path)
    seen = []
    record = sources.record

    def look_then_record(*arguments, **columns):
        seen.append(ids(ask(TERMS)["terms"]))
        record(*arguments, **columns)

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(sources, "record", look_then_record)
        load_annotations(database, path, replace=True)
    assert [*seen, ids(ask(TERMS)["terms"])] == [["GO:0005634"], ["GO:0016301"]]


def test_a_running_server_follows_a_new_release_and_loses_no_annotation(database, ask, tmp_path):
    load_annotations(database, write(tmp_path / "t.tsv", "P1 GO:0005634\nP1 GO:0016301\n"))
    assert ids(ask(TERMS)["terms"]) == ["GO:0005634", "GO:0016301"]
    merged = "[Term]\nid: GO:0000009\nname: x\nnamespace: cellular_component\nalt_id: GO:0005634\n"
    ingest_ontology(database, Load(write(tmp_path / "next.obo", "data-version: next\n" + merged)))
    assert ask("{ release { ontology } }") == {"ontology": "next"}
    assert ask(TERMS)["terms"] == [
        {"id": "GO:0000009", "obsolete": False},
        {"id": "GO:0016301", "obsolete": True},
    ]
    ingest_ontology(database, Load(MINI_GO))
    assert ids(ask(TERMS)["terms"]) == ["GO:0005634", "GO:0016301"]


def test_the_ontology_cannot_be_removed(database):
    with pytest.raises(ConflictError), database.transaction() as connection:
        sources.remove(connection, "mini-go.obo")


@pytest.mark.store("empty")
def test_annotations_need_an_ontology(database):
    with pytest.raises(NoOntologyError):
        load_annotations(database, GAF)


def test_exported_predictions_are_learnt_from_only_by_name(database, tmp_path):
    predicted = gaf_row("P00001", "GO:0016301", "IEA", by="Protlore")
    load_annotations(database, GAF, starter=True)
    load_annotations(database, write(tmp_path / "export", predicted))

    def labels(*names):
        with database.snapshot() as connection:
            chosen = sources.for_training(connection, names)
            found = training_data.by_accessions(connection, chosen, ["P00001"])
        return [source.name for source in chosen], [sorted(own.term_ids) for own in found]

    assert labels() == (["annotations.gaf"], [])
    assert labels("export") == (["export"], [[16301]])
    mixed = predicted + gaf_row("P00001", "GO:0005634")
    load_annotations(database, write(tmp_path / "mixed", mixed))
    assert labels() == (["mixed"], [[5634]])
