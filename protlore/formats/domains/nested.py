"""InterProScan's XML, JSON and JSON Lines, read one sequence's record at a time."""

import re
from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple, cast
from xml.etree.ElementTree import Element, ParseError, XMLPullParser

import ijson

from protlore import limits
from protlore.errors import InputError, LimitError
from protlore.formats.domains.location import Location, Subject
from protlore.formats.text import Text
from protlore.report import Report

# A DOCTYPE can define entities that expand to gigabytes.
_PLAIN_PROLOG = re.compile(r"(?:\s++|<\?[^>]*+>|<!--(?>.*?-->))*+<\w", re.DOTALL)


class _Match(NamedTuple):
    names: tuple[str, str, str]
    terms: str
    places: list[tuple[str, str, str]]
    """Start, end and score."""


class _Record(NamedTuple):
    ids: list[str]
    md5: str
    residues: str
    matches: list[_Match]


def read_json(text: Text, report: Report) -> Iterator[Location]:
    def records() -> Iterator[_Record]:
        results = ijson.sendable_list()
        parser = ijson.items_coro(results, "results.item", use_float=True, multiple_values=True)
        try:
            for piece in text.pieces():
                parser.send(piece.encode())
                for result in results:
                    frames = result.get("openReadingFrames")
                    proteins = [result] if frames is None else [f["protein"] for f in frames]
                    yield from map(_json_record, proteins)
                results.clear()
            parser.close()
        except ijson.JSONError as error:
            reason = str(error).splitlines()[0]
            raise InputError(f"the JSON is cut short or damaged ({reason}).") from None
        except (LookupError, TypeError, AttributeError, RecursionError):
            raise InputError("this JSON is not laid out as InterProScan's.") from None

    return _locations(records(), report, "JSON")


def read_xml(text: Text, report: Report) -> Iterator[Location]:
    if not _PLAIN_PROLOG.match(text.head):
        raise InputError("no domains found: this is not InterProScan's XML, which has no DOCTYPE.")

    def records() -> Iterator[_Record]:
        parser: XMLPullParser[Element] = XMLPullParser()
        try:
            for piece in text.pieces():
                parser.feed(piece.lstrip() if piece is text.head else piece)
                for _, element in cast(Iterable[tuple[str, Element]], parser.read_events()):
                    element.tag = element.tag.rpartition("}")[2]
                    if element.tag == "protein":
                        yield _xml_record(element)
                        element.clear()
            parser.close()
        except ParseError as error:
            raise InputError(f"the XML is cut short or damaged ({error}).") from None

    return _locations(records(), report, "XML")


def _locations(records: Iterable[_Record], report: Report, kind: str) -> Iterator[Location]:
    report.unit, number = "record", 0
    for number, (ids, md5, residues, matches) in enumerate(records, 1):
        places = [(match, *place) for match in matches for place in match.places]
        if len(ids) * len(places) > limits.RECORD_LOCATIONS:
            raise LimitError(
                f"record {number} has over {limits.RECORD_LOCATIONS:,} locations for its ids."
            )
        for given_id in ids or [""]:
            try:
                subject = Subject.of(given_id, md5, residues=residues.strip())
            except InputError as error:
                for _ in places:
                    report.skip(number, str(error))
                continue
            if not places:
                yield Location(number, subject, None)
            for match, start, end, score in places:
                try:
                    yield Location.of(
                        number, subject, match.names, (start, end), score, match.terms
                    )
                except InputError as error:
                    report.skip(number, str(error))
    if not number:
        raise InputError(f"no domains found: this is not InterProScan's {kind}, or has no protein.")


def _json_record(protein: dict[str, Any]) -> _Record:
    def match(given: dict[str, Any]) -> _Match:
        signature = given["signature"]
        entry = signature.get("entry") or {}
        library = (signature.get("signatureLibraryRelease") or {}).get("library")
        references = [*(entry.get("goXRefs") or ()), *(given.get("goXRefs") or ())]
        return _Match(
            (_text(library), _text(signature["accession"]), _text(entry.get("accession"))),
            " ".join(_text(reference["id"]) for reference in references),
            [_place(location, given) for location in given["locations"]],
        )

    ids = [_text(reference["id"]) for reference in protein["xref"]]
    md5, residues = _text(protein.get("md5")), _text(protein.get("sequence"))
    return _Record(ids, md5, residues, [match(given) for given in protein["matches"]])


def _xml_record(protein: Element) -> _Record:
    def attribute(parent: Element, path: str, name: str) -> str:
        found = parent.find(path)
        return "" if found is None else found.get(name, "")

    matches = [
        _Match(
            (
                attribute(match, "signature/signature-library-release", "library"),
                attribute(match, "signature", "ac"),
                attribute(match, "signature/entry", "ac"),
            ),
            " ".join(reference.get("id", "") for reference in match.iter("go-xref")),
            [_place(location.attrib, match.attrib) for location in match.iterfind("locations/*")],
        )
        for match in protein.iterfind("matches/*")
    ]
    ids = [reference.get("id", "") for reference in protein.iterfind("xref")]
    return _Record(
        ids, attribute(protein, "sequence", "md5"), protein.findtext("sequence", ""), matches
    )


def _place(location: dict[str, Any], match: dict[str, Any]) -> tuple[str, str, str]:
    """The score is an e-value where the library has one."""
    scores = (_text(own.get(name)) for name in ("evalue", "score") for own in (location, match))
    return _text(location.get("start")), _text(location.get("end")), next(filter(None, scores), "")


def _text(value: object) -> str:
    return "" if value is None else str(value).strip()
