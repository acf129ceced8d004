"""InterProScan 5 and 6 in each of their formats, and InterPro's protein2ipr."""

import re
from collections.abc import Iterator

from protlore.formats.domains import gff, nested, tabular
from protlore.formats.domains.location import Location
from protlore.formats.rows import Wanted
from protlore.formats.text import Text
from protlore.report import Report

_GFF_ROW = re.compile(r"^##\s*gff-version|\t\.\t[^\t\n]*\b(Name|Alias)=", re.IGNORECASE | re.M)


def read_domains(text: Text, report: Report, wanted: Wanted | None = None) -> Iterator[Location]:
    """The format is told by content. Bad records go to the report, which counts nothing else."""
    start = text.head.lstrip()[:1]
    if start == "<":
        return nested.read_xml(text, report)
    if start == "{":
        return nested.read_json(text, report)
    if _GFF_ROW.search(text.head, endpos=10_000):
        return gff.read_gff(text, report)
    return tabular.read_table(text, report, wanted)
