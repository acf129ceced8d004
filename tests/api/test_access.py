import gzip
import io
import json
import logging
from contextlib import ExitStack

import pytest
from prometheus_client.parser import text_string_to_metric_families
from starlette.testclient import TestClient

from protlore import limits, logs
from protlore.api import access as gate
from protlore.api.app import create_app
from protlore.policy import Policy, Public
from protlore.store import access
from tests.world import UBIQUITIN, fasta, member

NAME = {"query": '{ term(id: "GO:0016301") { name } }'}
PROTEINS = fasta(a=member(0, 50), b=member(1, 50), bad="MK9")


@pytest.fixture
def token(database):
    with database.transaction() as connection:
        return {"Authorization": f"Bearer {access.add_token(connection, 'lab')}"}


@pytest.fixture
def served(database):
    """Each call starts another server on the same store."""
    with ExitStack() as stack:

        def start(public, address="192.0.2.1", **options):
            app = create_app(database, Policy(public, **options))
            return stack.enter_context(TestClient(app, "http://localhost", client=(address, 1)))

        yield start


def code(response):
    return response.json().get("errors", [{}])[0].get("extensions", {}).get("code")


def predict(client, *numbers, headers=None):
    records = fasta(**{f"n{n}": member(0, n) for n in numbers})
    query = {"query": "mutation($f: String) { predict(fasta: $f) { id } }"}
    return client.post("/graphql", json=query | {"variables": {"f": records}}, headers=headers)


def over_a_socket(client, query, headers=(), **given):
    protocols, headers = ["graphql-transport-ws"], dict(headers)
    with client.websocket_connect("ws://localhost/graphql", protocols, headers=headers) as socket:
        socket.send_json({"type": "connection_init", "payload": given})
        socket.receive_json()
        socket.send_json({"type": "subscribe", "id": "1", "payload": query})
        return socket.receive_text()


def test_a_closed_server_gives_data_only_for_a_token(served, token, database, monkeypatch):
    monkeypatch.setattr(gate, "_TOKEN_SECONDS", 0)
    client = served(Public.NONE)
    for headers in {}, {"Authorization": "Bearer wrong"}:
        for response in (
            client.post("/graphql", json=NAME, headers=headers),
            client.get("/graphql", params=NAME, headers=headers),
            *(client.get(path, headers=headers) for path in ("/export/job/x", "/metrics", "/new")),
        ):
            assert (response.status_code, response.headers["WWW-Authenticate"]) == (401, "Bearer")
        assert "UNAUTHENTICATED" in over_a_socket(client, NAME, **headers)
    for path in "/", "/protein", "/health", "/health/live", "/graphiql/graphiql.css":
        assert client.get(path).status_code == 200
    assert "kinase" in client.post("/graphql", json=NAME, headers=token).text
    assert "kinase" in over_a_socket(client, NAME, **token)
    assert "kinase" in over_a_socket(client, NAME, token)
    with database.transaction() as connection:
        access.remove_token(connection, "lab")
    assert client.post("/graphql", json=NAME, headers=token).status_code == 401


def test_a_proxy_does_not_make_its_clients_local(client, token):
    for name in "X-Forwarded-For", "Forwarded", "X-Real-IP", "Host":
        proxied = {name: "192.0.2.1"}
        assert client.post("/graphql", json=NAME, headers=proxied).status_code == 401
        assert client.post("/graphql", json=NAME, headers=proxied | token).status_code == 200


def test_public_reading_starts_and_changes_no_job(served, token):
    client = served(Public.READ)
    assert "kinase" in client.post("/graphql", json=NAME).text
    cancel = {"query": 'mutation { cancelJob(id: "x") { id } }'}
    assert code(predict(client, 40)) == code(client.post("/graphql", json=cancel)) == "FORBIDDEN"
    assert "FORBIDDEN" in over_a_socket(client, cancel)
    assert client.get("/metrics").status_code == 401
    assert "protlore train" in predict(client, 40, headers=token).text


@pytest.mark.store("trained")
def test_a_client_s_limits_hold_across_servers(served, token):
    one, same, other = (
        served(Public.PREDICT, address, client_rate=3, client_queue=3)
        for address in ("2001:db8::1", "2001:db8::2", "2001:db8:1::1")
    )
    assert code(predict(one, 40, 41)) is None
    assert code(predict(same, 42, 43)) == "LIMIT_EXCEEDED"
    assert code(predict(same, 42)) is None
    assert code(predict(one, 40)) == "RATE_LIMITED"
    assert code(predict(other, 44, 45, 46)) is None
    assert code(predict(one, *range(50, 60), headers=token)) is None


@pytest.mark.store("trained")
def test_a_proteome_is_uploaded_predicted_and_removed(client, token, ask, worker):
    path, packed = "/proteomes/mine", gzip.compress(PROTEINS.encode())
    assert client.put(path, content=packed).status_code == 401
    pieces = (packed[n : n + 50] for n in range(0, len(packed), 50))
    loaded = client.put(f"{path}?taxon=562", content=pieces, headers=token).json()
    assert loaded["counts"] == {"read": 3, "stored": 2, "duplicate": 0, "skipped": 1}
    worker.drain()
    assert ask(f'{{ job(id: "{loaded["job"]}") {{ computed }} }}') == {"computed": 2}
    protein = '{ protein(id: "a", proteome: "mine") { taxon prediction { method } } }'
    assert ask(protein) == {"taxon": 562, "prediction": {"method": "ENSEMBLE"}}
    assert client.put(path, content=fasta(c=UBIQUITIN), headers=token).status_code == 409
    assert client.delete(path).status_code == 401
    assert client.delete(path, headers=token).json() == {"removed": ["upload"]}
    assert (ask(protein), client.delete(path, headers=token).status_code) == (None, 404)


def test_a_bad_upload_stores_nothing(client, token, ask, monkeypatch):
    cut = gzip.compress(PROTEINS.encode())[:-20]
    for path, body in ("a", cut), ("a", ""), ("a?taxon=x", PROTEINS), ("a%00", PROTEINS):
        refused = client.put(f"/proteomes/{path}", content=body, headers=token)
        assert refused.status_code == 400
        assert "/tmp" not in refused.text
    monkeypatch.setattr(limits, "UPLOAD_BYTES", 100)
    assert client.put("/proteomes/a", content=PROTEINS, headers=token).status_code == 413
    assert ask("{ proteomes { name } }") == []


def test_metrics_count_requests_and_errors_without_their_paths(client):
    client.post("/graphql", json=NAME)
    client.post("/graphql", json={"query": "{ nothing }"})
    client.get("/export/job/secret")
    text = client.get("/metrics").text
    samples = {
        (sample.name, *sample.labels.values()): sample.value
        for family in text_string_to_metric_families(text)
        for sample in family.samples
    }
    assert samples["protlore_request_seconds_count", "graphql", "200"] == 2
    assert samples["protlore_request_seconds_count", "export", "404"] == 1
    assert samples["protlore_graphql_errors_total", "BAD_QUERY"] == 1
    assert samples["protlore_queued_sequences",] == 0
    assert "secret" not in text


@pytest.mark.parametrize("style", ["text", "json"])
def test_logs_hide_sequences_and_secrets(style, token, monkeypatch):
    monkeypatch.setattr(logging, "basicConfig", lambda **_: None)
    handler = logging.StreamHandler(written := io.StringIO())
    logs.configure(handler, style)
    log = logging.Logger("own")
    log.addHandler(handler)
    cause = KeyError(f"{UBIQUITIN} postgresql://me:hunter2@host/db")
    log.error("Failed for %s", token, exc_info=cause, extra={"size": 3, "own": UBIQUITIN.lower()})
    line = written.getvalue()
    assert "KeyError" in line
    for secret in UBIQUITIN[:15], UBIQUITIN[:15].lower(), "hunter2", token["Authorization"][-20:]:
        assert secret not in line
    assert style == "text" or json.loads(line)["size"] == 3
