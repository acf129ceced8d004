"""The figures of an evaluation, from its tallies."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

import numpy as np

from protlore.model.evaluation.scoring import Scored
from protlore.model.metrics import THRESHOLDS, Curve, Doubles, calibration_error, semantic_distance

IDENTITY_BINS = {
    "no hit": (-1, 0),
    "under 30%": (0, 0.3),
    "30 to 50%": (0.3, 0.5),
    "50 to 70%": (0.5, 0.7),
    "70 to 90%": (0.7, 0.9),
    "90% or more": (0.9, 2),
}
NO_HIT = -1.0

_CELLS_AT_ONCE = 2**22


@dataclass
class Figures:
    """Of one aspect. `coverage` is the share of its proteins with any prediction."""

    proteins: int
    fmax: float
    threshold: float
    precision: float
    recall: float
    coverage: float
    aupr: float
    smin: float | None
    calibration_error: float
    curve: dict[str, list[float]]
    intervals: dict[str, tuple[float, float]] = field(default_factory=dict)
    """95%, by resampling proteins."""
    by_identity: dict[str, dict[str, float]] = field(default_factory=dict)


def summarise(scored: Scored, resamples: int, identities: Sequence[float] | None = None) -> Figures:
    """`identities` has each truth protein's best-hit identity: NO_HIT, or NaN if it is unknown."""
    count = len(scored.plain.true)
    curve = Curve.of(scored.plain)
    headline = {name: float(value) for name, value in _headline(scored, np.ones(count)).items()}
    best = int(curve.f.argmax())
    points = {"threshold": THRESHOLDS, **curve._asdict(), "f": curve.f}
    if scored.weighted:
        points["s"] = semantic_distance(scored.weighted, np.ones(count))
    figures = Figures(
        proteins=count,
        fmax=headline["fmax"],
        threshold=float(THRESHOLDS[best]),
        precision=float(curve.precision[best]),
        recall=float(curve.recall[best]),
        coverage=float(curve.coverage[0]),
        aupr=headline["aupr"],
        smin=headline.get("smin"),
        calibration_error=calibration_error(scored.plain),
        curve={name: values.tolist() for name, values in points.items()},
        intervals=_intervals(scored, resamples),
    )
    if identities is not None:
        own = np.array(identities)[scored.counted]
        for name, (low, high) in IDENTITY_BINS.items():
            if (inside := (own >= low) & (own < high)).any():
                fmax = float(Curve.of(scored.plain.take(inside)).f.max())
                figures.by_identity[name] = {"proteins": int(inside.sum()), "fmax": fmax}
    return figures


def _headline(scored: Scored, draws: Doubles) -> Mapping[str, Doubles]:
    curve = Curve.of(scored.plain, draws)
    figures = {"fmax": curve.f.max(axis=-1), "aupr": curve.area}
    if scored.weighted:
        # As in CAFA-evaluator, a threshold at which nothing is predicted cannot give Smin.
        usable = (curve.coverage > 0) | (THRESHOLDS[0] == THRESHOLDS)
        distance = semantic_distance(scored.weighted, draws)
        figures["smin"] = distance.min(axis=-1, where=usable, initial=np.inf)
    return figures


def _intervals(scored: Scored, resamples: int) -> dict[str, tuple[float, float]]:
    rng, count = np.random.default_rng(0), len(scored.plain.true)
    samples: dict[str, list[Doubles]] = {}
    at_once = 1 + _CELLS_AT_ONCE // count
    for done in range(0, resamples, at_once):
        picks = rng.integers(count, size=(min(at_once, resamples - done), count))
        draws = np.array([np.bincount(own, minlength=count) for own in picks], np.float64)
        for name, values in _headline(scored, draws).items():
            samples.setdefault(name, []).append(values)
    return {
        name: tuple(np.percentile(np.concatenate(parts), [2.5, 97.5]).tolist())
        for name, parts in samples.items()
    }
