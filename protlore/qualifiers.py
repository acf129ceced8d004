"""The relations between a protein and a term, as GAF 2.2 names them."""

import re

from protlore.errors import InputError
from protlore.ontology import Ontology
from protlore.terms import ROOTS, Aspect, Term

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


def default_qualifier(term: Term, ontology: Ontology) -> str:
    """The relation that GO's rule 59 gives a row without one."""
    if term.aspect is Aspect.MOLECULAR_FUNCTION:
        return "enables"
    if term.aspect is Aspect.BIOLOGICAL_PROCESS:
        return "involved_in" if term.id in ROOTS else "acts_upstream_of_or_within"
    if term.id in ROOTS:
        return "is_active_in"
    return "part_of" if _PROTEIN_COMPLEX in ontology.closure(term.id) else "located_in"


def parse_qualifier(text: str) -> tuple[bool, str | None]:
    """Whether it has NOT, and the rest."""
    words = re.sub(r"^not[ _]", "not|", text.lower()).split("|")
    parts = ["_".join(word.split()) for word in words]
    relations = [part for part in parts if part not in ("not", "")]
    if not _QUALIFIERS.issuperset(relations):
        raise InputError(f"unknown qualifier: {text[:60]!r}")
    return "not" in parts, "|".join(relations) or None
