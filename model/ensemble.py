"""The `ensemble`: small networks that give each candidate term its probability of being right."""

import math
from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np
import safetensors.torch
import torch
from numpy.typing import NDArray
from scipy.sparse import csr_array
from torch import Tensor, nn
from torch.nn.functional import binary_cross_entropy_with_logits

from protlore.methods import Method
from protlore.model.components import Analysis
from protlore.model.descent import Descent
from protlore.model.reference import Reference
from protlore.model.sparse import (
    Floats,
    Indices,
    Signals,
    aligned,
    at_least,
    best_of,
    rows_of,
    union,
    with_values,
)
from protlore.prediction import LOWEST_SCORE
from protlore.progress import Progress
from protlore.terms import Aspect

INPUTS = Method.CNN, Method.HOMOLOGY, Method.ARCHITECTURE, Method.INTERACTION, Method.EMBEDDING

_MEMBERS = 3
_HIDDEN = 48, 24
_EPOCHS = 4
_FEWEST_STEPS = 400
_BATCH = 2048
_CANDIDATES_AT_ONCE = 2**13
_CANDIDATE_SCORE = 0.015
_COMMON_TERM = 0.03
_HIDDEN_SHARES = {Method.ARCHITECTURE: 0.25, Method.INTERACTION: 0.25}
"""How often a component is hidden in fitting, if not a tenth of the time."""
_EASY_SCORE, _EASY_SHARE = 0.08, 0.15
_NEAR_ZERO = 0.002


class Candidates(NamedTuple):
    """The (query, term) pairs that are worth scoring, with the networks' inputs."""

    pattern: csr_array
    inputs: Tensor
    """[input, candidate]. Those of a component are 0 for a query that gives it nothing."""
    owners: Tensor
    """For each input, 1 + the number of its component, or 0."""
    proposed: Tensor
    """[owner, candidate]: the score that it was proposed with, or 0. Owner 0 has common terms."""

    @classmethod
    def of(cls, analysis: Analysis, components: Sequence[Method]) -> "Candidates":
        reference, signals = analysis.reference, [analysis.signals(own) for own in components]
        proposals = [analysis.everywhere(reference.priors, _COMMON_TERM)] + [
            union([at_least(scores, _CANDIDATE_SCORE) for scores in own.per_term[:2]])
            for own in signals
        ]
        pattern = union(proposals)
        rows, aspects = rows_of(pattern), reference.vocabulary.aspects[pattern.indices]
        is_term = reference.vocabulary.scored_aspects[pattern.indices] >= 0
        general = [
            *(aspects == number for number in range(len(Aspect))),
            np.log(np.diff(reference.vocabulary.closure.indptr), dtype=np.float32)[pattern.indices]
            / 2,
            np.log(reference.priors + 1e-5)[pattern.indices] / 4 + 1,
            np.log1p(analysis.lengths / 100, dtype=np.float32)[rows],
        ]
        cells = rows * len(Aspect) + aspects
        blocks = [np.array(general, np.float32)]
        blocks += [_block(own, pattern, cells, is_term) for own in signals]
        for block, method in zip(blocks[1:], components, strict=True):
            if not (ran := analysis.ran(method)).all():
                block *= ran[rows]
        owners = torch.repeat_interleave(torch.tensor([len(block) for block in blocks]))
        proposed = torch.from_numpy(np.array([aligned(own, pattern) for own in proposals]))
        return cls(pattern, torch.from_numpy(np.concatenate(blocks)), owners, proposed)


def _block(
    signals: Signals, pattern: csr_array, cells: Indices, is_term: NDArray[np.bool_]
) -> Floats:
    """One component's inputs. `cells` number query and aspect."""
    values = [aligned(scores, pattern) for scores in signals.per_term]
    # How many terms the protein is expected to have in the aspect.
    expected = [np.log1p(np.bincount(cells, own * is_term)) / 2 for own in values[:2]]
    per_aspect = [own.astype(np.float32).take(cells) for own in (*signals.per_aspect, *expected)]
    block = np.array([*values, *values[:2], *per_aspect, np.ones(len(cells), np.float32)])
    torch.from_numpy(block[: len(values)]).logit_(_NEAR_ZERO).div_(-math.log(_NEAR_ZERO)).add_(1)
    return block


class Ensemble(nn.Module):
    """Each member is fitted without one fold of the validation proteins, and is measured on it."""

    owners: Tensor

    def __init__(self, components: Sequence[Method], owners: Tensor) -> None:
        super().__init__()
        self.components = tuple(components)
        self.register_buffer("owners", owners)
        self.members = nn.ModuleList(_member(len(owners)) for _ in range(_MEMBERS))

    def to_bytes(self) -> bytes:
        return safetensors.torch.save(self.state_dict())

    @classmethod
    def from_bytes(cls, data: bytes, components: Sequence[Method]) -> "Ensemble":
        weights = safetensors.torch.load(data)
        ensemble = cls(components, weights["owners"])
        ensemble.load_state_dict(weights)
        return ensemble

    def scores(self, analysis: Analysis, chosen: Sequence[Method]) -> csr_array:
        """With the inputs of the other components at 0, as when those have nothing to go on."""
        chosen = [own for own in chosen if analysis.ran(own).any()]
        candidates = Candidates.of(analysis, chosen)
        owners = [0, *(1 + self.components.index(own) for own in chosen)]
        used = torch.isin(self.owners, torch.tensor(owners))
        logits = [_logits(member, candidates.inputs, used) for member in self.members]
        return _propagated(torch.stack(logits).mean(dim=0), candidates.pattern, analysis.reference)


def fit_ensemble(
    analysis: Analysis,
    components: Sequence[Method],
    validation: Reference,
    seed: int,
    progress: Progress,
) -> tuple[Ensemble, csr_array]:
    """Also gives each validation protein's scores, from the member that did not learn from it."""
    pattern, inputs, owners, proposed = Candidates.of(analysis, components)
    rows, aspects = rows_of(pattern), validation.vocabulary.scored_aspects[pattern.indices]
    counted = (aspects >= 0) & validation.labelled[rows, aspects]
    truth = torch.from_numpy(aligned(validation.labels, pattern))
    folds = (
        np.unique(np.array(validation.sequences, object), return_inverse=True)[1][rows] % _MEMBERS
    )
    # Most candidates are wrong terms that no component believes in. A sample stands for them.
    is_easy = ((truth == 0) & (proposed[1:].amax(dim=0) < _EASY_SCORE)).numpy()
    counted &= ~is_easy | (np.random.default_rng(seed).random(len(rows)) < _EASY_SHARE)
    importance = torch.from_numpy(np.where(is_easy, 1 / _EASY_SHARE, 1)).float()
    by_candidate, proposed = inputs.T.contiguous(), proposed.T.contiguous()
    hidden_shares = torch.tensor([0, *(_HIDDEN_SHARES.get(own, 0.1) for own in components)])
    torch.manual_seed(seed)
    ensemble, held_out = Ensemble(components, owners), torch.empty(pattern.nnz)

    def fit(member: nn.Module, examples: NDArray[np.intp], step_name: str) -> None:
        def loss(numbers: NDArray[np.int64]) -> Tensor:
            chosen = torch.from_numpy(examples[numbers])
            shown = torch.rand(len(chosen), len(hidden_shares)) >= hidden_shares
            logits = member(by_candidate.index_select(0, chosen) * shown[:, owners])[:, 0]
            # A term that only a hidden component proposed would not have been a candidate.
            weights = (proposed.index_select(0, chosen) * shown).any(dim=1) * importance[chosen]
            return binary_cross_entropy_with_logits(logits, truth[chosen], weights)

        Descent(
            member,
            len(examples),
            epochs=max(_EPOCHS, _FEWEST_STEPS // math.ceil(len(examples) / _BATCH)),
            batch_size=_BATCH,
            rate=1e-2,
            decay=0.05,
            seed=seed,
            step_name=step_name,
            progress=progress,
        ).run(loss)

    for fold, member in enumerate(ensemble.members):
        inside = folds == fold
        examples = np.flatnonzero(counted & ~inside if (counted & ~inside).any() else counted)
        if len(examples):
            fit(member, examples, f"Fitting the ensemble, member {fold + 1} of {_MEMBERS}")
        held_out[inside] = _logits(member, by_candidate[inside].T, owners >= 0)
    return ensemble, _propagated(held_out, pattern, validation)


def _member(inputs: int) -> nn.Sequential:
    layers = (nn.Linear(*sizes) for sizes in pairwise([inputs, *_HIDDEN]))
    hidden = (part for layer in layers for part in (layer, nn.ReLU(inplace=True)))
    return nn.Sequential(*hidden, nn.Linear(_HIDDEN[-1], 1))


@torch.inference_mode()
def _logits(member: nn.Module, inputs: Tensor, used: Tensor) -> Tensor:
    """`inputs` has only the rows that `used` marks. The others count as 0."""
    assert isinstance(member, nn.Sequential)
    first, rest = member[0], member[1:]
    assert isinstance(first, nn.Linear)
    weight, parts = first.weight[:, used], inputs.T.split(_CANDIDATES_AT_ONCE)
    return torch.cat([rest(nn.functional.linear(part, weight, first.bias))[:, 0] for part in parts])


def _propagated(logits: Tensor, pattern: csr_array, reference: Reference) -> csr_array:
    """Nothing is learnt of the roots, which take their descendants' best score."""
    is_term = reference.vocabulary.scored_aspects[pattern.indices] >= 0
    scores = at_least(with_values(pattern, logits.sigmoid().numpy() * is_term), LOWEST_SCORE / 2)
    return best_of(scores, reference.vocabulary.closure)
