"""The predicted terms of a population, from indexes that are built when they are first needed.

Predictions arrive while no source changes. So each snapshot first works out which stored prediction
is each protein's, and that choice is part of the key of all that is cached about them.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import vstack
from sqlalchemy import Connection

from protlore.errors import LimitError
from protlore.labels import Labels, Predicted
from protlore.manifest import Manifest, choose_model
from protlore.methods import Recipe, Target
from protlore.population import Population
from protlore.score_index import NO_PREDICTION, Cutoffs, ScoreIndex, cutoffs
from protlore.sequence import NO_SEQUENCE
from protlore.store import annotated_labels, predictions, protein_lookup, scans, sequences, taxa
from protlore.store.database import driver
from protlore.store.release import Release
from protlore.terms import Aspect

PREDICTED_PROTEINS = 250_000
PREDICTED_LABELS = 40_000_000

_BLOCK = 2_000
"""Proteins per index. A new prediction renews only its own."""
_FLOOR = 100
"""Most stored scores are lower, and are indexed only for a question that reaches below it."""
_NO_SEQUENCE, _NONE = 0, -1


class Choice(NamedTuple):
    """Which stored prediction is each protein's."""

    population: Population
    recipes: tuple[Recipe, ...]
    """In order of preference."""
    empty_sequence: int
    chosen: bytes
    """As int16: twice the recipe's place, plus one if it did not use the protein's evidence."""

    @property
    def nbytes(self) -> int:
        return len(self.chosen) + self.population.nbytes

    @property
    def places(self) -> NDArray[np.int16]:
        """Of each protein's recipe, or -1."""
        return np.frombuffer(self.chosen, np.int16) >> 1

    def models(self, release: Release) -> dict[int, Manifest]:
        """Those that any protein uses, by their recipe's place."""
        used = [place for place in np.unique(self.places).tolist() if place != _NONE]
        return {place: choose_model(release.models, self.recipes[place].model_id) for place in used}


class Scored(NamedTuple):
    """The proteins that have a term, best first."""

    places: NDArray[np.intp]
    scores: NDArray[np.int16]
    gene_count: int


@dataclass(frozen=True, eq=False)
class _Keys:
    """Of each protein of a population."""

    sequence_ids: NDArray[np.int64]
    taxa: list[int | None]
    evidence: list[list[bytes]]
    """For each recipe."""

    @property
    def nbytes(self) -> int:
        return len(self.taxa) * (70 + 80 * len(self.evidence))

    def target(self, protein: int, option: int, empty_sequence: int) -> Target:
        evidence = b"" if option & 1 else self.evidence[option >> 1][protein]
        return Target(int(self.sequence_ids[protein]) or empty_sequence, evidence)


def choose(
    connection: Connection, release: Release, population: Population, basis: Predicted
) -> Choice:
    """As `Protein.prediction` chooses."""
    if len(population.ids) > PREDICTED_PROTEINS:
        raise LimitError(
            f"Predicted terms can be analysed for {PREDICTED_PROTEINS:,} proteins at most, "
            f"not {len(population.ids):,}. Name a proteome or a narrower taxon."
        )
    models = release.models
    recipes = tuple(
        model.recipe(basis.method)
        for model in (models if basis.model_id is None else [choose_model(models, basis.model_id)])
        if (basis.method or model.default_method) in model.calibration
    )
    # Two snapshots with the same transactions behind them see the same predictions.
    ((snapshot,),) = driver(connection).execute("SELECT pg_current_snapshot()::text")
    return release.cached(connection, _choice, population, recipes, snapshot)


def read(
    connection: Connection, release: Release, choice: Choice, min_score: float | None
) -> Labels:
    """For `Release.cached`."""
    columns = release.cached(connection, annotated_labels.columns)
    lowest = _cutoffs(release, choice, min_score)
    ruled_out = _ruled_out(connection, release, choice)
    nothing = np.zeros(0, np.int32)
    parts, size = [columns.matrix(nothing, nothing, 0)], 0
    for block, index in _indexes(connection, release, choice, lowest):
        parts.append(index.passing(lowest[block], ruled_out[block]))
        size += parts[-1].nnz
        if size > PREDICTED_LABELS:
            raise LimitError(
                f"These proteins have more than {PREDICTED_LABELS:,} predicted terms. "
                "Raise `minScore`."
            )
    return Labels(columns, choice.population, vstack(parts, "csr"))


def with_term(
    connection: Connection, release: Release, choice: Choice, term_id: int, min_score: float | None
) -> Scored:
    columns = release.cached(connection, annotated_labels.columns)
    (column,) = columns.of([term_id])
    is_below = np.zeros(len(columns), bool)
    is_below[columns.of([term_id, *release.ontology.descendants(term_id)])] = True
    ruled_out = _ruled_out(connection, release, choice)
    lowest = _cutoffs(release, choice, min_score)
    scores = np.zeros(len(lowest), np.int16)
    for block, index in _indexes(connection, release, choice, lowest):
        scores[block] = index.best(is_below)
    is_allowed = np.array([term_id not in terms for terms in ruled_out], bool)
    passes = (scores >= lowest[:, columns.aspects[column]]) & is_allowed
    places = np.flatnonzero(passes)
    places = places[np.argsort(-scores[places], kind="stable")]
    return Scored(places, scores[places], choice.population.gene_count(passes))


def _keys(
    connection: Connection, release: Release, population: Population, recipes: Sequence[Recipe]
) -> _Keys:
    sequence_ids, own_taxa = [], []
    evidence: list[list[bytes]] = [[] for _ in recipes]
    for block in _blocks(population):
        ids = population.ids[block].tolist()
        rows = protein_lookup.by_row_ids(connection, ids)
        loaded = scans.of_proteins(connection, ids)
        for row in map(rows.__getitem__, ids):
            sequence_ids.append(row.sequence_id or _NO_SEQUENCE)
            own_taxa.append(row.taxon)
            supplied = row.supplied(loaded.get(row.id))
            for recipe, digests in zip(recipes, evidence, strict=True):
                digests.append(supplied.used_by(recipe).digest())
    return _Keys(np.array(sequence_ids, np.int64), own_taxa, evidence)


def _choice(
    connection: Connection,
    release: Release,
    population: Population,
    recipes: tuple[Recipe, ...],
    snapshot: str,
) -> Choice:
    keys = release.cached(connection, _keys, population, recipes)
    empty = sequences.by_digests(connection, [NO_SEQUENCE.sha256]).get(NO_SEQUENCE.sha256)
    empty_id = empty.id if empty else _NO_SEQUENCE
    chosen = np.full(len(population.ids), _NONE, np.int16)
    for option in range(2 * len(recipes)):
        waiting = np.flatnonzero(chosen == _NONE)
        if len(waiting):
            targets = [keys.target(protein, option, empty_id) for protein in waiting.tolist()]
            missing = set(predictions.missing(connection, targets, recipes[option >> 1]))
            chosen[waiting[[target not in missing for target in targets]]] = option
    return Choice(population, recipes, empty_id, chosen.tobytes())


def _indexes(
    connection: Connection, release: Release, choice: Choice, lowest: Cutoffs
) -> Iterator[tuple[slice, ScoreIndex]]:
    floor = _FLOOR if lowest.min(initial=_FLOOR) >= _FLOOR else 0
    for block in _blocks(choice.population):
        own = choice._replace(chosen=np.frombuffer(choice.chosen, np.int16)[block].tobytes())
        yield block, release.cached(connection, _index, own, block.start, floor)


def _index(
    connection: Connection, release: Release, choice: Choice, start: int, floor: int
) -> ScoreIndex:
    """`choice` holds only the proteins of the block that begins at `start`."""
    keys = release.cached(connection, _keys, choice.population, choice.recipes)
    wanted = [
        (option >> 1, keys.target(protein, option, choice.empty_sequence))
        if option != _NONE
        else None
        for protein, option in enumerate(np.frombuffer(choice.chosen, np.int16).tolist(), start)
    ]
    streams = [
        predictions.stream(connection, [w[1] for w in wanted if w and w[0] == place], recipe)
        for place, recipe in enumerate(choice.recipes)
    ]
    found = (next(streams[own[0]]) if own else None for own in wanted)
    return ScoreIndex.of(release.cached(connection, annotated_labels.columns), found, floor)


def _cutoffs(release: Release, choice: Choice, min_score: float | None) -> Cutoffs:
    by_place = np.full((len(choice.recipes) + 1, len(Aspect)), NO_PREDICTION, np.uint16)
    for place, model in choice.models(release).items():
        by_place[place] = cutoffs(model.thresholds(choice.recipes[place].method, min_score))
    return by_place[choice.places]


def _ruled_out(connection: Connection, release: Release, choice: Choice) -> list[frozenset[int]]:
    """The terms that each protein's taxon rules out."""
    own = release.cached(connection, _keys, choice.population, choice.recipes).taxa
    by_taxon = {t: release.cached(connection, taxa.ruled_out, t) for t in set(own) if t}
    return [by_taxon[taxon] if taxon else frozenset() for taxon in own]


def _blocks(population: Population) -> Iterator[slice]:
    return (slice(start, start + _BLOCK) for start in range(0, len(population.ids), _BLOCK))
