"""Protein-centric CAFA metrics, at the thresholds 0.01, 0.02, ..., 1.

A score equal to the threshold counts.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

STEPS = 100
THRESHOLDS = np.arange(1, STEPS + 1) / STEPS

Doubles = NDArray[np.float64]


def steps_reached(scores: NDArray[np.floating]) -> NDArray[np.uint8]:
    """How many thresholds each score reaches. 0.29 * 100 is just under 29, hence the nudge."""
    return (scores * STEPS + 1e-9).astype(np.uint8)


class Tally(NamedTuple):
    """Per protein and threshold, how much was predicted and how much of that is true; and per
    protein, how much is true. An amount is a number of terms, or their summed weights."""

    predicted: Doubles
    correct: Doubles
    true: Doubles

    @classmethod
    def of(
        cls,
        rows: NDArray[np.integer],
        steps: NDArray[np.uint8],
        is_true: NDArray[np.bool_],
        true: Doubles,
        weights: Doubles | None = None,
    ) -> "Tally":
        """From one entry per predicted protein and term. Proteins with nothing true stay in."""
        cells = (rows.astype(np.int64) * 2 + is_true) * (STEPS + 1) + steps
        counts = np.bincount(cells, weights, len(true) * 2 * (STEPS + 1)).reshape(-1, 2, STEPS + 1)
        reached = counts[:, :, :0:-1].cumsum(axis=2, dtype=np.float64)[:, :, ::-1]
        return cls(reached.sum(axis=1), reached[:, 1], true)

    def take(self, proteins: NDArray[np.bool_]) -> "Tally":
        return Tally(self.predicted[proteins], self.correct[proteins], self.true[proteins])


class Curve(NamedTuple):
    """One value per threshold, in the last axis."""

    precision: Doubles
    recall: Doubles
    coverage: Doubles

    @classmethod
    def of(cls, tally: Tally, draws: Doubles | None = None) -> "Curve":
        """Precision is the mean over proteins with a prediction, and recall that over all.

        Each row of `draws` says how often each protein counts, and gives a curve of its own.
        """
        draws = np.ones(len(tally.true)) if draws is None else draws
        covered = draws @ (tally.predicted > 0)
        precision = draws @ _ratio(tally.correct, tally.predicted)
        recall = draws @ _ratio(tally.correct, tally.true[:, None])
        proteins = draws.sum(axis=-1, keepdims=True)
        return cls(_ratio(precision, covered), _ratio(recall, proteins), _ratio(covered, proteins))

    @property
    def f(self) -> Doubles:
        return _ratio(2 * self.precision * self.recall, self.precision + self.recall)

    @property
    def area(self) -> Doubles:
        """Trapezoids between the thresholds' points. The curve is not extended beyond them."""
        return np.asarray(np.trapezoid(self.precision[..., ::-1], self.recall[..., ::-1]))


def calibration_error(tally: Tally) -> float:
    """The expected calibration error of scores from 0.1 up, in nine bins of equal width.

    A score stands at the middle of its step.
    """
    predicted, correct = (-np.diff(own.sum(axis=0), append=0) for own in tally[:2])
    gaps = np.minimum(THRESHOLDS + 0.5 / STEPS, 1) * predicted - correct
    starts = np.arange(STEPS // 10 - 1, STEPS - 1, STEPS // 10)
    return float(np.abs(np.add.reduceat(gaps, starts)).sum() / max(predicted[starts[0] :].sum(), 1))


def semantic_distance(weighted: Tally, draws: Doubles) -> Doubles:
    """Per threshold, from mean remaining uncertainty and misinformation (equations 10 to 12)."""
    remaining = draws @ (weighted.true[:, None] - weighted.correct)
    misinformation = draws @ (weighted.predicted - weighted.correct)
    return _ratio(np.hypot(remaining, misinformation), draws.sum(axis=-1, keepdims=True))


def _ratio(numerator: Doubles, denominator: Doubles) -> Doubles:
    return np.divide(numerator, denominator, out=np.zeros(numerator.shape), where=denominator > 0)
