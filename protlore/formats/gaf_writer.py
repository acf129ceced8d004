"""The lines of a GAF 2.2 file."""

import datetime
from collections.abc import Iterable
from functools import lru_cache

from protlore.annotation import PROTLORE, Annotation
from protlore.export import Subject
from protlore.formats.tabbed import plain
from protlore.ontology import Ontology
from protlore.qualifiers import default_qualifier
from protlore.terms import ASPECT_LETTERS, format_term_id

_ROWS_KEPT = 20_000
"""Predictions of one term differ only in their protein."""


def header(ontology: Ontology, today: datetime.date, more: Iterable[str]) -> str:
    """The one place for comments: goatools, for one, stops at a comment among the rows."""
    release = [f"go-version: {ontology.release}"] if ontology.release else []
    texts = "gaf-version: 2.2", f"date-generated: {today}", *release, *more
    return "".join(f"!{plain(text)}\n" for text in texts)


class Rows:
    """Under today's term ids. A protein without a UniProt accession keeps its own id."""

    def __init__(self, ontology: Ontology) -> None:
        self._ontology = ontology
        self._cells = lru_cache(_ROWS_KEPT)(self._own_cells)

    def lines(self, subject: Subject, rows: Iterable[Annotation]) -> str:
        own_id, uniprot = subject.uniprot or subject.id, subject.uniprot and "UniProtKB"
        named = f"{plain(own_id)}\t{plain(subject.symbol or subject.locus or own_id)}"
        described = f"{plain(subject.name)}\t\tprotein\ttaxon:{subject.taxon}"
        return "".join(
            f"{uniprot or database}\t{named}\t{claim}\t{described}{rest}\n"
            for database, claim, rest in map(self._cells, rows)
        )

    def _own_cells(self, row: Annotation) -> tuple[str, str, str]:
        """Column 1, columns 4 to 9, and all that follows the protein's taxon."""
        term = self._ontology.current[row.term_id]
        qualifier = row.qualifier or default_qualifier(term, self._ontology)
        claim = (
            f"NOT|{qualifier}" if row.negated else qualifier,
            format_term_id(term.id),
            row.reference,
            row.evidence,
            row.with_from,
            ASPECT_LETTERS[term.aspect],
        )
        rest = (
            row.interacting_taxon and f"|taxon:{row.interacting_taxon}",
            row.date and f"{row.date:%Y%m%d}",
            row.assigned_by,
            row.extension,
            row.product_form,
        )
        database = plain(row.database or PROTLORE)
        return database, "\t".join(map(plain, claim)), "\t".join(map(plain, rest))
