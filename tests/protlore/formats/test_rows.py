import pytest

from protlore.errors import InputError
from protlore.formats.hits import read_hits
from protlore.formats.rows import number, whole_number
from protlore.formats.string_db import read_aliases
from protlore.formats.text import text_blocks
from protlore.report import Report


@pytest.mark.parametrize(
    ("text", "value"),
    [("1,2E-30", 1.2e-30), ("0,125", 0.125), ("1,234.5", 1234.5), ("\u221212.5", -12.5)],
)
def test_a_number_as_a_spreadsheet_writes_it(text, value):
    assert number(text, "it") == value


@pytest.mark.parametrize("text", ["1200", "1,200", "1\u202f200", "1200.0", "1200,0"])
def test_a_whole_number_as_a_spreadsheet_writes_it(text):
    assert whole_number(text, "it") == 1200


@pytest.mark.parametrize("text", ["1.000", "12.5", "-1", "nan", "inf", "", "9" * 11, "1,2,3"])
def test_an_unclear_whole_number_is_refused(text):
    with pytest.raises(InputError, match="the count"):
        whole_number(text, "the count")


def test_a_header_says_where_the_columns_are():
    aliases = text_blocks("Source,Alias,#string_protein_id\nUniProt_AC,p04637,9606.A\n")
    assert read_aliases(aliases, Report(), {"9606.A": 0}) == [["P04637"]]
    fields = (
        "# Fields: subject acc.ver, bit score, query acc.ver, % identity\nP1\t50.5\tq\t80.000\n"
    )
    assert list(read_hits(text_blocks(fields), Report())) == [(2, "q", "P1", 50.5, None, 0.8)]


def test_twelve_columns_in_another_order_are_not_misread():
    report = Report()
    row = "q\tP1\t1e-50\t200.5\t80.1\t100\t20\t0\t1\t100\t1\t100\n"
    assert (list(read_hits(text_blocks(row), report)), report.counts()["skipped"]) == ([], 1)


@pytest.mark.parametrize(
    "text",
    [",qseqid,sseqid,bitscore\n0,q,P1,50.5\n", "qseqid,sseqid,bitscore,,\nq,P1,50.5\n"],
)
def test_an_unnamed_column_shifts_no_other(text):
    assert list(read_hits(text_blocks(text), Report())) == [(2, "q", "P1", 50.5, None, None)]
