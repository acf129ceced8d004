from statistics import mean

import pytest
from goatools import semantic

TERMS = """query ($ids: [ID!]!, $others: [ID!]) {
    termSimilarity(terms: $ids, others: $others, taxon: 9606) {
        a { id } b { id } resnik lin commonAncestor { informationContent(taxon: 9606) } } }"""
PROTEINS = """query ($ids: [ID!]!, $others: [ID!]) {
    proteinSimilarity(proteins: $ids, others: $others, taxon: 9606) {
        pairs { a { id } b { id } aspect resnik lin } unmatched { unknown outside } } }"""
MEASURES = {"resnik": semantic.resnik_sim, "lin": semantic.lin_sim}


@pytest.fixture
def counts(annotated, dag):
    return semantic.TermCounts(dag, annotated.terms(annotated.human))


def test_terms_agree_with_goatools(ask, annotated, dag, counts):
    query = "query ($ids: [ID!]!) { terms(ids: $ids) { id informationContent(taxon: 9606) } }"
    found = {term["id"]: term["informationContent"] for term in ask(query, ids=annotated.live)}
    used = [term for term in annotated.live if counts.get_count(term)]
    assert found == pytest.approx(
        {term: semantic.get_info_content(term, counts) if term in used else None for term in found}
    )
    pairs = ask(TERMS, ids=used, others=used)
    assert len(pairs) == len(used) ** 2 > 900
    for pair in pairs:
        for name, measure in MEASURES.items():
            assert pair[name] == pytest.approx(
                measure(pair["a"]["id"], pair["b"]["id"], dag, counts)
            )
        assert (pair["commonAncestor"] or {}).get("informationContent") == pair["resnik"]
    assert ask(TERMS, ids=used[:3]) == [pairs[1], pairs[2], pairs[len(used) + 2]]
    (obsolete,) = ask(TERMS, ids=["GO:0044444", "GO:0005634"])
    assert obsolete["resnik"] is obsolete["lin"] is None


def test_proteins_average_goatools_best_matches(ask, annotated, dag, counts):
    terms = annotated.terms(annotated.human)

    def specific(protein, aspect):
        own = {t for t in terms.get(protein["id"], ()) if dag[t].namespace == aspect.lower()}
        return {t for t in own if dag[t].parents}.difference(
            *(dag[t].get_all_parents() for t in own)
        )

    result = ask(
        PROTEINS,
        ids=[*annotated.ids[25:37], "P01150"],
        others=["P00026", "Gene500", "Gene501", "x"],
    )
    assert result["unmatched"] == {"unknown": ["x"], "outside": ["P01150"]}
    assert len(result["pairs"]) == 12 * 3 * 3
    assert sum(pair["lin"] is not None for pair in result["pairs"]) > 15
    for pair in result["pairs"]:
        ones, others = (specific(pair[side], pair["aspect"]) for side in "ab")
        for name, measure in MEASURES.items():
            table = [[measure(one, other, dag, counts) for other in others] for one in ones]
            halves = map(mean, (map(max, table), map(max, zip(*table, strict=True))))
            assert pair[name] == (pytest.approx(mean(halves)) if ones and others else None)
    assert ask(PROTEINS, ids=[])["pairs"] == ask(PROTEINS, ids=["P00001"], others=[])["pairs"] == []


def test_too_many_pairs_are_refused(reply, annotated):
    assert (
        "10,000 pairs at most" in reply(PROTEINS, ids=annotated.ids[:142])["errors"][0]["message"]
    )
