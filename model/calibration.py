"""Fits alpha and each method's thresholds on validation proteins that no component has seen."""

import numpy as np
from numpy.typing import NDArray

from protlore.manifest import Calibration
from protlore.methods import Method
from protlore.model.components import COMPONENTS, Components
from protlore.model.metrics import THRESHOLDS, Curve, Doubles, Tally, steps_reached
from protlore.model.predictor import DEEPGOPLUS_COMPONENTS, deepgoplus, thousandths
from protlore.model.reference import Reference
from protlore.model.transfer import Scores
from protlore.prediction import SCALE
from protlore.terms import Aspect

# From the middle outwards, so that a tie goes to the more even mix.
_ALPHAS = sorted((step / 20 for step in range(21)), key=lambda alpha: abs(alpha - 0.5))
_WITHOUT_DATA = Calibration(threshold=0.5, fmax=None)


def calibrate(
    components: Components, validation: Reference
) -> tuple[dict[Aspect, float], dict[Method, dict[Aspect, Calibration]]]:
    found = components.run(validation.sequences, COMPONENTS)
    is_true = validation.labels[found.rows, found.columns]
    aspects = validation.vocabulary.scored_aspects
    alphas = {}
    calibration: dict[Method, dict[Aspect, Calibration]] = {
        method: {} for method in (Method.DEEPGOPLUS, *COMPONENTS)
    }
    for number, aspect in enumerate(Aspect):
        true = validation.labels @ (aspects == number).astype(np.float64)
        chosen = (aspects[found.columns] == number) & (true[found.rows] > 0)
        truth = found.rows[chosen], is_true[chosen], true
        for method in COMPONENTS:
            calibration[method][aspect] = _best(found.scores[method][chosen], *truth)
        mixable = {method: found.scores[method][chosen] for method in DEEPGOPLUS_COMPONENTS}
        mixes = {alpha: _best(deepgoplus(mixable, alpha), *truth) for alpha in _ALPHAS}
        alphas[aspect] = max(mixes.items(), key=lambda mix: mix[1].fmax or 0)[0]
        calibration[Method.DEEPGOPLUS][aspect] = mixes[alphas[aspect]]
    return alphas, calibration


def _best(
    scores: Scores, rows: NDArray[np.int32], is_true: NDArray[np.bool_], true: Doubles
) -> Calibration:
    """Of thresholds that reach Fmax, the middle one."""
    if not true.any():
        return _WITHOUT_DATA
    f = Curve.of(
        Tally.of(rows, steps_reached(thousandths(scores) / SCALE), is_true, true).take(true > 0)
    ).f
    best = np.flatnonzero(f == f.max())
    return Calibration(threshold=THRESHOLDS[best[len(best) // 2]], fmax=round(f.max(), 4))
