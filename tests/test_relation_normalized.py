import numpy as np
import pytest
from numpy.testing import assert_array_equal
from scipy.spatial.distance import pdist, squareform

import fuzzyext as fx


def formula(D):
    return 1 - D / D.max(axis=1, keepdims=True)


@pytest.mark.parametrize("n", [2, 8, 21, 1203])
def test_same_bits_as_the_formula(simd, rng, n):
    D = rng.random((n, n))
    np.fill_diagonal(D, 0)
    assert_array_equal(fx.normalized_similarity(D, n_jobs=3), formula(D))


def test_row_of_zeros_becomes_ones(backend):
    assert_array_equal(fx.normalized_similarity([[0, 0], [2, 0]]), [[1, 1], [0, 1]])
    assert_array_equal(fx.normalized_similarity([[0]]), [[1]])


@pytest.mark.parametrize("dtype", [np.float32, np.float64])
def test_in_place_and_condensed(backend, rng, dtype):
    d = pdist(rng.normal(size=(11, 2))).astype(dtype)
    D = squareform(d)
    expected = formula(D.astype(float))
    assert_array_equal(fx.normalized_similarity(d), expected)
    assert_array_equal(fx.normalized_similarity(d, out=np.empty_like(D)), expected.astype(dtype))
    assert fx.normalized_similarity(D, out=D) is D
    assert_array_equal(D, expected.astype(dtype))


def test_rounding_noise_is_accepted(backend):
    D = np.array([[1e-16, -2e-16, 1], [0, 0, 1], [1, 1, 0]])
    assert_array_equal(fx.normalized_similarity(D, out=D), [[1, 1, 0], [1, 1, 0], [0, 0, 1]])


@pytest.mark.parametrize(
    ("D", "message"),
    [
        ([[0, 1], [-1, 0]], "row 1, column 0.*negative"),
        ([[0, np.inf], [1, 0]], "row 0, column 1.*finite"),
        ([[1, 0.5], [0.5, 1]], "cluster_relation"),
    ],
)
def test_bad_input_is_refused_untouched(D, message):
    given = np.array(D, float)
    with pytest.raises(ValueError, match=message):
        fx.normalized_similarity(given, out=given)
    assert_array_equal(given, D)


def test_out_must_not_overlap_in_part():
    buffer = np.zeros(10)
    with pytest.raises(ValueError, match="D itself"):
        fx.normalized_similarity(buffer[:9].reshape(3, 3), out=buffer[1:].reshape(3, 3))
