"""What is known and predicted of a whole proteome."""

import numpy as np
import strawberry
from numpy.typing import NDArray

from protlore import labels
from protlore.api.analysis.corpus import choice_of, corpus_of, models_of, population_of
from protlore.api.analysis.inputs import computed, term_ids
from protlore.api.analysis.protein_lists import proteins_of
from protlore.api.context import Context
from protlore.api.models import Model
from protlore.api.paging import PageInfo, page_start
from protlore.api.proteins import Protein
from protlore.errors import InputError
from protlore.prediction import SCALE
from protlore.store import predicted_labels
from protlore.terms import ROOTS, Aspect


@strawberry.type(description="A protein with a predicted term.")
class PredictedProtein:
    protein: Protein = strawberry.field(description="The protein.")
    score: float = strawberry.field(description="The term's score in its prediction.")
    model: Model = strawberry.field(description="The model that made the prediction.")


@strawberry.type(description="A page of proteins with a predicted term.")
class PredictedProteinPage:
    total_count: int = strawberry.field(description="The number of proteins on all pages.")
    gene_count: int = strawberry.field(description="The number of their genes.")
    nodes: list[PredictedProtein] = strawberry.field(description="The proteins on this page.")
    page_info: PageInfo = strawberry.field(description="The way to the next page.")

    @classmethod
    async def read(
        cls,
        context: Context,
        proteome_id: int,
        term: str,
        basis: labels.Predicted,
        first: int,
        after: str | None,
    ) -> "PredictedProteinPage":
        start, (term_id,) = page_start(first, after), term_ids(context, [term])
        if term_id in ROOTS:
            raise InputError("A root is never predicted. `coverage` counts proteins by aspect.")
        population = await population_of(context, proteome_id, None)
        choice = await choice_of(context, population, basis)
        places, scores, gene_count = await context.read(
            predicted_labels.with_term, context.release, choice, term_id, basis.min_score
        )
        page, models = slice(start, start + first), models_of(context, choice)
        proteins = await proteins_of(context, population.ids[places[page]].tolist())
        nodes = [
            PredictedProtein(protein=protein, score=score / SCALE, model=models[place])
            for protein, score, place in zip(
                proteins, scores[page].tolist(), choice.places[places[page]].tolist(), strict=True
            )
        ]
        page_info = PageInfo.at(start, len(nodes), len(places))
        return cls(total_count=len(places), gene_count=gene_count, nodes=nodes, page_info=page_info)


@strawberry.type(description="A number of proteins, and of their genes.")
class Tally:
    proteins: int = strawberry.field(description="The proteins.")
    genes: int = strawberry.field(description="Their genes. Without a gene map, as many.")


@strawberry.type(description="How much of a proteome has a term.")
class AspectCoverage:
    aspect: Aspect | None = strawberry.field(description="Null for a term in any aspect.")
    annotated: Tally = strawberry.field(description="With an annotation other than NOT or ND.")
    predicted: Tally = strawberry.field(description="With a term that reaches the threshold.")
    either: Tally = strawberry.field(description="With one or both.")


@strawberry.type(description="How much of a proteome is annotated, and how much is predicted.")
class Coverage:
    total: Tally = strawberry.field(description="All of it.")
    processed: Tally = strawberry.field(
        description="With a stored prediction, whatever its scores."
    )
    models: list[Model] = strawberry.field(description="Those that made the predictions.")
    overall: AspectCoverage = strawberry.field(description="In any aspect.")
    aspects: list[AspectCoverage] = strawberry.field(description="In each aspect.")

    @classmethod
    async def read(cls, context: Context, proteome_id: int, basis: labels.Predicted) -> "Coverage":
        population = await population_of(context, proteome_id, None)
        known = (await corpus_of(context, population, labels.Annotated())).labels
        choice = await choice_of(context, population, basis)
        guessed = await context.cached(predicted_labels.read, choice, basis.min_score)

        def tally(marked: NDArray[np.bool_]) -> Tally:
            return Tally(proteins=int(marked.sum()), genes=population.gene_count(marked))

        def cover(aspect: Aspect | None, by_aspect: list[NDArray[np.bool_]]) -> AspectCoverage:
            annotated, predicted = (labels.any_in(own, aspect) for own in by_aspect)
            return AspectCoverage(
                aspect=aspect,
                annotated=tally(annotated),
                predicted=tally(predicted),
                either=tally(annotated | predicted),
            )

        def count() -> Coverage:
            both = [known.aspects(), guessed.aspects()]
            return cls(
                total=Tally(proteins=len(population.ids), genes=population.size),
                processed=tally(choice.places >= 0),
                models=list(models_of(context, choice).values()),
                overall=cover(None, both),
                aspects=[cover(aspect, both) for aspect in Aspect],
            )

        return await computed(context, count)
