"""Homology search by the DIAMOND program (Buchfink et al., Nature Methods 2021)."""

import shutil
import subprocess
import tempfile
import weakref
from collections.abc import Sequence
from pathlib import Path

import torch

from protlore.errors import ModelError
from protlore.model.alphabet import Codes, decode, encode
from protlore.model.search import MAX_EVALUE, MAX_HITS, Hits

# Without --ignore-warnings, a first record that looks like DNA fails the whole run. The last two
# flags make one query five times quicker, and a proteome a quarter.
FLAGS = ("--more-sensitive", "--ignore-warnings", "--index-chunks", "1", "--algo", "1")

_TIMEOUT_SECONDS = 6 * 3600
_COLUMNS = ("qseqid", "sseqid", "bitscore", "evalue", "pident")


class DiamondIndex:
    """The database is built anew by each process, so it always fits the installed version."""

    batch_size = 8192
    """Every call indexes the reference again, so calls should be few."""

    @staticmethod
    def describe() -> str:
        return " ".join([_run("version").strip(), *FLAGS])

    def __init__(self, sequences: Sequence[Codes]) -> None:
        self._folder = Path(tempfile.mkdtemp(prefix="protlore-diamond-"))
        weakref.finalize(self, shutil.rmtree, self._folder, ignore_errors=True)
        self._database = self._folder / "reference.dmnd"
        # makedb refuses --ignore-warnings, and fails if one of the first ten records looks like
        # DNA. So ten lead that do not, and that are too short to be hit.
        fasta = write_fasta(
            self._folder / "reference.faa", [encode("E")] * 10 + list(sequences), first=-10
        )
        _run("makedb", "--in", fasta, "--db", self._database, *_threads())
        fasta.unlink()

    def search(
        self, queries: Sequence[Codes], excluded: Sequence[Sequence[int]] | None = None
    ) -> list[Hits]:
        """As `SearchIndex.search`."""
        excluded = excluded or [()] * len(queries)
        with tempfile.TemporaryDirectory(dir=self._folder) as scratch:
            table = _run(
                *["blastp", "--db", self._database, "--tmpdir", scratch, *FLAGS, *_threads()],
                *["--query", write_fasta(Path(scratch, "queries.faa"), queries)],
                *["--max-target-seqs", MAX_HITS + max(map(len, excluded)), "--evalue", MAX_EVALUE],
                *["--outfmt", "6", *_COLUMNS],
            )
        found: list[list[tuple[float, ...]]] = [[] for _ in queries]
        for line in table.splitlines():
            query, subject, bitscore, evalue, percent = map(float, line.split("\t"))
            if subject not in excluded[int(query)]:
                found[int(query)].append((subject, bitscore, evalue, percent / 100))
        return [Hits.best_of(rows) for rows in found]


def write_fasta(path: Path, sequences: Sequence[Codes], first: int = 0) -> Path:
    """Row numbers serve as ids, so no text of a user's reaches the program."""
    with path.open("w") as file:
        file.writelines(f">{row}\n{decode(codes)}\n" for row, codes in enumerate(sequences, first))
    return path


def _threads() -> tuple[str, int]:
    return "--threads", torch.get_num_threads()


def _run(*arguments: object) -> str:
    """The program's output. It is killed on a timeout, and if this process is interrupted."""
    binary = shutil.which("diamond")
    if binary is None:
        raise ModelError(
            "This model searches with DIAMOND, which is not on the PATH. Install it (Debian: "
            "diamond-aligner), or train with --search builtin."
        )
    command = [binary, *map(str, arguments)]
    try:
        done = subprocess.run(
            command,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            text=True,
            timeout=_TIMEOUT_SECONDS,
        )
    except subprocess.TimeoutExpired:
        raise ModelError(f"{binary} {arguments[0]} ran for over {_TIMEOUT_SECONDS} s.") from None
    if done.returncode:
        last = " ".join(done.stderr.strip().splitlines()[-2:])
        raise ModelError(f"{binary} {arguments[0]} ended with status {done.returncode}: {last}")
    return done.stdout
