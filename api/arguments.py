"""The enums and inputs that several types take."""

from enum import Enum

import strawberry

from protlore.annotation import Selection
from protlore.evidence import parse_evidence
from protlore.methods import Method
from protlore.store.jobs import JobState
from protlore.terms import Aspect, Relation, Term

strawberry.enum(Aspect, description="One of GO's three sub-ontologies.")
strawberry.enum(Relation, description="The kind of an edge from a term to its parent.")
strawberry.enum(Method, description="A predictor. `Model.methods` lists those that a model has.")
strawberry.enum(JobState, description="A job is FAILED only if none of its records succeeded.")


@strawberry.enum(description="Which terms to list.")
class View(Enum):
    MOST_SPECIFIC = strawberry.enum_value(
        "most_specific",
        description="Only terms that no other listed term implies. A predicted term also stays if "
        "its score is more than 0.1 above that of each listed descendant.",
    )
    ALL = strawberry.enum_value(
        "all", description="The terms together with their is_a and part_of ancestors in the aspect."
    )


@strawberry.input(description="An annotation must meet every condition that is given.")
class AnnotationFilter:
    aspect: Aspect | None = strawberry.field(default=None, description="The term's aspect.")
    evidence: list[str] | None = strawberry.field(default=None, description="Any of these codes.")
    experimental: bool | None = strawberry.field(
        default=None,
        description="Whether the code is EXP, IDA, IPI, IMP, IGI, IEP, HTP, HDA, HMP, HGI or HEP.",
    )
    taxon: int | None = strawberry.field(default=None, description="The protein's own NCBI taxon.")

    def selection(self) -> Selection:
        """The conditions that the store applies."""
        codes = None if self.evidence is None else frozenset(map(parse_evidence, self.evidence))
        return Selection(codes, self.experimental, self.taxon)

    def admits(self, term: Term) -> bool:
        """The condition that the ontology decides."""
        return self.aspect in (None, term.aspect)


NO_FILTER = AnnotationFilter()
