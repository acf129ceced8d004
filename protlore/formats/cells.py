"""A block of delimited lines as columns, checked once per distinct value."""

import csv
from collections.abc import Callable

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from protlore.errors import InputError

SEPARATORS = ("\t", ",", ";", "|", " ")

COMMENT_OR_EMPTY = r'^(\s*"?[!#]|[\s,;|"]*$)'
_QUOTED_CELL = r'^"([^"]|"")*"$'


def split_line(line: str, separator: str) -> list[str]:
    """One line's cells. A quote never reaches past its line, so a stray one spoils one row."""
    if separator == "\t":
        return [cell.strip(' "') for cell in line.split(separator)]
    if separator == " " and "\t" in line:
        return [line]
    if separator == " ":
        line = " ".join(line.split())
    try:
        cells = next(csv.reader([line], delimiter=separator, skipinitialspace=True), [])
    except csv.Error:
        return [line]
    return [cell.strip() for cell in cells]


class Cells:
    """The data rows of a block, and the cause for each row that a check has rejected."""

    def __init__(self, lines: list[str], first_line: int, separator: str) -> None:
        text = pa.array(lines, pa.string())
        # Nearly every line starts with a letter, which spares it the pattern.
        unsure = pc.invert(pc.ascii_is_alnum(pc.utf8_slice_codeunits(text, 0, 1)))
        is_other = pc.match_substring_regex(text.filter(unsure), COMMENT_OR_EMPTY)
        is_data = pc.invert(pc.replace_with_mask(unsure, unsure, is_other))
        text = text.filter(is_data)
        if separator == "\t" or not any('"' in line for line in lines):
            if separator == " ":
                rows = pc.ascii_split_whitespace(pc.ascii_trim_whitespace(text))
            else:
                rows = pc.split_pattern(text, separator)
            is_ascii = all(map(str.isascii, lines))
            trim = pc.ascii_trim_whitespace if is_ascii else pc.utf8_trim_whitespace
            values = _unquoted(trim(rows.values))
        else:
            split = [split_line(line.expandtabs(1), separator) for line in text.to_pylist()]
            rows = pa.array(split, pa.list_(pa.string()))
            values = rows.values
        offsets = rows.offsets.to_numpy()
        self.lines = first_line + np.flatnonzero(is_data.to_numpy(zero_copy_only=False))
        self.widths = np.diff(offsets)
        self.rejected: dict[int, str] = {}
        self._starts = offsets[:-1]
        self._values = pa.concat_arrays([values, pa.array([""])])

    def column(self, index: int | None) -> pa.Array:
        """The cells at `index`; empty where a row is too short or the file has no such column."""
        empty = np.full(len(self.lines), len(self._values) - 1)
        if index is None:
            return self._values.take(empty)
        return self._values.take(np.where(index < self.widths, self._starts + index, empty))

    def narrow(self, kept: NDArray[np.bool_]) -> None:
        """Leave only these rows. Call it before any check."""
        self.lines, self.widths = self.lines[kept], self.widths[kept]
        self._starts = self._starts[kept]
        self.rejected.clear()

    def filled_widths(self) -> NDArray[np.int64]:
        """Each row's number of cells, up to its last one with text."""
        filled = np.flatnonzero(pc.binary_length(self._values).to_numpy())
        ends = np.concatenate([[0], filled + 1])
        last = ends[np.searchsorted(filled, self._starts + self.widths)]
        return np.asarray(last - self._starts)

    def parsed(
        self, column: pa.Array, parse: Callable[[str], object], result: pa.DataType
    ) -> pa.Array:
        """Apply `parse` to each distinct value. An InputError rejects the rows that hold it."""
        encoded = column.dictionary_encode()
        values: list[object] = []
        causes: dict[int, str] = {}
        for text in encoded.dictionary.to_pylist():
            try:
                values.append(parse(text))
            except InputError as error:
                causes[len(values)] = str(error)
                values.append(None)
        if causes:
            codes = encoded.indices.to_numpy()
            self.reject(np.isin(codes, list(causes)), lambda row: causes[codes[row]])
        return pa.array(values, result).take(encoded.indices)

    def reject(self, rows: NDArray[np.bool_], cause: Callable[[int], str]) -> None:
        """A row keeps the first cause it was rejected for."""
        for row in np.flatnonzero(rows).tolist():
            if row not in self.rejected:
                self.rejected[row] = cause(row)

    def accepted(self) -> NDArray[np.bool_]:
        mask = np.ones(len(self.lines), bool)
        mask[list(self.rejected)] = False
        return mask


def _unquoted(cells: pa.Array) -> pa.Array:
    """Tabbed files have no quoting, but spreadsheets and R wrap whole cells in quotes."""
    if not pc.any(pc.starts_with(cells, '"')).as_py():
        return cells
    inner = pc.replace_substring(pc.utf8_slice_codeunits(cells, 1, -1), '""', '"')
    return pc.if_else(pc.match_substring_regex(cells, _QUOTED_CELL), inner, cells)
