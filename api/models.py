"""Models."""

from typing import Annotated

import strawberry

from protlore.api.context import Info
from protlore.manifest import STARTER_NOTICE, Manifest
from protlore.methods import Method
from protlore.terms import Aspect

MethodChoice = Annotated[Method | None, strawberry.argument("By default, the model's best.")]
ModelChoice = Annotated[strawberry.ID | None, strawberry.argument("By default, the active one.")]


@strawberry.type(description="A trained model. It never changes, whatever is loaded later.")
class Model:
    manifest: strawberry.Private[Manifest]

    @strawberry.field(description="A digest of its content.")
    def id(self) -> strawberry.ID:
        return strawberry.ID(self.manifest.id)

    @strawberry.field(description="Whether new predictions use it by default.")
    def active(self, info: Info) -> bool:
        return self.manifest.id == info.context.release.models[0].id

    @strawberry.field(
        description="Whether it learnt from the starter data, which is old and human."
    )
    def starter(self) -> bool:
        return self.manifest.starter

    @strawberry.field(description="A caution to show beside its predictions, if it needs one.")
    def notice(self) -> str | None:
        return STARTER_NOTICE if self.manifest.starter else None

    @strawberry.field(description="The methods that it offers, the best first.")
    def methods(self) -> list[Method]:
        return list(self.manifest.calibration)

    @strawberry.field(description="The cut-off that gave the best F1 on validation proteins.")
    def threshold(self, aspect: Aspect, method: MethodChoice = None) -> float:
        return self.manifest.thresholds(self.manifest.checked_method(method))[aspect]

    @strawberry.field(description="The share of terms at that cut-off that were right on them.")
    def precision(self, aspect: Aspect, method: MethodChoice = None) -> float | None:
        return self.manifest.calibration[self.manifest.checked_method(method)][aspect].precision

    @strawberry.field(description="What a method runs, and `predict(components:)` can choose from.")
    def components(self, method: MethodChoice = None) -> list[Method]:
        return list(self.manifest.recipe(method).components)
