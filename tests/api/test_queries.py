import hashlib

import psycopg
import pytest

from tests import world
from tests.world import MEMBERS, ids, load_annotations, write

pytestmark = pytest.mark.store("trained")


def term(ask, name, fields):
    return ask(f'{{ term(id: "{name}") {{ {fields} }} }}')


def test_a_term_and_its_edges(ask):
    fields = """name aspect depth parents { relation term { id } }
        ancestors(maxDistance: 1) { id }
        across: ancestors(maxDistance: 1, crossAspect: true) { id }"""
    assert term(ask, "go:0016301", fields) == {
        "name": "kinase activity",
        "aspect": "MOLECULAR_FUNCTION",
        "depth": 4,
        "parents": [
            {"relation": "IS_A", "term": {"id": "GO:0016772"}},
            {"relation": "PART_OF", "term": {"id": "GO:0016310"}},
        ],
        "ancestors": [{"id": "GO:0016772"}],
        "across": [{"id": "GO:0016310"}, {"id": "GO:0016772"}],
    }
    regulators = term(ask, "GO:0008152", "children(relations: [REGULATES]) { term { id } }")
    assert regulators["children"] == [{"term": {"id": "GO:0019222"}}]


def test_lists_keep_their_order_with_null_for_the_unknown(ask):
    fields = "id obsolete depth replacedBy { id }"
    assert ask(f'{{ terms(ids: ["GO:9999999", "GO:0031225", "x"]) {{ {fields} }} }}') == [
        None,
        {"id": "GO:0031225", "obsolete": True, "depth": None, "replacedBy": [{"id": "GO:0016020"}]},
        None,
    ]
    proteins = ask('{ proteins(ids: ["P10000", "none", "UniProtKB:p00001"]) { id } }')
    assert proteins == [{"id": "P10000"}, None, {"id": "P00001"}]


@pytest.mark.parametrize(
    ("name", "field", "total"),
    [("GO:0005575", "descendants", 12), ("GO:0003824", "proteins", 2 * MEMBERS)],
)
@pytest.mark.parametrize("size", [1, 5, 12])
def test_pages_cover_a_list_once(ask, name, field, total, size):
    query = f"""query($after: String) {{ term(id: "{name}") {{ {field}(first: {size}, after: $after)
        {{ totalCount nodes {{ id }} pageInfo {{ hasNextPage endCursor }} }} }} }}"""
    seen, page_info = [], {"hasNextPage": True, "endCursor": None}
    while page_info["hasNextPage"]:
        page = ask(query, after=page_info["endCursor"])[field]
        assert (page["totalCount"], len(page["nodes"])) == (total, min(size, total - len(seen)))
        assert page["nodes"]
        seen, page_info = seen + ids(page["nodes"]), page["pageInfo"]
    assert len(set(seen)) == total


@pytest.mark.parametrize(
    ("wanted", "expected"),
    [
        ("{}", [5515, 5634, 16301]),
        ("{aspect: MOLECULAR_FUNCTION}", [5515, 16301]),
        ('{evidence: ["iea"]}', [16301]),
        ("{experimental: true}", [3824]),
        ("{experimental: false}", [5515, 5634, 16301]),
        ("{taxon: 9606}", []),
        ("{evidence: []}", []),
    ],
)
def test_a_filter_applies_before_the_most_specific_are_chosen(
    ask, database, tmp_path, wanted, expected
):
    rows = "Q1,GO:0003824,HDA\nQ1,GO:0016301,IEA\nQ1,GO:0005515,TAS\nQ1,GO:0005634,\n"
    load_annotations(database, write(tmp_path / "q.csv", rows))
    terms = ask(f'{{ protein(id: "Q1") {{ terms(filter: {wanted}) {{ id }} }} }}')["terms"]
    assert ids(terms) == [f"GO:{number:07d}" for number in expected]


def test_rows_without_a_taxon_take_their_protein_s(ask):
    found = term(ask, "GO:0016301", "proteins(filter: {taxon: 9606}, first: 0) { totalCount }")
    assert found == {"proteins": {"totalCount": MEMBERS}}


def test_a_sequence_is_found_by_residues_or_either_digest(ask):
    residues = world.member(0, 0)
    digests = [hashlib.new(name, residues.encode()).hexdigest() for name in ("md5", "sha256")]
    expected = {"md5": digests[0], "sha256": digests[1], "residues": residues}
    fields = "{ md5 sha256 residues }"
    for pasted in f"{residues[:9].lower()}\n {residues[9:]}*", f">name\n{residues}":
        assert ask(f"query($r: String) {{ sequence(residues: $r) {fields} }}", r=pasted) == expected
    asked = [digests[0].upper(), "0" * 32, digests[1]]
    found = ask(f"query($d: [String!]!) {{ sequences(digests: $d) {fields} }}", d=asked)
    assert found == [expected, None, expected]


def test_one_and_a_hundred_proteins_cost_the_same_statements(ask, worker, monkeypatch):
    accessions = [accession for accession, _, _ in world.reference_proteins()[:100]]
    ask("mutation($a: [ID!]) { predict(accessions: $a) { id } }", a=accessions)
    worker.drain()
    query = """query($ids: [ID!]!) { proteins(ids: $ids) { terms { id ancestors { id } }
        annotations { conflicting } sequence { residues } prediction { terms { score } } } }"""
    statements, execute = [], psycopg.Cursor.execute

    def noted(cursor, statement, *arguments, **options):
        if "FROM" in str(statement):
            statements.append(statement)
        return execute(cursor, statement, *arguments, **options)

    monkeypatch.setattr(psycopg.Cursor, "execute", noted)
    ask(query, ids=accessions[:1])
    for_one = len(statements)
    assert all(protein["prediction"] for protein in ask(query, ids=accessions))
    assert 0 < for_one == len(statements) - for_one
