"""Propagates truth and predictions under a protocol, and tallies them per protein."""

from typing import Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from protlore.model.evaluation import information
from protlore.model.evaluation.inputs import Labels, Predicted
from protlore.model.metrics import Doubles, Tally
from protlore.ontology import EVERY_EDGE, PROPAGATION, Ontology
from protlore.terms import Aspect
from protlore.vocabulary import Vocabulary, columns_in

Protocol = Literal["cafa", "deepgoplus"]

_PROTEINS_AT_ONCE = 4096


class Scored(NamedTuple):
    """One aspect. The tallies have a row for each of the truth's proteins that `counted` marks."""

    counted: NDArray[np.bool_]
    plain: Tally
    weighted: Tally | None


class Scoring(NamedTuple):
    aspects: dict[Aspect, Scored]
    weights: dict[int, float]
    """Information content by GO id. Empty without training labels."""


def score(
    predicted: Predicted,
    truth: Labels,
    training: Labels | None,
    ontology: Ontology,
    protocol: Protocol,
) -> Scoring:
    route = PROPAGATION if protocol == "cafa" else EVERY_EDGE
    named = set(np.unique(predicted.term_ids).tolist()).union(
        *truth.values(), *(training or {}).values()
    )
    vocabulary = Vocabulary.of(named, ontology, route)
    true = vocabulary.propagated(list(truth.values()))
    parents = information.parent_columns(vocabulary, ontology, route)
    weights = None
    if training is not None:
        known = vocabulary.propagated(list(training.values()))
        if protocol == "cafa":
            weights = information.accretion(known, parents)
        else:
            weights = information.rarity(known.sum(axis=0) + true.sum(axis=0), parents)
    # CAFA-evaluator leaves out every term without a parent, but counts a protein that has only
    # such terms. The paper's code leaves out the three roots, and a protein with nothing else.
    scored = present = vocabulary.scored_aspects
    if protocol == "cafa":
        present = vocabulary.aspects
        scored = np.where([bool(own) for own in parents], present, -1)

    rows, columns, steps = _propagated(predicted, vocabulary, len(truth))
    is_true = true[rows, columns] if len(rows) else np.zeros(0, bool)
    aspects = {}
    for number, aspect in enumerate(Aspect):
        counted = true @ (present == number)
        if counted.any():
            terms = scored == number
            chosen = terms[columns]
            entries = rows[chosen], columns[chosen], steps[chosen], is_true[chosen]
            plain = _tally(*entries, true, terms.astype(np.float64)).take(counted)
            weighted = (
                None if weights is None else _tally(*entries, true, weights * terms).take(counted)
            )
            aspects[aspect] = Scored(counted, plain, weighted)
    by_id = (
        () if weights is None else zip(vocabulary.term_ids.tolist(), weights.tolist(), strict=True)
    )
    return Scoring(aspects, dict(by_id))


def _tally(
    rows: NDArray[np.int32],
    columns: NDArray[np.int32],
    steps: NDArray[np.uint8],
    is_true: NDArray[np.bool_],
    true: csr_array,
    weights: Doubles,
) -> Tally:
    return Tally.of(rows, steps, is_true, true @ weights, weights[columns])


def _propagated(
    predicted: Predicted, vocabulary: Vocabulary, proteins: int
) -> tuple[NDArray[np.int32], NDArray[np.int32], NDArray[np.uint8]]:
    """Row, column and step of each predicted term and its ancestors, at the best step below it."""
    given_columns = vocabulary.columns(predicted.term_ids)
    parts = []
    for first in range(0, proteins, _PROTEINS_AT_ONCE):
        count = min(_PROTEINS_AT_ONCE, proteins - first)
        chosen = (predicted.rows >= first) & (predicted.rows < first + count)
        steps = np.zeros((len(vocabulary.term_ids), count), np.uint8)
        cells = given_columns[chosen] * count + predicted.rows[chosen] - first
        np.maximum.at(steps.ravel(), cells, predicted.steps[chosen])
        for term in np.flatnonzero(steps.any(axis=1)):
            ancestors = columns_in(vocabulary.closure, term)
            steps[ancestors] = np.maximum(steps[ancestors], steps[term])
        cells = np.flatnonzero(steps > 0)
        columns, rows = np.divmod(cells, count)
        parts.append(
            ((rows + first).astype(np.int32), columns.astype(np.int32), steps.ravel()[cells])
        )
    rows, columns, best = map(np.concatenate, zip(*parts, strict=True))
    return rows, columns, best
