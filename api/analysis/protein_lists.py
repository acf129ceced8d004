"""Turns row ids into the proteins of a reply."""

import asyncio
from collections.abc import Sequence

from protlore.api.context import Context
from protlore.api.paging import PageInfo
from protlore.api.proteins import Protein, ProteinPage
from protlore.store import rosters


async def proteins_of(context: Context, ids: Sequence[int]) -> list[Protein]:
    rows = await asyncio.gather(*(context.load(rosters.rows, i) for i in context.counted(ids)))
    return [Protein.of(row) for row in rows if row]


async def page_of(context: Context, ids: Sequence[int], start: int, total: int) -> ProteinPage:
    """`ids` follow the first `start` of `total`."""
    nodes = await proteins_of(context, ids)
    page_info = PageInfo.at(start, len(nodes), total)
    return ProteinPage(total_count=total, nodes=nodes, page_info=page_info)
