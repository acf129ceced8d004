"""A small invented store: four protein families, each with its own GO terms."""

import random
from pathlib import Path

import torch

from protlore.ingest.annotations import ingest_annotations
from protlore.ingest.load import Load
from protlore.ingest.ontology import ingest_ontology
from protlore.ingest.proteins import ingest_proteins
from protlore.model.alphabet import AMINO_ACIDS
from protlore.model.presets import TrainingSettings
from protlore.model.training import Training
from protlore.model.training_set import Labelled, TrainingData
from protlore.supplied import Query

CPU = torch.device("cpu")
CASES = Path(__file__).parent / "cases"
MINI_GO = CASES / "mini-go.obo"
UBIQUITIN = "MQIFVKTLTGKTITLEVEPSDTIENVKAKIQDKEGIPPDQQRLIFAGKQLEDGRTLSDYNIQKESTLHLVLRLRGG"

FAMILY_TERMS = [
    ["GO:0016301", "GO:0016310", "GO:0005737"],
    ["GO:0005515", "GO:0009892", "GO:0005634"],
    ["GO:0016740", "GO:0008152", "GO:0005886"],
    ["GO:0005488", "GO:0031090"],
]
MEMBERS = 30
TINY = TrainingSettings(
    widths=(8, 16), filters=32, epochs=12, batch_size=16, learning_rate=0.02, min_proteins=5
)


def random_protein(seed, length=150):
    return "M" + "".join(random.Random(seed).choices(AMINO_ACIDS, k=length - 1))


def mutated(residues, seed, rate=0.2):
    rng = random.Random(seed)
    return "".join(rng.choice(AMINO_ACIDS) if rng.random() < rate else r for r in residues)


def member(family, number):
    """Numbers from MEMBERS on are relatives that the store has never seen."""
    return mutated(random_protein(f"family {family}"), f"{family}/{number}")


def accession(family, number):
    return f"P{family}{number:04d}"


def reference_proteins():
    return [
        (accession(family, n), member(family, n), terms)
        for family, terms in enumerate(FAMILY_TERMS)
        for n in range(MEMBERS)
    ]


def write(path, text):
    path.write_text(text, encoding="utf-8", newline="")
    return path


def fasta(**sequences):
    return "".join(f">{name}\n{residues}\n" for name, residues in sequences.items())


def write_reference(folder):
    proteins = reference_proteins()
    headers = (f">sp|{a}|X_TEST Protein {a} OS=Test OX=9606 GN=G{a}\n{r}\n" for a, r, _ in proteins)
    rows = (f"{a}\t{term}\tIDA\n" for a, _, terms in proteins for term in terms)
    return (
        write(folder / "reference.fasta", "".join(headers)),
        write(folder / "labels.tsv", "".join(rows)),
    )


def load_reference(database, folder, **options):
    sequences, labels = write_reference(folder)
    ingest_ontology(database, Load(MINI_GO))
    ingest_proteins(database, Load(sequences, **options))
    ingest_annotations(database, [Load(labels, **options)])


def training_data(proteins, ontology, **more):
    labelled = [Labelled(*protein, id=number) for number, protein in enumerate(proteins, 1)]
    return TrainingData(ontology, labelled, {"starter": False, "sources": {}}, **more)


def trained_on(data, settings=TINY, **options):
    return Training(data, settings, CPU, **options).run()[:2]


def predict(predictor, sequences, method=None, **options):
    queries = [Query(own) if isinstance(own, str) else own for own in sequences]
    return predictor.predict(queries, predictor.manifest.recipe(method, **options))


def scores_of(prediction):
    return dict(zip(prediction.term_ids.tolist(), prediction.scores.tolist(), strict=True))


def load_annotations(database, path, **options):
    return ingest_annotations(database, [Load(path, **options)])[0].report


def ids(nodes):
    return [node["id"] for node in nodes]
