"""protlore train"""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from protlore.cli import console
from protlore.cli.options import Device, Evidence, evidence_codes, items, store

if TYPE_CHECKING:
    from protlore.manifest import Manifest
    from protlore.model.presets import TrainingSettings
    from protlore.store.database import Database


def train(
    preset: Annotated[
        Literal["quick", "paper"],
        typer.Option(case_sensitive=False, help="quick: 32 filters per width. paper: 512."),
    ] = "quick",
    relations: Annotated[
        Literal["default", "all"],
        typer.Option(help="Labels propagate over is_a and part_of, or over every edge."),
    ] = "default",
    search: Annotated[
        Literal["builtin", "diamond"],
        typer.Option(case_sensitive=False, help="The homology search that the model always uses."),
    ] = "builtin",
    source: Annotated[
        list[str] | None, typer.Option(help="Train on this source; repeat it for several.")
    ] = None,
    evidence: Evidence = None,
    min_proteins: Annotated[
        int | None, typer.Option(help="The network learns terms with this many proteins [50].")
    ] = None,
    widths: Annotated[str | None, typer.Option(help="Filter widths [8,16,...,128].")] = None,
    filters: Annotated[
        int | None, typer.Option(help="Filters per width, a multiple of 32.")
    ] = None,
    hidden: Annotated[
        str | None, typer.Option(help="Sizes of extra dense layers: 1024,512.")
    ] = None,
    epochs: Annotated[int | None, typer.Option(help="The most passes over the data.")] = None,
    patience: Annotated[
        int | None, typer.Option(help="Stop after this many epochs without a lower loss [2].")
    ] = None,
    batch_size: Annotated[int | None, typer.Option(help="Proteins per step.")] = None,
    learning_rate: Annotated[float | None, typer.Option(help="Adam's highest rate.")] = None,
    validation_share: Annotated[
        float | None, typer.Option(help="The share of sequences held out [0.1].")
    ] = None,
    seed: Annotated[int | None, typer.Option(help="For the split, weights and order [0].")] = None,
    device: Device = None,
) -> None:
    """Train a model on the store and activate it. Run again, an interrupted one resumes."""
    from protlore.model.presets import PRESETS

    training = PRESETS[preset].changed(
        relations=relations,
        search=search,
        evidence=evidence_codes(evidence),
        min_proteins=min_proteins,
        widths=items(widths),
        filters=filters,
        hidden=items(hidden),
        epochs=epochs,
        patience=patience,
        batch_size=batch_size,
        learning_rate=learning_rate,
        validation_share=validation_share,
        seed=seed,
    )
    with store() as database:
        print(run_training(database, training, source or (), device).id)


def run_training(
    database: "Database", training: "TrainingSettings", sources: Sequence[str], device: str | None
) -> "Manifest":
    from protlore.model import train as trainer
    from protlore.settings import read_settings

    with console.progress() as progress:
        manifest = trainer.train(
            database, read_settings(device=device), training, sources, progress
        )
    fmax = manifest.fmax_summary
    console.say(f"Model {manifest.label} is active. Validation Fmax, MF / BP / CC: {fmax}.")
    return manifest
