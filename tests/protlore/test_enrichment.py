import math
from fractions import Fraction

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

from protlore.enrichment import log10_p, ranked


def ours(count, size, total, population):
    return log10_p(*(np.array([n]) for n in (count, size, total)), population)[0]


@st.composite
def tables(draw):
    population = draw(st.integers(1, 20) | st.integers(1, 20_000))
    size, total = draw(st.integers(0, population)), draw(st.integers(0, population))
    count = draw(st.integers(max(0, size + total - population), min(size, total)))
    return count, size, total, population


@given(tables())
def test_it_is_scipy_s_one_sided_exact_test(table):
    count, size, total, population = table
    cells = [[count, size - count], [total - count, population - size - total + count]]
    expected = stats.fisher_exact(cells, alternative="greater").pvalue
    assert 10 ** ours(*table) == pytest.approx(expected, rel=1e-8, abs=1e-300)


@pytest.mark.parametrize("table", [(400, 400, 400, 60_000), (900, 1000, 1500, 5_000_000)])
def test_it_stays_exact_where_p_underflows(table):
    count, size, total, population = table
    ways = sum(
        math.comb(total, k) * math.comb(population - total, size - k)
        for k in range(count, size + 1)
    )
    exact = Fraction(ways, math.comb(population, size))
    expected = math.log10(exact.numerator) - math.log10(exact.denominator)
    assert expected < -1000
    assert ours(*table) == pytest.approx(expected, abs=1e-7)
    by_scipy = stats.hypergeom.logsf(count - 1, population, total, size) / math.log(10)
    assert ours(*table) == pytest.approx(by_scipy, abs=1e-6)


@given(st.lists(st.tuples(st.integers(0, 2), st.integers(0, 2), st.sampled_from([-900.0, -2, -1]))))
def test_ranks_count_the_distinct_lower_values_of_a_list(rows):
    groups, aspects, values = np.array(rows).reshape(-1, 3).T
    order, ranks = ranked(groups, aspects.astype(int), np.arange(len(rows)), values)
    expected = [len({r for r in rows if r[:2] == own[:2] and r <= own}) for own in sorted(rows)]
    assert ([rows[n] for n in order], ranks.tolist()) == (sorted(rows), expected)
