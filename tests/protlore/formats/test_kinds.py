import pytest

from protlore.formats.kinds import Format, recognise
from tests.world import CASES

KINDS = {
    "gaf-versions/*.gaf": Format.GAF,
    "gpad-gpi/*.gpad": Format.GPAD,
    "gpad-gpi/*.gpi": Format.GPI,
    "uniprot-flat/*.dat": Format.UNIPROT,
    "obo-*/*.obo": Format.OBO,
    "download-damage/error_page.obo": Format.WEB_PAGE,
    "fasta-ids/*.faa": Format.FASTA,
    "interproscan/*.tsv": Format.DOMAINS,
    "protein2ipr/*.dat": Format.DOMAINS,
    "protein2ipr/interpro2go": Format.INTERPRO2GO,
    "string/links*": Format.STRING,
    "cafa/*.tsv": None,
    "blast-tabular/*.tsv": None,
}


@pytest.mark.parametrize(("pattern", "kind"), KINDS.items())
def test_each_case_is_named_as_what_it_is(pattern, kind):
    assert {recognise(path.read_text("utf-8-sig")) for path in CASES.glob(pattern)} == {kind}


def test_reads_are_named_as_nucleotides():
    assert recognise("@read1\nACGTTGCA\n+\nIIIIIIII\n") is Format.NUCLEOTIDES
