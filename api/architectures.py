"""Features on a sequence, and the architectures that they make."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Annotated, Any

import strawberry

from protlore import architecture, features
from protlore.api.context import Context, Info
from protlore.api.paging import After, First, PageInfo, page_start
from protlore.api.terms import Term
from protlore.architecture import Level
from protlore.store import architectures, protein_lookup
from protlore.terms import Aspect

if TYPE_CHECKING:
    from protlore.api.proteins import ProteinPage

strawberry.enum(
    Level,
    name="ArchitectureLevel",
    description="FULL: these domains and dark labels. DOMAINS: these domains, whatever the labels. "
    "SINGLE: this domain, among any others.",
)


@strawberry.type(description="A domain, membrane region or stretch of disorder.")
class Feature:
    library: str = strawberry.field(description="Such as Pfam. `Protlore` is the residue network.")
    signature: str = strawberry.field(description="Its accession in the library.")
    interpro: strawberry.ID | None = strawberry.field(description="Its InterPro entry, if given.")
    start: int | None = strawberry.field(description="The first residue, counted from 1, if known.")
    end: int | None = strawberry.field(description="The last residue.")
    score: float | None = strawberry.field(description="An e-value or a score, by library.")
    predicted: bool = strawberry.field(description="Found by Protlore, and not read from a file.")

    @classmethod
    def all_of(cls, context: Context, found: Sequence[features.Feature]) -> list["Feature"]:
        unplaced: dict[str, Any] = {"start": None, "end": None}
        return [
            cls(**feature._asdict() | ({} if feature.start else unplaced))
            for feature in context.counted(found)
        ]


@strawberry.type(description="A term that an architecture's proteins have more often than others.")
class EnrichedTerm:
    term: Term = strawberry.field(description="The term.")
    architecture: "Architecture" = strawberry.field(description="The architecture.")
    count: int = strawberry.field(description="Its proteins that have the term or a descendant.")
    log10_p: float = strawberry.field(description="Of the one-sided Fisher's test.")
    rank: int = strawberry.field(description="By p, within the architecture and the aspect.")


@strawberry.type(description="A page of the architectures that are enriched for a term.")
class EnrichedTermPage:
    total_count: int = strawberry.field(description="The number of architectures on all pages.")
    nodes: list[EnrichedTerm] = strawberry.field(description="Those on this page.")
    page_info: PageInfo = strawberry.field(description="The way to the next page.")

    @classmethod
    async def read(
        cls, context: Context, term: Term, first: int, after: str | None
    ) -> "EnrichedTermPage":
        start = page_start(first, after)
        ids = tuple(context.release.ontology.ids_of(term.term.id))
        found = await context.load(architectures.enriched_for, ids)
        total, entries = (
            (0, []) if found is None else (len(found), found[start : start + first].tolist())
        )
        rows = await context.load_all(
            architectures.by_ids, [e[0] for e in context.counted(entries)]
        )
        nodes = [
            EnrichedTerm(
                term=term, architecture=Architecture.of(row.key), count=count, log10_p=p, rank=rank
            )
            for row, (_, count, p, rank) in zip(rows, entries, strict=True)
            if row
        ]
        return cls(total_count=total, nodes=nodes, page_info=PageInfo.at(start, len(nodes), total))


@strawberry.type(
    description="A set of domains with its dark labels. Counts and terms are those of the store's "
    "table; one that the table lacks has none."
)
class Architecture:
    key: strawberry.ID = strawberry.field(description="Such as `IPR000719+IPR000961/signal`.")
    level: Level = strawberry.field(description="How closely its proteins match it.")
    signatures: list[str] = strawberry.field(description="Its domains, then its dark labels.")
    dark_labels: list[str] = strawberry.field(description="Its dark labels alone.")
    own: strawberry.Private[architecture.Architecture]

    @classmethod
    def of(cls, given: "architecture.Architecture | str") -> "Architecture":
        own = architecture.Architecture.parse(given) if isinstance(given, str) else given
        return cls(
            key=strawberry.ID(own.key),
            level=own.level,
            signatures=[*own.domains, *own.labels],
            dark_labels=list(own.labels),
            own=own,
        )

    async def stored(self, context: Context) -> architectures.StoredArchitecture | None:
        return await context.load(architectures.by_keys, self.key)

    @strawberry.field(description="The annotated proteins that its terms were tested on.")
    async def protein_count(self, info: Info) -> int:
        row = await self.stored(info.context)
        return row.protein_count if row else 0

    @strawberry.field(
        description="The looser ones that a prediction falls back on, closest first.",
        metadata={"items": 3},
    )
    def broader(self, info: Info) -> list["Architecture"]:
        return [Architecture.of(own) for own in info.context.counted(self.own.broader())]

    @strawberry.field(description="Those with p under 0.001, by aspect and then rank.")
    async def enriched_terms(self, info: Info, aspect: Aspect | None = None) -> list[EnrichedTerm]:
        row, current = await self.stored(info.context), info.context.release.ontology.current
        entries = await info.context.load(architectures.entries, row.id) if row else None
        found: dict[int, EnrichedTerm] = {}
        for given, count, p, rank in (
            [] if entries is None else info.context.counted(entries).tolist()
        ):
            if (term := current[given]).id not in found and aspect in (None, term.aspect):
                found[term.id] = EnrichedTerm(
                    term=Term.of(term), architecture=self, count=count, log10_p=p, rank=rank
                )
        return list(found.values())

    @strawberry.field(
        description="The store's annotated proteins that had it when the table was made."
    )
    async def proteins(
        self, info: Info, first: First = 100, after: After = None
    ) -> Annotated["ProteinPage", strawberry.lazy("protlore.api.proteins")]:
        from protlore.api.proteins import ProteinPage

        row = await self.stored(info.context)
        ids = await info.context.load(architectures.protein_ids, row.id) if row else None
        members = [] if ids is None else ids.tolist()
        info.context.spend(len(members) // 64)
        remaining = await info.context.read(protein_lookup.existing, members)
        return await ProteinPage.among(info.context, remaining, first, after)
