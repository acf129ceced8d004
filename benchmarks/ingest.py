"""Times loads, each as a whole process, into a store whose server is running."""

import gzip
import os
import statistics
from functools import partial
from pathlib import Path

import psycopg
from goatools.anno.gaf_reader import GafReader

from harness import GO, arguments, protlore, timed
from ingest_data import HUMAN, enlarged, rows_of, serving
from protlore.store.embedded import EmbeddedServer

_REPEATS = 3
_PARTS = "human", "10", "100", "filter", "swissprot", "releases"


def bare_copy(home: Path, rows: bytes) -> None:
    """Of text that is in memory, without comments, checks or types."""
    columns = ", ".join(f'c{number} text COLLATE "C"' for number in range(17))
    with EmbeddedServer(home) as server, psycopg.connect(server.conninfo()) as connection:
        connection.execute(f"CREATE TABLE bare ({columns})")
        with connection.cursor().copy("COPY bare FROM STDIN") as copy:
            copy.write(rows)
        connection.execute("CREATE INDEX ON bare (c1); CREATE INDEX ON bare (c4)")


def human(data: Path, work: Path) -> None:
    home, plain, rows = work / "ingest-store", work / "human.gaf", rows_of(data / HUMAN)
    plain.write_bytes(gzip.decompress((data / HUMAN).read_bytes()))
    times = []
    for _ in range(_REPEATS):
        with serving(data, home):
            own = protlore(home, "ingest", "annotations", data / HUMAN).seconds
            bare = timed(partial(bare_copy, home, rows))[1]
        times.append((own, bare, timed(lambda: len(GafReader(str(plain)).associations))[1]))
    own, bare, peer = map(statistics.median, zip(*times, strict=True))
    print(f"Human GOA: {own:.2f} s, {own / rows.count(10) * 1e6:.1f} us a row")
    print(f"  goatools reads it in {peer:.1f} s: {peer / own:.1f} times as long")
    print(
        f"  a bare COPY and two indexes take {bare:.2f} s: the load is {own / bare:.2f} times that"
    )


def larger(data: Path, work: Path, times: int) -> None:
    home, path = work / "ingest-store", enlarged(data, work, times)
    rows = times * rows_of(data / HUMAN).count(10)
    with serving(data, home):
        small = partial(protlore, home, "ingest", "annotations", data / "gaf/ecoli_2020-03.gaf.gz")
        before = small("--source", "small").seconds
        protlore(home, "source", "remove", "small")
        run = protlore(home, "ingest", "annotations", path)
        after = small().seconds
    print(f"{times} times: {run.seconds:.1f} s, {run.seconds / rows * 1e6:.1f} us a row, ", end="")
    print(f"{run.peak_gigabytes:.2f} GB. E. coli before it {before:.2f} s, after it {after:.2f} s")


def filtered(data: Path, work: Path) -> None:
    home, path = work / "ingest-store", enlarged(data, work, 10)
    with serving(data, home):
        run = protlore(
            home, "ingest", "annotations", path, "--taxon", 9606, "--only-evidence", "IDA"
        )
    rate = 10 * rows_of(data / HUMAN).count(10) / run.seconds
    print(f"Filtered by taxon and evidence: {rate:,.0f} lines/s, {run.peak_gigabytes:.2f} GB")


def swissprot(data: Path, work: Path) -> None:
    with serving(data, home := work / "ingest-store"):
        run = protlore(home, "ingest", "proteins", data / "swissprot.fasta.gz", "--reference")
    print(f"Swiss-Prot: {run.seconds:.1f} s, {run.peak_gigabytes:.2f} GB")


def releases(data: Path, work: Path) -> None:
    """Each load says on standard error what it changed."""
    with serving(data, home := work / "ingest-store"):
        for words in (
            ("annotations", data / "gaf/human_2014-09.gaf.gz", "--source", "human"),
            ("annotations", data / HUMAN, "--source", "human", "--replace"),
            ("ontology", data / "go/go-basic_2021-12-15.obo.gz"),
            ("ontology", data / GO),
        ):
            print(f"{words[1].name}: {protlore(home, 'ingest', *words).seconds:.1f} s", flush=True)


def hide_pandas(work: Path) -> None:
    """Only goatools brings it. Where it is installed, pyarrow takes 0.3 s to import it."""
    (folder := work / "no-pandas").mkdir(exist_ok=True)
    (folder / "pandas.py").write_text("raise ImportError")
    os.environ["PYTHONPATH"] = str(folder)


def main() -> None:
    data, work, parts = arguments(__doc__, f"some of {', '.join(_PARTS)}, or another multiple")
    hide_pandas(work)
    named = {"human": human, "filter": filtered, "swissprot": swissprot, "releases": releases}
    for part in parts or _PARTS:
        named[part](data, work) if part in named else larger(data, work, int(part))


if __name__ == "__main__":
    main()
