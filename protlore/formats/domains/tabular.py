"""InterProScan's TSV, and protein2ipr."""

from collections.abc import Iterator
from functools import lru_cache

from protlore.errors import InputError
from protlore.features import ENTRY
from protlore.formats.domains.location import MD5, Location, Subject
from protlore.formats.rows import Rows, Wanted, is_number
from protlore.formats.text import Blocks
from protlore.report import Report

_FEWEST_COLUMNS, _GO_COLUMN, _MOST_COLUMNS = 11, 13, 15
_PROTEIN2IPR_COLUMNS = 6

_subject = lru_cache(16)(Subject.of)


def read_table(blocks: Blocks, report: Report, wanted: Wanted | None = None) -> Iterator[Location]:
    rows = Rows.find(blocks, lambda cells: _is_interproscan(cells) or _is_protein2ipr(cells))
    if rows is None:
        raise InputError(
            "no domains found. Expected InterProScan's TSV, JSON, XML or GFF3, or protein2ipr."
        )
    rows.header(lambda names: any(name.startswith("start") for name in names), report)
    parse, widest = None, 0
    for line, cells in rows.records_of(wanted, report) if wanted else rows.records():
        parse = parse or (_interproscan if _is_interproscan(cells) else _protein2ipr)
        widest = max(widest, len(cells))
        try:
            yield parse(line, cells)
        except InputError as error:
            report.skip(line, str(error))
    if parse is _interproscan and widest <= _GO_COLUMN:
        report.warn(1, "no GO column, so no GO terms: the run had no --goterms")


def _is_interproscan(cells: list[str]) -> bool:
    return len(cells) >= _FEWEST_COLUMNS and bool(MD5.fullmatch(cells[1])) and is_number(cells[7])


def _is_protein2ipr(cells: list[str]) -> bool:
    return (
        len(cells) >= _PROTEIN2IPR_COLUMNS
        and bool(ENTRY.fullmatch(cells[1].upper()) or cells[1] in ("", "-"))
        and is_number(cells[4])
        and is_number(cells[5])
    )


def _interproscan(line: int, cells: list[str]) -> Location:
    if len(cells) < _FEWEST_COLUMNS or any(cells[_MOST_COLUMNS:]):
        raise InputError(f"wrong number of columns: {len(cells)}, not 11 to 15")
    cells += [""] * (_MOST_COLUMNS - len(cells))
    names, span = (cells[3], cells[4], cells[11]), (cells[6], cells[7])
    return Location.of(line, _subject(*cells[:3]), names, span, cells[8], cells[_GO_COLUMN])


def _protein2ipr(line: int, cells: list[str]) -> Location:
    if len(cells) < _PROTEIN2IPR_COLUMNS or any(cells[_PROTEIN2IPR_COLUMNS:]):
        raise InputError(f"wrong number of columns: {len(cells)}, not {_PROTEIN2IPR_COLUMNS}")
    return Location.of(line, _subject(cells[0]), ("", cells[3], cells[1]), (cells[4], cells[5]))
