"""Prediction jobs."""

import asyncio
import math
import time
from collections.abc import AsyncIterator, Callable
from datetime import datetime
from typing import Annotated

import strawberry

from protlore.api.context import Context, Info
from protlore.api.paging import After, First, PageInfo, page_start
from protlore.api.predictions import Prediction, TaxonChoice
from protlore.api.sequences import Sequence
from protlore.methods import Method, Recipe, Target
from protlore.store import jobs
from protlore.store.jobs import JobState

_PAUSE_SECONDS = 0.005, 0.5


@strawberry.type(description="The outcome for one input record.")
class JobResult:
    id: strawberry.ID = strawberry.field(description="The record's id, as given.")
    number: int = strawberry.field(description="Its place in the input, from 1.")
    error: str | None = strawberry.field(description="Why the record failed, if it did.")
    target: strawberry.Private[Target | None]
    recipe: strawberry.Private[Recipe]
    taxon: strawberry.Private[int | None]

    @strawberry.field(description="Null if the record had no usable sequence.")
    async def sequence(self, info: Info) -> Sequence | None:
        return await Sequence.load(info.context, self.target.sequence_id if self.target else None)

    @strawberry.field(
        description="Null while it waits, and if it failed. A stored protein, or a record with "
        "`OX=` in its header, keeps its own taxon."
    )
    async def prediction(self, info: Info, taxon: TaxonChoice = None) -> Prediction | None:
        if self.error or not self.target:
            return None
        recipe = self.recipe._replace(motifs=False)
        return await Prediction.load(info.context, self.target, recipe, self.taxon or taxon)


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
    failed: int = strawberry.field(description="Records with an error, and cancelled ones.")
    notes: list[str] = strawberry.field(description="The account of its domain and hit files.")
    progress: float = strawberry.field(description="The share of its records that are done, to 1.")
    seconds_left: float | None = strawberry.field(
        description="An estimate from its recent pace. Null until it has one."
    )
    created_at: datetime = strawberry.field(description="When it was submitted.")
    expires_at: datetime | None = strawberry.field(
        description="When its id stops working; its predictions stay. Null until it has ended."
    )
    recipe: strawberry.Private[Recipe]

    @classmethod
    def of(cls, job: jobs.Job) -> "Job":
        return cls(**job._asdict(), progress=job.done / job.total if job.total else 1)

    @strawberry.field(description="The method that it runs.")
    def method(self) -> Method:
        return self.recipe.method

    @strawberry.field(description="One per input record, in input order.")
    async def results(
        self,
        info: Info,
        first: First = 100,
        after: After = None,
        search: Annotated[
            str | None, strawberry.argument("Only records whose id has this text, in any case.")
        ] = None,
        failed: Annotated[
            bool | None, strawberry.argument("Only records with, or without, an error.")
        ] = None,
    ) -> JobResultPage:
        context, chosen = info.context, jobs.Choice(search, failed)
        found = await self._results(context, page_start(first, after), first + 1, chosen)
        nodes, total = found[:first], self.total
        if search:
            total = await context.read(jobs.count, self.id, chosen)
        elif failed is not None:
            total = self.failed if failed else self.total - self.failed
        page_info = PageInfo.of(nodes[-1].number if nodes else None, len(found) > first)
        return JobResultPage(total_count=total, nodes=nodes, page_info=page_info)

    @strawberry.field(description="The result with this number, if there is one.")
    async def result(
        self, info: Info, number: Annotated[int, strawberry.argument("The first record's is 1.")]
    ) -> JobResult | None:
        if not 1 <= number <= self.total:
            return None
        return (await self._results(info.context, number - 1, 1, jobs.EVERY_RECORD))[0]

    async def _results(
        self, context: Context, after: int, limit: int, chosen: jobs.Choice
    ) -> list[JobResult]:
        records = await context.read(jobs.records, self.id, min(after, self.total), limit, chosen)
        return [
            JobResult(
                id=strawberry.ID(name),
                number=n,
                error=error,
                target=target,
                recipe=self.recipe,
                taxon=taxon,
            )
            for n, (name, target, error, taxon) in context.counted(list(records.items()))
        ]


@strawberry.type
class JobMutations:
    @strawberry.mutation(
        description="Fails the job's waiting records. Sequences that another job wants are still "
        "predicted. A job that has ended stays as it is."
    )
    async def cancel_job(self, info: Info, id: strawberry.ID) -> Job:
        return await _change(info.context, jobs.cancel, id)

    @strawberry.mutation(
        description="Queues again the job's records that were cancelled, or that the model failed "
        "on. A record that could not be read stays failed."
    )
    async def retry_job(self, info: Info, id: strawberry.ID) -> Job:
        context = info.context
        context.stop()
        client = await asyncio.to_thread(context.caller.admit, context.resources.database)
        return await _change(context, jobs.retry, id, client)


async def _change(
    context: Context, change: Callable[..., object], job_id: str, *arguments: object
) -> Job:
    def write() -> None:
        with context.resources.database.transaction() as connection:
            change(connection, job_id, *arguments)

    context.stop()
    await asyncio.to_thread(write)
    return [job async for job in follow(context, job_id, 0)][-1]


async def follow(context: Context, job_id: str, seconds: float = math.inf) -> AsyncIterator[Job]:
    """The job now, at each change, and when it ends or time is up. Waiting holds no connection."""
    start, previous = time.monotonic(), None
    while True:
        await context.start()
        job = await context.read(jobs.find, job_id)
        waited = time.monotonic() - start
        is_last = job.ended or waited >= seconds
        if job != previous or is_last:
            yield Job.of(job)
        if is_last:
            return
        previous = job
        context.stop()
        shortest, longest = _PAUSE_SECONDS
        await asyncio.sleep(min(max(waited / 10, shortest), longest, seconds - waited))
