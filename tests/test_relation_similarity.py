import math

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.spatial.distance import cdist, pdist, squareform

import fuzzyext as fx
from fuzzyext.relation.measures import MEASURES

MINIMA = "max-min", "arithmetic-min", "geometric-min"


def by_formula(X, measure):
    x, y = X[:, None], X[None]
    match measure:
        case "cosine" | "correlation":
            R = 1 - cdist(X, X, measure)
        case "abs-correlation":
            deviations = np.abs(X - X.mean(axis=1, keepdims=True))
            R = 1 - cdist(deviations, deviations, "cosine")
        case "dot":
            R = X @ X.T / (X @ X.T)[~np.eye(len(X), dtype=bool)].max()
        case "max-min":
            R = np.minimum(x, y).sum(axis=2) / np.maximum(x, y).sum(axis=2)
        case "arithmetic-min":
            R = 2 * np.minimum(x, y).sum(axis=2) / (x + y).sum(axis=2)
        case "geometric-min":
            R = np.minimum(x, y).sum(axis=2) / np.sqrt(x * y).sum(axis=2)
        case "exponential":
            R = np.exp(-0.75 * (x - y) ** 2 / X.var(axis=0)).mean(axis=2)
        case "linear":
            R = 1 - cdist(X, X) / pdist(X).max()
        case "exp-distance":
            R = np.exp(-cdist(X, X))
    np.fill_diagonal(R, 1)
    return R


def data(measure, shape, rng):
    X = rng.normal(size=shape)
    return np.abs(X) if measure in MINIMA else X


@pytest.mark.parametrize("measure", MEASURES)
def test_agrees_with_the_formula_and_feeds_cluster_relation(backend, rng, measure):
    X = data(measure, (37, 6), rng)
    X.flags.writeable = False
    R = fx.similarity(X, measure)
    assert_allclose(R, by_formula(X, measure), rtol=1e-13, atol=1e-15)
    assert fx.is_reflexive(R, tolerance=0)
    assert fx.is_symmetric(R, tolerance=0)
    assert R.max() == 1
    equivalence = fx.cluster_relation(R, decimals=None).to_relation()
    assert_array_equal(equivalence, fx.transitive_closure(R))


@pytest.mark.parametrize("measure", MEASURES)
@pytest.mark.parametrize("shape", [(1, 3), (21, 2), (263, 19)])
def test_same_bits_as_the_fallback(simd, using, rng, measure, shape):
    X = data(measure, shape, rng)
    X[:, 1:] *= rng.random((shape[0], shape[1] - 1)) < 0.7
    with using("python"):
        expected = fx.similarity(X, measure)
    assert fx.similarity(X, measure).tobytes() == expected.tobytes()


@pytest.mark.parametrize("measure", MEASURES)
def test_same_bits_on_any_number_of_threads(rng, measure):
    X = data(measure, (1200, 13), rng)
    assert_array_equal(fx.similarity(X, measure, n_jobs=1), fx.similarity(X, measure, n_jobs=3))


@pytest.mark.parametrize("measure", [name for name in MEASURES if name != "dot"])
def test_equal_rows_are_exactly_alike(backend, rng, measure):
    X = data(measure, (30, 7), rng)
    assert_array_equal(fx.similarity(np.vstack([X, X]), measure).diagonal(30), 1)


@pytest.mark.parametrize("measure", ["cosine", *MINIMA])
def test_rows_with_no_feature_in_common_are_exactly_unlike(backend, measure):
    assert_array_equal(fx.similarity([[0.3, 0.7, 0, 0], [0, 0, 0.1, 9]], measure), np.eye(2))


@pytest.mark.parametrize("measure", MINIMA)
def test_rows_of_zeros_are_identical(backend, measure):
    R = fx.similarity([[0, 0], [1, 2], [0, 0]], measure)
    assert_array_equal(R, [[1, 0, 1], [0, 1, 0], [1, 0, 1]])


@pytest.mark.parametrize("measure", [name for name in MEASURES if name != "exp-distance"])
@pytest.mark.parametrize("unit", [1e-200, 1e200, 3e307])
def test_units_do_not_matter(backend, rng, measure, unit):
    X = rng.random((8, 20))
    assert_allclose(fx.similarity(X * unit, measure), fx.similarity(X, measure), atol=1e-14)


@pytest.mark.parametrize("measure", ["correlation", "exponential", "linear", "exp-distance"])
def test_far_from_the_origin(backend, rng, measure):
    X = rng.integers(0, 9, (8, 6))
    assert_array_equal(fx.similarity(X + 1.7e9, measure), fx.similarity(X, measure))


def test_constant_column_agrees_fully_under_exponential(backend):
    R = fx.similarity([[0, 5], [2, 5]], "exponential")
    assert R[0, 1] == pytest.approx((math.exp(-3) + 1) / 2, rel=1e-15)


def test_exponential_is_accurate_down_to_zero(simd, using, rng):
    d = np.concatenate([rng.uniform(0, 760, 4000), rng.random(947), [0, 1e-300, 1e300]])
    R = fx.similarity(d, "exp-distance", metric="precomputed")
    expected = [math.exp(-x) for x in d]
    assert_allclose(squareform(R, checks=False), expected, rtol=3e-16, atol=5e-324)
    with using("python"):
        assert_array_equal(fx.similarity(d, "exp-distance", metric="precomputed"), R)


def test_environment_units(backend):
    # Five environmental units, a standard example in Chinese textbooks of fuzzy mathematics.
    X = [[5, 5, 3, 2], [2, 3, 4, 5], [5, 5, 2, 3], [1, 5, 3, 1], [2, 4, 5, 1]]
    R = fx.similarity(X, "linear", metric="cityblock", c=0.1)
    assert_allclose(squareform(R, checks=False) * 10, [1, 8, 5, 3, 1, 2, 4, 3, 1, 6])
    square = squareform(fx.compose(R, R), checks=False)
    assert_allclose(square * 10, [3, 8, 5, 5, 2, 4, 4, 5, 3, 6])
    h = fx.cluster_relation(R)
    assert h.levels.tolist() == [0.4, 0.5, 0.6, 0.8, 1]
    assert h.cut(0.8).tolist() == [0, 1, 0, 2, 3]
    assert h.cut(0.6).tolist() == [0, 1, 0, 2, 2]
    assert not h.cut(0.4).any()


def test_every_way_to_give_a_distance(backend, rng):
    X = rng.normal(size=(7, 3))
    D = cdist(X, X, "minkowski", p=3)
    for given, options in [
        (X, {"metric": "minkowski", "p": 3}),
        (X, {"metric": lambda x, y: (np.abs(x - y) ** 3).sum() ** (1 / 3)}),
        (D, {"metric": "precomputed"}),
        (squareform(D), {"metric": "precomputed"}),
    ]:
        assert_allclose(fx.similarity(given, "exp-distance", **options), np.exp(-D))


@pytest.mark.parametrize("measure", ["max-min", "linear"])
def test_scale(backend, rng, measure):
    X = rng.normal(size=(9, 4))
    expected = by_formula((X - X.min(axis=0)) / np.ptp(X, axis=0), measure)
    assert_allclose(fx.similarity(X, measure, scale="minmax"), expected, atol=1e-15)


@pytest.mark.parametrize(
    ("X", "measure", "options", "message"),
    [
        ([[1, 2]], "euclidean", {}, "measure must be one of"),
        ([[1, 2], [0, 0]], "cosine", {}, "row 1 of X is all zeros"),
        ([[1, 2], [3, 3]], "abs-correlation", {}, "row 1 of X is constant"),
        (pd.DataFrame({"a": [1, -2]}), "max-min", {}, r"row 1, column 0 \('a'\).*non-negative"),
        ([[1], [2]], "geometric-min", {"scale": "zscore"}, "under scale='zscore'.*non-negative"),
        ([[1, 0], [-1, 0]], "dot", {}, "no two rows"),
        ([[1, 2]], "cosine", {"metric": "cityblock"}, "metric and p apply"),
        ([[1, 2]], "exp-distance", {"c": 1}, "c applies"),
        ([[1, 2]], "linear", {"c": -1}, "c must be"),
        ([[0], [1e10]], "linear", {"c": 1e300}, "overflows"),
        ([[0, 1, 3], [1, 0, 2], [3, 2, 0]], "linear", {}, "metric='precomputed'"),
        *[([[1, 2], [np.nan, 1]], name, {}, "NaN.* row 1, column 0") for name in MEASURES],
    ],
)
def test_bad_input(backend, X, measure, options, message):
    with pytest.raises(ValueError, match=message):
        fx.similarity(X, measure, **options)


def test_matrix_too_large_for_memory():
    with pytest.raises(MemoryError, match=r"bytes.*cluster\(X\)"):
        fx.similarity(np.ones((2_000_000, 1)), "cosine")
