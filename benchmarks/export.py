"""Each export format for the yeast proteome, against only reading its stored predictions."""

from functools import partial
from pathlib import Path

from harness import GO, YEAST, arguments, model_file, protlore, timed
from protlore.export import Format, Options
from protlore.ingest.export import export_proteome
from protlore.ingest.submission import proteome_records
from protlore.settings import Settings
from protlore.store import predictions
from protlore.store.database import open_database
from protlore.store.release import ReleaseCache

data, work, more = arguments(__doc__, "a model file, in place of the one that cafa3.py trains")
home = work / "export-store"
protlore(home, "ingest", "ontology", data / GO)
protlore(home, "model", "import", Path(more[0]) if more else model_file(work))
protlore(home, "ingest", "proteins", data / YEAST, "--proteome", "yeast")

with open_database(Settings(home=home, database_url=None)) as database:
    with database.transaction() as connection:
        release = ReleaseCache().read(connection)
        recipe = release.models[0].recipe()
        targets = [r.target for r in proteome_records(connection, "yeast", recipe) if r.target]

    def read() -> int:
        with database.snapshot() as connection:
            return sum(1 for _ in predictions.stream(connection, targets, recipe))

    def size(format: Format) -> int:
        with database.snapshot() as connection:
            export = export_proteome(connection, release, "yeast", Options(format))
            return sum(map(len, export.chunks))

    size(Format.TSV)  # A running server has its tables of terms already.
    proteins, floor = timed(read)
    print(f"reading and unpacking {proteins:,} predictions: {floor:.2f} s")
    for format in Format:
        written, seconds = timed(partial(size, format))
        print(
            f"{format}: {written / 1e6:.1f} MB in {seconds:.2f} s, "
            f"{proteins / seconds:,.0f} proteins/s, {seconds / floor:.1f} times the reading"
        )
    whole = protlore(home, "export", "proteome", "yeast", "-o", work / "yeast.tsv")
    print(f"the command, from its start to a TSV file: {whole.seconds:.2f} s")
