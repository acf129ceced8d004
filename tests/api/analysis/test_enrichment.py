import pytest
from goatools.go_enrichment import GOEnrichmentStudy
from statsmodels.stats.multitest import multipletests

from protlore.ingest.load import Load
from protlore.ingest.taxonomy import ingest_taxonomy
from tests import taxa as tree
from tests import world

QUERY = """query (
    $ids: [ID!]!, $in: String, $taxon: Int, $background: [ID!], $basis: Basis, $least: Int! = 1,
    $most: Int, $fdr: Float! = 1
) {
    enrichment(
        proteins: $ids, proteome: $in, taxon: $taxon, background: $background, basis: $basis,
        minSize: $least, maxSize: $most
    ) {
        studySize backgroundSize taxon testedTerms
        unmatched { unknown outside ambiguous { id candidates { id } } }
        unmatchedBackground { unknown outside }
        terms(maxFdr: $fdr) { nodes {
            term { id } count backgroundCount foldEnrichment pValue fdr ids proteins { id } } }
    }
}"""


def by_goatools(dag, terms, background, study, sizes):
    tests = GOEnrichmentStudy(background, terms, dag, alternative="greater", log=None)
    records = [r for r in tests.run_study(study) if dag[r.GO].parents and r.pop_count in sizes]
    expected = {}
    for aspect in {record.NS for record in records}:
        own = [record for record in records if aspect == record.NS]
        adjusted = multipletests([r.p_uncorrected for r in own], method="fdr_bh")[1]
        for r, fdr in zip(own, adjusted, strict=True):
            fold = r.study_count / r.study_n / (r.pop_count / r.pop_n)
            numbers = pytest.approx(
                [r.study_count, r.pop_count, fold, r.p_uncorrected, fdr], abs=0, rel=1e-9
            )
            expected |= {r.GO: (numbers, sorted(r.study_items))} if r.study_count else {}
    return expected, len(records)


def test_enrichment_agrees_with_goatools(ask, annotated, dag):
    human, study, anything = annotated.human, annotated.ids[:25], range(1, 9999)
    for variables, background, codes, sizes in [
        ({}, human, ("IDA", "IEA"), anything),
        ({"taxon": 9606, "basis": {"excludeEvidence": ["iea"]}}, human, ("IDA",), anything),
        ({"background": human[:300]}, human[:300], ("IDA", "IEA"), anything),
        (
            {"background": human[:99], "basis": {"experimental": False}},
            human[:99],
            ("IEA",),
            anything,
        ),
        ({"least": 20, "most": 300}, human, ("IDA", "IEA"), range(20, 301)),
    ]:
        result = ask(QUERY, ids=study, **variables)
        terms = annotated.terms(background, codes)
        expected, tested = by_goatools(dag, terms, background, study, sizes)
        nodes = result["terms"]["nodes"]
        numbers = "count", "backgroundCount", "foldEnrichment", "pValue", "fdr"
        assert {n["term"]["id"]: ([n[k] for k in numbers], n["ids"]) for n in nodes} == expected
        assert (result["backgroundSize"], result["testedTerms"]) == (len(background), tested)
        assert [n["pValue"] for n in nodes] == sorted(n["pValue"] for n in nodes)
    kept = ask(QUERY, ids=study, fdr=0.05, **variables)["terms"]["nodes"]
    assert [] != kept == [node for node in nodes if node["fdr"] <= 0.05] != nodes


def test_every_id_is_accounted_for(ask, reply, annotated):
    ids = [" gene1 ", "p00001", "P00001", "GENE200", "P01150", "nothing", "", "P00002"]
    result = ask(QUERY, ids=ids, taxon=9606)
    assert result["studySize"] == 3
    assert result["unmatched"] == {"unknown": ["nothing"], "outside": ["P01150"], "ambiguous": []}
    best = max(result["terms"]["nodes"], key=lambda node: node["count"])
    assert best["ids"][:3] == ["gene1", "p00001", "P00001"]
    assert world.ids(best["proteins"]).count("P00001") == 1

    result = ask(QUERY, ids=ids, background=[*annotated.ids[1:], "other"])
    candidates = [{"id": "P00001"}, {"id": "P01101"}]
    assert result["unmatched"]["ambiguous"] == [{"id": "gene1", "candidates": candidates}]
    assert result["unmatchedBackground"] == {"unknown": ["other"], "outside": []}

    for empty in {"ids": [], "taxon": 9606}, {"ids": ["P00001"], "background": []}:
        assert ask(QUERY, **empty)["terms"]["nodes"] == []
    for variables, message in [
        ({"ids": ids}, "several taxa"),
        ({"ids": ["nothing"]}, "no reference protein"),
        ({"ids": ids, "taxon": 7}, "no protein of taxon 7"),
        ({"ids": ["x"] * 100_001, "taxon": 9606}, "100,000 items at most"),
        ({"ids": ids, "basis": {"minScore": 0.5}}, "need `predicted: true`"),
        ({"ids": ids, "basis": {"predicted": True, "evidence": ["IDA"]}}, "no evidence codes"),
        ({"ids": ids, "least": 5, "most": 4}, "`maxSize`"),
    ]:
        assert message in reply(QUERY, **variables)["errors"][0]["message"]


def test_isoforms_count_once(ask, proteome):
    sequences = dict.fromkeys(["a.1", "a.2", "a.3", "b.1", "c.1", "c.2", "lone"], "MKV")
    proteome("own", sequences, [(own, "GO:0005515", "IEA") for own in ("a.2", "a.3", "c.1")])
    for more, size in ({}, 4), ({"background": ["a.3", "b", "c.2"]}, 3):
        result = ask(QUERY, ids=["a.1", "a.2", "B"], **{"in": "own"}, **more)
        assert (result["studySize"], result["backgroundSize"]) == (2, size)
        node = result["terms"]["nodes"][0]
        assert (node["count"], node["backgroundCount"], node["ids"]) == (1, 2, ["a.1", "a.2"])


def test_a_taxon_takes_in_its_descendants(ask, annotated, database, tmp_path):
    ingest_taxonomy(database, list(map(Load, tree.write_taxa(tmp_path))))
    found = [ask(QUERY, ids=annotated.ids[:25], taxon=own) for own in (tree.HUMAN, tree.METAZOA)]
    assert found[0] | {"taxon": tree.METAZOA} == found[1]
    assert found[1]["backgroundSize"] == len(annotated.human)
