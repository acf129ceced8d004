"""Output files, which appear whole or not at all."""

import os
import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TextIO

from protlore.errors import InputError


@contextmanager
def replacing(path: Path, inputs: Iterable[Path] = (), mode: int = 0o666) -> Iterator[Path]:
    """A draft to write, which takes the place of `path` if the block ends normally."""
    if path.exists() and any(given.exists() and path.samefile(given) for given in inputs):
        raise InputError(f"{path} is an input. Write the output to another file.")
    if path.exists() and not path.is_file():
        yield path
        return
    path = path.resolve()
    if not path.parent.is_dir():
        raise InputError(f"There is no folder {path.parent}.")
    draft = path.with_name(f".{os.getpid()}.{path.name}")
    try:
        draft.touch(path.stat().st_mode if path.exists() else mode)
        yield draft
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)


@contextmanager
def open_output(path: Path | None, inputs: Iterable[Path] = ()) -> Iterator[TextIO]:
    """Standard output without a path. A suffix such as .gz compresses."""
    if path is None or str(path) == "-":
        yield sys.stdout
        return
    from xopen import xopen

    with replacing(path, inputs) as draft, xopen(draft, "wt", threads=0) as file:
        yield file
