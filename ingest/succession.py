"""From one model to the next: its predecessors' answers are computed again, and then freed."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import suppress
from typing import NamedTuple

from sqlalchemy import Connection

from protlore.errors import ConflictError, InputError
from protlore.ingest.submission import protein_records
from protlore.manifest import Manifest, choose_model
from protlore.methods import Recipe, Target
from protlore.progress import Progress, silent
from protlore.store import (
    jobs,
    locks,
    models,
    predictions,
    protein_lookup,
    proteomes,
    settlement,
    targets,
)
from protlore.store.database import Database
from protlore.store.jobs import JobRecord
from protlore.store.queue import Priority
from protlore.supplied import NOTHING, Supplied

_PAGE = 2000


class Backfill(NamedTuple):
    model: Manifest
    job_ids: list[str]
    """One for each recipe that had anything to compute."""
    queued: int
    stranded: int
    """Old predictions that the model cannot make: it lacks their method."""


class Pruned(NamedTuple):
    model: Manifest
    predictions: int


class _Carried(NamedTuple):
    """A page of old predictions: what the active model needs to make them again."""

    wanted: dict[Recipe, dict[Target, Supplied]]
    stranded: int


def backfill(database: Database, progress: Progress = silent) -> Backfill:
    """Queue the proteomes, and all that other models have answered, for the active model.

    Each page commits alone, so that the workers can begin.
    """
    with database.snapshot() as connection:
        manifests = models.manifests(connection)
        all_proteomes = proteomes.row_ids(connection)
        total = models.count_predictions(connection, [old.id for old in manifests[1:]])
    active = choose_model(manifests)
    job_ids: dict[Recipe, str] = {}

    def add(connection: Connection, records: Sequence[JobRecord], recipe: Recipe) -> int:
        missing = predictions.missing(connection, [r.target for r in records if r.target], recipe)
        if not missing:
            return 0
        if recipe not in job_ids:
            job_ids[recipe] = jobs.create(connection, recipe, ["backfill"], None, Priority.BACKFILL)
        new = set(missing) - settlement.wanted(connection, missing, recipe, job_ids[recipe])
        chosen = {record.target: record for record in records if record.target in new}
        return jobs.extend(connection, job_ids[recipe], list(chosen.values()), recipe)

    queued = stranded = 0
    # Proteomes go first, or a protein would for a while show an answer made without its domains.
    for number, proteome_id in enumerate(all_proteomes):
        progress("Queueing the proteomes", number, len(all_proteomes))
        after: int | None = 0
        while after is not None:
            with database.transaction() as connection:
                page = protein_lookup.in_proteome(connection, proteome_id, after, _PAGE)
                records = protein_records(connection, page, active.recipe())
                queued += add(connection, records, active.recipe())
            after = page[-1].id if page else None
    for number, keys in enumerate(_pages(database, manifests[1:])):
        progress("Queueing the other models' answers", number * _PAGE, total)
        with database.snapshot() as connection:
            carried = _carry(connection, keys, manifests)
        stranded += carried.stranded
        for recipe, wanted in carried.wanted.items():
            with database.transaction() as connection:
                given = [(target.sequence_id, supplied) for target, supplied in wanted.items()]
                stored = targets.add(connection, given, recipe)
                records = [JobRecord(f"sequence {own.sequence_id}", own) for own in stored]
                queued += add(connection, records, recipe)
    return Backfill(active, list(job_ids.values()), queued, stranded)


def prune(database: Database, model_ids: Sequence[str], *, force: bool) -> list[Pruned]:
    """Delete these models, or else all that are older than the active one: all, or none."""
    with database.transaction() as connection:
        locks.take(connection, locks.Lock.MODELS)
        manifests = models.manifests(connection)
        active = choose_model(manifests)
        ids = dict.fromkeys(model_ids or models.older_ids(connection, active.id))
        chosen = [choose_model(manifests, model_id) for model_id in ids]
        if active.id in ids:
            raise InputError(f"Model {active.id} is active. Activate another one first.")
        for old in chosen:
            models.seize(connection, old.id)
            if not force:
                _check_unneeded(database, connection, old, manifests)
        pruned = [Pruned(old, models.drop(connection, old.id)) for old in chosen]
        targets.sweep(connection)
    return pruned


def _check_unneeded(
    database: Database, connection: Connection, old: Manifest, manifests: Sequence[Manifest]
) -> None:
    missing = stranded = 0
    for keys in _pages(database, [old]):
        carried = _carry(connection, keys, manifests)
        stranded += carried.stranded
        for recipe, wanted in carried.wanted.items():
            missing += len(predictions.missing(connection, wanted, recipe))
    job_count = jobs.count_using(connection, old.id)
    losses = [
        (missing, "Answers that the active model has not made yet (run `protlore model backfill`)"),
        (stranded, "Answers that the active model cannot make"),
        (job_count, "Jobs that have not expired, and would lose their results"),
    ]
    if lines := [f"{what}: {count:,}." for count, what in losses if count]:
        first, last = f"Model {old.id} is still needed.", "--force deletes them with the model."
        raise ConflictError("\n".join([f"{first} Nothing was pruned.", *lines, last]))


def _pages(database: Database, old: Sequence[Manifest]) -> Iterator[list[tuple[Target, Recipe]]]:
    page: list[tuple[Target, Recipe]] = []
    while old:
        with database.snapshot() as connection:
            after = page[-1] if page else None
            page = models.prediction_keys(connection, [own.id for own in old], after, _PAGE)
        if not page:
            return
        yield page


def _carry(
    connection: Connection, keys: Sequence[tuple[Target, Recipe]], manifests: Sequence[Manifest]
) -> _Carried:
    heirs = {
        recipe: _heirs(recipe, choose_model(manifests, recipe.model_id), manifests[0])
        for recipe in {recipe for _, recipe in keys}
    }
    with_evidence = [target for target, _ in keys if target.evidence]
    queries = dict(zip(with_evidence, targets.queries(connection, with_evidence), strict=True))
    wanted, stranded = defaultdict[Recipe, dict[Target, Supplied]](dict), 0
    for target, old in keys:
        query = queries.get(target)
        able = [r for r in heirs[old] if not query or query.residues or query.supplied.suffices(r)]
        stranded += not able
        for recipe in able:
            supplied = query.supplied.used_by(recipe) if query else NOTHING
            wanted[recipe][Target(target.sequence_id, supplied.digest())] = supplied
    return _Carried(wanted, stranded)


def _heirs(recipe: Recipe, old: Manifest, new: Manifest) -> set[Recipe]:
    """What the requests that gave `recipe` give now: by the method's name, or by default."""
    is_whole = recipe.components == old.recipe(recipe.method).components
    is_default = is_whole and recipe.method is old.default_method
    options = {"exclude_self": recipe.exclude_self, "motifs": recipe.motifs}
    heirs = set()
    for method in recipe.method, None if is_default else recipe.method:
        with suppress(InputError):
            heirs.add(new.recipe(method, None if is_whole else recipe.components, **options))
    return heirs
