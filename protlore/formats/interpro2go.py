"""InterPro's mapping of its entries to GO terms."""

import re
from collections import defaultdict

from protlore.features import ENTRY
from protlore.formats.text import Blocks, numbered_lines
from protlore.report import Report
from protlore.terms import TERM_ID


def read_interpro2go(blocks: Blocks, report: Report) -> dict[str, set[int]]:
    mapping = defaultdict[str, set[int]](set)
    for line, text in numbered_lines(blocks):
        entry, terms = ENTRY.search(text.upper()), TERM_ID.findall(text)
        if text.lstrip(' "')[:1] in "!#" or not re.search(r"\w", text):
            continue
        if not (entry and terms):
            report.skip(line, f"not an entry with a GO id: {text[:40]!r}")
        elif int(terms[-1]) in mapping[entry[0]]:
            report.duplicates += 1
        else:
            mapping[entry[0]].add(int(terms[-1]))
            report.stored += 1
    if not mapping:
        raise report.nothing_usable("this is not interpro2go: no line maps an entry to a GO id.")
    return dict(mapping)
