"""GPI 1.1, 1.2 and 2.0: what GPAD leaves out about each gene product."""

import re
from typing import NamedTuple

from protlore.errors import InputError, LimitError
from protlore.formats.rows import Rows
from protlore.formats.text import Blocks
from protlore.report import Report

_MOST = 5_000_000
_TAXON = re.compile(r"(?:NCBI)?taxon:[0-9]+", re.IGNORECASE)
_RNA_TYPES = 252, 253, 274, 275, 276, 356, 655, 1263, 1265, 1267, 1268, 1272, 1637, 1877, 2127
_TYPE_NAMES = {"PR:000000001": "protein", "GO:0032991": "protein_complex"}
_TYPE_NAMES |= {"SO:0000704": "gene", "SO:0001217": "protein_coding_gene"}
_TYPE_NAMES |= {f"SO:{number:07d}": "RNA" for number in _RNA_TYPES}


class Product(NamedTuple):
    """In the words of a GAF. `parent` is the canonical product of an isoform, with its database."""

    symbol: str = ""
    name: str = ""
    synonyms: str = ""
    object_type: str = ""
    taxon: str = ""
    parent: str = ""


def read_gpi(blocks: Blocks, report: Report) -> dict[str, Product]:
    """By id with its database, or without one in version 1.1. Keys are in upper case."""
    rows = Rows.find(blocks, lambda cells: _taxon_place(cells) is not None)
    if rows is None:
        raise InputError("no gene products found. Expected a GPI, with a taxon in column 6 or 7.")
    rows.header(lambda names: any("symbol" in name for name in names), report)
    is_new = any(re.search(r"gpi-version:\s*2", line, re.IGNORECASE) for line in rows.preamble)
    products: dict[str, Product] = {}
    for line, cells in rows.records():
        place = _taxon_place(cells)
        if place is None:
            report.skip(line, "no taxon such as taxon:9606 in column 6 or 7")
            continue
        symbol, name, synonyms, kind, taxon, *links = [*cells[place - 4 :], "", ""]
        parent = links[is_new or taxon.upper().startswith("NCBI")].partition("|")[0]
        product = Product(
            symbol, name, synonyms, _TYPE_NAMES.get(kind.upper(), kind), taxon, parent
        )
        products.setdefault(":".join(cells[: place - 4]).upper(), product)
        report.duplicates += len(products) == report.stored
        report.stored = len(products)
        if len(products) > _MOST:
            raise LimitError(f"a GPI may have {_MOST:,} products. Load the GAF instead.")
    return products


def _taxon_place(cells: list[str]) -> int | None:
    return next((n for n in (5, 6) if n < len(cells) and _TAXON.fullmatch(cells[n])), None)
