"""E. coli O157:H7 from its InterProScan file alone, with K-12 as the reference."""

import tempfile
from pathlib import Path

from harness import GO, folders, protlore

data, work = folders(__doc__)
domains = data / "domains"
with tempfile.TemporaryDirectory(dir=work) as folder:
    home = Path(folder)
    protlore(home, "ingest", "ontology", data / GO)
    protlore(home, "ingest", "proteins", domains / "E_coli_K12.faa.gz", "--reference")
    protlore(home, "ingest", "annotations", data / "gaf/ecoli_2020-03.gaf.gz")
    protlore(home, "ingest", "domains", domains / "E_coli_K12.tsv.gz")
    protlore(home, "train")
    for method in "architecture", "ensemble":
        given = "--domains", domains / "E_coli_O157_H7.tsv.gz", "--method", method
        run = protlore(home, "predict", *given)
        rows = [line.split("\t") for line in run.output.splitlines()[1:]]
        annotated, proteins = {row[0] for row in rows if row[1]}, {row[0] for row in rows}
        print(f"{method}: {run.seconds:.1f} s; {len(annotated):,} of {len(proteins):,} have terms")
