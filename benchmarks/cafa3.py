"""Trains the paper preset on CAFA3, unless the work folder has it, and scores each method."""

import json
from pathlib import Path
from typing import Any

from harness import MODEL, folders, protlore, triple

METHODS = "naive", "diamond_blast", "diamond_score", "homology", "cnn", "deepgoplus"

data, work = folders(__doc__)
cafa3, home = data / "cafa3", work / "cafa3-store"
protlore(home, "ingest", "ontology", cafa3 / "go.obo.gz")
if (work / MODEL).exists():
    protlore(home, "model", "import", work / MODEL)
else:
    protlore(home, "ingest", "proteins", cafa3 / "train.fasta.gz", "--reference")
    protlore(home, "ingest", "annotations", cafa3 / "train_annotations.tsv.gz")
    run = protlore(home, "train", "--preset", "paper", "--relations", "all")
    print(f"training: {run.seconds / 60:.1f} minutes, {run.peak_gigabytes:.1f} GB")
    protlore(home, "model", "export", work / MODEL)


def evaluate(predictions: Path, truth: str, protocol: str, *more: object) -> list[dict[str, Any]]:
    files = ["--ontology", cafa3 / "go.obo.gz"]
    files += ["--train-annotations", cafa3 / "train_annotations.tsv.gz"]
    options = ["--protocol", protocol, "--json", *files, *more]
    result = json.loads(protlore(home, "evaluate", predictions, cafa3 / truth, *options).output)
    aspects: list[dict[str, Any]] = list(result["aspects"].values())
    figures = (triple((own[name] for own in aspects), 4) for name in ("fmax", "smin", "aupr"))
    print("| " + " | ".join([predictions.stem, truth, protocol, *figures]) + " |", flush=True)
    return aspects


print("| method | truth | protocol | Fmax | Smin | AUPR |")
for method in METHODS:
    output = work / f"{method}.tsv"
    protlore(
        home,
        "predict",
        cafa3 / "test.fasta.gz",
        "--method",
        method,
        "--format",
        "cafa",
        "-o",
        output,
    )
    evaluate(output, "truth.tsv", "deepgoplus")
evaluate(output, "truth_no_knowledge.tsv", "cafa")
evaluate(output, "truth.tsv", "cafa")
fastas = ["--sequences", cafa3 / "test.fasta.gz", "--train-sequences", cafa3 / "train.fasta.gz"]
for own in evaluate(output, "truth.tsv", "deepgoplus", *fastas, "--plot", work / "curves.png"):
    print("Fmax interval", triple(own["intervals"]["fmax"]), own["by_identity"])
