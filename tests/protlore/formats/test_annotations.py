import csv
import io

import pytest
from hypothesis import given
from hypothesis import strategies as st

from protlore.errors import InputError
from protlore.formats import text
from protlore.formats.annotations import read_annotations
from protlore.formats.cells import Cells
from protlore.formats.text import text_blocks
from protlore.identifiers import reference_id
from protlore.report import Report
from tests.world import CASES

CLEAN = [("P04637", 5634, "IDA"), ("P31749", 16301, "IEA")]
GAF = (CASES / "gaf-objects/annotations.gaf").read_text()


def read(content, ontology, columns=("protein", "term_id", "evidence")):
    report = Report()
    tables = read_annotations(text_blocks(content), ontology, report, reference_id)
    rows = [row for table in tables for row in table.to_pylist()]
    return [tuple(row[c] for c in columns or row.keys() - {"line"}) for row in rows], report


@pytest.mark.parametrize(
    "content",
    [
        "P04637\tGO:0005634\tIDA\nP31749\tGO:0016301\tIEA",
        "\ufeffaccession,go_id,evidence\r\nP04637,GO:0005634,IDA\r\nP31749,GO:0016301,IEA\r\n",
        "My table;;\n;;\nProtein;Term;Code\np04637; go:0005634 ;ida\n;;\nP31749;GO_0016301;iea\n",
        "P04637   GO:0005634  IDA\n\n# note\nsp|P31749|AKT1_HUMAN GO:0016301 IEA\n",
        '"protein"\t"go"\t"evidence"\n"P04637"\t"GO:0005634"\t"IDA"\n"P31749"\t"GO:0016301"\t"IEA"\n',
        "IDA\tGO:0005634\tUniProtKB:P04637\t\t\nIEA\tGO:0016301\tP31749\t\t\n",
        'Gene,Note,GO ID,Evidence Code,Accession\nTP53,"a, b",GO:0005634,IDA,P04637\n'
        "AKT1,,GO:0016301,IEA,P31749\n",
        "Annotated with GO:0005634\nP04637\tGO:0005634\tIDA\nP31749\tGO:0016301\tIEA\n",
        "# table of protein annotations\nP04637 GO:0005634 IDA\nP31749 GO:0016301 IEA\n",
    ],
    ids=["plain", "excel", "untidy", "spaces", "R", "reordered", "wide", "title", "comment"],
)
def test_tables_as_people_save_them(mini_go, content):
    rows, report = read(content, mini_go)
    assert rows == CLEAN
    assert not report.skipped.counts


@pytest.mark.parametrize("separator", ["\t", ",", ";"])
def test_a_gaf_saved_by_a_spreadsheet_reads_the_same(mini_go, separator):
    saved = io.StringIO()
    rows = [line.replace("20240101", "2024-01-01").split("\t") for line in GAF.splitlines()]
    writer = csv.writer(saved, delimiter=separator, quoting=csv.QUOTE_ALL)
    writer.writerows(row + [""] * (19 - len(row)) for row in rows)
    assert read(saved.getvalue(), mini_go, None)[0] == read(GAF, mini_go, None)[0]


def test_a_not_in_a_table_is_never_a_positive(mini_go):
    content = "protein\tGO Qualifier\tterm\nA\tNOT\tGO:0005634\nB\tnot enables\tGO:0016301\n"
    rows, report = read(content + "C\tnever\tGO:0005634\n", mini_go, ["protein", "negated"])
    assert rows == [("A", True), ("B", True)]
    assert report.skipped.examples() == [(4, "unknown qualifier: 'never'")]
    with pytest.raises(InputError, match="Add a header"):
        read("A\tNOT\tGO:0005634\tIDA\n", mini_go)


@pytest.mark.parametrize(
    ("row", "cause"),
    [
        ("P1\tGO:0005634\t0.93", "not a GO evidence code"),
        ("P1\tGO:5634\tIDA", "not a GO id"),
        ("\tGO:0005634\tIDA", "no protein id"),
        ("P1\tGO:0005634\tIDA\tNOT", "wrong number of columns"),
        ("P1\tGO:0005634, GO:0016301\tIDA", "not a GO id"),
    ],
)
def test_a_bad_table_row_is_skipped_with_its_cause(mini_go, row, cause):
    rows, report = read(f"protein\tterm\tevidence\nP04637\tGO:0005634\tIDA\n{row}\n", mini_go)
    ((line, message),) = report.skipped.examples()
    assert (rows, line) == (CLEAN[:1], 3)
    assert message.startswith(cause)


def test_a_bad_first_row_is_a_record_and_no_title(mini_go):
    header, first, *rest = GAF.splitlines(keepends=True)[2:]
    _, report = read("".join([header, first.replace("GO:0005634", ""), *rest]), mini_go)
    assert report.skipped.examples()[0][0] == 2


@pytest.mark.parametrize(
    ("spelling", "date"),
    [("2024/1/2", "2024-01-02"), ("20240102.0", "2024-01-02"), ("01/02/2024", "None")],
)
def test_a_date_is_read_if_it_is_unambiguous_and_never_costs_the_row(mini_go, spelling, date):
    row = GAF.splitlines()[3].replace("20240101", spelling)
    ((found,),), report = read(row, mini_go, ["date"])
    assert (str(found), bool(report.warnings.counts)) == (date, found is None)


def test_an_id_that_starts_like_a_go_id_is_a_protein(mini_go):
    assert read("Go_17\tGO:0005634\tIDA\n", mini_go)[0] == [("Go_17", 5634, "IDA")]


def test_bare_numbers_get_their_database(mini_go):
    row = GAF.splitlines()[3].replace("UniProtKB\tP04637", "RGD\t3889")
    assert read(row, mini_go, ["protein"])[0] == [("RGD:3889",)]


@given(st.lists(st.text('\t"GO:0563,N é\\', max_size=30), max_size=8), st.integers(500, 900))
def test_every_row_is_accounted_for_at_its_line_in_any_block(mini_go, noise, size):
    lines = GAF.splitlines() + [f"x{line}" for line in noise]
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(text, "_BLOCK_CHARACTERS", size)
        rows, report = read("\n".join(lines), mini_go, ["line"])
    skipped = [line for line, _ in report.skipped.examples()]
    assert sorted([line for (line,) in rows] + skipped) == list(range(4, len(lines) + 1))


CELL = st.sampled_from(["", "a", " b ", '"c"', '"', "!", "\N{NO-BREAK SPACE}\xe9", "\\", "\ufeffd"])


@given(st.lists(st.lists(CELL, min_size=3, max_size=3).map("\t".join), max_size=4))
def test_rows_of_one_width_split_as_ragged_ones_do(lines):
    lines = ["a\tb\t", *lines]
    grid, ragged = Cells(lines, 1, "\t"), Cells([*lines, "# a comment"], 1, "\t")
    assert grid.lines.tolist() == ragged.lines.tolist()
    assert grid.filled_widths().tolist() == ragged.filled_widths().tolist()
    assert all(grid.column(index) == ragged.column(index) for index in range(4))
