"""What the store holds."""

import datetime

import strawberry

from protlore.api.context import Info
from protlore.api.proteins import Proteome
from protlore.store import inventory


@strawberry.type(description="A loaded file.")
class Source:
    name: str = strawberry.field(description="The name it was loaded under.")
    kind: str = strawberry.field(description="Such as `ontology`, `annotations` or `proteins`.")
    proteome: str | None = strawberry.field(description="The proteome that it belongs to, if any.")
    release: str | None = strawberry.field(description="Its release, as the file states it.")
    starter: bool = strawberry.field(description="Whether it is part of the starter data.")
    loaded_at: datetime.datetime = strawberry.field(description="When it was loaded.")
    stored: int = strawberry.field(description="The number of its records that were stored.")
    skipped: int = strawberry.field(description="The number of its records that were unusable.")


@strawberry.type(description="What the store holds, in numbers.")
class Summary:
    @strawberry.field(
        description="The ontology's terms, without the obsolete.", metadata={"cost": 2000}
    )
    def terms(self, info: Info) -> int:
        return sum(not term.obsolete for term in info.context.release.ontology.terms.values())

    @strawberry.field(description="The proteins that belong to no proteome.")
    async def reference_proteins(self, info: Info) -> int:
        return (await info.context.cached(inventory.proteome_size, None)).proteins

    @strawberry.field(description="The stored annotations, from all sources.")
    async def annotations(self, info: Info) -> int:
        return await info.context.cached(inventory.annotation_count)

    @strawberry.field(description="The loaded files, oldest first.")
    async def sources(self, info: Info) -> list[Source]:
        return [
            Source(
                name=source.name,
                kind=source.kind,
                proteome=source.proteome,
                release=source.release,
                starter=source.starter,
                loaded_at=source.loaded_at,
                stored=source.counts.get("stored", 0),
                skipped=source.counts.get("skipped", 0),
            )
            for source in info.context.counted(await info.context.cached(inventory.all_sources))
        ]


@strawberry.type
class InventoryQueries:
    @strawberry.field(description="What the store holds.")
    def summary(self) -> Summary:
        return Summary()

    @strawberry.field(description="All proteomes, by name.")
    async def proteomes(self, info: Info) -> list[Proteome]:
        rows = await info.context.cached(inventory.all_proteomes)
        return [Proteome.of(row) for row in info.context.counted(rows)]
