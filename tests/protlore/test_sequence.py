import pytest
from hypothesis import given
from hypothesis import strategies as st

from protlore.errors import InputError
from protlore.model.alphabet import AMINO_ACIDS
from protlore.sequence import parse_digest, parse_sequence


@given(
    st.text(AMINO_ACIDS + "UOBZJX", max_size=80), st.randoms(), st.sampled_from(["", "*", ".\n"])
)
def test_case_white_space_and_a_final_stop_change_nothing(residues, rng, ending):
    typed = "".join(
        rng.choice([r, r.lower()]) + rng.choice(["", "", " ", "\r\n", "\u00a0"])
        for r in "M" + residues
    )
    sequence, warning = parse_sequence(typed + ending)
    assert (sequence.residues, warning) == ("M" + residues, None)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("MK7L", "'7' at position 3"),
        ("MKßL", "'ß' at position 3"),
        (" *", "no sequence"),
        ("acgt" * 10, "nucleotides"),
        ("MK" * 50_001, "100,000 residues"),
    ],
    ids=range(5),
)
def test_bad_residues_are_named(text, cause):
    with pytest.raises(InputError, match=cause):
        parse_sequence(text)


@pytest.mark.parametrize("residues", ["GATTACA", "GA" * 40, "M" + "TNGA" * 20])
def test_proteins_made_of_base_letters_are_kept(residues):
    assert parse_sequence(residues)[0].residues == residues


def test_gaps_are_removed_with_a_warning():
    sequence, warning = parse_sequence("MK--L*-")
    assert (sequence.residues, warning) == ("MKL", "alignment gaps removed")


def test_a_digest_has_one_of_two_lengths():
    assert parse_digest(" " + "Ab" * 16) == b"\xab" * 16
    with pytest.raises(InputError):
        parse_digest("ab" * 20)
