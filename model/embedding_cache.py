"""The reference's embeddings on disk, so that each is computed once."""

import hashlib
import sqlite3
from collections.abc import Sequence
from contextlib import closing
from pathlib import Path

import numpy as np

from protlore.errors import ModelError
from protlore.model.language import LanguageModel, Vectors
from protlore.progress import Progress


def cached_vectors(
    language: LanguageModel, sequences: Sequence[str], folder: Path | None, progress: Progress
) -> Vectors:
    """Each batch is saved as it is made, so a killed run loses one. Without a folder, none is."""
    path = Path(":memory:")
    if folder:
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        path = folder / f"{language.digest[:16]}.sqlite"
    keys = {residues: hashlib.sha256(residues.encode()).digest() for residues in sequences}
    try:
        with closing(sqlite3.connect(path, timeout=60)) as cache:
            cache.execute(
                "CREATE TABLE IF NOT EXISTS vectors (sha256 BLOB PRIMARY KEY, vector BLOB)"
            )
            stored = {key for (key,) in cache.execute("SELECT sha256 FROM vectors")}
            missing = sorted((own for own, key in keys.items() if key not in stored), key=len)
            done, total = 0, sum(map(len, missing))
            for start in range(0, len(missing), language.batch_size):
                progress("Embedding the reference", done, total)
                batch = missing[start : start + language.batch_size]
                rows = zip(map(keys.get, batch), map(bytes, language.embed(batch)), strict=True)
                with cache:
                    cache.executemany("INSERT OR IGNORE INTO vectors VALUES (?, ?)", rows)
                done += sum(map(len, batch))
            query = "SELECT vector FROM vectors WHERE sha256 = ?"
            data = bytearray().join(
                cache.execute(query, [keys[s]]).fetchone()[0] for s in sequences
            )
    except sqlite3.DatabaseError as error:
        raise ModelError(f"{path} cannot be used: {error}. If it is damaged, delete it.") from None
    return np.frombuffer(data, np.float16).reshape(len(sequences), -1)
