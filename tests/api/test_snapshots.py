"""What a query sees while the store changes, and what it has to wait for."""

import asyncio
import threading

import psycopg
import pytest
import strawberry
from sqlalchemy import text
from sqlalchemy.exc import DataError

from protlore.api import sessions
from protlore.api.context import Info
from protlore.api.execution import executor
from protlore.api.execution.engine import Engine, Request
from protlore.api.resources import Resources
from protlore.ingest.load import Load
from protlore.ingest.ontology import ingest_ontology
from tests.world import MINI_GO, load_annotations, write

NAME = '{ term(id: "GO:0016301") { name } }'


def rename_kinase(database, folder):
    renamed = MINI_GO.read_text().replace("name: kinase activity", "name: renamed")
    ingest_ontology(database, Load(write(folder / MINI_GO.name, renamed), replace=True))


def serve(database, root, scenario):
    """Runs scenario(ask) against a schema of this one root."""

    async def run():
        engine, resources = Engine(strawberry.Schema(root)), Resources(database)

        async def ask(query):
            reply = await engine.run(resources, await engine.prepare(Request(query)))
            assert not reply.errors
            return reply.data

        try:
            return await asyncio.wait_for(scenario(ask), 60)
        finally:
            await resources.close()

    return asyncio.run(run())


def count_sources(connection):
    return connection.scalar(text("SELECT count(*) FROM sources"))


def test_the_very_next_query_sees_a_new_ontology(ask, database, tmp_path):
    assert ask(NAME) == ask(NAME) == {"name": "kinase activity"}
    rename_kinase(database, tmp_path)
    assert ask(NAME) == {"name": "renamed"}


def test_a_load_in_the_middle_of_a_query_is_seen_whole_or_not_at_all(database, tmp_path):
    loads = [lambda: rename_kinase(database, tmp_path)]
    rows = write(tmp_path / "q.csv", "Q1,GO:0003824,IDA\n")

    @strawberry.type
    class Root:
        @strawberry.field
        async def seen(self, info: Info) -> str:
            name = info.context.release.ontology.terms[16301].name
            if loads:
                loads.pop()()
            return f"{name} {await info.context.read(count_sources)}"

    async def scenario(ask):
        before_its_snapshot = await ask("{ seen }")
        loads.append(lambda: load_annotations(database, rows))
        return before_its_snapshot, await ask("{ seen }"), await ask("{ seen }")

    seen = [reply["seen"] for reply in serve(database, Root, scenario)]
    assert seen == ["renamed 1", "renamed 1", "renamed 2"]


def test_heavy_queries_leave_sessions_and_the_loop_to_light_ones(database, monkeypatch):
    monkeypatch.setattr(executor, "_TURN_SECONDS", 0)
    release, steps = threading.Event(), []

    @strawberry.type
    class Item:
        @strawberry.field
        def work(self) -> int:
            steps.append(None)
            return 0

    @strawberry.type
    class Root:
        @strawberry.field(metadata={"cost": 100_000})
        async def stuck(self, info: Info) -> bool:
            return await info.context.read(lambda connection: release.wait(60))

        @strawberry.field
        def items(self) -> list[Item]:
            return [Item()] * 20_000

        @strawberry.field
        async def light(self, info: Info) -> int:
            return await info.context.read(count_sources)

    async def scenario(ask):
        stuck = asyncio.gather(*(ask("{ stuck }") for _ in range(2 * sessions.SNAPSHOTS)))
        try:
            await ask("{ light }")
            busy = asyncio.ensure_future(ask("{ items { work } }"))
            while not steps:
                await asyncio.sleep(0)
            seen_midway = len(steps)
            assert await ask("{ light }") == {"light": 1}
            await busy
        finally:
            release.set()
        assert await stuck == [{"stuck": True}] * 2 * sessions.SNAPSHOTS
        return seen_midway

    assert serve(database, Root, scenario) < len(steps)


def test_a_cold_result_is_built_once_for_all_who_wait(database):
    builds = []

    def build(connection, release):
        builds.append(connection.scalar(text("SELECT pg_sleep(0.05)")))
        return 7

    @strawberry.type
    class Root:
        @strawberry.field
        async def value(self, info: Info) -> int:
            return await info.context.cached(build)

    replies = serve(database, Root, lambda ask: asyncio.gather(*map(ask, ["{ value }"] * 40)))
    assert (replies, len(builds)) == ([{"value": 7}] * 40, 1)


@pytest.mark.parametrize("query", [NAME, '{ protein(id: "P1") { id } }'])
def test_lost_connections_are_replaced_unnoticed(ask, settings, query):
    expected = ask(query)
    with psycopg.connect(settings.database_url, autocommit=True) as other:
        ended = other.execute("""
            SELECT pg_terminate_backend(pid, 10000) FROM pg_stat_activity
            WHERE datname = current_database() AND application_name = 'protlore'
        """).fetchall()
    assert ended
    assert ask(query) == expected


def test_an_idle_server_holds_no_snapshot(ask, settings):
    ask('{ protein(id: "P1") { id } }')
    with psycopg.connect(settings.database_url) as other:
        other.execute("SET lock_timeout = '30s'")
        assert other.execute("LOCK proteins, sources").statusmessage == "LOCK TABLE"


def test_look_ups_that_come_together_share_a_statement_but_no_failure(database):
    batches = []

    def inverses(connection, keys):
        batches.append(sorted(keys))
        query = text("SELECT n, 60 / n FROM unnest(CAST(:keys AS int[])) n")
        return dict(connection.execute(query, {"keys": keys}).all())

    @strawberry.type
    class Root:
        @strawberry.field
        async def inverse(self, info: Info, n: int) -> int | None:
            try:
                return await info.context.load(inverses, n)
            except DataError:
                return None

    async def scenario(ask):
        return [
            [
                r["inverse"]
                for r in await asyncio.gather(*(ask(f"{{ inverse(n: {n}) }}") for n in own))
            ]
            for own in ([1, 2, 3, 2], [4, 0, 5])
        ]

    assert serve(database, Root, scenario) == [[60, 30, 20, 30], [15, None, 12]]
    assert batches[:2] == [[1, 2, 3], [0, 4, 5]]
