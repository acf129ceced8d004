from dataclasses import replace

import pytest

from protlore.errors import InputError, ModelError
from protlore.ingest.load import Load
from protlore.ingest.proteins import ingest_proteins
from protlore.methods import Method
from protlore.model.predictor import Predictor
from protlore.model.refit import KeptNetwork
from protlore.model.train import train
from protlore.model.training_set import build_reference, held_out
from protlore.ontology import Ontology
from protlore.terms import Aspect, parse_term_id
from tests import world
from tests.world import (
    CASES,
    CPU,
    TINY,
    load_annotations,
    load_reference,
    member,
    predict,
    scores_of,
    trained_on,
    training_data,
    write,
)


@pytest.fixture(scope="module")
def data(mini_go):
    proteins = [(a, r, list(map(parse_term_id, t))) for a, r, t in world.reference_proteins()]
    return training_data(proteins, mini_go)


@pytest.fixture(scope="module")
def trained(data):
    return trained_on(data)


@pytest.fixture(scope="module")
def predictor(trained):
    return Predictor(*trained, CPU)


@pytest.mark.parametrize(
    "method", [Method.ENSEMBLE, Method.DEEPGOPLUS, Method.INGA, Method.CNN, Method.HOMOLOGY]
)
def test_unseen_relatives_get_their_family_s_terms(predictor, mini_go, method):
    predictions = predict(predictor, [member(family, 99) for family in range(4)], method)
    for prediction, terms in zip(predictions, world.FAMILY_TERMS, strict=True):
        scores = scores_of(prediction)
        expected = set().union(*(mini_go.closure(parse_term_id(term)) for term in terms))
        aspects = {mini_go.terms[term].aspect for term in expected}
        likely = {term for term, score in scores.items() if score > 500}
        assert {term for term in likely if mini_go.terms[term].aspect in aspects} == expected
        assert all(scores[above] >= s for t, s in scores.items() for above in mini_go.closure(t))
        assert prediction.trained_on == []


def test_deepgoplus_is_the_weighted_sum_of_its_components(trained, mini_go):
    manifest, parts = trained
    alpha = dict(zip(Aspect, (0.2, 0.5, 0.9), strict=True))
    mix = {aspect: {Method.DIAMOND_SCORE: a, Method.CNN: 1 - a} for aspect, a in alpha.items()}
    changed = manifest.model_copy(update={"weights": {Method.DEEPGOPLUS: mix}})
    predictor = Predictor(changed, parts, CPU)
    chimera = member(0, 99)[:100] + member(1, 99)[:50]
    (found,) = predict(predictor, [chimera], Method.DEEPGOPLUS)
    weights = [alpha[mini_go.terms[term].aspect] for term in found.term_ids.tolist()]
    hits, cnn = found.components[Method.DIAMOND_SCORE], found.components[Method.CNN]
    assert abs(hits.astype(int) - cnn).max() > 100
    mixed = [a * d + (1 - a) * c for a, d, c in zip(weights, hits, cnn, strict=True)]
    assert found.scores.tolist() == pytest.approx(mixed, abs=1)


def test_naive_is_each_term_s_frequency(predictor):
    scores = scores_of(predict(predictor, ["MKLV"], Method.NAIVE)[0])
    assert (scores[16301], scores[16740], scores[3674]) == (250, 500, 1000)


@pytest.mark.parametrize("method", [Method.ENSEMBLE, Method.DEEPGOPLUS, Method.INGA])
def test_an_answer_does_not_depend_on_its_batch(predictor, method):
    batch = [member(0, 99), "M", world.random_protein(0, 5000), member(1, 99)]
    for residues, together in zip(batch, predict(predictor, batch, method), strict=True):
        (alone,) = predict(predictor, [residues], method)
        assert scores_of(alone) == pytest.approx(scores_of(together), abs=1)
        assert alone.hits == together.hits


def test_a_training_protein_is_marked_and_can_be_left_out_of_its_hits(predictor):
    (plain,) = predict(predictor, [member(3, 0)], Method.DEEPGOPLUS)
    (without,) = predict(predictor, [member(3, 0)], Method.DEEPGOPLUS, exclude_self=True)
    assert plain.trained_on == [Aspect.MOLECULAR_FUNCTION, Aspect.CELLULAR_COMPONENT]
    assert plain.hits[0].accession == world.accession(3, 0)
    assert without.hits[0] == plain.hits[1]


def test_an_interrupted_run_resumes_to_the_same_model(data, trained, tmp_path):
    def interrupt(step, done, total):
        if done > total / 2:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        trained_on(data, folder=tmp_path, progress=interrupt)
    steps = []
    manifest, _ = trained_on(
        data,
        folder=tmp_path,
        progress=lambda step, done, total: steps.append(done / total),
    )
    assert steps[0] == 0.5
    assert manifest.id == trained[0].id


def test_training_stops_early_when_there_is_nothing_to_learn(mini_go):
    noise = [(f"P{n}", world.random_protein(n), [(5515, 16301)[n % 2]]) for n in range(200)]
    settings = TINY.changed(epochs=40)
    manifest, _ = trained_on(training_data(noise, mini_go), settings)
    losses = manifest.validation_losses
    assert len(losses) == losses.index(min(losses)) + 1 + settings.patience < 40


def test_not_and_nd_are_never_labels(database, settings, tmp_path):
    load_reference(database, tmp_path)
    headers = f">Q9UL18\n{world.UBIQUITIN}\n>Q8N2H2\n{world.UBIQUITIN}A\n"
    ingest_proteins(database, Load(write(tmp_path / "more.faa", headers)))
    load_annotations(database, CASES / "gaf-not/annotations.gaf", source="not")
    load_annotations(database, CASES / "gaf-objects/annotations.gaf", source="nd")
    manifest = train(database, settings, TINY.changed(epochs=1, evidence=["IDA", "ND"]))
    assert manifest.proteins == len(world.reference_proteins())


def test_the_starter_is_mixed_in_only_when_named(database, settings, tmp_path):
    load_reference(database, tmp_path, starter=True)
    quick = TINY.changed(epochs=1)
    assert train(database, settings, quick).starter
    load_annotations(database, write(tmp_path / "own.tsv", "P00001\tGO:0005634\tIDA\n"))
    with pytest.raises(ModelError, match=r"Only 0 of the 1 .* Sources used: own\.tsv\."):
        train(database, settings, quick)
    names = ["own.tsv", "labels.tsv", "reference.fasta"]
    manifest = train(database, settings, quick, names)
    assert (manifest.starter, list(manifest.sources)) == (True, names)


def test_a_bad_setting_is_named():
    with pytest.raises(InputError, match=r"--filters: .* multiple of 32"):
        TINY.changed(filters=50)


def test_a_refit_never_validates_on_what_the_network_has_learnt(data, trained, mini_go):
    kept = KeptNetwork.of(*trained, mini_go)
    manifest, parts = trained_on(data, kept=kept)
    assert (manifest.id, parts) == (trained[0].id, trained[1])
    reseeded = held_out(build_reference(data, TINY), TINY.changed(seed=5), kept.learnt)
    assert reseeded.tolist() == held_out(build_reference(data, TINY), TINY).tolist()
    learnt = [p[:3] for p, out in zip(data.proteins, reseeded, strict=True) if not out]
    with pytest.raises(ModelError, match="too few are left"):
        trained_on(training_data(learnt, mini_go), kept=kept)


def test_a_refit_follows_a_term_that_was_merged_into_another(data, trained, predictor, mini_go):
    cytoplasm, membrane = mini_go.terms[5737], mini_go.terms[5886]
    terms = mini_go.terms | {5886: replace(membrane, alt_ids=[*membrane.alt_ids, cytoplasm.id])}
    terms[cytoplasm.id] = replace(cytoplasm, obsolete=True, parents=[])
    later = Ontology(terms.values())
    kept = KeptNetwork.of(*trained, later)
    refitted = Predictor(
        *trained_on(training_data([p[:3] for p in data.proteins], later), kept=kept), CPU
    )
    before, after = (
        scores_of(predict(p, [member(0, 99)], Method.CNN)[0]) for p in (predictor, refitted)
    )
    assert cytoplasm.id in before.keys() - after.keys()
    assert after[16301] == before[16301]
