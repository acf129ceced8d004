"""GAF 2.x, GPAD and plain protein/term/evidence tables, read into Arrow tables."""

import contextlib
import datetime
import re
from collections.abc import Callable, Iterator, Mapping
from functools import cache, lru_cache
from itertools import chain

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from protlore.errors import InputError
from protlore.evidence import parse_evidence
from protlore.formats.annotation_filter import EVERYTHING, Keep
from protlore.formats.annotation_layout import Layout, find_layout
from protlore.formats.cells import Cells
from protlore.formats.gpad import gaf_columns
from protlore.formats.gpi import Product
from protlore.formats.rows import Wanted
from protlore.formats.text import Blocks
from protlore.identifiers import checked_id, parse_taxon
from protlore.ontology import Ontology
from protlore.qualifiers import default_qualifier, parse_qualifier
from protlore.report import Report
from protlore.terms import ASPECT_LETTERS, format_term_id, parse_term_id

Column = Callable[[str], pa.Array]
"""A block's cells, by the name of a GAF column."""

_NOT_A_PROTEIN = re.compile(r"complex|(?<!\bm)rna|ribozyme", re.IGNORECASE)
_DATE = re.compile(r"([12]\d{3})(?:(\d\d)(\d\d)(?:\.0+)?|[-/.](\d\d?)[-/.](\d\d?))(?:[ T].*)?")
_KEPT_AS_GIVEN = (
    "database",
    "symbol",
    "reference",
    "with_from",
    "name",
    "synonyms",
    "assigned_by",
    "extension",
    "product_form",
    "eco",
)

_TERM = pa.struct(
    {"given": pa.int32(), "live": pa.int32(), "aspect": pa.string(), "qualifier": pa.string()}
)
_QUALIFIER = pa.struct({"negated": pa.bool_(), "qualifier": pa.string()})
_TAXA = pa.struct({"own": pa.int32(), "interacting": pa.int32()})


def read_annotations(
    blocks: Blocks,
    ontology: Ontology,
    report: Report,
    protein_id: Callable[[str], str],
    default_evidence: str | None = None,
    *,
    scoped: bool = False,
    keep: Keep = EVERYTHING,
    wanted: Wanted | None = None,
    products: Mapping[str, Product] | None = None,
) -> Iterator[pa.Table]:
    """The good rows of each block. `protein_id` maps an id to the store's, or raises InputError.

    `term_id` is the id as given, and `live_term_id` the term that it stands for today.
    `scoped` says that the ids are one proteome's, so that a bare number needs no database.
    `wanted` picks the protein ids to keep. `products` are a GPI's, for GPAD.
    """
    blocks = iter(blocks)
    head = next(blocks, [])
    layout = find_layout(head, report)
    if products and "eco" not in layout.columns:
        raise InputError("a GPI goes with a GPAD file, and this is none.")
    if keep.taxa is not None and "taxon" not in layout.columns and not products:
        raise InputError("its rows have no taxon to filter by. A GPAD takes them from its GPI.")
    term = cache(lambda text: _term(text, ontology))
    line = layout.preamble + 1
    short_last_line = 0
    for lines in chain([head[layout.preamble :]], blocks):
        cells = Cells(lines, line, layout.separator)
        line += len(lines)
        if not len(cells.lines):
            continue
        short_last_line = int(cells.lines[-1]) if cells.widths[-1] < layout.required else 0
        if keep != EVERYTHING:
            column = _columns(cells, layout, products, scoped)
            kept = _kept(cells, column, keep, wanted, default_evidence)
            report.filtered += int((~kept).sum())
            cells.narrow(kept)
        _check_widths(cells, layout)
        column = _columns(cells, layout, products, scoped)
        table = _table(cells, column, term, protein_id, default_evidence)
        for row, cause in sorted(cells.rejected.items()):
            report.skip(int(cells.lines[row]), cause)
        yield _with_warnings(table.filter(cells.accepted()) if cells.rejected else table, report)
    if short_last_line:
        report.warn(short_last_line, "the last row is incomplete: the file looks cut short")


def _check_widths(cells: Cells, layout: Layout) -> None:
    def wrong_width(row: int) -> str:
        expected = f"{layout.required} to {layout.width}" if layout.required else layout.width
        return f"wrong number of columns: {cells.widths[row]}, not {expected}"

    cells.reject(cells.widths < layout.required, wrong_width)
    if (cells.widths > layout.width).any():
        cells.reject(cells.filled_widths() > layout.width, wrong_width)


def _columns(
    cells: Cells, layout: Layout, products: Mapping[str, Product] | None, scoped: bool
) -> Column:
    translated = gaf_columns(cells, layout, products or {}) if "eco" in layout.columns else {}

    @cache
    def plain(name: str) -> pa.Array:
        return translated[name] if name in translated else cells.column(layout.columns.get(name))

    def column(name: str) -> pa.Array:
        if name != "protein" or not layout.required:
            return plain(name)
        ids, database = plain(name), plain("database")
        cells.reject(
            pc.binary_length(database).to_numpy() == 0, lambda _: "no database in column 1"
        )
        # A bare number, such as RGD's, means something only within its database.
        is_bare = pc.ascii_is_decimal(ids)
        if scoped or not is_bare.true_count:
            return ids
        return pc.if_else(is_bare, pc.binary_join_element_wise(database, ids, ":"), ids)

    return column


def _kept(
    cells: Cells,
    column: Column,
    keep: Keep,
    wanted: Wanted | None,
    default_evidence: str | None,
) -> NDArray[np.bool_]:
    """A row is left out only for a cell that can be read, so that a damaged one is reported."""
    tests: dict[str, Callable[[str], bool]] = {}
    if (taxa := keep.taxa) is not None:
        tests["taxon"] = lambda text: _taxa(text)[0] in taxa
    if (codes := keep.evidence) is not None:
        tests["evidence"] = lambda text: _evidence(text, default_evidence) in codes
    kept = np.ones(len(cells.lines), bool)
    for name, test in tests.items():
        kept &= cells.parsed(column(name), test, pa.bool_()).fill_null(True).to_numpy(False)
    if wanted:
        ids = column("protein")
        chosen = pa.array(wanted(ids.filter(kept).unique().to_pylist()), pa.string())
        kept &= pc.is_in(ids, chosen).to_numpy(False)
    return kept


def _table(
    cells: Cells,
    column: Column,
    parse_term: Callable[[str], object],
    protein_id: Callable[[str], str],
    default_evidence: str | None,
) -> pa.Table:
    ids = column("protein")
    object_type = cells.parsed(column("object_type"), _object_type, pa.string())
    term = cells.parsed(column("term"), parse_term, _TERM)
    qualifier = cells.parsed(column("qualifier"), parse_qualifier, _QUALIFIER)
    taxa = cells.parsed(column("taxon"), _taxa, _TAXA)
    return pa.table(
        {
            "line": cells.lines,
            "protein": cells.parsed(ids, lambda text: protein_id(checked_id(text)), pa.string()),
            "term_id": term.field("given"),
            "live_term_id": term.field("live"),
            "aspect": term.field("aspect"),
            "stated_aspect": pc.ascii_upper(column("aspect")),
            "negated": qualifier.field("negated"),
            "qualifier": pc.coalesce(qualifier.field("qualifier"), term.field("qualifier")),
            "evidence": cells.parsed(
                column("evidence"),
                lambda text: _evidence(text, default_evidence),
                pa.string(),
            ),
            "object_type": object_type,
            "taxon": taxa.field("own"),
            "interacting_taxon": taxa.field("interacting"),
            "stated_date": column("date"),
            "date": cells.parsed(column("date"), _date, pa.date32()),
        }
        | {name: column(name) for name in _KEPT_AS_GIVEN}
    )


def _with_warnings(table: pa.Table, report: Report) -> pa.Table:
    """Warn of the faults that leave a row usable, and drop the columns that showed them."""

    def warn(stated: str, is_wrong: pa.Array, message: str) -> None:
        rows = table.select(["line", stated])
        rows = rows.filter(pc.and_(is_wrong, pc.not_equal(table[stated], "")))
        for line, value in zip(rows["line"].to_pylist(), rows[stated].to_pylist(), strict=True):
            report.warn(line, message.format(value[:40]))

    wrong_aspect = pc.not_equal(table["stated_aspect"], table["aspect"])
    warn(
        "stated_aspect", wrong_aspect, "column 9 is not the term's aspect, which counts: it says {}"
    )
    warn(
        "stated_date",
        table["date"].is_null(),
        "stored without its date, which is not YYYYMMDD: {!r}",
    )
    warn("eco", table["evidence"].is_null(), "stored without an evidence code, for lack of one: {}")
    return table.drop_columns(["stated_aspect", "stated_date"])


def _term(text: str, ontology: Ontology) -> tuple[int, int, str, str]:
    given = parse_term_id(text)
    if live := ontology.successor(given):
        return given, live.id, ASPECT_LETTERS[live.aspect], default_qualifier(live, ontology)
    obsolete = ontology.get(given)
    if obsolete is None:
        raise InputError(f"GO id not in the loaded ontology: {format_term_id(given)}")
    options = ", ".join(map(format_term_id, obsolete.replaced_by + obsolete.consider))
    advice = f" (consider {options})" if options else ""
    raise InputError(f"obsolete term without a single replacement: {format_term_id(given)}{advice}")


def _evidence(text: str, default: str | None) -> str | None:
    return parse_evidence(text) if text else default


def _object_type(text: str) -> str:
    if _NOT_A_PROTEIN.search(text):
        raise InputError(f"not a protein: {text[:40]}")
    return text


def _taxa(text: str) -> tuple[int | None, int | None]:
    """Its own, and that of the organism that it interacts with."""
    own, _, other = text.rstrip("|").partition("|")
    return parse_taxon(own) if own else None, parse_taxon(other) if other else None


@lru_cache(2**14)
def _date(text: str) -> datetime.date | None:
    """Year first, with any separators. Day-first and month-first dates cannot be told apart."""
    if match := _DATE.fullmatch(text) or _DATE.fullmatch(re.sub(r"[,. ]", "", text)):
        with contextlib.suppress(ValueError):
            return datetime.date(*(int(number) for number in match.groups() if number))
    return None
