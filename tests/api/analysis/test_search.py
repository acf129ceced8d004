import pytest

from protlore.ingest.load import Load
from protlore.ingest.proteins import ingest_proteins
from tests import world

TERMS = """query ($text: String!, $aspect: Aspect, $first: Int! = 50, $after: String) {
    searchTerms(text: $text, aspect: $aspect, first: $first, after: $after) {
        totalCount nodes { matched term { id name } } pageInfo { hasNextPage endCursor } } }"""
PROTEINS = """query ($text: String!, $in: String, $taxon: Int, $first: Int! = 50, $after: String) {
    searchProteins(text: $text, proteome: $in, taxon: $taxon, first: $first, after: $after) {
        totalCount nodes { id } pageInfo { hasNextPage endCursor } } }"""
HEADERS = [
    "sp|Q00001|A_HUMAN Protein p535 OS=H OX=9606 GN=ABC",
    "sp|P53004|B_HUMAN Biliverdin reductase OS=H OX=9606 GN=BLVRA",
    "sp|Q12888|C_HUMAN TP53-binding protein 1 OS=H OX=9606 GN=TP53BP1",
    "sp|P04637|D_HUMAN Cellular tumor antigen p53 OS=H OX=9606 GN=TP53",
    'sp|P02340|E_MOUSE Tumor "antigen" p53 OS=M OX=10090 GN=Tp53',
    "sp|Q00002|F_HUMAN Insulin OS=H OX=9606 GN=P53-L",
]


def load(database, path, headers, **options):
    text = "".join(f">{header}\n{world.random_protein(header)}\n" for header in headers)
    ingest_proteins(database, Load(world.write(path, text), **options))


def paged(ask, query, **variables):
    nodes, after = [], None
    while True:
        page = ask(query, first=2, after=after, **variables)
        nodes += page["nodes"]
        after = page["pageInfo"]["endCursor"]
        if not page["pageInfo"]["hasNextPage"]:
            assert page["totalCount"] == len(nodes)
            return nodes


def test_terms_are_found_by_the_starts_of_words_and_ids(ask):
    def found(text, **more):
        return [node["matched"] for node in ask(TERMS, text=text, **more)["nodes"]]

    assert found(" Membrane") == [
        "membrane",
        "membrane-bounded organelle",
        "plasma membrane",
        "organelle membrane",
        "intracellular membrane-bounded organelle",
        "obsolete anchored component of membrane",
    ]
    assert found("memb plas") == ["plasma membrane"]
    assert found("embrane") == found("") == found("%") == []
    assert found("phosphorus", aspect="BIOLOGICAL_PROCESS") == ["phosphorus metabolic process"]
    assert found("go:0005634") == found("GO_0005634") == found("5634") == ["GO:0005634"]
    assert found("GO:00056") == found("00056") == ["GO:0005622", "GO:0005634"]
    assert ask(TERMS, text="GO:0016021")["nodes"] == [
        {"matched": "GO:0016021", "term": {"id": "GO:0016020", "name": "membrane"}}
    ]
    assert paged(ask, TERMS, text="proc") == ask(TERMS, text="proc")["nodes"] != []


def test_proteins_are_ranked_and_scoped(ask, database, tmp_path):
    def found(text, **more):
        return world.ids(paged(ask, PROTEINS, text=text, **more))

    assert found("p53") == []
    load(database, tmp_path / "reference.fa", HEADERS)
    load(database, tmp_path / "own.fa", ["g1.t1 p53 kin", "g10.t1", HEADERS[3]], proteome="own")
    assert found("p53") == ["Q00002", "P02340", "P04637", "P53004", "Q00001"]
    assert found("tp53") == ["P04637", "P02340", "Q12888"]
    assert found("tp53", taxon=10090) == ["P02340"]
    assert found("ANTI tum") == ["P02340", "P04637"]
    assert found("p046") == found(" UniProtKB:P04637") == found("sp|P04637|X") == ["P04637"]
    assert found("") == found("%") == found("_") == found("g1") == []
    assert found("G1", **{"in": "own"}) == ["g1.t1", "g10.t1"]
    assert found("P046", **{"in": "own"}) == ["sp|P04637|D_HUMAN"]


@pytest.mark.parametrize(
    ("query", "variables", "code"),
    [
        (TERMS, {"text": "a" * 1001}, "LIMIT_EXCEEDED"),
        (PROTEINS, {"text": "a", "in": "none"}, "NOT_FOUND"),
    ],
)
def test_bad_searches_are_refused(reply, query, variables, code):
    assert reply(query, **variables)["errors"][0]["extensions"]["code"] == code
