"""GAF 2.x and plain protein/term/evidence tables, read into Arrow tables."""

import contextlib
import datetime
import re
from collections.abc import Callable, Iterator
from functools import cache
from itertools import chain

import pyarrow as pa
import pyarrow.compute as pc

from protlore.errors import InputError
from protlore.evidence import parse_evidence
from protlore.formats.annotation_layout import GAF_REQUIRED, Layout, find_layout
from protlore.formats.cells import Cells
from protlore.formats.text import Blocks
from protlore.identifiers import checked_id
from protlore.ontology import Ontology
from protlore.report import Report
from protlore.terms import ASPECT_LETTERS, ROOTS, Aspect, Term, format_term_id, parse_term_id

_QUALIFIERS = frozenset(
    {"enables", "contributes_to", "involved_in", "located_in", "is_active_in"}
    | {"colocalizes_with", "part_of"}
    | {
        f"acts_upstream_of{within}{effect}"
        for within in ("", "_or_within")
        for effect in ("", "_positive_effect", "_negative_effect")
    }
)
_PROTEIN_COMPLEX = 32991
_NOT_A_PROTEIN = re.compile(r"complex|(?<!\bm)rna|ribozyme", re.IGNORECASE)
_TAXON = re.compile(r"(?:(?:NCBI)?taxon:)?([0-9]{1,9})", re.IGNORECASE)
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
) -> Iterator[pa.Table]:
    """The good rows of each block. `protein_id` maps an id to the store's, or raises InputError.

    `term_id` is the id as given, and `live_term_id` the term that it stands for today.
    `scoped` says that the ids are one proteome's, so that a bare number needs no database.
    """
    blocks = iter(blocks)
    head = next(blocks, [])
    layout = find_layout(head, report)
    term = cache(lambda text: _term(text, ontology))
    line = layout.preamble + 1
    last_short_line = last_line = 0
    for lines in chain([head[layout.preamble :]], blocks):
        cells = Cells(lines, line, layout.separator)
        line += len(lines)
        if not len(cells.lines):
            continue
        table = _table(cells, layout, term, protein_id, default_evidence, scoped)
        for row, cause in sorted(cells.rejected.items()):
            report.skip(int(cells.lines[row]), cause)
        last_line = int(cells.lines[-1])
        if layout.is_gaf and cells.widths[-1] < GAF_REQUIRED:
            last_short_line = last_line
        yield _with_warnings(table.filter(cells.accepted()), report)
    if last_short_line == last_line:
        report.warn(last_line, "the last row is incomplete: the file looks cut short")


def _table(
    cells: Cells,
    layout: Layout,
    parse_term: Callable[[str], object],
    protein_id: Callable[[str], str],
    default_evidence: str | None,
    scoped: bool,
) -> pa.Table:
    def column(name: str) -> pa.Array:
        return cells.column(layout.columns.get(name))

    def wrong_width(row: int) -> str:
        expected = f"{GAF_REQUIRED} to {layout.width}" if layout.is_gaf else layout.width
        return f"wrong number of columns: {cells.widths[row]}, not {expected}"

    cells.reject(cells.filled_widths() > layout.width, wrong_width)
    ids = column("protein")
    if layout.is_gaf:
        cells.reject(cells.widths < GAF_REQUIRED, wrong_width)
        database = column("database")
        cells.reject(
            pc.binary_length(database).to_numpy() == 0, lambda _: "no database in column 1"
        )
    if layout.is_gaf and not scoped:
        # A bare number, such as RGD's, means something only within its database.
        ids = pc.if_else(
            pc.ascii_is_decimal(ids), pc.binary_join_element_wise(database, ids, ":"), ids
        )
    object_type = cells.parsed(column("object_type"), _object_type, pa.string())
    term = cells.parsed(column("term"), parse_term, _TERM)
    qualifier = cells.parsed(column("qualifier"), _qualifier, _QUALIFIER)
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
                lambda text: parse_evidence(text) if text else default_evidence,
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
    """Warn of the two faults that leave a row usable, and drop the columns that showed them."""

    def warn(stated: str, is_wrong: pa.Array, message: str) -> None:
        rows = table.filter(pc.and_(is_wrong, pc.not_equal(table[stated], "")))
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
    return table.drop_columns(["stated_aspect", "stated_date"])


def _term(text: str, ontology: Ontology) -> tuple[int, int, str, str]:
    given = parse_term_id(text)
    if live := ontology.successor(given):
        return given, live.id, ASPECT_LETTERS[live.aspect], _default_qualifier(live, ontology)
    obsolete = ontology.get(given)
    if obsolete is None:
        raise InputError(f"GO id not in the loaded ontology: {format_term_id(given)}")
    options = ", ".join(map(format_term_id, obsolete.replaced_by + obsolete.consider))
    advice = f" (consider {options})" if options else ""
    raise InputError(f"obsolete term without a single replacement: {format_term_id(given)}{advice}")


def _default_qualifier(term: Term, ontology: Ontology) -> str:
    """The relation that GO's rule 59 gives a row without one."""
    if term.aspect is Aspect.MOLECULAR_FUNCTION:
        return "enables"
    if term.aspect is Aspect.BIOLOGICAL_PROCESS:
        return "involved_in" if term.id in ROOTS else "acts_upstream_of_or_within"
    if term.id in ROOTS:
        return "is_active_in"
    return "part_of" if _PROTEIN_COMPLEX in ontology.closure(term.id) else "located_in"


def _qualifier(text: str) -> tuple[bool, str | None]:
    words = re.sub(r"^not[ _]", "not|", text.lower()).split("|")
    parts = ["_".join(word.split()) for word in words]
    relations = [part for part in parts if part not in ("not", "")]
    if not _QUALIFIERS.issuperset(relations):
        raise InputError(f"unknown qualifier: {text[:60]!r}")
    return "not" in parts, "|".join(relations) or None


def _object_type(text: str) -> str:
    if _NOT_A_PROTEIN.search(text):
        raise InputError(f"not a protein: {text[:40]}")
    return text


def _taxa(text: str) -> tuple[int | None, int | None]:
    matches = [_TAXON.fullmatch(part.strip()) for part in text.split("|") if part]
    if len(matches) > 2 or not all(matches):
        raise InputError(f"not a taxon such as taxon:9606: {text[:40]!r}")
    own, interacting, *_ = [*(int(match[1]) for match in matches if match), None, None]
    return own, interacting


def _date(text: str) -> datetime.date | None:
    """Year first, with any separators. Day-first and month-first dates cannot be told apart."""
    if match := _DATE.fullmatch(text) or _DATE.fullmatch(re.sub(r"[,. ]", "", text)):
        with contextlib.suppress(ValueError):
            return datetime.date(*(int(number) for number in match.groups() if number))
    return None
