from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from graphql import build_schema as parse_schema
from starlette.testclient import WebSocketDenialResponse
from starlette.websockets import WebSocketDisconnect

from protlore import limits
from protlore.api.schema import build_schema
from protlore.store import protein_lookup

ROOT = '{ term(id: "GO:0005575") { %s } }'
JSON = {"Content-Type": "application/json"}


@pytest.mark.store("trained")
@pytest.mark.parametrize(
    ("query", "code", "cause"),
    [
        (ROOT % 'proteins(after: "forged") { totalCount }', "BAD_INPUT", "not a cursor"),
        (ROOT % "descendants(first: -1) { totalCount }", "BAD_INPUT", "negative"),
        (ROOT % "proteins(first: 10001) { totalCount }", "LIMIT_EXCEEDED", "10,000"),
        (ROOT % 'proteins(filter: {evidence: "XYZ"}) { totalCount }', "BAD_INPUT", "XYZ"),
        (ROOT % ("ancestors { " * 25 + "id" + "}" * 25), "BAD_QUERY", "depth"),
        (ROOT % ("ancestors { " * 5000 + "id" + "}" * 5000), "BAD_QUERY", "nested"),
        (ROOT % " ".join(f"a{n}: id" for n in range(1001)), "BAD_QUERY", "aliases"),
        (ROOT % ("id" + " " * limits.QUERY_CHARACTERS), "LIMIT_EXCEEDED", "variables"),
        ('{ protein(id: "a\\u0000") { id } }', "BAD_INPUT", "NUL"),
        ('{ job(id: "\\u0000") { id } }', "BAD_INPUT", "NUL"),
        ('{ sequence(digest: "abc") { md5 } }', "BAD_INPUT", "MD5"),
        ("{ sequence { md5 } }", "BAD_INPUT", "either"),
        ("mutation { predict { id } }", "BAD_INPUT", "fasta"),
        ('mutation { predict(fasta: ">a\\u0000\\nMK") { id } }', "BAD_INPUT", "NUL"),
        ('mutation { predict(fasta: "MK", wait: 1e9) { id } }', "BAD_INPUT", "wait"),
        (
            'mutation { predict(fasta: "MK", method: INTERACTION) { id } }',
            "BAD_INPUT",
            "no method interaction: there are no",
        ),
        ('mutation { predict(fasta: "MK", model: "x") { id } }', "NOT_FOUND", "no model"),
        ("{ nothing }", "BAD_QUERY", "nothing"),
    ],
    ids=lambda value: value[:30],
)
def test_a_bad_request_gets_a_code_and_a_cause(reply, query, code, cause):
    error = reply(query)["errors"][0]
    assert error["extensions"]["code"] == code
    assert cause in error["message"]


def test_text_that_is_not_unicode_is_refused(client):
    body = rb'{"query": "query($i: ID!) { protein(id: $i) { id } }", "variables": {"i": "\ud800"}}'
    reply = client.post("/graphql", content=body, headers=JSON).json()
    assert reply["errors"][0]["extensions"]["code"] == "BAD_INPUT"


def test_a_reply_cannot_grow_without_bound(reply, monkeypatch):
    monkeypatch.setattr(limits, "REPLY_OBJECTS", 1000)
    query = ROOT % ("descendants { nodes { ancestors { " * 6 + "id" + "} } }" * 6)
    assert reply(query)["errors"][0]["extensions"]["code"] == "LIMIT_EXCEEDED"


def test_work_counts_even_if_it_lists_nothing(reply, monkeypatch):
    monkeypatch.setattr(limits, "REPLY_OBJECTS", 1000)
    query = ROOT % "descendants { nodes { proteins { totalCount } } }"
    assert reply(query)["errors"][0]["extensions"]["code"] == "LIMIT_EXCEEDED"


def test_an_internal_error_shows_nothing_of_itself(reply, monkeypatch):
    monkeypatch.setattr(protein_lookup, "_COLUMNS", "secret_column")
    result = reply('{ protein(id: "P1") { id } }')
    assert result["errors"][0]["extensions"]["code"] == "INTERNAL"
    assert "secret_column" not in str(result)


def test_failing_requests_in_parallel_leave_no_reader_taken(reply, client):
    query = ROOT % "a: proteins { totalCount } b: proteins(first: -1) { totalCount }"
    with ThreadPoolExecutor(20) as pool:
        assert all(result["errors"] for result in pool.map(reply, [query] * 100))
    assert client.get("/health").json() == {"status": "ok"}


def test_without_a_model_predict_says_what_to_do(reply):
    assert (
        "protlore train"
        in reply('mutation { predict(fasta: "MK") { id } }')["errors"][0]["message"]
    )


def test_another_site_cannot_reach_the_server_through_a_browser(client):
    mutation = 'mutation { predict(fasta: "MK") { id } }'
    as_text = {"Content-Type": "text/plain"}
    assert client.post("/graphql", json={"query": mutation}, headers=as_text).status_code == 415
    assert client.get("/graphql", params={"query": mutation}).status_code == 405
    assert client.get("/health", headers={"Host": "rebound.example"}).status_code == 400
    origin = {"Origin": "http://other.example"}
    with (
        pytest.raises((WebSocketDisconnect, WebSocketDenialResponse)),
        client.websocket_connect(
            "ws://localhost/graphql", ["graphql-transport-ws"], headers=origin
        ),
    ):
        pass


def test_a_body_past_the_limit_is_refused(client):
    body = b" " * (limits.BODY_BYTES + 1)
    assert client.post("/graphql", content=body, headers=JSON).status_code == 413


def test_the_committed_schema_is_current_and_every_field_is_described():
    printed = build_schema().as_str()
    assert (Path(__file__).parents[2] / "docs/schema.graphql").read_text() == printed + "\n"
    types = [t for name, t in parse_schema(printed).type_map.items() if not name.startswith("__")]
    fields = {(t.name, n): f for t in types for n, f in getattr(t, "fields", {}).items()}
    assert [name for name, field in fields.items() if not field.description] == []
