"""The two papers' rules for combining components, and the search for their weights."""

import itertools
from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array

from protlore.methods import Method
from protlore.model.components import Analysis
from protlore.model.sparse import Floats, aligned, union, with_values
from protlore.terms import Aspect

Weights = dict[Aspect, dict[Method, float]]


class Rule(NamedTuple):
    combine: Callable[[Floats], Floats]
    """From weighted scores, [component, term]."""
    grid: Callable[[int], list[tuple[float, ...]]]
    """The weights to try for so many components. Of equally good ones, the first is taken."""


def _alphas(count: int) -> list[tuple[float, ...]]:
    steps = sorted(range(21), key=lambda step: abs(step - 10))
    return [(step / 20, (20 - step) / 20) for step in steps]


def _relative_weights(count: int) -> list[tuple[float, ...]]:
    """None is 0, since a protein may have only that component to go on."""
    steps = [step / 10 for step in range(10, 0, -1 if count < 3 else -2)]
    return [weights for weights in itertools.product(steps, repeat=count) if max(weights) == 1]


RULES = {
    Method.DEEPGOPLUS: Rule(lambda scores: scores.sum(axis=0), _alphas),
    Method.INGA: Rule(lambda scores: 1 - (1 - scores).prod(axis=0), _relative_weights),
}


def lined_up(analysis: Analysis, components: Sequence[Method]) -> tuple[csr_array, Floats]:
    """The terms that any of the components scores, and their scores as [component, term]."""
    pattern = union([analysis.scores(own) for own in components])
    return pattern, np.array([aligned(analysis.scores(own), pattern) for own in components])


def mixed(
    analysis: Analysis, method: Method, components: Sequence[Method], weights: Weights
) -> csr_array:
    pattern, scores = lined_up(analysis, components)
    table = np.array(
        [[weights[aspect][own] for aspect in Aspect] for own in components], np.float32
    )
    aspects = analysis.reference.vocabulary.aspects[pattern.indices]
    return with_values(pattern, RULES[method].combine(scores * table[:, aspects]))
