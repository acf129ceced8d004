import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from protlore.kept import Kept


@given(st.lists(st.integers(1, 12)))
def test_it_keeps_the_last_used_that_fit(sizes):
    kept, expected = Kept(3, 10), []
    for size in sizes:
        assert len(kept.get(size, lambda size=size: np.zeros(size, np.uint8))) == size
        expected = [*(other for other in expected if other != size), size][-3:]
        while len(expected) > 1 and sum(expected) > 10:
            del expected[0]
    assert {size for size in sizes if kept.find(size)} == set(expected)


def test_a_failure_is_not_kept():
    kept = Kept(3, 1000)
    with pytest.raises(ZeroDivisionError):
        kept.get("key", lambda: 1 / 0)
    assert kept.get("key", lambda: 2) == kept.get("key", lambda: 3) == 2
