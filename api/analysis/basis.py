"""Which of a protein's terms an analysis counts."""

from typing import Annotated

import strawberry

from protlore import labels
from protlore.api.arguments import AnnotationFilter, selection_of
from protlore.errors import InputError
from protlore.evidence import CODES, EvidenceGroup
from protlore.methods import Method

MinScore = Annotated[
    float | None, strawberry.argument("By default, the model's threshold for the aspect.")
]


@strawberry.input(description="Annotated terms or predicted ones: an analysis never mixes them.")
class Basis:
    predicted: bool = strawberry.field(
        default=False, description="Use each protein's stored prediction, and no annotation."
    )
    evidence: list[str] | None = strawberry.field(
        default=None, description="Only annotations with one of these codes."
    )
    evidence_group: list[EvidenceGroup] | None = strawberry.field(
        default=None, description="Only annotations with a code from one of these groups."
    )
    exclude_evidence: list[str] | None = strawberry.field(
        default=None, description="No annotations with one of these codes, such as IEA."
    )
    experimental: bool | None = strawberry.field(
        default=None, description="Only annotations whose code is, or is not, experimental."
    )
    min_score: float | None = strawberry.field(
        default=None, description="Of a predicted term. By default, the model's threshold."
    )
    method: Method | None = strawberry.field(
        default=None, description="Of the predictions. By default, the model's best."
    )
    model: strawberry.ID | None = strawberry.field(
        default=None, description="Of the predictions. By default, as in `Protein.prediction`."
    )


BasisChoice = Annotated[Basis | None, strawberry.argument("By default, all positive annotations.")]


def checked_basis(given: Basis | None) -> labels.Basis:
    if given is None:
        return labels.Annotated()
    codes = selection_of(
        AnnotationFilter(
            evidence=given.evidence,
            evidence_group=given.evidence_group,
            experimental=given.experimental,
        )
    ).evidence
    if excluded := selection_of(AnnotationFilter(evidence=given.exclude_evidence)).evidence:
        codes = (CODES | {""} if codes is None else codes) - excluded
    if given.predicted:
        if codes is not None:
            raise InputError("Predicted terms have no evidence codes to filter by.")
        return checked_prediction(given.min_score, given.method, given.model)
    if (given.min_score, given.method, given.model) != (None, None, None):
        raise InputError("`minScore`, `method` and `model` need `predicted: true`.")
    return labels.Annotated(codes)


def checked_prediction(
    min_score: float | None, method: Method | None, model_id: str | None
) -> labels.Predicted:
    if min_score is not None and not 0 <= min_score <= 1:
        raise InputError("`minScore` lies between 0 and 1.")
    return labels.Predicted(min_score, method, model_id)
