import re
from collections import Counter

import pytest

from tests import world

CASE = world.CASES / "obo-slim"
SUMMARY = """{
    geneCount terms { term { id } count proteins(first: 1000) { nodes { id } } }
    unmapped { count proteins { nodes { id } } } withoutTerms { count }
    unmappedFunction: unmapped(aspect: MOLECULAR_FUNCTION) { count } }"""


def go_ids(text):
    return re.findall(r"GO:\d{7}", text)


def counts(summary):
    return {own["term"]["id"]: own["count"] for own in summary["terms"] if own["count"]}


def test_the_slim_case(ask):
    members = re.findall(r"^id: (.*)", (CASE / "slim.obo").read_text(), re.MULTILINE)
    (slim,) = ask("{ slims { name terms { id } } }")
    assert (slim["name"], world.ids(slim["terms"])) == ("goslim_test", members)
    query = """query ($id: ID!, $own: [ID!]) { term(id: $id) {
        all: slim(name: "goslim_test", view: ALL) { id } specific: slim(terms: $own) { id } } }"""
    rows = re.findall(
        r"^\| (GO:\d+) \|(.*)\|(.*)\|", (CASE / "expected.md").read_text(), re.MULTILINE
    )
    assert len(rows) == 6
    for term, *expected in rows:
        found = ask(query, id=term, own=members)
        assert list(map(world.ids, found.values())) == list(map(go_ids, expected))


def test_a_proteome_is_counted_by_gene_and_nothing_is_dropped(ask, proteome):
    given = {"a.1": "GO:0016301", "a.2": "GO:0003824", "b.1": "GO:0005515", "c.1": "GO:0005904"}
    rows = [(*row, "IEA") for row in [*given.items(), ("c.1", "GO:0005488")]]
    proteome("own", dict.fromkeys([*given, "d.1"], "MKV"), [*rows, ("d.1", "GO:0003674", "ND")])
    query = f"""query ($view: View!) {{
        proteome(name: "own") {{ slim(name: "goslim_test", view: $view) {SUMMARY} }} }}"""
    summary = ask(query, view="ALL")["slim"]
    assert counts(summary) == {"GO:0003824": 1, "GO:0005886": 1, "GO:0016740": 1}
    assert len(summary["terms"]) == 6
    assert world.ids(summary["terms"][0]["proteins"]["nodes"]) == ["a.1", "a.2"]
    assert summary["unmapped"] == {"count": 1, "proteins": {"nodes": [{"id": "b.1"}]}}
    assert summary["geneCount"] == 4
    assert (summary["withoutTerms"]["count"], summary["unmappedFunction"]["count"]) == (1, 2)
    assert counts(ask(query, view="MOST_SPECIFIC")["slim"]) == {"GO:0005886": 1, "GO:0016740": 1}


def test_a_summary_agrees_with_its_proteins(ask, annotated):
    arguments = "terms: $slim, view: $view, basis: $basis"
    start = "query ($ids: [ID!]!, $slim: [ID!], $view: View!, $basis: Basis)"
    for view, basis in ("ALL", None), ("MOST_SPECIFIC", {"evidenceGroup": ["MANUAL"]}):
        given = {
            "ids": annotated.ids[:80],
            "slim": annotated.live[1::2],
            "view": view,
            "basis": basis,
        }
        summary = ask(f"{start} {{ slim(proteins: $ids, {arguments}) {SUMMARY} }}", **given)
        each = ask(f"{start} {{ proteins(ids: $ids) {{ slim({arguments}) {{ id }} }} }}", **given)
        assert {} != counts(summary) == Counter(t["id"] for own in each for t in own["slim"])
        left = summary["unmapped"]["count"] + summary["withoutTerms"]["count"]
        assert left == sum(not own["slim"] for own in each)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [("", "either"), ('name: "x"', "no slim 'x'"), ('terms: ["GO:9999999"]', "no term GO:9999999")],
)
def test_a_bad_slim_is_refused(reply, arguments, message):
    query = f"{{ slim(proteins: [], {arguments}) {{ geneCount }} }}"
    assert message in reply(query)["errors"][0]["message"]
