"""FASTA to stored predictions for yeast, as a whole process, against conv1d plus DIAMOND."""

import tempfile
from pathlib import Path

from harness import (
    YEAST,
    folders,
    load_predictor,
    model_file,
    protlore,
    sequences_in,
    time_literal,
    timed,
)
from protlore.model.alphabet import encode
from protlore.model.diamond import DiamondIndex

data, work = folders(__doc__)
with tempfile.TemporaryDirectory(dir=work) as folder:
    home = Path(folder)
    protlore(home, "ingest", "ontology", data / "cafa3/go.obo.gz")
    protlore(home, "model", "import", model_file(work))
    run = protlore(home, "ingest", "proteins", data / YEAST, "--proteome", "yeast")

yeast, predictor = sequences_in(data / YEAST), load_predictor(work)
network_rate, _ = time_literal(predictor.network, yeast)
index = DiamondIndex([encode(residues) for residues in predictor.reference.sequences])
literal = len(yeast) / network_rate + timed(lambda: index.search(yeast))[1]
print(f"Protlore: {run.seconds:.1f} s, {len(yeast) / run.seconds:.0f} proteins/s")
print(f"peak memory: {run.peak_gigabytes:.2f} GB")
print(f"literal recipe: {literal:.0f} s; ratio {literal / run.seconds:.0f}")
