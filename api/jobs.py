"""Prediction jobs."""

import asyncio
import math
import time
from collections.abc import AsyncIterator

import strawberry

from protlore.api.context import Context, Info
from protlore.api.paging import After, First, PageInfo, page_start
from protlore.api.predictions import Prediction, TaxonChoice
from protlore.api.sequences import Sequence
from protlore.errors import NotFoundError
from protlore.methods import Recipe, Target
from protlore.store import jobs, protein_lookup
from protlore.store.jobs import JobState

_PAUSE_SECONDS = 0.005, 0.5


@strawberry.type(description="The outcome for one input record.")
class JobResult:
    id: strawberry.ID = strawberry.field(description="The record's id, as given.")
    error: str | None = strawberry.field(description="Why the record failed, if it did.")
    target: strawberry.Private[Target | None]
    recipe: strawberry.Private[Recipe]

    @strawberry.field(description="Null if the record had no usable sequence.")
    async def sequence(self, info: Info) -> Sequence | None:
        return await Sequence.load(info.context, self.target.sequence_id if self.target else None)

    @strawberry.field(
        description="Null while it waits, and if it failed. A stored protein keeps its own taxon."
    )
    async def prediction(self, info: Info, taxon: TaxonChoice = None) -> Prediction | None:
        if self.error or not self.target:
            return None
        protein = await info.context.load(protein_lookup.by_ids, self.id, None)
        if protein and protein.sequence_id in (None, self.target.sequence_id):
            taxon = protein.taxon or taxon
        recipe = self.recipe._replace(motifs=False)
        return await Prediction.load(info.context, self.target, recipe, taxon)


@strawberry.type(description="A page of a job's results.")
class JobResultPage:
    total_count: int = strawberry.field(description="The number of results on all pages.")
    nodes: list[JobResult] = strawberry.field(description="The results on this page.")
    page_info: PageInfo = strawberry.field(description="The way to the next page.")


@strawberry.type(
    description="One call of `predict`. At its end, total = cached + computed + failed."
)
class Job:
    id: strawberry.ID = strawberry.field(description="Whoever has it can read the job's sequences.")
    state: JobState = strawberry.field(description="How far it is.")
    total: int = strawberry.field(description="Its input records.")
    cached: int = strawberry.field(description="Records whose prediction was stored already.")
    computed: int = strawberry.field(description="Records predicted since the job began.")
    failed: int = strawberry.field(description="Records with an error.")
    notes: list[str] = strawberry.field(description="The account of its domain and hit files.")
    recipe: strawberry.Private[Recipe]

    @classmethod
    def of(cls, job: jobs.Job) -> "Job":
        return cls(**job._asdict())

    @strawberry.field(description="One per input record, in input order.")
    async def results(self, info: Info, first: First = 100, after: After = None) -> JobResultPage:
        start = page_start(first, after)
        records = await info.context.read(jobs.records, self.id, min(start, self.total), first)
        nodes = [
            JobResult(id=strawberry.ID(name), error=error, target=target, recipe=self.recipe)
            for name, target, error in info.context.counted(records)
        ]
        page_info = PageInfo.at(start, len(nodes), self.total)
        return JobResultPage(total_count=self.total, nodes=nodes, page_info=page_info)


async def follow(context: Context, job_id: str, seconds: float = math.inf) -> AsyncIterator[Job]:
    """The job now, at each change, and when it ends or time is up. Waiting holds no connection."""
    start, previous = time.monotonic(), None
    while True:
        context.forget()
        context.renew_budget()
        job = await context.read(jobs.read, job_id)
        if job is None:
            raise NotFoundError("There is no job with this id.")
        waited = time.monotonic() - start
        is_last = job.ended or waited >= seconds
        if job != previous or is_last:
            yield Job.of(job)
        if is_last:
            return
        previous = job
        context.forget()
        shortest, longest = _PAUSE_SECONDS
        await asyncio.sleep(min(max(waited / 10, shortest), longest, seconds - waited))
