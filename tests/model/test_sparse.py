import numpy as np
from hypothesis import given
from hypothesis import strategies as st
from scipy.sparse import csr_array

from protlore.model import sparse


@given(st.integers(0, 2**32), *[st.integers(1, 12)] * 3, st.floats(0, 1))
def test_the_kernels_agree_with_dense_arrays(seed, queries, things, terms, density):
    rng = np.random.default_rng(seed)

    def random(*shape):
        return (rng.random(shape) * (rng.random(shape) < density)).astype(np.float32)

    weights, labels, other = (
        random(queries, things),
        random(things, terms) > 0,
        random(queries, terms),
    )
    best = sparse.best_of(csr_array(weights), csr_array(labels))
    np.testing.assert_array_equal(best.toarray(), (weights[:, :, None] * labels).max(axis=1))
    total = sparse.sum_of(csr_array(weights), csr_array(labels))
    np.testing.assert_allclose(total.toarray(), weights @ labels, rtol=1e-5)
    kept = sparse.from_dense(other, np.arange(terms, dtype=np.int32), terms, 0.3)
    np.testing.assert_array_equal(sparse.at_least(kept, 0.5).toarray(), other * (other >= 0.5))
    pattern = sparse.union([best, kept])
    expected = best.toarray()[sparse.rows_of(pattern), pattern.indices]
    np.testing.assert_array_equal(sparse.aligned(best, pattern), expected)
