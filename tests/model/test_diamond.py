import shutil

import pytest

from protlore.errors import ModelError
from protlore.model.alphabet import encode
from protlore.model.diamond import DiamondIndex
from protlore.model.evaluation.inputs import read_sequences
from protlore.model.loaded_models import UnfitError
from protlore.model.train import train
from protlore.report import Report
from tests.world import CASES, TINY, UBIQUITIN, write

EDGE = CASES / "diamond-edge"
needs_diamond = pytest.mark.skipif(not shutil.which("diamond"), reason="needs DIAMOND")


def codes(name):
    return [encode(residues) for residues in read_sequences(EDGE / name, Report()).values()]


@needs_diamond
def test_every_query_gets_its_own_hits():
    found = DiamondIndex(codes("reference.faa")).search(codes("queries.faa"))
    dna_like, tiny, all_x, plain, _ = (hits.subjects.tolist() for hits in found)
    assert (dna_like, tiny, all_x, plain) == ([], [], [], [0])
    assert found[3].identities.tolist() == [1]


@needs_diamond
def test_a_reference_may_start_with_a_peptide_that_looks_like_dna():
    (hits,) = DiamondIndex(codes("queries.faa")).search([encode(UBIQUITIN)])
    assert hits.subjects.tolist() == [3]


@needs_diamond
def test_ties_are_cut_at_25_after_self_hits_are_dropped():
    index = DiamondIndex(codes("ties_reference.faa"))
    (hits,) = index.search([encode(UBIQUITIN)], [[0, 1, 2]])
    assert hits.subjects.tolist() == list(range(3, 28))


@needs_diamond
@pytest.mark.store("trained")
def test_a_model_records_its_engine_and_is_run_with_it(
    database, settings, ask, worker, monkeypatch
):
    manifest = train(database, settings, TINY.changed(epochs=1, search="diamond"))
    assert manifest.engine.startswith("diamond version")
    assert "--more-sensitive" in manifest.engine

    def run(fasta):
        job = ask("mutation($f: String) { predict(fasta: $f) { id } }", f=fasta)["id"]
        worker.drain()
        return ask(f'{{ job(id: "{job}") {{ computed results {{ nodes {{ error }} }} }} }}')

    assert run((EDGE / "queries.faa").read_text())["computed"] == 5
    monkeypatch.setenv("PATH", "")
    with pytest.raises(UnfitError, match="not on the PATH"):
        run("MKLV")


def test_a_failure_names_the_program_its_status_and_its_message(tmp_path, monkeypatch):
    write(tmp_path / "diamond", "#!/bin/sh\necho 'Error: no memory' >&2\nexit 3\n").chmod(0o755)
    monkeypatch.setenv("PATH", str(tmp_path))
    with pytest.raises(ModelError, match="diamond makedb ended with status 3: Error: no memory"):
        DiamondIndex([encode(UBIQUITIN)])
