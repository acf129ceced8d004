import gzip
import json
import subprocess
import sys

import pytest

from tests import world
from tests.world import CASES, fasta, member, write

trained = pytest.mark.store("trained")


@pytest.fixture
def proteome(tmp_path):
    return write(tmp_path / "lab.faa", fasta(g1=member(0, 50), g2=member(1, 50), g3=member(0, 50)))


@pytest.mark.store("empty")
def test_from_files_to_a_table_of_predictions(protlore, tmp_path, proteome):
    sequences, labels = world.write_reference(tmp_path)
    protlore("ingest", "ontology", world.MINI_GO)
    protlore("ingest", "proteins", sequences, "--reference")
    assert (
        "120 of its 120 proteins have a sequence"
        in protlore("ingest", "annotations", labels).stderr
    )
    assert "no model" in protlore("predict", proteome, status=1).stderr
    model = protlore("train", "--widths", "8,16", "--min-proteins", 5).stdout.strip()
    header, *rows = (line.split("\t") for line in protlore("predict", proteome).stdout.splitlines())
    assert header == ["id", "term", "name", "aspect", "score", "method", "model", "error"]
    assert {(row[0], row[2], row[6]) for row in rows} >= {
        ("g1", "kinase activity", model),
        ("g2", "nucleus", model),
        ("g3", "cytoplasm", model),
    }
    assert json.loads(protlore("status", "--json").stdout)["active_model"] == model


@trained
def test_a_proteome_is_predicted_once_under_any_name(protlore, proteome):
    assert "2 computed" in protlore("ingest", "proteins", proteome, "--proteome", "a").stderr
    assert (
        "0 computed, 2 cached" in protlore("ingest", "proteins", proteome, "--proteome", "b").stderr
    )
    query = (
        "query($n: String!) { proteome(name: $n) { proteins { nodes { prediction { method } } } } }"
    )
    reply = json.loads(protlore("query", query, "--variables", '{"n": "b"}').stdout)
    assert (
        reply["data"]["proteome"]["proteins"]["nodes"]
        == [{"prediction": {"method": "ENSEMBLE"}}] * 3
    )
    assert "a/lab.faa, b/lab.faa" in protlore("source", "remove", "lab.faa", status=1).stderr
    protlore("source", "remove", "a/lab.faa")
    assert [line.split()[0] for line in protlore("source", "list").stdout.splitlines()][-2:] == [
        "labels.tsv",
        "b/lab.faa",
    ]


@trained
def test_queue_leaves_the_work_to_a_worker(protlore, proteome, worker, ask):
    job = protlore("ingest", "proteins", proteome, "--proteome", "a", "--queue").stdout.strip()
    assert worker.drain() == 2
    assert ask(f'{{ job(id: "{job}") {{ state computed }} }}') == {"state": "DONE", "computed": 3}


@trained
def test_exclude_self_has_a_cache_entry_of_its_own(protlore, tmp_path):
    arguments = "predict", "-", "--format", "CAFA", "--method", "Homology"
    first = protlore(*arguments, stdin=member(0, 0))
    assert "sequence\tGO:0016301\t1.000\n" in first.stdout
    assert "1 computed" in protlore(*arguments, "--exclude-self", stdin=member(0, 0)).stderr
    assert "0 computed" in protlore(*arguments, "-o", "out.gz", stdin=member(0, 0)).stderr
    assert gzip.decompress((tmp_path / "out.gz").read_bytes()).decode() == first.stdout


def test_a_failed_prediction_harms_no_file(protlore, tmp_path, proteome):
    before = proteome.read_text()
    assert "is an input" in protlore("predict", proteome, "-o", proteome, status=1).stderr
    kept = write(tmp_path / "kept.tsv", "earlier results")
    protlore("predict", proteome, "-o", kept, status=1)
    assert (proteome.read_text(), kept.read_text()) == (before, "earlier results")
    assert len(list(tmp_path.iterdir())) == 2


def test_skipped_rows_are_shown_in_part_and_saved_in_full(protlore, tmp_path):
    table = write(tmp_path / "t.tsv", "P1\tGO:0005634\tIDA\n" + "P1\tGO:9999999\tIDA\n" * 25)
    said = protlore("ingest", "annotations", table, "--skipped", "skipped.txt").stderr
    assert "26 read = 1 stored + 0 duplicate + 25 skipped" in said
    assert "line 2: GO id not in the loaded ontology: GO:9999999" in said
    assert "15 more" in said
    assert len((tmp_path / "skipped.txt").read_text().splitlines()) == 25


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["ingest", "ontology", "absent.obo"], "absent.obo: No such file"),
        (["ingest", "proteins", CASES / "fasta-ids/headers.faa"], "--reference or --proteome"),
        (["predict", CASES], "Is a directory"),
        (["train", "--device", "tpu"], "no device 'tpu'"),
        (["train"], "No annotation"),
        (["query", "{ nothing }"], "Cannot query field"),
        (["db", "reset"], "Aborted"),
    ],
)
def test_a_failure_names_its_cause_and_exits_non_zero(protlore, arguments, cause):
    done = protlore(*arguments, status=1, stdin="")
    assert cause in done.stderr + done.stdout


def test_db_shell_and_reset(protlore):
    assert protlore("db", "shell", "-Atc", "SELECT count(*) FROM terms").stdout == "34\n"
    protlore("db", "reset", "--yes")
    assert json.loads(protlore("status", "--json").stdout)["sources"] == 0


def test_neither_the_commands_nor_the_server_import_torch():
    code = "import sys, protlore.cli.main, protlore.api.server; print('torch' in sys.modules)"
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "False\n"
