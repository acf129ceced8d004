"""The fields that analyses add to terms, proteins and proteomes.

Those types inherit from the classes here, so whatever needs one of them is imported late.
"""

from collections.abc import Iterable
from typing import TYPE_CHECKING, Annotated, cast

import strawberry

from protlore import labels
from protlore.api.analysis.basis import BasisChoice, MinScore, checked_basis, checked_prediction
from protlore.api.analysis.corpus import population_of, weighed_corpus
from protlore.api.analysis.inputs import ProteomeName, SlimName, SlimTerms, Taxon, slim_of
from protlore.api.arguments import View
from protlore.api.context import Context, Info
from protlore.api.models import MethodChoice, ModelChoice
from protlore.api.paging import After, First
from protlore.slimming import slim_terms
from protlore.store import annotations

if TYPE_CHECKING:
    from protlore.api.analysis.proteomes import Coverage, PredictedProteinPage
    from protlore.api.analysis.slims import SlimSummary
    from protlore.api.proteins import Protein, Proteome
    from protlore.api.terms import Term

_TERMS = strawberry.lazy("protlore.api.terms")
_PROTEOMES = strawberry.lazy("protlore.api.analysis.proteomes")
_SLIM_TERMS_PER_OBJECT = 100


@strawberry.type
class TermAnalyses:
    @strawberry.field(
        description="ln(genes with a term in its aspect / genes with it or a descendant), by "
        "default over the annotations of all reference proteins. Null if no gene has it."
    )
    async def information_content(
        self,
        info: Info,
        proteome: ProteomeName = None,
        taxon: Taxon = None,
        basis: BasisChoice = None,
    ) -> float | None:
        from protlore.api.analysis.similarity import or_null

        corpus, _ = await info.context.once(weighed_corpus, proteome, taxon, checked_basis(basis))
        return or_null(corpus.information[corpus.columns.of([cast("Term", self).term.id])[0]])

    @strawberry.field(description="The terms of a slim that it is or lies below, by id.")
    async def slim(
        self,
        info: Info,
        name: SlimName = None,
        terms: SlimTerms = None,
        view: View = View.MOST_SPECIFIC,
    ) -> list[Annotated["Term", _TERMS]]:
        return await _mapped(info.context, [cast("Term", self).term.id], name, terms, view)


@strawberry.type
class ProteinAnalyses:
    @strawberry.field(description="The terms of a slim that its own terms map to, by id.")
    async def slim(
        self,
        info: Info,
        name: SlimName = None,
        terms: SlimTerms = None,
        basis: BasisChoice = None,
        view: View = View.MOST_SPECIFIC,
    ) -> list[Annotated["Term", _TERMS]]:
        protein, chosen = cast("Protein", self), checked_basis(basis)
        if isinstance(chosen, labels.Annotated) and chosen.evidence is None:
            own = await info.context.load(annotations.term_ids, protein.row.id) or []
        elif isinstance(chosen, labels.Annotated):
            rows = await info.context.load(annotations.of_proteins, protein.row.id)
            own = [row.term_id for row in rows or () if chosen.admits(row)]
        else:
            found = await protein.prediction(info, chosen.method, chosen.model_id)
            scored = found.terms(info, None, chosen.min_score, View.ALL) if found else []
            own = [entry.term.term.id for entry in scored]
        return await _mapped(info.context, own, name, terms, view)


@strawberry.type
class ProteomeAnalyses:
    @strawberry.field(description="All its proteins, mapped to a slim.")
    async def slim(
        self,
        info: Info,
        name: SlimName = None,
        terms: SlimTerms = None,
        basis: BasisChoice = None,
        view: View = View.ALL,
    ) -> Annotated["SlimSummary", strawberry.lazy("protlore.api.analysis.slims")]:
        from protlore.api.analysis.slims import summary_of

        slim = await slim_of(info.context, name, terms)
        population = await population_of(info.context, cast("Proteome", self).row_id, None)
        return await summary_of(info.context, population, slim, checked_basis(basis), view)

    @strawberry.field(
        description="Its proteins whose `prediction` has a term, the highest score first. "
        "Annotations play no part."
    )
    async def predicted_proteins(
        self,
        info: Info,
        term: Annotated[strawberry.ID, strawberry.argument("A GO id.")],
        min_score: MinScore = None,
        method: MethodChoice = None,
        model: ModelChoice = None,
        first: First = 100,
        after: After = None,
    ) -> Annotated["PredictedProteinPage", _PROTEOMES]:
        from protlore.api.analysis.proteomes import PredictedProteinPage

        scope, basis = cast("Proteome", self).row_id, checked_prediction(min_score, method, model)
        return await PredictedProteinPage.read(info.context, scope, term, basis, first, after)

    @strawberry.field(description="How many of its proteins and genes have a term.")
    async def coverage(
        self,
        info: Info,
        min_score: MinScore = None,
        method: MethodChoice = None,
        model: ModelChoice = None,
    ) -> Annotated["Coverage", _PROTEOMES]:
        from protlore.api.analysis.proteomes import Coverage

        basis = checked_prediction(min_score, method, model)
        return await Coverage.read(info.context, cast("Proteome", self).row_id, basis)


async def _mapped(
    context: Context,
    term_ids: Iterable[int],
    name: str | None,
    terms: list[strawberry.ID] | None,
    view: View,
) -> list["Term"]:
    from protlore.api.terms import Term

    context.spend(1 + len(terms or ()) // _SLIM_TERMS_PER_OBJECT)
    slim = await context.once(slim_of, name, None if terms is None else tuple(terms))
    found = slim_terms(
        context.release.ontology, term_ids, slim, specific=view is View.MOST_SPECIFIC
    )
    return Term.all_of(context, found)
