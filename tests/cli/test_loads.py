"""Loads as whole processes: from pipes, and killed."""

import gzip
import json
import subprocess
import sys
import time

from sqlalchemy import text

from protlore.store import sources
from protlore.store.summary import summarise
from tests.world import UBIQUITIN, fasta, gaf_row, load_annotations, write

ROWS = gaf_row("P00001", "GO:0016301") + gaf_row("P00002", "GO:0005634", "IEA", 562)


def test_standard_input_is_a_source_like_a_file(protlore, database, environment, tmp_path):
    packed = tmp_path / "a.gz"
    packed.write_bytes(gzip.compress(ROWS.encode()))
    command = [sys.executable, "-m", "protlore.cli", "ingest", "annotations", "-"]
    subprocess.run(command, input=packed.read_bytes(), env=environment, check=True)
    assert load_annotations(database, packed) is None
    words = "ingest", "annotations", "-", "--source", "mine", "--only-evidence", "experimental"
    assert "1 stored + 0 duplicate + 0 skipped + 1 filtered" in protlore(*words, stdin=ROWS).stderr
    assert "nothing changed" in protlore(*words, stdin=ROWS).stderr
    assert "--replace" in protlore(*words, stdin=ROWS * 2, status=1).stderr
    with database.snapshot() as connection:
        _, piped, named = sources.list_all(connection)
        assert summarise(connection)["annotations"] == 3
    assert (piped.name, named.name) == (f"stdin-{piped.sha256[:8]}", "mine")


def test_a_killed_load_leaves_nothing_behind(database, environment, tmp_path):
    def state():
        with database.snapshot() as connection:
            relations = connection.scalar(text("SELECT count(*) FROM pg_class"))
            return summarise(connection), relations

    def has_copied():
        query = (
            "SELECT FROM pg_stat_activity WHERE query ~ '^COPY' AND datname = current_database()"
        )
        with database.snapshot() as connection:
            return bool(connection.execute(text(query)).all())

    load_annotations(database, write(tmp_path / "a.gaf", ROWS))
    before = state()
    words = "ingest", "annotations", "-", "--source", "a.gaf", "--replace"
    command = [sys.executable, "-m", "protlore.cli", *words]
    with subprocess.Popen(command, stdin=subprocess.PIPE, env=environment, text=True) as load:
        load.stdin.writelines(gaf_row(f"X{n // 100}", "GO:0016301", name=n) for n in range(70_000))
        load.stdin.flush()
        while load.poll() is None and not has_copied():
            time.sleep(0.05)
        load.kill()
    assert load.returncode == -9
    assert state() == before
    assert load_annotations(database, tmp_path / "a.gaf", replace=True).stored == 2


def test_proteomes_are_listed_and_removed(protlore, database, tmp_path):
    write(tmp_path / "map", "a g1\nb g1\n")
    words = "ingest", "proteins", "-", "--proteome", "lab", "--source", "p", "--gene-map", "map"
    protlore(*words, "--taxon", 562, stdin=fasta(a=UBIQUITIN, b=UBIQUITIN[1:]))
    load_annotations(database, write(tmp_path / "t", "a GO:0016301\n"), proteome="lab")
    assert json.loads(protlore("proteome", "list", "--json").stdout) == [
        {"name": "lab", "taxon": 562, "proteins": 2, "genes": 1, "sources": ["p", "t"]}
    ]
    assert "Removed lab/p, lab/t." in protlore("proteome", "remove", "lab").stderr
    with database.snapshot() as connection:
        left = summarise(connection)
    assert (left["proteomes"], left["proteome_proteins"], left["annotations"]) == (0, 0, 0)
