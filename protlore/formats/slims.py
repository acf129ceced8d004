"""A slim: an OBO file read only for its ids, or a plain list of GO ids."""

from collections.abc import Iterator

from protlore.errors import InputError
from protlore.formats.kinds import Format, recognise
from protlore.formats.obo import SLIM_TITLE, term_id_of
from protlore.formats.stanzas import TERM, first, plain, read_stanzas
from protlore.formats.text import Text, numbered_lines
from protlore.ontology import Ontology
from protlore.report import Report
from protlore.terms import TERM_ID, format_term_id


def read_slim(text: Text, ontology: Ontology, report: Report) -> set[int]:
    """Its ids as given, of those that stand for a live term."""
    members: set[int] = set()
    read = _from_obo if recognise(text.head) is Format.OBO else _from_list
    for line, term_id in read(text, report):
        if term_id in members:
            report.duplicates += 1
        elif ontology.successor(term_id):
            members.add(term_id)
        elif ontology.get(term_id):
            report.skip(
                line, f"obsolete term without a single replacement: {format_term_id(term_id)}"
            )
        else:
            report.skip(line, f"GO id not in the loaded ontology: {format_term_id(term_id)}")
    if not members:
        raise report.nothing_usable("it names no live GO term. A slim is OBO, or a list of GO ids.")
    report.stored = len(members)
    return members


def _from_obo(text: Text, report: Report) -> Iterator[tuple[int, int]]:
    """If terms are tagged with the slim's own name, the others are only there as their parents."""
    header, *stanzas = read_stanzas(text)
    report.release = first(header.tags, "data-version")
    name = (first(header.tags, "ontology") or "").removeprefix(SLIM_TITLE)
    terms = [stanza for stanza in stanzas if stanza.kind == TERM]
    members = [term for term in terms if name in map(plain, term.tags["subset"])] or terms
    report.filtered = len(terms) - len(members)
    for line, _, tags in members:
        try:
            yield line, term_id_of(tags)
        except InputError as error:
            report.skip(line, str(error))


def _from_list(text: Text, report: Report) -> Iterator[tuple[int, int]]:
    """Anything may stand beside the ids, such as their names."""
    for number, line in numbered_lines(text):
        if line.lstrip(' \t",;')[:1] in ("", "#", "!"):
            continue
        found = TERM_ID.findall(line)
        if not found:
            report.skip(number, f"no GO id such as GO:0005634: {line[:40]!r}")
        yield from ((number, int(digits)) for digits in found)
