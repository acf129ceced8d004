import random
from collections import Counter
from itertools import pairwise

import numpy as np
import pytest

from protlore.ingest.domains import ingest_domains
from protlore.ingest.load import Load
from protlore.ingest.taxonomy import ingest_taxonomy
from protlore.methods import Target
from protlore.prediction import Prediction
from protlore.store import (
    models,
    predicted_labels,
    predictions,
    protein_lookup,
    proteomes,
    scans,
)
from protlore.terms import ROOTS, format_term_id
from tests import taxa as tree
from tests import world

PROTEINS = """query ($score: Float) { proteome(name: "own") { proteins { nodes {
    id terms { aspect }
    slim(name: "goslim_test", view: ALL, basis: {predicted: true, minScore: $score}) { id }
    prediction { model { id } terms(view: ALL, minScore: $score) { score term { id aspect } } }
} } } }"""
WITH_TERM = """query ($term: ID!, $score: Float) { proteome(name: "own") {
    predictedProteins(term: $term, minScore: $score) {
        totalCount geneCount nodes { protein { id } score model { id } } } } }"""
COVERAGE = """query ($score: Float) { proteome(name: "own") { coverage(minScore: $score) {
    total { proteins genes } processed { proteins genes }
    overall { ...all } aspects { ...all } } } }
    fragment all on AspectCoverage {
        aspect annotated { proteins genes } predicted { proteins genes }
        either { proteins genes } }"""
ENRICHMENT = """query ($ids: [ID!]!, $score: Float) {
    enrichment(proteins: $ids, proteome: "own", basis: {predicted: true, minScore: $score}) {
        models { id } terms(maxFdr: 1) { nodes { term { id } backgroundCount } } } }"""
SLIM = """query ($score: Float) { proteome(name: "own") {
    slim(name: "goslim_test", basis: {predicted: true, minScore: $score}) {
        terms { term { id } count } } } }"""
SEQUENCES = {f"g{n // 2}.{n % 2}": world.random_protein(n % 15) for n in range(16)}


def genes(proteins):
    return {protein["id"].split(".")[0] for protein in proteins}


def tally(proteins):
    return {"proteins": len(proteins), "genes": len(genes(proteins))}


def predict(database, ontology, ids, place, *, with_domains):
    """Random scores for random ids: outdated and unknown ones too, and without their ancestors."""
    with database.transaction() as connection:
        recipe = models.manifests(connection)[place].recipe()
        for row in protein_lookup.by_ids(
            connection, ids, proteomes.find(connection, "own").id
        ).values():
            rng = random.Random(f"{row.accession} {place} {with_domains}")
            terms = sorted(rng.sample([*ontology.current, 9_999_999], 5))
            scores = [rng.choice([10, 99, 100, 500, rng.randint(10, 1000)]) for _ in terms]
            scan = scans.of_proteins(connection, [row.id]).get(row.id) if with_domains else None
            target = Target(row.sequence_id, row.supplied(scan).used_by(recipe).digest())
            own = Prediction(np.array(terms, np.int32), np.array(scores, np.uint16), {}, [], [])
            predictions.write(connection, recipe, {target: own})


def check_agreement(ask, ontology, score):
    """Everything that is said of the proteome follows from what is said of each protein."""
    proteins = ask(PROTEINS, score=score)["proteins"]["nodes"]
    for protein in proteins:
        protein["predicted"] = (protein["prediction"] or {"terms": []})["terms"]
        protein["scores"] = {own["term"]["id"]: own["score"] for own in protein["predicted"]}
    totals = {}
    for term in (term for term in ontology.current.values() if term.id not in ROOTS):
        term_id = format_term_id(term.id)
        having = [protein for protein in proteins if term_id in protein["scores"]]
        nodes = [
            {
                "protein": {"id": p["id"]},
                "score": p["scores"][term_id],
                "model": p["prediction"]["model"],
            }
            for p in sorted(having, key=lambda p: -p["scores"][term_id])
        ]
        expected = {"totalCount": len(having), "geneCount": len(genes(having)), "nodes": nodes}
        assert ask(WITH_TERM, term=term_id, score=score)["predictedProteins"] == expected
        totals |= {term_id: len(genes(having))} if having and not term.obsolete else {}

    tested = ask(ENRICHMENT, ids=list(SEQUENCES), score=score)
    assert {n["term"]["id"]: n["backgroundCount"] for n in tested["terms"]["nodes"]} == totals
    used = {p["prediction"]["model"]["id"] for p in proteins if p["prediction"]}
    assert set(world.ids(tested["models"])) == used
    mapped = {(*genes([p]), term["id"]) for p in proteins for term in p["slim"]}
    summary = ask(SLIM, score=score)["slim"]["terms"]
    assert Counter({n["term"]["id"]: n["count"] for n in summary}) == Counter(t for _, t in mapped)

    coverage = ask(COVERAGE, score=score)["coverage"]
    assert coverage["total"] == tally(proteins)
    assert coverage["processed"] == tally([p for p in proteins if p["prediction"]])
    for own in coverage["overall"], *coverage["aspects"]:
        aspect = own.pop("aspect")
        known = [p for p in proteins if any(aspect in (None, t["aspect"]) for t in p["terms"])]
        guessed = [
            p
            for p in proteins
            if any(aspect in (None, t["term"]["aspect"]) for t in p["predicted"])
        ]
        either = [p for p in proteins if p in known + guessed]
        assert list(own.values()) == [tally(known), tally(guessed), tally(either)]
    return totals


@pytest.mark.store("inga")
def test_answers_agree_with_each_proteins_prediction_as_the_store_changes(
    ask, database, proteome, mini_go, tmp_path, monkeypatch
):
    monkeypatch.setattr(predicted_labels, "_BLOCK", 5)
    # The obsolete term was replaced by membrane, to which its rule must not pass.
    rule = world.write(
        tmp_path / "o.obo", "[Term]\nid: GO:0031225\nrelationship: never_in_taxon NCBITaxon:2\n"
    )
    ingest_taxonomy(database, list(map(Load, [*tree.write_taxa(tmp_path), rule])))
    ids = list(SEQUENCES)
    proteome(
        "own", SEQUENCES, [("g0.0", "GO:0005634", "IDA"), ("g6.1", "GO:0005515", "IEA")], tree.COLI
    )
    domains = "".join(world.scan_rows(own, SEQUENCES[own], 0) for own in ids[:6])
    ingest_domains(database, [Load(world.write(tmp_path / "d.tsv", domains), proteome="own")])
    seen = [check_agreement(ask, mini_go, None)]
    predict(database, mini_go, ids[:12], 1, with_domains=False)
    predict(database, mini_go, ids[:8], 0, with_domains=False)
    seen += [check_agreement(ask, mini_go, score) for score in (0, 0.1)]
    predict(database, mini_go, ids[:4], 0, with_domains=True)
    seen += [check_agreement(ask, mini_go, score) for score in (0.1, None)]
    with database.transaction() as connection:
        models.activate(connection, models.manifests(connection)[1].id)
    seen.append(check_agreement(ask, mini_go, None))
    assert all(one != other for one, other in pairwise(seen))
    assert "GO:0016020" in seen[1]
    assert not any("GO:0005634" in totals for totals in seen)


def test_a_store_without_a_model_has_coverage(ask, reply, proteome):
    proteome("own", SEQUENCES, [("g0.0", "GO:0005634", "IDA")])
    overall = ask(COVERAGE)["coverage"]["overall"]
    assert (overall["annotated"]["genes"], overall["predicted"]["genes"]) == (1, 0)
    assert ask(WITH_TERM, term="GO:0005634")["predictedProteins"]["nodes"] == []
    assert "root" in reply(WITH_TERM, term="GO:0008150")["errors"][0]["message"]
    assert "between 0 and 1" in reply(COVERAGE, score=50)["errors"][0]["message"]
