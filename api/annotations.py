"""Annotations, as loaded."""

import datetime

import strawberry

from protlore import annotation
from protlore.annotation import Selection
from protlore.api.context import Info
from protlore.api.terms import Term
from protlore.store import annotations
from protlore.terms import format_term_id


@strawberry.type(description="One row of a GAF or annotation table.")
class Annotation:
    term: Term = strawberry.field(description="Its term in the ontology now loaded.")
    given_term_id: strawberry.ID = strawberry.field(description="The GO id in the file.")
    evidence: str | None = strawberry.field(description="Its evidence code.")
    negated: bool = strawberry.field(description="Whether it is a NOT annotation.")
    qualifier: str | None = strawberry.field(description="Its relation, such as `enables`.")
    references: list[str] = strawberry.field(description="The ids of its one reference.")
    with_from: list[list[str]] = strawberry.field(
        description="Supporting ids: any of the lists, and all within a list."
    )
    database: str | None = strawberry.field(description="The database of the protein's id.")
    interacting_taxon: int | None = strawberry.field(description="The other organism, if any.")
    date: datetime.date | None = strawberry.field(description="When it was last edited.")
    assigned_by: str | None = strawberry.field(description="The group that made it.")
    extension: str | None = strawberry.field(description="Its annotation extension.")
    isoform: str | None = strawberry.field(description="The gene product form that it is about.")
    row: strawberry.Private[annotation.Annotation]
    protein_id: strawberry.Private[int]

    @classmethod
    def of(cls, row: annotation.Annotation, term: Term, protein_id: int) -> "Annotation":
        return cls(
            term=term,
            given_term_id=strawberry.ID(format_term_id(row.term_id)),
            evidence=row.evidence,
            negated=row.negated,
            qualifier=row.qualifier,
            references=_split(row.reference, "|"),
            with_from=[_split(group, ",") for group in _split(row.with_from, "|")],
            database=row.database,
            interacting_taxon=row.interacting_taxon,
            date=row.date,
            assigned_by=row.assigned_by,
            extension=row.extension,
            isoform=row.product_form,
            row=row,
            protein_id=protein_id,
        )

    @strawberry.field(
        description="Whether another row about the same isoform contradicts it: a NOT on a term, "
        "against a positive on that term or below."
    )
    async def conflicting(self, info: Info) -> bool:
        others = await info.context.load(annotations.of_proteins, self.protein_id, Selection())
        return self.row.conflicts(others or (), info.context.release.ontology)


def _split(cell: str | None, separator: str) -> list[str]:
    return cell.split(separator) if cell else []
