"""Exports: a proteome, a job or a command's records, from one snapshot and a batch at a time."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from sqlalchemy import Connection

from protlore.errors import ConflictError, InputError
from protlore.export import PER_GENE, Annotated, Format, Options, Predicted, Subject
from protlore.formats.annotation_writers import WHOLE_ROWS, write_annotations
from protlore.formats.predictions import Origin, write_predictions
from protlore.identifiers import entry_accession, is_accession
from protlore.manifest import STARTER_NOTICE, choose_model
from protlore.methods import Recipe, Target
from protlore.ontology import Ontology
from protlore.prediction import LOWEST_SCORE, Scores
from protlore.report import Findings
from protlore.store import annotations, exported, jobs, predictions, proteomes, scans, taxa
from protlore.store.exported import Member
from protlore.store.jobs import JobRecord
from protlore.store.release import Release
from protlore.supplied import Supplied

_NOT_PREDICTED = "not predicted yet by this model and method"


@dataclass
class Account:
    """Complete once the export has been written."""

    with_terms: int = 0
    without_terms: int = 0
    obsolete: int = 0
    """Predicted terms that GO has since retired, which a GAF may not hold."""
    unpredicted: Findings = field(default_factory=Findings)

    def count(self, terms: object) -> None:
        self.with_terms += bool(terms)
        self.without_terms += not terms


class Export(NamedTuple):
    """`chunks` reads the store as it is consumed. What can be refused has been by then."""

    chunks: Iterator[bytes]
    account: Account
    proteins: int
    origin: Origin | None = None
    """None for annotations."""

    def describe(self) -> Iterator[str]:
        """Once it has been written."""
        account = self.account
        counts = f"{self.proteins:,} proteins = {account.with_terms:,} with terms"
        counts += f" + {account.without_terms:,} with none"
        if self.origin is None:
            yield f"{counts}."
            return
        _, model, method, unpredicted = self.origin
        yield f"{counts} + {unpredicted:,} not predicted ({method}, model {model.label})."
        yield from (f"  {line}" for line in account.unpredicted.describe("protein"))
        if account.obsolete:
            yield f"  {account.obsolete:,} obsolete terms are left out, since GAF allows none."
        if model.starter:
            yield STARTER_NOTICE


class _Wanted(NamedTuple):
    subject: Subject
    targets: tuple[Target, ...]
    """The first that has a prediction counts."""
    error: str | None


def export_proteome(
    connection: Connection, release: Release, name: str, options: Options
) -> Export:
    """Without a model, the one that has predicted most of it; of equals, the active or newest."""
    proteome = proteomes.find(connection, name)

    def batches() -> Iterator[list[Member]]:
        return exported.members(connection, proteome.id, options.format in PER_GENE)

    def wanted(recipe: Recipe) -> Iterator[list[_Wanted]]:
        for batch in batches():
            loaded = scans.of_proteins(connection, [row_id for row_id, _, _ in batch])
            yield [
                _protein(own, sequence_id, Supplied(loaded.get(row_id)), recipe)
                for row_id, sequence_id, own in batch
            ]

    if options.content == "annotations":
        return _annotations(connection, release.ontology, batches, options)
    models = release.models if options.model is None else []
    able = [m for m in models if (options.method or m.default_method) in m.calibration]
    recipes = [
        m.recipe(options.method) for m in able or [choose_model(release.models, options.model)]
    ]
    return _predictions(connection, release, wanted, recipes, options)


def export_job(connection: Connection, release: Release, job_id: str, options: Options) -> Export:
    if options.content == "annotations" or options.method or options.model:
        raise InputError("A job has only predictions, by the model and method that it was given.")
    job = jobs.find(connection, job_id)
    if not job.ended:
        raise ConflictError(
            f"The job is {job.state}, with {job.done:,} of {job.total:,} records done. "
            "Export it when it has ended."
        )

    def wanted(_: Recipe) -> Iterator[list[_Wanted]]:
        for batch in exported.records(connection, job_id, options.format in PER_GENE):
            yield list(map(_record, batch))

    return _predictions(connection, release, wanted, [job.recipe], options)


def export_records(
    connection: Connection,
    release: Release,
    records: Sequence[JobRecord],
    recipe: Recipe,
    options: Options,
) -> Export:
    if options.format in PER_GENE:
        records = sorted(records, key=lambda record: record.record_id)

    def wanted(_: Recipe) -> Iterator[list[_Wanted]]:
        for start in range(0, len(records), exported.BATCH):
            yield list(map(_record, records[start : start + exported.BATCH]))

    return _predictions(connection, release, wanted, [recipe], options)


def check_taxon(record_id: str, taxon: int | None, options: Options) -> None:
    if options.format is Format.GAF and not (taxon or options.taxon):
        raise InputError(
            f"GAF needs a taxon for every protein, and {record_id[:40]!r} has none. "
            "Give its NCBI number as the option `taxon`."
        )


def _predictions(
    connection: Connection,
    release: Release,
    wanted: Callable[[Recipe], Iterator[list[_Wanted]]],
    recipes: Sequence[Recipe],
    options: Options,
) -> Export:
    coverage = {}
    for recipe in recipes:
        total, coverage[recipe], first_error = _survey(connection, wanted(recipe), recipe, options)
        if coverage[recipe] == total:
            break
    recipe = max(coverage, key=coverage.__getitem__)
    model = choose_model(release.models, recipe.model_id)
    origin = Origin(release.ontology, model, recipe.method, total - coverage[recipe])
    if not coverage[recipe]:
        remedy = first_error or "`protlore ingest proteins --proteome` predicts a proteome"
        raise ConflictError(
            f"No protein has a prediction by {recipe.method} of model {model.label}: {remedy}."
        )
    is_cafa = options.format is Format.CAFA
    min_score = LOWEST_SCORE if is_cafa and options.min_score is None else options.min_score
    thresholds = model.thresholds(recipe.method, min_score)
    if options.aspect:
        thresholds = {options.aspect: thresholds[options.aspect]}
    account = Account()

    def predicted() -> Iterator[Predicted]:
        number = 0
        for batch in wanted(recipe):
            stored = predictions.read_packed(
                connection, [t for own in batch for t in own.targets], recipe
            )
            for subject, targets, error in batch:
                number, subject = number + 1, _placed(subject, options)
                packed = next((stored[t] for t in targets if t in stored), None)
                if packed is None:
                    error = error or _NOT_PREDICTED
                    account.unpredicted.add(number, f"{error}: {subject.id}")
                    yield Predicted(subject, {}, error)
                    continue
                ruled_out = (
                    release.cached(connection, taxa.ruled_out, subject.taxon)
                    if subject.taxon
                    else frozenset()
                )
                scores = Scores.of_packed(packed).ranked(
                    origin.ontology, thresholds, specific=options.specific, ruled_out=ruled_out
                )
                if options.format is Format.GAF:
                    live = {
                        t: s for t, s in scores.items() if not origin.ontology.terms[t].obsolete
                    }
                    account.obsolete += len(scores) - len(live)
                    scores = live
                account.count(scores)
                yield Predicted(subject, scores, None)

    chunks = write_predictions(options.format, origin, predicted())
    return Export(chunks, account, total, origin)


def _survey(
    connection: Connection, batches: Iterable[list[_Wanted]], recipe: Recipe, options: Options
) -> tuple[int, int, str | None]:
    """The number of proteins, the number that have a prediction, and the first error."""
    total, covered, first_error = 0, 0, None
    for batch in batches:
        missing = set(
            predictions.missing(connection, [t for own in batch for t in own.targets], recipe)
        )
        total += len(batch)
        for subject, targets, error in batch:
            first_error = first_error or error
            if not missing.issuperset(targets):
                check_taxon(subject.id, subject.taxon, options)
                covered += 1
    return total, covered, first_error


def _annotations(
    connection: Connection,
    ontology: Ontology,
    batches: Callable[[], Iterator[list[Member]]],
    options: Options,
) -> Export:
    if options.method or options.model or options.min_score is not None:
        raise InputError("Annotations have no method, model or score.")
    if options.view and options.format in WHOLE_ROWS:
        raise InputError(f"The format {options.format} has annotations as loaded, in no view.")
    total, account = 0, Account()
    for batch in batches():
        total += len(batch)
        for _, _, subject in batch:
            check_taxon(subject.id, subject.taxon, options)

    def annotated() -> Iterator[Annotated]:
        for batch in batches():
            found = annotations.of_proteins(connection, [row_id for row_id, _, _ in batch])
            for row_id, _, subject in batch:
                rows = [
                    row
                    for row in found.get(row_id, ())
                    if options.aspect in (None, ontology.current[row.term_id].aspect)
                ]
                account.count(rows)
                yield Annotated(_placed(subject, options), rows)

    return Export(write_annotations(options, ontology, annotated()), account, total)


def _protein(
    subject: Subject, sequence_id: int | None, supplied: Supplied, recipe: Recipe
) -> _Wanted:
    if sequence_id is None:
        return _Wanted(subject, (), "no sequence")
    own = Target(sequence_id, supplied.used_by(recipe).digest())
    return _Wanted(subject, (own, Target(sequence_id)), None)


def _record(record: JobRecord) -> _Wanted:
    name = record.record_id
    subject = Subject(name, record.taxon, name if is_accession(name) else entry_accession(name))
    return _Wanted(
        subject, (record.target,) if record.target and not record.error else (), record.error
    )


def _placed(subject: Subject, options: Options) -> Subject:
    return subject if subject.taxon else subject._replace(taxon=options.taxon)
