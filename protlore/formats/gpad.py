"""GPAD 1.1, 1.2 and 2.0, turned into the columns of a GAF."""

import re
from collections.abc import Mapping

import pyarrow as pa
import pyarrow.compute as pc

from protlore.eco import parse_eco
from protlore.formats.annotation_layout import Layout
from protlore.formats.cells import Cells
from protlore.formats.gpi import Product

_RELATIONS = {
    "RO:0002327": "enables",
    "RO:0002326": "contributes_to",
    "RO:0002331": "involved_in",
    "RO:0002263": "acts_upstream_of",
    "RO:0004034": "acts_upstream_of_positive_effect",
    "RO:0004035": "acts_upstream_of_negative_effect",
    "RO:0002264": "acts_upstream_of_or_within",
    "RO:0004032": "acts_upstream_of_or_within_positive_effect",
    "RO:0004033": "acts_upstream_of_or_within_negative_effect",
    "RO:0001025": "located_in",
    "RO:0002432": "is_active_in",
    "RO:0002325": "colocalizes_with",
    "BFO:0000050": "part_of",
}
_TYPES_BY_DATABASE = {"COMPLEXPORTAL": "protein_complex", "RNACENTRAL": "RNA"}
_UNIPROT_FORM = re.compile(r"(UniProtKB:\w+)(?:-[0-9]+|[-:]PRO_[0-9]+)", re.IGNORECASE)

_OF_PRODUCT = "database", "protein", "product_form", *Product._fields[:-1]
_EVIDENCE = pa.struct({"eco": pa.string(), "evidence": pa.string()})


def gaf_columns(
    cells: Cells, layout: Layout, products: Mapping[str, Product]
) -> dict[str, pa.Array]:
    """Those that differ from the file's own. An isoform's row goes to its canonical protein."""

    def joined(first: str, second: str, separator: str) -> pa.Array:
        columns = (cells.column(layout.columns.get(name)) for name in (first, second))
        return pc.binary_join_element_wise(*columns, separator)

    struct = pa.struct(dict.fromkeys(_OF_PRODUCT, pa.string()))
    described = cells.parsed(
        joined("database", "protein", ":"), lambda own: _product(own.lstrip(":"), products), struct
    )
    evidence = cells.parsed(cells.column(layout.columns["eco"]), parse_eco, _EVIDENCE)
    return dict(zip(_OF_PRODUCT, described.flatten(), strict=True)) | {
        "qualifier": cells.parsed(joined("negation", "qualifier", "|"), _labelled, pa.string()),
        "eco": evidence.field("eco").fill_null(""),
        "evidence": evidence.field("evidence").fill_null(""),
        "taxon": pc.binary_join_element_wise(
            described.field("taxon"), cells.column(layout.columns["interacting_taxon"]), "|"
        ),
    }


def _product(given: str, products: Mapping[str, Product]) -> tuple[str, ...]:
    def find(key: str) -> Product | None:
        return products.get(key.upper()) or products.get(key.upper().partition(":")[2])

    own, form = find(given) or Product(), _UNIPROT_FORM.fullmatch(given)
    canonical = form[1] if form else own.parent if ":" in own.parent else given
    product = find(canonical) or own
    database, _, protein = canonical.partition(":")
    kind = product.object_type or _TYPES_BY_DATABASE.get(database.upper(), "")
    described = product._replace(object_type=kind)[:-1]
    return database, protein, "" if canonical == given else given, *described


def _labelled(qualifier: str) -> str:
    return "|".join(_RELATIONS.get(part.upper(), part) for part in qualifier.split("|") if part)
