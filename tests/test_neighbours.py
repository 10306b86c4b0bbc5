"""The k nearest neighbours, against sorted rows of the full distance matrix."""

import numpy as np
import pytest
from numpy.testing import assert_array_equal
from scipy.spatial.distance import squareform
from shapes import SHAPES

import fuzzyext as fx
from fuzzyext import _backend
from fuzzyext._input.matrices import observations
from fuzzyext._input.metrics import named_metric, prepare
from fuzzyext._runtime.call import Call


def as_points(metric, *arrays):
    return prepare(named_metric(metric), Call(), *map(observations, arrays))


def first_equal_rows(X):
    seen = {}
    return np.array([seen.setdefault(tuple(row), i) for i, row in enumerate(X.tolist())])


def assert_least(nearest, distances, D, k):
    expected = np.argsort(D, axis=1, kind="stable")[:, :k]
    assert nearest.dtype == np.int32
    assert_array_equal(nearest, expected)
    assert_array_equal(distances, np.take_along_axis(D, expected, axis=1))


def assert_neighbours(found, D, twins, k):
    order, found = np.unique(twins), found.in_row_order()
    assert_array_equal(found.twins, twins)
    assert_array_equal(found.order, order)
    D = D[np.ix_(order, order)] + np.diag(np.full(len(order), np.inf))
    assert_least(found.nearest, found.distances, D, min(k, len(order) - 1))


def check_points(X, metric, k, threads=1):
    (points,) = as_points(metric, X)
    found = _backend.active.neighbours.of_points(points, k, Call(threads))
    D = fx.pairwise_distances(X, metric=metric)
    assert_neighbours(found, D, first_equal_rows(points.dense()), k)


@pytest.mark.parametrize("shape", SHAPES)
@pytest.mark.parametrize(("features", "k"), [(2, 15), (9, 4), (70, 10)])
def test_shapes(rng, shape, features, k):
    check_points(SHAPES[shape](rng, 700, features), "euclidean", k, threads=3)


@pytest.mark.parametrize("metric", ["cosine", "cityblock", "chebyshev", "hamming", "jaccard"])
@pytest.mark.parametrize("features", [3, 40])
def test_metrics_with_ties(simd, rng, metric, features):
    X = rng.integers(-2, 3, (450, features))
    check_points(X[X.any(axis=1)], metric, 7)


@pytest.mark.parametrize(("n", "k"), [(1, 3), (2, 1), (5, 9), (300, 1), (300, 64), (300, 150)])
def test_any_k(backend, rng, n, k):
    check_points(rng.integers(0, 30, (n, 2)), "euclidean", k)


def test_a_root_ties_different_squares(backend):
    X = np.array([[0, 0], [1, 2**-26], [0, -1], [9, 9]])  # √(1 + 2⁻⁵²) rounds to 1
    found = _backend.active.neighbours.of_points(*as_points("euclidean", X), 1, Call())
    assert found.in_row_order().nearest[0, 0] == 1


@pytest.mark.parametrize("shape", ["gaussian", "lattice", "far apart", "duplicates", "binary"])
@pytest.mark.parametrize("metric", ["euclidean", "cityblock"])
@pytest.mark.parametrize(("queries", "features", "k"), [(1, 2, 1), (200, 3, 12), (200, 30, 5)])
def test_queries(backend, rng, shape, metric, queries, features, k):
    X, Y = np.split(SHAPES[shape](rng, 650, features), [queries])
    rows, distances = _backend.active.neighbours.of_queries(*as_points(metric, X, Y), k, Call())
    distinct = np.unique(first_equal_rows(Y))
    assert np.isin(rows, distinct).all()
    D = fx.pairwise_distances(X, Y[distinct], metric=metric)
    assert_least(distinct.searchsorted(rows).astype(rows.dtype), distances, D, k)


@pytest.mark.parametrize("n", [1, 2, 60])
@pytest.mark.parametrize("shape", ["gaussian", "lattice", "duplicates"])
def test_tables_and_functions(backend, rng, n, shape):
    X = SHAPES[shape](rng, n, 2)
    D, search = fx.pairwise_distances(X), _backend.active.neighbours
    for found in (
        search.of_distances(D, 6, Call()),
        search.of_distances(squareform(D), 6, Call()),
        search.of_function(lambda i, columns: D[i, columns], n, 6, Call()),
    ):
        assert_neighbours(found, D, first_equal_rows(X), 6)


def test_a_large_table_on_threads(rng):
    X = SHAPES["lattice"](rng, 1000, 3)
    D = fx.pairwise_distances(X)
    found = _backend.active.neighbours.of_distances(squareform(D), 6, Call(2))
    assert_neighbours(found, D, first_equal_rows(X), 6)


def test_a_zero_alone_makes_no_twin(backend, rng):
    D = rng.integers(0, 9, (40, 40)) * (1 - np.eye(40))
    assert_neighbours(_backend.active.neighbours.of_distances(D, 5, Call()), D, np.arange(40), 5)
