import gzip

import pyarrow.parquet as pq
import pytest

from protlore.cli.predict import predict_proteome
from protlore.ingest.load import Load
from protlore.ingest.proteins import ingest_proteins
from tests.world import fasta, member, write


@pytest.mark.store("trained")
def test_predict_and_export_write_the_same_file(protlore, database, worker, tmp_path):
    file = write(tmp_path / "lab.faa", fasta(g1=member(0, 50), g2=member(1, 50)))
    ingest_proteins(database, Load(file, proteome="lab"), 562)
    predict_proteome(database, "lab", queue=True, device=None)
    assert (
        "No protein has a prediction"
        in protlore("export", "proteome", "lab", "-o", "p", status=1).stderr
    )
    assert not (tmp_path / "p").exists()
    worker.drain()
    done = protlore("export", "proteome", "lab", "-o", "a.parquet")
    assert "2 proteins = 2 with terms + 0 with none + 0 not predicted" in done.stderr
    protlore("predict", file, "--taxon", 562, "-o", "b.parquet.gz")
    assert (
        gzip.decompress((tmp_path / "b.parquet.gz").read_bytes())
        == (tmp_path / "a.parquet").read_bytes()
    )
    assert "kinase activity" in pq.read_table(tmp_path / "a.parquet")["name"].to_pylist()
