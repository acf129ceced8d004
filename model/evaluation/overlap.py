"""How close the test proteins are to the training set."""

import math
from collections import defaultdict
from collections.abc import Mapping

from protlore.errors import InputError
from protlore.model.evaluation.inputs import Labels, TrainingSet
from protlore.ontology import Ontology
from protlore.terms import Aspect


def overlap(
    truth: Labels, sequences: Mapping[str, str], training: TrainingSet, ontology: Ontology
) -> dict[str, object]:
    """Test proteins that are in the training set, by id or sequence; and of those, per aspect,
    the ones that have both a training label and a truth there."""
    by_sequence = defaultdict(set)
    for protein in training.labels.keys() & training.sequences.keys():
        by_sequence[training.sequences[protein]].add(protein)
    shared, labelled = 0, dict.fromkeys(Aspect, 0)
    for target, true in truth.items():
        twins = by_sequence.get(sequences.get(target, ""), set()) | (
            {target} & training.labels.keys()
        )
        shared += bool(twins)
        known = {ontology.terms[term].aspect for twin in twins for term in training.labels[twin]}
        for aspect in known & {ontology.terms[term].aspect for term in true}:
            labelled[aspect] += 1
    return {
        "compared_by": "id and sequence" if sequences and training.sequences else "id",
        "proteins": len(truth),
        "in_training": shared,
        "labelled_in_the_same_aspect": labelled,
    }


def best_hit_identities(
    truth: Labels, sequences: Mapping[str, str], training: TrainingSet
) -> list[float]:
    """By the built-in search, for each test protein. NaN where it has no sequence."""
    from protlore.model.alphabet import encode
    from protlore.model.evaluation.figures import NO_HIT
    from protlore.model.search import SearchIndex

    targets = [target for target in truth if target in sequences]
    subjects = [
        residues for name, residues in training.sequences.items() if name in training.labels
    ]
    if not (targets and subjects):
        raise InputError("The ids of a FASTA file match none of those of its annotations.")
    index = SearchIndex([encode(residues) for residues in subjects])
    hits = index.search([encode(sequences[target]) for target in targets])
    best = {t: [*own.identities.tolist(), NO_HIT][0] for t, own in zip(targets, hits, strict=True)}
    return [best.get(target, math.nan) for target in truth]
