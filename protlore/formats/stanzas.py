"""OBO's syntax, read tolerantly: strict parsers reject real releases."""

import re
from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from protlore.formats.text import Blocks, numbered_lines

Tags = defaultdict[str, list[str]]
HEADER, TERM = "header", "[term]"

_QUOTED = re.compile(r'"([^"\\]*(?:\\.[^"\\]*)*)"')
_TRAILER = re.compile(r"(?:\s+\{[^{}]*=[^{}]*\})?(?:\s+!.*)?$")
_ESCAPE = re.compile(r"\\(.)")
_ESCAPES = {"n": "\n", "W": " ", "t": "\t"}


class Stanza(NamedTuple):
    line: int
    kind: str
    tags: Tags


def read_stanzas(blocks: Blocks) -> Iterator[Stanza]:
    """The header comes first, even if it is empty."""
    tags: Tags = defaultdict(list)
    start, kind = 1, HEADER
    for number, line in numbered_lines(blocks):
        line = line.strip()
        if line[:1] == "[":
            yield Stanza(start, kind, tags)
            start, kind, tags = number, line.split()[0].lower(), defaultdict(list)
        elif line:
            tag, _, value = line.partition(":")
            tags[tag.rstrip().lower()].append(value.lstrip())
    yield Stanza(start, kind, tags)


def first(tags: Tags, tag: str) -> str | None:
    return plain(tags[tag][0]) if tags.get(tag) else None


def identifier(value: str) -> str:
    return value.partition("!")[0].partition("{")[0].strip()


def plain(value: str) -> str:
    """An unquoted value, less its {modifiers} and ! comment. Names hold braces of their own."""
    return _unescape(_TRAILER.sub("", value, 1) if "!" in value or "{" in value else value)


def quoted(value: str) -> str:
    match = _QUOTED.match(value)
    return _unescape(match[1]) if match else plain(value)


def _unescape(value: str) -> str:
    return _ESCAPE.sub(lambda m: _ESCAPES.get(m[1], m[1]), value) if "\\" in value else value
