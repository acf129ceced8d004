"""Search as one types."""

from typing import Annotated

import strawberry

from protlore.api.analysis.inputs import ProteomeName, Taxon, computed, proteome_id
from protlore.api.analysis.protein_lists import proteins_of
from protlore.api.context import Context, Info
from protlore.api.paging import After, First, PageInfo, page_start
from protlore.api.proteins import ProteinPage
from protlore.api.terms import Term
from protlore.errors import LimitError
from protlore.postings import words_of
from protlore.store import search
from protlore.terms import Aspect

SEARCH_CHARACTERS = 1_000
_SEARCH_COST, _WORD_COST = 2_000, 1_000

Text = Annotated[
    str, strawberry.argument("What has been typed. Case and punctuation between words are ignored.")
]


@strawberry.type(description="A term that a search found.")
class TermMatch:
    term: Term = strawberry.field(description="The term.")
    matched: str = strawberry.field(description="Its name, synonym or id that matched best.")


@strawberry.type(description="A page of a search for terms.")
class TermMatchPage:
    total_count: int = strawberry.field(description="The number of terms on all pages.")
    nodes: list[TermMatch] = strawberry.field(description="The matches on this page.")
    page_info: PageInfo = strawberry.field(description="The way to the next page.")


@strawberry.type
class SearchQueries:
    @strawberry.field(
        description="Terms by the start of a primary or secondary id, or by the starts of words in "
        "a name or synonym. The best match comes first, and obsolete terms last."
    )
    async def search_terms(
        self,
        info: Info,
        text: Text,
        aspect: Annotated[Aspect | None, strawberry.argument("Only its terms.")] = None,
        first: First = 20,
        after: After = None,
    ) -> TermMatchPage:
        context, start = info.context, page_start(first, after)
        _charge(context, text)
        index = await context.cached(search.terms)
        page = slice(start, start + first)
        total, matches = await computed(context, lambda: index.find(text, aspect, page))
        nodes = [TermMatch(term=Term.of(t), matched=label) for t, label in context.counted(matches)]
        page_info = PageInfo.at(start, len(nodes), total)
        return TermMatchPage(total_count=total, nodes=nodes, page_info=page_info)

    @strawberry.field(
        description="Proteins by the start of an id, accession or gene, or by the starts of words "
        "in a name. The best match comes first."
    )
    async def search_proteins(
        self,
        info: Info,
        text: Text,
        proteome: ProteomeName = None,
        taxon: Taxon = None,
        first: First = 20,
        after: After = None,
    ) -> ProteinPage:
        context, start = info.context, page_start(first, after)
        _charge(context, text)
        scope, page = await proteome_id(context, proteome), slice(start, start + first)
        total, ids = await context.read(search.proteins, context.release, text, scope, taxon, page)
        nodes = await proteins_of(context, ids)
        page_info = PageInfo.at(start, len(nodes), total)
        return ProteinPage(total_count=total, nodes=nodes, page_info=page_info)


def _charge(context: Context, text: str) -> None:
    if len(text) > SEARCH_CHARACTERS:
        raise LimitError(f"A search may have {SEARCH_CHARACTERS:,} characters at most.")
    context.spend(_SEARCH_COST + _WORD_COST * len(set(words_of(text))))
