"""Models and their predictions."""

from collections.abc import Callable
from functools import cache
from typing import Annotated

import strawberry

from protlore import prediction
from protlore.api.arguments import View
from protlore.api.context import Context, Info
from protlore.api.terms import Term
from protlore.manifest import STARTER_NOTICE, Manifest, choose_model
from protlore.methods import Method, Recipe
from protlore.prediction import SCALE
from protlore.store import predictions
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


@strawberry.type(description="What one component of a method gave a term.")
class ComponentScore:
    method: Method = strawberry.field(description="The component.")
    score: float = strawberry.field(description="From 0 to 1.")


@strawberry.type(description="A stretch of sequence on which one of the network's filters fired.")
class Motif:
    filter: int = strawberry.field(description="The filter's number in its model.")
    start: int = strawberry.field(description="The first residue, counted from 1.")
    end: int = strawberry.field(description="The last residue.")
    contribution: float = strawberry.field(
        description="What it added to the term's logit, beyond what it adds for an average protein."
    )


@strawberry.type(description="A predicted term.")
class ScoredTerm:
    term: Term = strawberry.field(description="The term.")
    score: float = strawberry.field(description="From 0.01 to 1, and never above a parent's.")
    prediction: strawberry.Private["Prediction"]
    component_scores: strawberry.Private[Callable[[], dict[Method, dict[int, int]]]]

    @strawberry.field(
        description="The stretches that drove the network's score, best first; none if the term "
        "came from homologues alone. Null until `predict(motifs: true)` has run for the sequence."
    )
    async def motifs(self, info: Info) -> list[Motif] | None:
        own = self.prediction
        recipe = Recipe(own.model.manifest.id, own.method, motifs=True)
        stored = await info.context.load(predictions.read, own.sequence_id, recipe)
        if stored is None:
            return None
        found = stored.motifs_for(self.term.term.id, info.context.release.ontology)
        return [Motif(**motif._asdict()) for motif in info.context.counted(found)]

    @strawberry.field(description="The scores that went into it.")
    def components(self) -> list[ComponentScore]:
        return [
            ComponentScore(method=method, score=scores.get(self.term.term.id, 0) / SCALE)
            for method, scores in self.component_scores().items()
        ]


@strawberry.type(description="A reference protein that resembles the sequence.")
class Hit:
    accession: strawberry.ID = strawberry.field(description="The reference protein.")
    bitscore: float = strawberry.field(description="The alignment's score in bits.")
    evalue: float = strawberry.field(description="How many hits this good chance would give.")
    identity: float | None = strawberry.field(description="Identical columns, from 0 to 1.")


@strawberry.type(description="The terms that one model predicts for one sequence by one method.")
class Prediction:
    model: Model = strawberry.field(description="The model that made it.")
    method: Method = strawberry.field(description="The method that made it.")
    trained_on: list[Aspect] = strawberry.field(
        description="Aspects in which the model learnt from this same sequence, so that its "
        "prediction is not independent evidence."
    )
    stored: strawberry.Private[prediction.Prediction]
    sequence_id: strawberry.Private[int]

    @classmethod
    async def find(
        cls, context: Context, sequence_id: int | None, method: Method | None, model_id: str | None
    ) -> "Prediction | None":
        """Without a model, the active one's prediction, or else that of the newest other one."""
        models = context.release.models
        candidates = models if model_id is None else [choose_model(models, model_id)]
        recipes = tuple(Recipe(model.id, method or model.default_method) for model in candidates)
        if sequence_id is None:
            return None
        found = await context.load(predictions.read_first, sequence_id, recipes)
        if found is None:
            return None
        recipe, stored = found
        model = Model(manifest=choose_model(models, recipe.model_id))
        return cls(
            model=model,
            method=recipe.method,
            trained_on=stored.trained_on,
            stored=stored,
            sequence_id=sequence_id,
        )

    @strawberry.field(description="By score, then depth. Roots are left out.")
    def terms(
        self,
        info: Info,
        aspect: Aspect | None = None,
        min_score: Annotated[
            float | None, strawberry.argument("By default, the model's threshold for the aspect.")
        ] = None,
        view: View = View.MOST_SPECIFIC,
    ) -> list[ScoredTerm]:
        ontology = info.context.release.ontology
        thresholds = self.model.manifest.thresholds(self.method, min_score)
        if aspect:
            thresholds = {aspect: thresholds[aspect]}
        scored = self.stored.terms(ontology, thresholds, specific=view is View.MOST_SPECIFIC)
        components = cache(lambda: self.stored.component_scores(ontology, self.method))
        return [
            ScoredTerm(
                term=Term.of(term), score=score, prediction=self, component_scores=components
            )
            for term, score in info.context.counted(scored)
        ]

    @strawberry.field(description="The homologues behind it, best first. Some methods use none.")
    def hits(self, info: Info) -> list[Hit]:
        return [Hit(**hit._asdict()) for hit in info.context.counted(self.stored.hits)]
