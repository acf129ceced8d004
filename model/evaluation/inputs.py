"""The truth, predictions and training set of an evaluation, read into memory."""

from collections import defaultdict
from collections.abc import Collection, Iterator
from dataclasses import dataclass, field
from functools import cache, partial
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from protlore import evidence
from protlore.errors import InputError
from protlore.formats.annotations import read_annotations
from protlore.formats.cafa import read_predictions, scored_term
from protlore.formats.fasta import read_entries, read_fasta
from protlore.formats.text import open_blocks
from protlore.identifiers import reference_id
from protlore.model.metrics import steps_reached
from protlore.model.reference import Reference
from protlore.ontology import Ontology
from protlore.report import Report

Labels = dict[str, set[int]]
"""GO ids by protein."""


class Predicted(NamedTuple):
    """One entry per row of a prediction file. `rows` number the truth's proteins."""

    rows: NDArray[np.int32]
    term_ids: NDArray[np.int32]
    steps: NDArray[np.uint8]


@dataclass
class TrainingSet:
    labels: Labels
    sequences: dict[str, str] = field(default_factory=dict)

    @classmethod
    def of(cls, reference: Reference, ontology: Ontology) -> "TrainingSet":
        """A model's own proteins, with their labels as it propagated them."""
        today = [ontology.successor(given) for given in reference.vocabulary.term_ids.tolist()]
        ids = np.array([term.id if term else -1 for term in today], object)
        labels = defaultdict[str, set[int]](set)
        by_protein = np.split(reference.labels.indices, reference.labels.indptr[1:-1])
        for accession, columns in zip(reference.accessions, by_protein, strict=True):
            labels[accession].update(ids[columns].tolist())
            labels[accession].discard(-1)
        return cls(dict(labels), dict(zip(reference.accessions, reference.sequences, strict=True)))


def positive_rows(
    path: Path, ontology: Ontology, report: Report, codes: Collection[str], columns: list[str]
) -> Iterator[tuple[Any, ...]]:
    """These columns of the rows that are no NOT and have one of the codes, or no code at all."""
    accepted = pa.array([*(set(codes) - {evidence.UNKNOWN}), None], pa.string())
    left_out = 0
    with open_blocks(path) as blocks:
        for table in read_annotations(blocks, ontology, report, reference_id):
            wanted = pc.and_not(pc.is_in(table["evidence"], accepted), table["negated"])
            kept = table.select(columns).filter(wanted)
            report.stored += len(table)
            left_out += len(table) - len(kept)
            yield from zip(*(column.to_pylist() for column in kept.columns), strict=True)
        if report.stored == left_out:
            raise report.nothing_usable("no positive annotation with an accepted evidence code.")
    if left_out:
        report.notes.append(f"{left_out:,} rows are NOT, or have other evidence, and do not count.")


def read_labels(path: Path, ontology: Ontology, report: Report, codes: Collection[str]) -> Labels:
    labels: Labels = defaultdict(set)
    resolve = cache(partial(scored_term, ontology=ontology))
    for line, protein, given in positive_rows(
        path, ontology, report, codes, ["line", "protein", "term_id"]
    ):
        try:
            term_id = resolve(given)
        except InputError as error:
            report.stored -= 1
            report.skip(line, str(error))
        else:
            labels[protein].add(term_id)
    return dict(labels)


def read_predicted(path: Path, ontology: Ontology, report: Report, truth: Labels) -> Predicted:
    rows = {target: row for row, target in enumerate(truth)}
    with open_blocks(path) as blocks:
        tables = read_predictions(
            blocks, ontology, report, lambda text: rows.get(reference_id(text))
        )
        parts = [
            (t["row"].to_numpy(), t["term_id"].to_numpy(), steps_reached(t["score"].to_numpy()))
            for t in tables
        ]
        predicted = Predicted(*map(np.concatenate, zip(*parts, strict=True)))
        if not len(predicted.rows):
            example = next(iter(truth), "")
            raise InputError(
                f"none of its targets is in the truth, whose ids are like {example!r}."
            )
    return predicted


def read_sequences(path: Path, report: Report) -> dict[str, str]:
    with open_blocks(path) as blocks:
        entries = read_entries(read_fasta(blocks), report, reference_id)
        return {entry.id: entry.sequence.residues for entry in entries}
