from tests import world

PATHS = """query ($a: ID!, $b: ID!, $most: Int, $first: Int! = 50, $after: String) {
    paths(from: $a, to: $b, maxLength: $most, first: $first, after: $after) {
        totalCount nodes { terms { id } relations } pageInfo { endCursor } } }"""
NUCLEUS, INTRACELLULAR = "GO:0005634", "GO:0005622"


def test_paths_come_shortest_first_from_either_end(ask, reply):
    page = ask(PATHS, a=NUCLEUS, b=INTRACELLULAR)
    assert [(world.ids(path["terms"]), path["relations"]) for path in page["nodes"]] == [
        ([NUCLEUS, "GO:0043231", INTRACELLULAR], ["IS_A", "PART_OF"]),
        ([NUCLEUS, "GO:0043231", "GO:0043229", INTRACELLULAR], ["IS_A", "IS_A", "PART_OF"]),
    ]
    assert ask(PATHS, b=NUCLEUS, a=INTRACELLULAR) == page
    assert ask(PATHS, a=NUCLEUS, b=INTRACELLULAR, most=2)["totalCount"] == 1
    after = ask(PATHS, a=NUCLEUS, b=INTRACELLULAR, first=1)["pageInfo"]["endCursor"]
    assert ask(PATHS, a=NUCLEUS, b=INTRACELLULAR, after=after)["nodes"] == page["nodes"][1:]
    assert ask(PATHS, a=NUCLEUS, b="GO:0005886")["totalCount"] == 0
    assert "GO:9999999" in reply(PATHS, a=NUCLEUS, b="GO:9999999")["errors"][0]["message"]


def test_common_ancestors(ask):
    query = "query ($ids: [ID!]!, $view: View!) { commonAncestors(ids: $ids, view: $view) { id } }"

    def common(*ids, view="MOST_SPECIFIC"):
        return world.ids(ask(query, ids=ids, view=view))

    assert common(NUCLEUS, "GO:0005737") == [INTRACELLULAR]
    assert common(NUCLEUS, "GO:0005737", view="ALL") == [INTRACELLULAR, "GO:0110165", "GO:0005575"]
    assert common("GO:0005886", "GO:0016021") == ["GO:0016020"]
    assert common(NUCLEUS, "GO:0016301") == common() == []


def test_a_subgraph_has_typed_edges_and_layers(ask):
    graph = ask("""{ subgraph(ids: ["GO:0019222"], relations: [IS_A, REGULATES]) {
        nodes { term { id } given layer } edges { child relation parent } } }""")
    assert [(n["term"]["id"], n["layer"], n["given"]) for n in graph["nodes"]] == [
        ("GO:0008150", 0, False),
        ("GO:0008152", 1, False),
        ("GO:0065007", 1, False),
        ("GO:0050789", 2, False),
        ("GO:0019222", 3, True),
    ]
    assert [" ".join(edge.values()) for edge in graph["edges"]] == [
        "GO:0008152 IS_A GO:0008150",
        "GO:0065007 IS_A GO:0008150",
        "GO:0050789 IS_A GO:0065007",
        "GO:0050789 REGULATES GO:0008150",
        "GO:0019222 IS_A GO:0050789",
        "GO:0019222 REGULATES GO:0008152",
    ]
