"""NCBI's taxonomy, as its dump files or as OBO, and GO's taxon constraints and unions."""

import re
from array import array
from collections.abc import Iterator
from enum import Enum, auto
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from protlore.errors import InputError
from protlore.formats import taxdump
from protlore.formats.kinds import Format, refuse_others
from protlore.formats.obo import term_id_of
from protlore.formats.stanzas import TERM, Tags, first, identifier, read_stanzas
from protlore.formats.text import Blocks, open_blocks
from protlore.report import Report
from protlore.taxon_constraints import TAXON, UNION, Constraints, Rule
from protlore.taxonomy import Taxa, Taxonomy


class Content(Enum):
    ARCHIVE = auto()
    NODES = auto()
    MERGES = auto()
    OTHER_DUMP = auto()
    TREE = auto()
    CONSTRAINTS = auto()
    UNIONS = auto()


_PAIR = r"^\s*(?P<left>[0-9]{1,9})\s*\|\s*(?P<right>[0-9]{1,9})\s*\|\s*"
_NODE, _MERGE, _DUMP = _PAIR + "[A-Za-z]", _PAIR + "$", r"[0-9]+\t\|"
_GROUP = re.compile(r"(?:\S*/)?NCBITaxon(_Union)?[:_]([0-9]{1,9})", re.IGNORECASE)
_IS_ONLY = {
    "only_in_taxon": True,
    "in_taxon": True,
    "ro:0002160": True,
    "ro:0002162": True,
    "never_in_taxon": False,
    "ro:0002161": False,
}


def content_of(path: Path) -> Content:
    start = taxdump.head_of(path)
    if taxdump.is_archive(start):
        return Content.ARCHIVE
    # Some of the dump files that are not needed are not UTF-8.
    line = start.decode("utf-8-sig", "replace").lstrip().partition("\n")[0]
    dumps = {_NODE: Content.NODES, _MERGE: Content.MERGES, _DUMP: Content.OTHER_DUMP}
    for pattern, content in dumps.items():
        if re.match(pattern, line):
            return content
    with open_blocks(path) as text:
        head = text.head
    refuse_others(head, [Format.OBO])
    terms = (tags for _, kind, tags in read_stanzas([head.splitlines()]) if kind == TERM)
    if not (tags := next(terms, None)):
        raise InputError(
            "this is none of NCBI's taxdump, its nodes.dmp and merged.dmp, NCBITaxon as OBO, and "
            "GO's taxon constraints or unions as OBO."
        )
    if not (first(tags, "id") or "").lower().startswith("ncbitaxon"):
        return Content.CONSTRAINTS
    return Content.UNIONS if "union_of" in head.lower() else Content.TREE


def read_nodes(blocks: Blocks, report: Report, merged: dict[int, int]) -> Taxonomy:
    taxa, parents = _pairs(blocks, report, _NODE, "a taxon, its parent and its rank")
    return _taxonomy(taxa, parents, merged, report)


def read_merges(blocks: Blocks, report: Report) -> dict[int, int]:
    """The new id of each old one."""
    old, new = _pairs(blocks, report, _MERGE, "an old and a new taxon")
    merged = dict(zip(old.tolist(), new.tolist(), strict=True))
    report.stored, report.duplicates = len(merged), len(old) - len(merged)
    return merged


def read_tree(blocks: Blocks, report: Report, merged: dict[int, int]) -> Taxonomy:
    """NCBITaxon. Its classes for ranks, and obsolete taxa, are filtered out."""
    taxa, parents, merged = array("i"), array("i"), dict(merged)
    for line, tags in _terms(blocks, report):
        own, above = _taxa(tags["id"]), _taxa(tags["is_a"])
        if not own or first(tags, "is_obsolete") == "true":
            report.filtered += 1
            merged.update(zip(own, _taxa(tags["replaced_by"]), strict=False))
        elif len(above) > 1:
            report.skip(line, f"a taxon has one parent: {own[0]} has {len(above)}")
        else:
            taxa.append(own[0])
            parents.append((above or own)[0])
            merged.update(dict.fromkeys(_taxa(tags["alt_id"]), own[0]))
    return _taxonomy(np.asarray(taxa), np.asarray(parents), merged, report)


def read_constraints(blocks: Blocks, report: Report) -> Constraints:
    """A record is a term. One with neither constraints nor members is filtered out."""
    found = Constraints()
    for line, tags in _terms(blocks, report):
        try:
            if members := {
                _group(value) for value in tags["union_of"] if "ncbitaxon" in value.lower()
            }:
                found.unions[_group(first(tags, "id") or "")] = members
            elif (first(tags, "id") or "").upper().startswith("GO") and (rules := _rules(tags)):
                term_id = term_id_of(tags)
                for rule in rules:
                    found.terms.setdefault(rule, set()).add(term_id)
            else:
                report.filtered += 1
                continue
        except InputError as error:
            report.skip(line, str(error))
        else:
            report.stored += 1
    if not report.stored:
        raise report.nothing_usable(
            "it has no taxon constraint on a GO term. GO publishes them as "
            "go-computed-taxon-constraints.obo."
        )
    return found


def _pairs(blocks: Blocks, report: Report, pattern: str, expected: str) -> tuple[Taxa, Taxa]:
    """The two numbers that start each line."""
    parts, start = [np.empty((2, 0), np.int32)], 1
    for lines in blocks:
        found = pc.extract_regex(pa.array(lines, pa.string()), pattern)
        for row in pc.indices_nonzero(found.is_null()).to_pylist():
            if lines[row].strip():
                report.skip(start + row, f"not {expected}: {lines[row][:40]!r}")
        parts.append(np.array([own.cast(pa.int32()) for own in found.drop_null().flatten()]))
        start += len(lines)
    left, right = np.concatenate(parts, axis=1, dtype=np.int32)
    return left, right


def _taxonomy(taxa: Taxa, parents: Taxa, merged: dict[int, int], report: Report) -> Taxonomy:
    if not len(taxa):
        raise report.nothing_usable("no taxon could be read.")
    pairs = np.sort(taxa.astype(np.int64) << 32 | parents)
    pairs = pairs[np.diff(pairs, prepend=-1) > 0]
    ids = pairs >> 32
    if len(twice := ids[1:][ids[1:] == ids[:-1]]):
        raise InputError(f"taxon {twice[0]} is defined twice, with different parents.")
    report.stored, report.duplicates = len(ids), len(taxa) - len(ids)
    taxonomy = Taxonomy.of(ids, pairs & 0xFFFFFFFF, merged)
    if merged:
        report.notes.append(
            f"{len(taxonomy.ids) - len(ids):,} of {len(merged):,} merged ids lead to a taxon."
        )
    return taxonomy


def _terms(blocks: Blocks, report: Report) -> Iterator[tuple[int, Tags]]:
    stanzas = read_stanzas(blocks)
    report.release = first(next(stanzas).tags, "data-version")
    return ((line, tags) for line, kind, tags in stanzas if kind == TERM)


def _taxa(values: list[str]) -> list[int]:
    matches = (_GROUP.fullmatch(identifier(value)) for value in values)
    return [int(match[2]) for match in matches if match and not match[1]]


def _rules(tags: Tags) -> list[Rule]:
    edges = (
        [*edge.split(None, 1), "", ""] for edge in tags["relationship"] + tags["property_value"]
    )
    return [
        Rule(_IS_ONLY[name.lower()], _group(group))
        for name, group, *_ in edges
        if name.lower() in _IS_ONLY
    ]


def _group(value: str) -> str:
    if not (match := _GROUP.fullmatch(identifier(value))):
        raise InputError(f"not a taxon such as NCBITaxon:9606: {value[:40]!r}")
    return f"{UNION}{int(match[2]):07d}" if match[1] else f"{TAXON}{int(match[2])}"
