"""BLAST's and DIAMOND's tabular output."""

import re
from collections.abc import Iterator, Sequence
from itertools import chain
from typing import NamedTuple

from protlore.errors import InputError
from protlore.formats.rows import Rows, is_number, number, whole_number
from protlore.formats.text import Blocks
from protlore.identifiers import checked_id
from protlore.report import Report

STANDARD = (
    *("qseqid", "sseqid", "pident", "length", "mismatch", "gapopen"),
    *("qstart", "qend", "sstart", "send", "evalue", "bitscore"),
)

_NEEDED = "qseqid", "sseqid", "bitscore"
_FIELDS = re.compile(r"#\s*Fields:(.*)", re.IGNORECASE)
_OTHER_NAMES = {
    "qseqid": r"q(acc(ver)?|uery)|query (id|acc\.?(ver)?)",
    "sseqid": r"s(acc(ver)?|ubject)|subject (id|acc\.?(ver)?)",
    "pident": r"% identity",
    "evalue": r"e[- ]value",
    "bitscore": r"bit[ _]score",
}


class HitRow(NamedTuple):
    line: int
    query: str
    subject: str | None
    """None in the row that DIAMOND writes for a query without a hit."""
    bitscore: float
    evalue: float | None
    identity: float | None


def read_hits(blocks: Blocks, report: Report, columns: Sequence[str] = ()) -> Iterator[HitRow]:
    """Columns are those named, else the file's header's, else the standard twelve."""
    blocks = iter(blocks)
    head = next(blocks, [])
    rows = Rows.find(chain([head], blocks), _is_record)
    if rows is None:
        if all(line.startswith("#") or not line.strip() for line in head):
            report.warn(1, "no hit at all: every query is taken to have none")
            return
        raise InputError("no hits found. Expected BLAST's or DIAMOND's format 6 or 7.")
    header = rows.header(lambda cells: "sseqid" in _names(cells), report)
    fields = next((m[1].split(",") for s in rows.preamble if (m := _FIELDS.match(s))), None)
    names = _names(columns or fields or header or ())
    if names and (lacking := [name for name in _NEEDED if name not in names]):
        raise InputError(f"the columns do not include {' or '.join(lacking)}.")
    is_first = True
    for line, cells in rows.records():
        if is_first and not names and len(cells) < len(STANDARD):
            raise InputError(
                f"line {line} has {len(cells)} columns, not the standard 12. Name them, as in "
                '--hit-columns "qseqid sseqid bitscore", or in a header line.'
            )
        is_first = False
        try:
            yield _row(line, cells, names or STANDARD)
        except InputError as error:
            report.skip(line, str(error))


def _is_record(cells: list[str]) -> bool:
    return sum(map(bool, cells)) >= len(_NEEDED) and any(map(is_number, cells[2:]))


def _names(given: Sequence[str]) -> list[str]:
    def standard(name: str) -> str:
        return next((own for own, other in _OTHER_NAMES.items() if re.fullmatch(other, name)), name)

    names = [standard(name.strip().lower()) for name in given if name != "6"]
    while names and not names[-1]:  # A blank further left holds the place of an unnamed column.
        names.pop()
    return [own for name in names for own in (STANDARD if name == "std" else [name])]


def _row(line: int, cells: list[str], names: Sequence[str]) -> HitRow:
    row = dict(zip(names, cells, strict=False))
    if len(cells) < len(names):
        raise InputError(f"wrong number of columns: {len(cells)}, not {len(names)}")
    query = checked_id(row["qseqid"])
    if row["sseqid"] == "*":
        return HitRow(line, query, None, 0, None, None)
    if names is STANDARD:  # Other columns in their place would give wrong scores, silently.
        for name in STANDARD[3:10]:
            whole_number(row[name], name)
    bitscore = number(row["bitscore"], "the bit score")
    evalue = number(row["evalue"], "the e-value") if "evalue" in row else None
    percent = number(row["pident"].replace(",", "."), "the identity") if "pident" in row else None
    if not (0 < bitscore < 1e7 and (evalue or 0) >= 0 and 0 <= (percent or 0) <= 100):
        raise InputError("a bit score, e-value or identity out of its range")
    identity = None if percent is None else round(percent / 100, 3)
    return HitRow(line, query, checked_id(row["sseqid"]), bitscore, evalue, identity)
