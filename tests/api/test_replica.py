"""Reads from a real streaming replica, while it lags."""

import subprocess
import time

import psycopg
import pytest
from starlette.testclient import TestClient

from protlore.api.app import create_app
from protlore.ingest.load import Load
from protlore.ingest.ontology import ingest_ontology
from protlore.settings import Settings
from protlore.store import embedded, models
from protlore.store.database import open_database, open_replica
from tests.world import MINI_GO, load_annotations, member, write


@pytest.fixture
def pair(database, tmp_path, monkeypatch):
    """A primary with the trained model, and a standby made from a copy of its files."""
    streaming = {"wal_level": "replica", "max_wal_senders": "3", "fsync": "off"}
    monkeypatch.setattr(embedded, "_CONFIGURATION", embedded._CONFIGURATION | streaming)
    settings = Settings(home=tmp_path / "primary")
    with open_database(settings) as primary:
        ingest_ontology(primary, Load(MINI_GO))
        with database.snapshot() as source, primary.transaction() as target:
            model = models.find(source)
            models.add(target, model, models.read_parts(source, model).values())
    subprocess.run(["cp", "-a", settings.home, tmp_path / "standby"], check=True)
    data = tmp_path / "standby/postgres/data"
    (data / "standby.signal").touch(0o666)
    with (
        open_database(settings) as primary,
        embedded.EmbeddedServer(tmp_path / "standby", settings.postgres_bin) as standby,
    ):
        write(data / "postgresql.auto.conf", f"primary_conninfo = '{primary.conninfo()}'\n")
        with open_replica(Settings(replica_url=standby.conninfo())) as replica:
            yield primary, replica


@pytest.mark.store("trained")
def test_queries_read_the_replica_and_jobs_the_primary(pair, tmp_path):
    primary, replica = pair
    with (
        TestClient(create_app(primary, replica=replica), "http://localhost") as client,
        psycopg.connect(replica.conninfo(), autocommit=True) as control,
    ):

        def ask(query):
            reply = client.post("/graphql", json={"query": query}).json()
            assert "errors" not in reply
            return reply["data"]

        control.execute("SELECT pg_wal_replay_pause()")
        load_annotations(primary, write(tmp_path / "q.csv", "Q1,GO:0003824,IDA\n"))
        job = ask(f'mutation {{ predict(fasta: "{member(0, 50)}") {{ id }} }}')["predict"]["id"]
        assert ask(f'{{ job(id: "{job}") {{ state }} }}') == {"job": {"state": "QUEUED"}}
        protein = '{ protein(id: "Q1") { terms { id } } summary { annotations } }'
        assert ask(protein) == {"protein": None, "summary": {"annotations": 0}}
        control.execute("SELECT pg_wal_replay_resume()")
        deadline = time.monotonic() + 60
        while not (seen := ask(protein))["protein"] and time.monotonic() < deadline:
            time.sleep(0.02)
        assert seen == {"protein": {"terms": [{"id": "GO:0003824"}]}, "summary": {"annotations": 1}}
