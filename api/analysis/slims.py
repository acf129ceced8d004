"""Slims, and what terms and proteins map to in them."""

from typing import Annotated

import numpy as np
import strawberry
from numpy.typing import NDArray

from protlore import labels
from protlore.api.analysis.basis import BasisChoice, checked_basis
from protlore.api.analysis.corpus import corpus_of, matches_of, population_of
from protlore.api.analysis.inputs import (
    ProteinList,
    ProteomeName,
    SlimName,
    SlimTerms,
    Taxon,
    computed,
    proteome_id,
    slim_of,
)
from protlore.api.analysis.protein_lists import Unmatched
from protlore.api.arguments import View
from protlore.api.context import Context, Info
from protlore.api.models import Model
from protlore.api.paging import After, First
from protlore.api.proteins import ProteinPage
from protlore.api.terms import Term
from protlore.population import Matches, Population
from protlore.slimming import Slimmed
from protlore.store import rosters, slims
from protlore.terms import Aspect
from protlore.vocabulary import columns_in

InAspect = Annotated[Aspect | None, strawberry.argument("Look at this aspect alone.")]

_GENES_PER_OBJECT = 100


@strawberry.type(description="A short list of broad terms, from the ontology or a loaded file.")
class Slim:
    name: str = strawberry.field(description="Such as goslim_generic.")
    term_ids: strawberry.Private[frozenset[int]]

    @strawberry.field(description="By id.")
    def terms(self, info: Info) -> list[Term]:
        return Term.all_of(info.context, sorted(self.term_ids))


@strawberry.type(description="Some of the genes of a summary.")
class GeneSet:
    population: strawberry.Private[Population]
    genes: strawberry.Private[NDArray[np.integer]]

    @strawberry.field(description="The number of genes.")
    def count(self) -> int:
        return len(self.genes)

    @strawberry.field(description="Their proteins, in the order loaded.")
    async def proteins(self, info: Info, first: First = 100, after: After = None) -> ProteinPage:
        context = info.context
        context.spend(len(self.genes) // _GENES_PER_OBJECT)
        ids = await computed(context, lambda: self.population.proteins_of(self.genes))
        return await ProteinPage.among(context, ids, first, after)


@strawberry.type(description="The genes that map to one term of a slim.")
class SlimCount(GeneSet):
    term: Term = strawberry.field(description="The slim's term.")


@strawberry.type(description="Proteins mapped to a slim, and counted by gene.")
class SlimSummary:
    gene_count: int = strawberry.field(description="All genes: mapped, unmapped or without terms.")
    unmatched: Unmatched = strawberry.field(description="What was left out of `proteins`.")
    models: list[Model] = strawberry.field(description="Those whose predictions were used.")
    population: strawberry.Private[Population]
    slimmed: strawberry.Private[Slimmed]

    @strawberry.field(description="Each term of the slim, those with the most genes first.")
    def terms(self, info: Info, aspect: InAspect = None) -> list[SlimCount]:
        counts = [
            SlimCount(
                term=term, population=self.population, genes=columns_in(self.slimmed.genes, n)
            )
            for n, term in enumerate(Term.all_of(info.context, self.slimmed.term_ids))
            if aspect in (None, term.aspect)
        ]
        return sorted(counts, key=lambda count: -len(count.genes))

    @strawberry.field(description="The genes that have terms, none of which maps to the slim.")
    def unmapped(self, info: Info, aspect: InAspect = None) -> GeneSet:
        has_terms = labels.any_in(self.slimmed.has_terms, aspect)
        return self._genes(info.context, has_terms & ~labels.any_in(self.slimmed.is_mapped, aspect))

    @strawberry.field(description="The genes that have no term to map.")
    def without_terms(self, info: Info, aspect: InAspect = None) -> GeneSet:
        return self._genes(info.context, ~labels.any_in(self.slimmed.has_terms, aspect))

    def _genes(self, context: Context, marked: NDArray[np.bool_]) -> GeneSet:
        context.spend(len(marked) // _GENES_PER_OBJECT)
        return GeneSet(population=self.population, genes=np.flatnonzero(marked))


@strawberry.type
class SlimQueries:
    @strawberry.field(description="The slims that can be asked for by name.")
    async def slims(self, info: Info) -> list[Slim]:
        known = await info.context.cached(slims.by_name)
        return [Slim(name=name, term_ids=known[name]) for name in sorted(known)]

    @strawberry.field(description="Maps a list of proteins to a slim.")
    async def slim(
        self,
        info: Info,
        proteins: ProteinList,
        proteome: ProteomeName = None,
        taxon: Taxon = None,
        name: SlimName = None,
        terms: SlimTerms = None,
        basis: BasisChoice = None,
        view: View = View.ALL,
    ) -> SlimSummary:
        context, chosen = info.context, checked_basis(basis)
        slim, scope = await slim_of(context, name, terms), await proteome_id(context, proteome)
        within = await population_of(context, scope, taxon)
        matches = await matches_of(context, proteins, "proteins", scope, within)
        roster = await context.cached(rosters.read, scope)
        population = await computed(context, lambda: roster.among(np.array(matches.proteins, int)))
        return await summary_of(context, population, slim, chosen, view, matches)


async def summary_of(
    context: Context,
    population: Population,
    slim: frozenset[int],
    basis: labels.Basis,
    view: View,
    *matches: Matches,
) -> SlimSummary:
    corpus, specific = await corpus_of(context, population, basis), view is View.MOST_SPECIFIC
    context.spend(len(population.ids) // 2)
    slimmed = await computed(context, lambda: Slimmed.of(corpus.labels, slim, specific=specific))
    return SlimSummary(
        gene_count=population.size,
        unmatched=Unmatched.of(*matches),
        models=corpus.models,
        population=population,
        slimmed=slimmed,
    )
