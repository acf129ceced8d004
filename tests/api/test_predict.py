import pytest

from protlore.model.train import train
from protlore.store import taxa
from tests.world import TINY, fasta, ids, load_annotations, member, write

pytestmark = pytest.mark.store("trained")

NEW = member(0, 77)
TERMS = "model { id active } method terms { score term { id name } components { method } }"
JOB = f"""id state total cached computed failed
    results {{ nodes {{ id error sequence {{ sha256 residues }} prediction {{ {TERMS} }} }} }}"""
PREDICT = f"""mutation($f: String, $a: [ID!], $m: Method)
    {{ predict(fasta: $f, accessions: $a, method: $m) {{ {JOB} }} }}"""


@pytest.fixture
def predicted(ask, worker):
    def run(**variables):
        job = ask(PREDICT, **variables)
        worker.drain()
        return ask(f'{{ job(id: "{job["id"]}") {{ {JOB} }} }}')

    return run


def lookup(ask, fields, arguments=""):
    query = f'{{ sequence(residues: "{NEW}") {{ prediction{arguments} {{ {fields} }} }} }}'
    return ask(query)["prediction"]


def test_a_new_sequence_is_computed_and_then_served_from_the_store(ask, predicted):
    assert ask(f'{{ sequence(residues: "{NEW}") {{ length }} }}') is None
    first = predicted(f=fasta(mine=NEW))
    assert (first["state"], first["computed"], first["cached"]) == ("DONE", 1, 0)
    prediction = first["results"]["nodes"][0]["prediction"]
    names = {scored["term"]["name"] for scored in prediction["terms"]}
    assert names == {"kinase activity", "phosphorylation", "cytoplasm"}
    assert prediction["terms"][0]["components"] == [{"method": "CNN"}, {"method": "HOMOLOGY"}]
    again = ask(PREDICT, f=NEW.lower() + "*")
    assert (again["state"], again["computed"], again["cached"]) == ("DONE", 0, 1)
    assert again["results"]["nodes"][0]["prediction"] == prediction == lookup(ask, TERMS)


def test_every_record_has_a_result_in_order(predicted):
    job = predicted(f=fasta(a=NEW, empty="", digits="MK9", b=NEW), a=["P00001", "Q99999"])
    assert [job[count] for count in ("total", "cached", "computed", "failed")] == [6, 0, 3, 3]
    nodes = job["results"]["nodes"]
    assert ids(nodes) == ["a", "empty", "digits", "b", "P00001", "Q99999"]
    assert [bool(node["prediction"]) for node in nodes] == [not node["error"] for node in nodes]
    assert nodes[2]["error"] == "line 5: not an amino acid: '9' at position 3"


def test_without_a_worker_the_job_waits_and_the_call_returns(ask):
    query = f'mutation {{ predict(fasta: "{NEW}", wait: 0.05) {{ state computed }} }}'
    assert ask(query) == {"state": "QUEUED", "computed": 0}
    assert lookup(ask, "method") is None


def test_a_submitted_sequence_is_not_given_out_by_digest(ask, predicted):
    sequence = predicted(f=NEW)["results"]["nodes"][0]["sequence"]
    assert sequence["residues"] == NEW
    fields = "{ residues prediction { method } }"
    expected = {"residues": None, "prediction": {"method": "ENSEMBLE"}}
    assert ask(f'{{ sequence(digest: "{sequence["sha256"]}") {fields} }}') == expected
    assert ask(f'{{ sequences(digests: ["{sequence["sha256"]}"]) {fields} }}') == [expected]


def test_views_thresholds_and_order(ask, predicted):
    predicted(f=NEW, m="NAIVE")
    fields = "terms(aspect: MOLECULAR_FUNCTION, minScore: 0.25, view: %s) { score term { id } }"
    for view, expected in {
        "ALL": [(16740, 0.5), (3824, 0.5), (5488, 0.5), (16301, 0.25), (16772, 0.25), (5515, 0.25)],
        "MOST_SPECIFIC": [(16740, 0.5), (5488, 0.5), (16301, 0.25), (5515, 0.25)],
    }.items():
        terms = lookup(ask, fields % view, "(method: NAIVE)")["terms"]
        assert [(int(scored["term"]["id"][3:]), scored["score"]) for scored in terms] == expected
    assert lookup(ask, "method") is None


def test_an_older_model_s_answer_is_served_until_the_new_one_has_its_own(
    ask, predicted, database, settings
):
    predicted(f=NEW)
    old = lookup(ask, TERMS)["model"]["id"]
    new = train(database, settings, TINY.changed(epochs=1)).id
    assert lookup(ask, TERMS)["model"] == {"id": old, "active": False}
    assert lookup(ask, "method", f'(model: "{new}")') is None
    assert predicted(f=NEW)["computed"] == 1
    assert lookup(ask, TERMS)["model"] == {"id": new, "active": True}


def test_predictions_and_annotations_never_mix(ask, predicted, database, tmp_path):
    load_annotations(database, write(tmp_path / "late.tsv", "P00001\tGO:0005634\tIDA\n"))
    predicted(a=["P00001"])
    protein = ask('{ protein(id: "P00001") { terms { id } prediction { terms { term { id } } } } }')
    predicted_ids = {scored["term"]["id"] for scored in protein["prediction"]["terms"]}
    assert set(ids(protein["terms"])) - predicted_ids == {"GO:0005634"}


def test_terms_that_the_taxon_rules_out_give_way_to_their_parents(ask, predicted, monkeypatch):
    def ruled_out(connection, release, taxon):
        return frozenset({16301} if taxon == 9606 else ())

    monkeypatch.setattr(taxa, "ruled_out", ruled_out)
    fields = "terms(aspect: MOLECULAR_FUNCTION) { term { id } }"
    job = predicted(f=NEW, a=["P00001"])["id"]
    results = ask(
        f'{{ job(id: "{job}") {{ results {{ nodes {{ prediction {{ {fields} }} }} }} }} }}'
    )
    unknown, stored = (node["prediction"] for node in results["results"]["nodes"])
    kinase, parent = ({"terms": [{"term": {"id": f"GO:00{n}"}}]} for n in (16301, 16772))
    assert unknown == lookup(ask, fields) == lookup(ask, fields, "(taxon: 2)") == kinase
    assert stored == lookup(ask, fields, "(taxon: 9606)") == parent
    assert (
        ask(f'{{ protein(id: "P00001") {{ prediction {{ {fields} }} }} }}')["prediction"] == parent
    )


def test_a_subscription_follows_a_job_to_its_end(ask, client, worker):
    job = ask(PREDICT, f=NEW)["id"]
    query = f"""subscription {{ job(id: "{job}")
        {{ results {{ nodes {{ prediction {{ method }} }} }} }} }}"""
    with client.websocket_connect("ws://localhost/graphql", ["graphql-transport-ws"]) as socket:
        socket.send_json({"type": "connection_init"})
        assert socket.receive_json()["type"] == "connection_ack"
        socket.send_json({"type": "subscribe", "id": "1", "payload": {"query": query}})
        events = [socket.receive_json()]
        worker.drain()
        while events[-1]["type"] == "next":
            events.append(socket.receive_json())
    seen = [e["payload"]["data"]["job"]["results"]["nodes"][0]["prediction"] for e in events[:-1]]
    assert (seen[0], seen[-1], events[-1]["type"]) == (None, {"method": "ENSEMBLE"}, "complete")
