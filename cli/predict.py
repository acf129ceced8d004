"""protlore predict"""

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from protlore.cli import console
from protlore.cli.options import Device, MethodOption, Output, store
from protlore.cli.output import open_output
from protlore.methods import Recipe
from protlore.report import Report

if TYPE_CHECKING:
    from protlore.manifest import Manifest
    from protlore.store.database import Database


def predict(
    fasta: Annotated[Path, typer.Argument(help="Protein FASTA; - reads standard input.")],
    output: Output = None,
    method: MethodOption = None,
    format: Annotated[
        Literal["tsv", "cafa"],
        typer.Option(
            case_sensitive=False, help="tsv: named, most specific terms. cafa: all terms."
        ),
    ] = "tsv",
    min_score: Annotated[
        float | None,
        typer.Option(min=0, max=1, help="Default: the model's thresholds for tsv, 0.01 for cafa."),
    ] = None,
    exclude_self: Annotated[
        bool, typer.Option("--exclude-self", help="Ignore hits with the query's own sequence.")
    ] = False,
    model: Annotated[
        str | None, typer.Option(help="A model's id. Default: the active one.")
    ] = None,
    device: Device = None,
) -> None:
    """Predict GO terms, through the cache. Needs no server or worker."""
    from protlore.formats.fasta import read_entries, read_fasta
    from protlore.formats.predictions import write_cafa, write_tsv
    from protlore.formats.text import name_of, open_blocks
    from protlore.manifest import choose_model
    from protlore.store import predictions, sequences
    from protlore.store.release import ReleaseCache

    report = Report()
    with open_blocks(fasta) as blocks:
        entries = list(read_entries(read_fasta(blocks, bare=True), report))
    console.say_report(name_of(fasta), report)
    with open_output(output, [fasta]) as out, store() as database:
        with database.snapshot() as connection:
            ontology, models = ReleaseCache().read(connection)
        manifest = choose_model(models, model)
        recipe = manifest.recipe(method, exclude_self=exclude_self)
        with database.transaction() as connection:
            ids = sequences.add(connection, [entry.sequence for entry in entries])
        fill(database, ids, manifest, recipe, device)
        with database.snapshot() as connection:
            results = zip(
                (e.id for e in entries), predictions.stream(connection, ids, recipe), strict=True
            )
            write = write_cafa if format == "cafa" else write_tsv
            write(out, results, ontology, manifest, recipe.method, min_score)


def fill(
    database: "Database", ids: Sequence[int], model: "Manifest", recipe: Recipe, device: str | None
) -> None:
    """Predict what is missing in this process, and say what was done."""
    from protlore.manifest import STARTER_NOTICE
    from protlore.model.service import Service
    from protlore.settings import read_settings

    with console.progress() as progress:
        computed = Service(database, read_settings(device=device)).fill(ids, recipe, progress)
    cached = len(set(ids)) - computed
    console.say(
        f"Distinct sequences: {computed:,} computed, {cached:,} cached "
        f"({recipe.method}, model {model.label})."
    )
    if model.starter:
        console.say(STARTER_NOTICE)
