"""Searches of the loaded terms and proteins."""

from sqlalchemy import Connection

from protlore.identifiers import reference_id
from protlore.store import postings, rosters, taxa
from protlore.store.release import Release
from protlore.term_search import TermSearch


def terms(connection: Connection, release: Release) -> TermSearch:
    """For `Release.cached`."""
    return TermSearch(release.ontology)


def proteins(
    connection: Connection,
    release: Release,
    text: str,
    proteome_id: int | None,
    taxon: int | None,
    page: slice,
) -> tuple[int, list[int]]:
    """The number that match, and the row ids of one page."""
    roster = release.cached(connection, rosters.read, proteome_id)
    within = None if taxon is None else release.cached(connection, taxa.proteins_under, taxon)
    words = release.cached(connection, postings.read, "words")
    return roster.search(reference_id(text.strip()), words, within, page)
