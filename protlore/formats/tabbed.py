"""Cells of tab-separated files that a spreadsheet may open."""

import re
from collections.abc import Iterable

_BREAKS = re.compile(r"[\x00-\x1f\x7f-\x9f\u2028\u2029]")
_ACTIVE = "=", "+", "-", "@", '"'


def plain(value: object) -> str:
    """For formats without quoting: one line with no tab, and never the start of a formula."""
    text = "" if value is None else _BREAKS.sub(" ", str(value)).strip()
    return f"'{text}" if text.startswith(_ACTIVE) else text


def quoted(value: object) -> str:
    """Likewise, for readers that take a double quote to open a quotation."""
    text = plain(value)
    return '"' + text.replace('"', '""') + '"' if '"' in text else text


def quoted_cells(values: Iterable[object]) -> str:
    return "\t".join(map(quoted, values))
