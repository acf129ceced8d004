"""STRING's links and aliases."""

import re
from collections.abc import Mapping

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from protlore.errors import InputError
from protlore.formats.cells import Cells
from protlore.formats.rows import Rows, is_number, number, place
from protlore.formats.text import Blocks
from protlore.identifiers import checked_id, reference_id
from protlore.report import Report

_NODE = re.compile(r"[0-9]+\.\S+")
_ACCESSION_SOURCE = re.compile(r"UniProt_AC\b", re.IGNORECASE)
_FIRST = "protein1", "node1_string_id", "stringid_a"
_SECOND = "protein2", "node2_string_id", "stringid_b"
_ALIASES = ["string_protein_id", "alias", "source"]
_SCORE = "combined_score", "score"


def read_links(
    blocks: Blocks, report: Report, cutoff: float
) -> tuple[dict[str, int], NDArray[np.int32]]:
    """The nodes' numbers, and a row for each pair that reaches the cutoff, at its best score."""
    rows = Rows.find(blocks, lambda c: sum(map(_is_node, c)) > 1 and any(map(is_number, c)))
    if rows is None:
        raise InputError("no links found. Expected STRING's protein1, protein2 and combined_score.")
    header = rows.header(lambda names: any(name in names for name in _FIRST), report)
    places = [place(header, *own) for own in (_FIRST, _SECOND, _SCORE)] if header else [0, 1, 2]
    nodes: dict[str, int] = {}

    def node(text: str) -> int:
        if not _is_node(text):
            raise InputError(f"not a STRING id such as 9606.ENSP00000269305: {text[:40]!r}")
        return nodes.setdefault(checked_id(text), len(nodes))

    line, parts = len(rows.preamble) + 1, []
    for lines in rows.blocks:
        cells = Cells(lines, line, rows.separator)
        line += len(lines)
        if header is None:
            cells.reject(cells.filled_widths() != 3, lambda _: "not three columns, and no header")
        parsers = node, node, _thousandths
        columns = [
            cells.parsed(cells.column(index), parse, pa.int32()).fill_null(0).to_numpy()
            for index, parse in zip(places, parsers, strict=True)
        ]
        cells.reject(columns[0] == columns[1], lambda _: "a protein linked to itself")
        for row, cause in sorted(cells.rejected.items()):
            report.skip(int(cells.lines[row]), cause)
        good = np.column_stack(columns)[cells.accepted()]
        parts.append(good[good[:, 2] >= round(cutoff * 1000)])
        report.filtered += len(good) - len(parts[-1])
    edges = np.concatenate(parts)
    edges[:, :2].sort(axis=1)
    edges = edges[np.lexsort((-edges[:, 2], edges[:, 1], edges[:, 0]))]
    distinct = edges[np.diff(edges[:, :2], axis=0, prepend=-1).any(axis=1)]
    report.stored, report.duplicates = len(distinct), len(edges) - len(distinct)
    if not len(distinct):
        raise report.nothing_usable(f"no link has a score of {cutoff} or more.")
    return nodes, distinct


def read_aliases(blocks: Blocks, report: Report, nodes: Mapping[str, int]) -> list[list[str]]:
    """Each node's UniProt accessions. Other kinds of alias are filtered out."""
    rows = Rows.find(
        blocks, lambda c: len(c) > 2 and any(map(_is_node, c)) and not all(map(is_number, c[2:]))
    )
    if rows is None:
        raise InputError("no aliases found. Expected STRING's protein id, alias and source.")
    header = rows.header(lambda names: "alias" in names and "source" in names, report) or _ALIASES
    places = [place(header, *names) for names in ((_ALIASES[0], "protein"), ["alias"], ["source"])]
    accessions: list[list[str]] = [[] for _ in nodes]
    for line, (node, alias, source) in rows.records(places):
        if not (node and alias and source):
            report.skip(line, "no protein, alias or source")
        elif node not in nodes or not _ACCESSION_SOURCE.search(source):
            report.filtered += 1
        elif (accession := reference_id(alias)) in accessions[nodes[node]]:
            report.duplicates += 1
        else:
            accessions[nodes[node]].append(accession)
            report.stored += 1
    if not report.stored:
        raise report.nothing_usable(
            "no protein of the links has a UniProt_AC alias here. Are both files of one species?"
        )
    return accessions


def _is_node(text: str) -> bool:
    return bool(_NODE.fullmatch(text)) and not re.fullmatch(r"[01]\.\d+", text)


def _thousandths(text: str) -> int:
    """Downloads have 150 to 999, and the web site's exports 0.15 to 1."""
    score = number(text, "the score")
    if not 0 <= score <= 1000:
        raise InputError(f"a score outside 0 to 1000: {text[:40]!r}")
    return round(score * 1000 if score <= 1 else score)
