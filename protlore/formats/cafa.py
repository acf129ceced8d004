"""CAFA prediction files: rows of target, term and score, with or without the classic header."""

from collections.abc import Callable, Iterator
from functools import cache
from itertools import chain

import pyarrow as pa

from protlore.errors import InputError
from protlore.formats.annotation_layout import find_separator
from protlore.formats.cells import Cells
from protlore.formats.text import Blocks
from protlore.ontology import Ontology
from protlore.report import Report
from protlore.terms import format_term_id, parse_term_id

_KEYWORDS = ("AUTHOR", "MODEL", "KEYWORDS", "ACCURACY", "END")


def scored_term(term_id: int, ontology: Ontology) -> int:
    """As in CAFA-evaluator, a secondary id counts for its term, and an obsolete one for nothing."""
    term = ontology.get(term_id)
    if term is None or term.obsolete:
        kind = "obsolete term" if term else "GO id not in the ontology"
        raise InputError(f"{kind}: {format_term_id(term_id)}")
    return term.id


def read_predictions(
    blocks: Blocks, ontology: Ontology, report: Report, row_of: Callable[[str], int | None]
) -> Iterator[pa.Table]:
    """Tables of `row`, `term_id` and `score`. `row_of` numbers a target; None drops it."""
    blocks = iter(blocks)
    head = next(blocks, [])
    separator, rows = find_separator(head)
    if not rows:
        raise InputError("no predictions found: no row has a target, a GO id and a score.")
    separator = " " if separator == "\t" else separator  # CAFA allows any white space.
    term = cache(lambda text: scored_term(parse_term_id(text), ontology))
    line, others = 1, 0
    for lines in chain([head], blocks):
        cells = Cells(lines, line, separator)
        line += len(lines)
        targets = cells.column(0)
        table = pa.table(
            {
                "row": cells.parsed(targets, row_of, pa.int32()),
                "term_id": cells.parsed(cells.column(1), term, pa.int32()),
                "score": cells.parsed(cells.column(2), _score, pa.float64()),
            }
        )
        for row, cause in sorted(cells.rejected.items()):
            if targets[row].as_py().upper() in _KEYWORDS:
                continue
            if cells.lines[row] > min(rows):
                report.skip(int(cells.lines[row]), cause)
            else:
                report.warn(int(cells.lines[row]), "ignored as a title, having no GO id")
        table = table.filter(cells.accepted())
        report.stored += len(table)
        others += table["row"].null_count
        yield table.drop_null()
    if not report.stored:
        raise report.nothing_usable("no prediction could be read. Expected target, term and score.")
    if others:
        report.notes.append(f"{others:,} rows are for targets that the truth does not have.")


def _score(text: str) -> float:
    try:
        if 0 <= (score := float(text)) <= 1:
            return score
    except ValueError:
        pass
    raise InputError(f"not a score from 0 to 1, with a decimal point: {text[:40]!r}")
