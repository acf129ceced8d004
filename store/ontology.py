"""The loaded GO release."""

from itertools import starmap
from typing import Any

from sqlalchemy import Connection, delete, select

from protlore.errors import NoOntologyError
from protlore.ontology import Ontology
from protlore.store import bulk
from protlore.store.database import driver
from protlore.store.tables import sources, terms
from protlore.terms import Aspect, Relation, Term

_TYPES = {
    "id": "int4",
    "name": "text",
    "aspect": "text",
    "definition": "text",
    "obsolete": "bool",
    "alt_ids": "int4[]",
    "replaced_by": "int4[]",
    "consider": "int4[]",
    "synonyms": "text[]",
    "subsets": "text[]",
    "parent_relations": "text[]",
    "parent_ids": "int4[]",
}


def replace(connection: Connection, ontology: Ontology) -> None:
    # Not TRUNCATE, which would block readers and hide the old rows from their snapshots.
    connection.execute(delete(terms))
    rows = (
        (
            t.id,
            t.name,
            t.aspect.value,
            t.definition,
            t.obsolete,
            t.alt_ids,
            t.replaced_by,
            t.consider,
            t.synonyms,
            t.subsets,
            [relation.value for relation, _ in t.parents],
            [parent for _, parent in t.parents],
        )
        for t in ontology.terms.values()
    )
    bulk.copy_rows(connection, terms.name, _TYPES, rows)


def read(connection: Connection) -> Ontology:
    """The whole graph; it is empty if no ontology is loaded."""
    aspects = {aspect.value: aspect for aspect in Aspect}
    relations = {relation.value: relation for relation in Relation}
    release = connection.scalar(
        select(sources.c.release).where(sources.c.kind == "ontology").order_by(sources.c.id)
    )
    rows = driver(connection).execute(f"SELECT {', '.join(_TYPES)} FROM terms", binary=True)

    def term(*row: Any) -> Term:
        *fields, names, ids = row
        fields[2] = aspects[fields[2]]
        fields.append([(relations[name], parent) for name, parent in zip(names, ids, strict=True)])
        return Term(*fields)

    return Ontology(starmap(term, rows.fetchall()), release)


def require(connection: Connection) -> Ontology:
    """The whole graph, for work that cannot do without one."""
    ontology = read(connection)
    if not ontology.terms:
        raise NoOntologyError
    return ontology
