"""The loaded GO release: as the `terms` table for SQL, and packed for a process to read whole."""

import dataclasses
import zlib
from itertools import chain
from operator import attrgetter

import orjson
from sqlalchemy import Connection, delete

from protlore.errors import NoOntologyError
from protlore.ontology import Ontology
from protlore.store import bulk, sources
from protlore.store.database import driver
from protlore.store.tables import terms
from protlore.terms import Aspect, Relation, Term

_FIELDS = [field.name for field in dataclasses.fields(Term)]
_MOSTLY_EMPTY = "alt_ids", "replaced_by", "consider", "subsets", "synonyms"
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


def replace(connection: Connection, source_id: int, ontology: Ontology) -> None:
    sources.attach(connection, source_id, _pack(ontology))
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


def read(connection: Connection, *, prose: bool = True) -> Ontology:
    """The whole graph; it is empty if no ontology is loaded.

    Without `prose`, which is most of its size, no term has a definition or synonyms.
    """
    # One statement, so that even outside a snapshot it sees one release whole.
    query = """
        SELECT data FROM attachments
        WHERE source_id = (SELECT min(id) FROM sources WHERE kind = 'ontology') ORDER BY chunk
    """
    packed = b"".join(data for (data,) in driver(connection).execute(query, binary=True))
    return _unpack(packed, prose) if packed else Ontology([])


def require(connection: Connection) -> Ontology:
    """The graph without its prose, for work that cannot do without one."""
    ontology = read(connection, prose=False)
    if not ontology.terms:
        raise NoOntologyError
    return ontology


def _pack(ontology: Ontology) -> bytes:
    """A line of JSON with a list for each field of `Term`, then the prose likewise, deflated.

    Parents are positions in a list of all links, and an empty list is null.
    """
    columns = {name: list(map(attrgetter(name), ontology.terms.values())) for name in _FIELDS}
    links = {link: n for n, link in enumerate(set(chain.from_iterable(columns["parents"])))}
    columns["parents"] = [[links[link] for link in own] for own in columns["parents"]]
    for name in _MOSTLY_EMPTY:
        columns[name] = [own or None for own in columns[name]]
    prose = orjson.dumps({name: columns.pop(name) for name in ("definition", "synonyms")})
    if ontology.former_ancestors:
        columns["former_ancestors"] = list(ontology.former_ancestors.items())
    return orjson.dumps([ontology.release, list(links), columns]) + b"\n" + zlib.compress(prose, 1)


def _unpack(packed: bytes, with_prose: bool) -> Ontology:
    graph, _, prose = packed.partition(b"\n")
    release, links, columns = orjson.loads(graph)
    if with_prose:
        columns |= orjson.loads(zlib.decompress(prose))
    else:
        columns["definition"] = columns["synonyms"] = [None] * len(columns["id"])
    empty: list[object] = []  # Shared, since no term is ever changed.
    for name in _MOSTLY_EMPTY:
        columns[name] = [own or empty for own in columns[name]]
    aspects = {aspect.value: aspect for aspect in Aspect}
    columns["aspect"] = map(aspects.__getitem__, columns["aspect"])
    relations = {relation.value: relation for relation in Relation}
    link = [(relations[name], parent) for name, parent in links].__getitem__
    for own in columns["parents"]:
        own[:] = map(link, own)
    former = dict(columns.get("former_ancestors", ()))
    return Ontology(map(Term, *(columns[name] for name in _FIELDS)), release, former)
