import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import fuzzyext as fx

TNORMS = {
    "min": np.minimum,
    "product": np.multiply,
    "lukasiewicz": lambda a, b: np.maximum(a + b - 1, 0),
}


@pytest.mark.parametrize("tnorm", TNORMS)
def test_agrees_with_the_definition(backend, rng, tnorm):
    A, B = rng.random((13, 7)), rng.random((7, 41))
    expected = TNORMS[tnorm](A[:, :, None], B).max(axis=1)
    assert_allclose(fx.compose(A, B, tnorm=tnorm), expected, rtol=0, atol=3e-16)


@pytest.mark.parametrize("tnorm", TNORMS)
@pytest.mark.parametrize("dtype", [np.float32, np.float64])
@pytest.mark.parametrize("shape", [(1, 1, 1), (5, 300, 3), (6, 128, 64), (203, 131, 577)])
def test_same_bits_as_the_fallback(simd, using, rng, tnorm, dtype, shape):
    A, B = rng.random(shape[:2], dtype) ** 9, rng.random(shape[1:], dtype) ** 9
    with using("python"):
        expected = fx.compose(A, B, tnorm=tnorm)
    assert expected.dtype == dtype
    for n_jobs in 1, 3:
        assert fx.compose(A, B, tnorm=tnorm, n_jobs=n_jobs).tobytes() == expected.tobytes()


@pytest.mark.parametrize("dtype", [np.float32, np.float64])
@pytest.mark.parametrize("signed", ["A", "B", "AB"])
def test_min_takes_any_numbers(simd, rng, dtype, signed):
    values = np.array([-np.inf, -3, -2, -1, -0.0, 0, 1e-40, 7, np.inf], dtype)
    A = rng.choice(values if "A" in signed else values[5:], (50, 3))
    B = rng.choice(values if "B" in signed else values[5:], (3, 70))
    expected = np.minimum(A[:, :, None], B).max(axis=1) + 0.0
    assert fx.compose(A, B).tobytes() == expected.tobytes()


@pytest.mark.parametrize("dtype", [np.float32, np.float64])
@pytest.mark.parametrize("shift", [0, -20, -50])
def test_skipped_terms_change_nothing(simd, rng, dtype, shift):
    """After the first 128 terms most others are too weak, or tied with the best so far."""
    A, B = (rng.integers(40, size=shape).astype(dtype) + shift for shape in [(20, 700), (700, 75)])
    A[rng.integers(20, size=9), rng.integers(700, size=9)] = np.inf
    B[rng.integers(700, size=999), rng.integers(75, size=999)] = np.inf
    expected = np.minimum(A[:, :, None], B).max(axis=1)
    assert fx.compose(A, B).tobytes() == expected.tobytes()


@pytest.mark.parametrize("tnorm", TNORMS)
def test_identity_is_neutral(backend, rng, tnorm):
    R = rng.random((9, 9)) ** 5
    assert_array_equal(fx.compose(np.eye(9), R, tnorm=tnorm), R)
    assert_array_equal(fx.compose(R, np.eye(9), tnorm=tnorm), R)


def test_vectors_are_fuzzy_sets(backend):
    R, a, b = [[0.2, 0.9, 0.4], [0.7, 0.1, 1]], [1, 0.5], [0.3, 0.6, 0.8]
    assert fx.compose(a, R).tolist() == [0.5, 0.9, 0.5]
    assert fx.compose(R, b).tolist() == [0.6, 0.8]
    assert fx.compose(a, [0.1, 0.7]) == 0.5


def test_mixed_precisions_lose_nothing(backend):
    assert fx.compose(np.ones((1, 1), np.float32), [[0.1]]).tolist() == [[0.1]]


@pytest.mark.parametrize(
    ("A", "B", "tnorm", "message"),
    [
        (np.ones((2, 3)), np.ones((2, 3)), "min", r"as many columns.*\(2, 3\) and \(2, 3\)"),
        (np.ones((2, 0)), np.ones((0, 2)), "min", "not empty"),
        (1, 1, "min", "matrix or a vector"),
        (np.eye(2), [[1, np.nan], [0, 1]], "min", "B has NaN.* row 0, column 1"),
        ([[0, 3]], np.eye(2), "product", "A has 3.0 at row 0, column 1"),
    ],
)
def test_bad_input(A, B, tnorm, message):
    with pytest.raises(ValueError, match=message):
        fx.compose(A, B, tnorm=tnorm)


def test_result_too_large_for_memory():
    with pytest.raises(MemoryError, match="32,000,000,000,000 bytes"):
        fx.compose(np.ones((2_000_000, 1)), np.ones((1, 2_000_000)))
