"""Interactions on yeast: a fifth of the proteins lose their annotations, and are predicted."""

import gzip
import json
import tempfile
import zlib
from pathlib import Path

from harness import GO, YEAST, folders, protlore, triple
from protlore.model.evaluation.inputs import read_sequences
from protlore.report import Report

METHODS = {
    "interaction": ["--method", "interaction"],
    "hit_rank": ["--method", "hit_rank"],
    "inga": ["--method", "inga"],
    "ensemble without interaction": ["--components", "cnn,homology"],
    "ensemble": [],
}

data, work = folders(__doc__)
sequences = read_sequences(data / YEAST, Report())
held_out = {name for name, residues in sequences.items() if zlib.crc32(residues.encode()) % 5 == 0}
with tempfile.TemporaryDirectory(dir=work) as folder:
    home = Path(folder)
    known, truth, queries, output = (home / n for n in ("known.gaf", "truth.gaf", "q.faa", "p.tsv"))
    with gzip.open(data / "gaf/yeast_2020-03.gaf.gz", "rt") as gaf:
        rows = [row for row in gaf if not row.startswith("!")]
    known.write_text("".join(row for row in rows if row.split("\t")[1] not in held_out))
    truth.write_text("".join(row for row in rows if row.split("\t")[1] in held_out))
    queries.write_text("".join(f">{name}\n{sequences[name]}\n" for name in sorted(held_out)))
    links, aliases, theirs = (
        data / f"string/4932.protein.{name}.gz"
        for name in ("physical.links.v12.0.txt", "aliases.v12.0.txt", "sequences.v12.0.fa")
    )
    protlore(home, "ingest", "ontology", data / GO)
    protlore(home, "ingest", "proteins", data / YEAST, "--reference")
    protlore(home, "ingest", "annotations", known)
    protlore(home, "ingest", "interactions", links, "--aliases", aliases, "--sequences", theirs)
    protlore(home, "train")
    for name, options in METHODS.items():
        protlore(home, "predict", queries, *options, "--format", "cafa", "-o", output)
        run = protlore(home, "evaluate", output, truth, "--json", "--bootstrap", 0)
        aspects = json.loads(run.output)["aspects"].values()
        cells = [
            triple(own[f] for own in aspects) for f in ("fmax", "smin", "coverage", "proteins")
        ]
        print(f"| {name} | {' | '.join(cells)} |", flush=True)
