import pytest
from hypothesis import given
from hypothesis import strategies as st

from protlore.errors import InputError
from protlore.formats import text
from protlore.formats.fasta import read_entries, read_fasta
from protlore.formats.text import open_blocks, text_blocks
from protlore.report import Report
from tests.world import CASES, UBIQUITIN


def read(path):
    report = Report()
    with open_blocks(CASES / path) as blocks:
        return {e.id: e.sequence for e in read_entries(read_fasta(blocks), report)}, report


def test_untidy_residues():
    found, report = read("fasta-residues/untidy.faa")
    assert report.counts() == {"read": 9, "stored": 8, "duplicate": 0, "skipped": 1}
    same = ["spaced_header", "lower", "stop_star", "stop_dot", "blanks"]
    assert {found[name].md5.hex() for name in same} == {"4bbff14e49fc0da0d3902dab2290abdd"}
    assert found["rare"].residues == UBIQUITIN + "UOBZJX"
    assert found["inner_stop"].residues == UBIQUITIN[:30] + "X" + UBIQUITIN[30:]
    assert len(found["long"].residues) == 3040
    assert report.skipped.examples() == [(18, "no sequence: no_sequence")]
    assert report.warnings.examples() == [(16, "stop inside the sequence, read as X: inner_stop")]


@pytest.mark.parametrize(
    ("path", "cause"),
    [
        ("fasta-residues/empty.faa", "no sequences"),
        ("fasta-residues/dna.fna", "nucleotide"),
        ("fasta-ids/duplicate_ids.faa", "'g1.t1' .* lines 1 and 3"),
        ("gaf-versions/v22.gaf", "not FASTA"),
    ],
)
def test_wrong_files_are_refused(path, cause):
    with pytest.raises(InputError, match=cause):
        read(path)


@pytest.mark.parametrize("encoding", ["utf-16", "utf-16-le", "latin-1"])
def test_other_encodings_are_named(tmp_path, encoding):
    path = tmp_path / "proteins.faa"
    path.write_text(f">a caf\u00e9\n{UBIQUITIN}\n", encoding)
    with pytest.raises(InputError, match="Save it as UTF-8"):
        read(path)


def test_an_endless_line_is_refused():
    with pytest.raises(InputError, match="line is longer"):
        list(text_blocks("A" * 10_000_001))


def test_a_bare_sequence_is_a_record_but_a_list_of_them_is_ambiguous():
    (record,) = read_fasta(text_blocks(f"{UBIQUITIN[:60]}\n{UBIQUITIN[60:]}\n"), bare=True)
    assert record.sequence.residues == UBIQUITIN
    with pytest.raises(InputError, match="not FASTA"):
        list(read_fasta(text_blocks(f"MKLV\n{UBIQUITIN}\n"), bare=True))


@given(
    st.lists(st.text("ab >", max_size=5)), st.sampled_from(["\n", "\r\n", "\r"]), st.integers(1, 9)
)
def test_lines_do_not_depend_on_block_size_or_line_ends(lines, ending, size):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(text, "_BLOCK_CHARACTERS", size)
        blocks = text_blocks("".join(line + ending for line in lines))
        assert [line for block in blocks for line in block] == lines


@given(st.text(">MKL*-;1 \né", max_size=60))
def test_every_header_gives_a_sequence_or_an_error(noise):
    content = ">first\n" + noise
    records = list(read_fasta(text_blocks(content)))
    assert len(records) == sum(line.strip().startswith(">") for line in content.split("\n"))
    assert all((record.sequence is None) != (record.error is None) for record in records)
