import pytest
from sqlalchemy import text

from protlore.errors import ConflictError, InputError
from protlore.ingest import succession
from protlore.ingest.domains import ingest_domains
from protlore.ingest.load import Load
from protlore.ingest.proteins import ingest_proteins
from protlore.store import jobs, models
from tests.world import fasta, member, random_protein, scan_rows, write

pytestmark = pytest.mark.store("inga")

PREDICT = """mutation($f: String, $m: Method, $d: String, $model: ID)
    { predict(fasta: $f, method: $m, domains: $d, model: $model) { id cached } }"""
PASTED, SCANNED = member(0, 70), random_protein("scanned")


@pytest.fixture
def pair(database):
    """The newer model has architectures. The older one has none, and is made active."""
    with database.transaction() as connection:
        new, old = models.manifests(connection)
        models.activate(connection, old.id)
    return old, new


def activate(database, model):
    with database.transaction() as connection:
        models.activate(connection, model.id)


def expire_jobs(database):
    with database.transaction() as connection:
        connection.execute(text("UPDATE jobs SET kept = '0 s'"))


def test_old_answers_are_served_until_backfilled_and_only_then_pruned(
    database, pair, ask, worker, tmp_path, monkeypatch
):
    monkeypatch.setattr(succession, "_PAGE", 1)
    old, new = pair
    proteins = write(tmp_path / "p.faa", fasta(g=SCANNED, twin=SCANNED))
    ingest_proteins(database, Load(proteins, proteome="p"))
    rows = write(tmp_path / "p.tsv", scan_rows("g", SCANNED, 0))
    ingest_domains(database, [Load(rows, proteome="p")])
    ask(PREDICT, f=fasta(a=PASTED, b=SCANNED))
    ask(PREDICT, f=PASTED, m="NAIVE")
    worker.drain()
    activate(database, new)

    def answering():
        naive = f'{{ sequence(residues: "{PASTED}") {{ prediction(method: NAIVE) {{ %s }} }} }}'
        protein = '{ protein(id: "g", proteome: "p") { prediction { %s architecture { key } } } }'
        found = [ask(query % "model { id }")["prediction"] for query in (naive, protein)]
        return {own["model"]["id"] for own in found}, bool(found[1]["architecture"])

    with pytest.raises(ConflictError, match=r"(?s)backfill`\): 3\..*their results: 2"):
        succession.prune(database, (), force=False)
    queued = succession.backfill(database)
    assert (queued.queued, queued.stranded, len(queued.job_ids)) == (4, 0, 2)
    assert answering() == ({old.id}, False)
    assert worker.drain() == 4
    assert answering() == ({new.id}, True)
    assert succession.backfill(database).job_ids == []
    expire_jobs(database)
    assert succession.prune(database, (), force=False) == [(old, 3)]
    assert answering() == ({new.id}, True)
    with database.snapshot() as connection:
        parts = set(connection.scalars(text("SELECT sha256 FROM model_parts")))
    assert parts == set(new.parts.values())


def test_what_the_active_model_cannot_make_is_lost_only_by_force(
    database, pair, ask, worker, protlore
):
    old, new = pair
    domains = scan_rows("g", SCANNED, 0)
    ask(PREDICT, f=fasta(g=SCANNED), d=domains, m="ARCHITECTURE", model=new.id)
    ask(PREDICT, f=fasta(g=SCANNED), d=domains, model=new.id)
    worker.drain()
    said = protlore("model", "backfill").stderr
    assert f"model {old.id}: 1.\nLeft out, since it lacks their method: 1." in said
    worker.drain()
    assert ask(PREDICT, f=SCANNED)["cached"] == 1
    expire_jobs(database)
    assert succession.prune(database, (), force=False) == []
    with pytest.raises(InputError, match="is active"):
        succession.prune(database, [new.id, old.id], force=True)
    with pytest.raises(ConflictError, match="cannot make: 1"):
        succession.prune(database, [new.id], force=False)
    waiting = ask(PREDICT, f=PASTED, model=new.id)["id"]
    assert "predictions: 2." in protlore("model", "prune", new.id, "--force").stderr
    assert worker.drain() == 0
    with database.snapshot() as connection:
        assert jobs.read(connection, waiting) is None
