import math
import random

import numpy as np
import pytest
from cafaeval import evaluation, parser

from protlore.errors import InputError
from protlore.evidence import TRAINING
from protlore.model.evaluation import inputs
from protlore.model.evaluation.figures import NO_HIT, summarise
from protlore.model.evaluation.scoring import score
from protlore.model.evaluation.time_split import time_split
from protlore.model.metrics import THRESHOLDS
from protlore.report import Report
from protlore.terms import Aspect, format_term_id
from tests.world import CASES, MINI_GO, write

MF, BP, CC = Aspect
CAFA = CASES / "cafa"


def scoring(ontology, predictions, truth, training=None, protocol="cafa"):
    true = inputs.read_labels(truth, ontology, Report(), TRAINING)
    predicted = inputs.read_predicted(predictions, ontology, Report(), true)
    return score(predicted, true, training, ontology, protocol)


@pytest.mark.parametrize("name", ["plain.tsv", "with_header.txt"])
def test_the_worked_case(mini_go, name):
    aspects = scoring(mini_go, CAFA / "predictions" / name, CAFA / "truth.tsv").aspects
    assert list(aspects) == [MF]
    figures = summarise(aspects[MF], resamples=0)
    assert figures.curve["f"] == pytest.approx([0.75] * 50 + [0.5] * 10 + [2 / 3] * 30 + [0] * 10)
    assert (figures.proteins, figures.fmax, figures.coverage, figures.smin) == (2, 0.75, 1, None)
    # From (0, 0) to recall 1/2 at precision 1, down to 1/2, then on to (3/4, 3/4).
    assert figures.aupr == pytest.approx(0.25 + 0.25 * 0.625)


def test_bad_scores_are_rejected_by_line(mini_go):
    report = Report()
    predicted = inputs.read_predicted(CAFA / "bad_scores.tsv", mini_go, report, {"T1": set()})
    assert [line for line, _ in report.skipped.examples()] == [1, 2, 3, 4]
    assert (predicted.term_ids.tolist(), predicted.steps.tolist()) == ([16301, 5886], [0, 50])


@pytest.mark.parametrize(
    "content",
    ["target,term,score\nT1,GO:0016301,0.29\n", 'My run\n\n"T1";"go:0016301";"0.29"\r\nEND\r\n'],
)
def test_predictions_as_people_save_them(mini_go, tmp_path, content):
    report = Report()
    predicted = inputs.read_predicted(
        write(tmp_path / "p", content), mini_go, report, {"T1": set()}
    )
    assert ([column.tolist() for column in predicted], report.skipped.counts) == (
        [[0], [16301], [29]],
        {},
    )


def test_predictions_for_other_ids_are_an_error_and_no_score_of_zero(mini_go):
    with pytest.raises(InputError, match="none of its targets"):
        inputs.read_predicted(CAFA / "predictions/plain.tsv", mini_go, Report(), {"P1": set()})


@pytest.mark.parametrize("seed", range(8))
def test_every_threshold_agrees_with_cafaeval(mini_go, tmp_path, monkeypatch, seed):
    monkeypatch.setattr("protlore.model.evaluation.scoring._PROTEINS_AT_ONCE", 7)
    rng, terms = random.Random(seed), [*mini_go.current, 9999999]

    def rows(count, extra):
        return "".join(
            f"T{rng.randrange(25)}\t{format_term_id(rng.choice(terms))}{extra()}\n"
            for _ in range(count)
        )

    truth = write(tmp_path / "truth", rows(60, str))
    predictions = write(tmp_path / "predictions", rows(250, lambda: f"\t{rng.random():.2f}"))
    training = inputs.read_labels(write(tmp_path / "train", rows(80, str)), mini_go, Report(), ())
    ours = scoring(mini_go, predictions, truth, training)
    weights = "".join(f"{format_term_id(term)}\t{bits}\n" for term, bits in ours.weights.items())

    graphs = parser.obo_parser(MINI_GO, ("is_a", "part_of"), write(tmp_path / "ia", weights), False)
    ground = parser.gt_parser(truth, graphs)
    scores = parser.pred_parser(predictions, graphs, ground, "max")
    theirs = evaluation.evaluate_prediction(scores, ground, graphs, THRESHOLDS, n_cpu=1)
    for aspect in Aspect:
        figures, table = summarise(ours.aspects[aspect], 0), theirs[theirs["ns"] == aspect]
        for name, column in (
            ("precision", "pr"),
            ("recall", "rc"),
            ("coverage", "cov"),
            ("s", "s_w"),
        ):
            np.testing.assert_allclose(figures.curve[name], table[column], atol=1e-9)
        assert figures.smin == pytest.approx(table[table["cov"] > 0]["s_w"].min())


def test_each_protocol_s_weights_and_propagation(mini_go, tmp_path):
    # GO:0043231 has the parents 43227 and 43229; five proteins have the first, and two both.
    training = {"a": {43231}, "b": {43227, 43229}, "c": {43227}, "d": {43227}, "e": {43227}}
    training |= {"f": {43229}}
    truth = write(tmp_path / "truth", "T1\tGO:0016301\nT2\tGO:0043229\n")
    cafa, paper = (
        scoring(mini_go, CAFA / "predictions/plain.tsv", truth, training, protocol)
        for protocol in ("cafa", "deepgoplus")
    )
    assert cafa.weights[43231] == pytest.approx(math.log2(3 / 2))
    assert paper.weights[43231] == pytest.approx(math.log2(4 / 1))
    assert (list(cafa.aspects), list(paper.aspects)) == ([MF, CC], [MF, BP, CC])


def test_intervals_and_bins(mini_go, tmp_path):
    truth = write(tmp_path / "truth", "".join(f"T{n}\tGO:0003824\n" for n in range(200)))
    guesses = "".join(f"T{n}\t{'GO:0003824' if n < 100 else 'GO:0005488'}\t1\n" for n in range(200))
    scored = scoring(mini_go, write(tmp_path / "p", guesses), truth).aspects[MF]
    figures = summarise(scored, 1000, [0.95] * 100 + [NO_HIT] * 99 + [math.nan])
    error = 1.96 * math.sqrt(0.25 / 200)
    assert figures.intervals["fmax"] == pytest.approx((0.5 - error, 0.5 + error), abs=0.012)
    assert figures.by_identity == {
        "no hit": {"proteins": 99, "fmax": 0},
        "90% or more": {"proteins": 100, "fmax": 1},
    }


def test_a_time_split(mini_go, tmp_path):
    header = "protein,term,evidence,qualifier\n"
    old = """known,GO:0005634,IDA,
        guessed,GO:0005634,IEA,
        denied,GO:0005634,IDA,NOT
        retired,GO:0044444,IDA,"""
    new = """known,GO:0005737,IDA,
        known,GO:0016301,IMP,
        guessed,GO:0005634,IDA,
        denied,GO:0005737,IDA,
        retired,GO:0005737,IDA,
        unproven,GO:0016301,IEA,
        negative,GO:0016301,IDA,NOT"""
    files = [
        (write(tmp_path / name, header + rows), Report()) for name, rows in (("a", old), ("b", new))
    ]
    parts = time_split(*files, mini_go, TRAINING)
    assert parts.training == [("known", 5634, "IDA")]
    assert parts.no_knowledge == [("guessed", 5634, "IDA"), ("denied", 5737, "IDA")]
    assert parts.limited_knowledge == [("known", 16301, "IMP")]
