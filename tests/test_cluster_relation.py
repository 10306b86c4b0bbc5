import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from numpy.testing import assert_array_equal
from scipy import sparse
from scipy.sparse.csgraph import connected_components
from shapes import METHODS, assert_same_hierarchy, by_first_appearance

import fuzzyext as fx

VALUES = st.sampled_from([-0.7, -0.2, 0, 0, 0.1, 0.5, 0.8, 1])
RELATIONS = st.integers(1, 9).flatmap(
    lambda n: arrays(np.float64, (n, n), elements=VALUES, fill=st.nothing())
)


def test_tamura(backend):
    """Tamura, Higuchi and Tanaka (1971)."""
    R = [
        [1, 0.8, 0, 0.1, 0.2],
        [0.8, 1, 0.4, 0, 0.9],
        [0, 0.4, 1, 0, 0],
        [0.1, 0, 0, 1, 0.5],
        [0.2, 0.9, 0, 0.5, 1],
    ]
    h = fx.cluster_relation(R)
    assert h.levels.tolist() == [0.4, 0.5, 0.8, 0.9, 1]
    assert h.cut(0.8).tolist() == [0, 0, 1, 2, 0]


@given(RELATIONS, st.sampled_from(METHODS[:3]))
def test_dense_and_sparse_are_the_strong_components(backend, R, method):
    np.fill_diagonal(R, 1)
    S = {"reciprocal": np.minimum(R, R.T), "unilateral": np.maximum(R, R.T)}.get(method, R)
    h = fx.cluster_relation(R, method=method)
    for alpha in np.unique(S):
        _, components = connected_components(alpha <= S, connection="strong")
        assert_array_equal(h.cut(alpha), by_first_appearance(components))
    assert set(h.levels) <= set(S.flat)
    assert_same_hierarchy(fx.cluster_relation(sparse.coo_array(R), method=method), h)
    without_diagonal = sparse.csc_matrix(R - np.eye(len(R)))
    assert_same_hierarchy(fx.cluster_relation(without_diagonal, method=method), h)


@pytest.mark.parametrize("kind", ["random", "tied", "acyclic", "negative"])
def test_same_bits_as_the_fallback(using, rng, kind):
    R = rng.random((220, 220))
    R = {"tied": R.round(1), "acyclic": np.triu(R), "negative": R - 0.99}.get(kind, R)
    np.fill_diagonal(R, 1)
    with using("python"):
        expected = fx.cluster_relation(R, decimals=None)
    assert_same_hierarchy(fx.cluster_relation(R, decimals=None), expected)
    assert_same_hierarchy(fx.cluster_relation(sparse.csr_array(R), decimals=None), expected)


def test_large_sparse_relation(rng):
    n = 100_000
    R = sparse.random_array((n, n), density=3 / n, rng=rng, format="csr")
    R -= sparse.diags_array(R.diagonal())
    h = fx.cluster_relation(R, decimals=None)
    assert h.levels[0] == 0
    for alpha in h.levels[[1, len(h.levels) // 2, -5]]:
        _, components = connected_components(alpha <= R, connection="strong")
        assert_array_equal(h.cut(alpha), by_first_appearance(components))


def test_one_long_cycle_needs_no_recursion():
    n = 200_000
    R = sparse.coo_array((np.linspace(0.25, 0.75, n), (np.arange(n), (np.arange(n) + 1) % n)))
    assert fx.cluster_relation(R).levels.tolist() == [0.25, 1]


def test_repeated_sparse_entries_add_up_and_stay_untouched(backend):
    R = sparse.csr_array(([0.25, 0.25, 0.75], [1, 1, 0], [0, 2, 3]), shape=(2, 2))
    assert fx.cluster_relation(R).levels.tolist() == [0.5, 1]
    assert R.data.tolist() == [0.25, 0.25, 0.75]


@pytest.mark.parametrize("form", [np.array, sparse.csr_array])
@pytest.mark.parametrize(
    ("R", "message"),
    [
        ([[1, 1.5], [0, 1]], "row 0, column 1.*at most 1"),
        ([[1, 0], [np.nan, 1]], "row 1, column 0.*finite"),
        ([[1, 0], [0, 0.5]], "row 1, column 1.*reflexive"),
        ([[0, 3.0], [3, 0]], "precomputed"),
        ([[1, 0, 0], [0, 1, 0]], "square"),
    ],
)
def test_refusals(form, R, message):
    with pytest.raises(ValueError, match=message):
        fx.cluster_relation(form(np.array(R)))


def test_global_is_for_distances():
    with pytest.raises(ValueError, match="global"):
        fx.cluster_relation(np.eye(2), method="global")
