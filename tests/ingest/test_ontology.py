"""A new GO release over a store that has annotations and predictions."""

import dataclasses

import pytest
from sqlalchemy import select

from protlore.errors import InputError
from protlore.ingest.load import Load
from protlore.ingest.ontology import ingest_ontology
from protlore.store import ontology, tables
from tests.world import MINI_GO, accession, member, write

TERMS = "query($id: ID!) { protein(id: $id) { annotations { term { id obsolete } } } }"
PREDICT = "mutation($fasta: String!) { predict(fasta: $fasta) { id } }"
PREDICTED = """query($residues: String)
    { sequence(residues: $residues) { prediction { terms { score term { id } } } } }"""
STANZA = "[Term]\nid: GO:0000002\nname: new\nnamespace: biological_process\n"


def next_release(folder):
    """Each of family 1's terms fares differently: 5515 is merged, 9892 replaced, 5634 retired."""
    stanzas = {s.split("\n")[1][4:]: s for s in MINI_GO.read_text().strip().split("\n\n")}
    del stanzas["GO:0005515"]
    stanzas["GO:0005488"] += "\nalt_id: GO:0005515"
    stanzas["GO:0009892"] += "\nis_obsolete: true\nreplaced_by: GO:0000002"
    stanzas["GO:0005634"] += "\nis_obsolete: true"
    stanzas["GO:0005737"] = stanzas["GO:0005737"].replace("name: cytoplasm", "name: cytosol")
    stanzas["GO:0016020"] += "\nrelationship: part_of GO:0071944"
    stanzas["new"] = STANZA + "is_a: GO:0008150"
    return write(folder / "next.obo", "\n\n".join(stanzas.values()))


@pytest.mark.store("trained")
def test_the_load_says_what_changed_and_annotations_follow(database, ask, tmp_path):
    notes = ingest_ontology(database, Load(next_release(tmp_path))).report.notes
    assert notes[0] == (
        "Terms against releases/2021-01-01: 1 new, 1 merged into another, 1 obsolete with a "
        "replacement, 1 obsolete without one, 1 renamed, 1 moved."
    )
    assert notes[1:3] == [
        "60 annotations of 30 proteins follow a merged or replaced term.",
        "30 annotations of 30 proteins stay on a term that is now obsolete.",
    ]
    assert [row["term"] for row in ask(TERMS, id=accession(1, 0))["annotations"]] == [
        {"id": "GO:0005488", "obsolete": False},
        {"id": "GO:0000002", "obsolete": False},
        {"id": "GO:0005634", "obsolete": True},
    ]


@pytest.mark.store("trained")
def test_a_stored_prediction_follows_and_keeps_its_scores(database, ask, worker, tmp_path):
    def scores():
        terms = ask(PREDICTED, residues=member(1, 77))["prediction"]["terms"]
        return {scored["term"]["id"]: scored["score"] for scored in terms}

    ask(PREDICT, fasta=member(1, 77))
    worker.drain()
    before = scores()
    ingest_ontology(database, Load(next_release(tmp_path)))
    after = scores()
    assert after["GO:0005488"] >= before["GO:0005515"]
    assert after["GO:0000002"] == before["GO:0009892"]
    assert after["GO:0005634"] == before["GO:0005634"]
    assert not {"GO:0005515", "GO:0009892"} & after.keys()


def test_a_slim_whose_parents_are_all_there_is_still_no_release(database, tmp_path):
    text = "ontology: go/subsets/mine\n" + STANZA
    with pytest.raises(InputError, match="ingest slim"):
        ingest_ontology(database, Load(write(tmp_path / "slim.obo", text)))


def test_the_graph_is_the_same_without_its_prose(database, mini_go):
    with database.snapshot() as connection:
        terms = ontology.require(connection).terms
    assert terms == {
        term.id: dataclasses.replace(term, definition=None, synonyms=[])
        for term in mini_go.terms.values()
    }


def test_the_terms_table_has_what_the_graph_has(database, tmp_path):
    synonyms = r"""synonym: "a \"b\", {c}\t\\ d\ne" EXACT []""" + '\nsynonym: "NULL" []\n'
    text = f"{next_release(tmp_path).read_text()}\n{synonyms}"
    ingest_ontology(database, Load(write(tmp_path / "go.obo", text)))
    with database.snapshot() as connection:
        rows, graph = connection.execute(select(tables.terms)).all(), ontology.read(connection)
    assert graph.terms[2].synonyms == ['a "b", {c}\t\\ d\ne', "NULL"]
    assert sorted((*row[:-2], list(zip(*row[-2:], strict=True))) for row in rows) == sorted(
        map(dataclasses.astuple, graph.terms.values())
    )
