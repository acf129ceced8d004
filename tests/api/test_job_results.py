import pytest

from tests.world import fasta, member

pytestmark = pytest.mark.store("trained")

RESULTS = """query($id: ID!, $after: String, $search: String, $failed: Boolean) { job(id: $id) {
    results(first: 2, after: $after, search: $search, failed: $failed) {
        totalCount nodes { number } pageInfo { hasNextPage endCursor } } } }"""


@pytest.fixture
def job(ask):
    records = {"a_1": member(0, 70), "AB1": "", "ab2": member(1, 70), "c": "", "xab": member(2, 70)}
    return ask("mutation($f: String) { predict(fasta: $f) { id } }", f=fasta(**records))["id"]


def test_results_are_chosen_by_id_and_by_failure_across_pages(ask, reply, job):
    def numbers(**variables):
        found, after = [], None
        while True:
            page = ask(RESULTS, id=job, after=after, **variables)["results"]
            found += [node["number"] for node in page["nodes"]]
            after = page["pageInfo"]["endCursor"]
            if not page["pageInfo"]["hasNextPage"]:
                assert page["totalCount"] == len(found)
                return found

    assert numbers() == [1, 2, 3, 4, 5]
    assert numbers(search="aB") == [2, 3, 5]
    assert numbers(search="a_") == [1]
    assert numbers(search="%") == []
    assert numbers(failed=True) == [2, 4]
    assert numbers(search="ab", failed=False) == [3, 5]
    assert reply(RESULTS, id=job, search="a\0")["errors"][0]["extensions"]["code"] == "BAD_INPUT"


def test_one_result_and_one_of_its_terms_are_read_alone(ask, worker, job):
    worker.drain()
    found = ask(f"""{{ job(id: "{job}") {{
        method none: result(number: 0) {{ id }} past: result(number: 6) {{ id }}
        result(number: 3) {{ id prediction {{
            terms(minScore: 0.01, view: ALL) {{ score term {{ id }} }}
            term(id: "GO:0005488") {{ score term {{ id }} }}
            unknown: term(id: "GO:9999999") {{ score }} }} }} }} }}""")
    assert (found["method"], found["none"], found["past"]) == ("ENSEMBLE", None, None)
    assert found["result"]["id"] == "ab2"
    prediction = found["result"]["prediction"]
    assert prediction["term"]["term"]["id"] == "GO:0005488"
    assert prediction["term"] in prediction["terms"]
    assert prediction["unknown"] is None
