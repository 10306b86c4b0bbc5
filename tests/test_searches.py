"""The nearest-row search and the spanning trees, which the estimator and `linkage` build on."""

import numpy as np
import pytest
from numpy.testing import assert_array_equal
from scipy.cluster.hierarchy import linkage
from scipy.spatial.distance import squareform
from shapes import SHAPES

import fuzzyext as fx
from fuzzyext import _backend
from fuzzyext._compiled.spanning import tree_of_distances, tree_of_points
from fuzzyext._input.matrices import observations
from fuzzyext._input.metrics import named_metric, prepare
from fuzzyext._runtime.call import Call


def as_points(metric, *arrays):
    return prepare(named_metric(metric), Call(), *map(observations, arrays))


@pytest.mark.parametrize("shape", ["gaussian", "lattice", "far apart", "duplicates", "binary"])
@pytest.mark.parametrize("metric", ["euclidean", "cityblock"])
@pytest.mark.parametrize(("queries", "features"), [(1, 2), (400, 3), (400, 30)])
def test_nearest(backend, rng, shape, metric, queries, features):
    X, Y = np.split(SHAPES[shape](rng, 1000, features), [queries])
    D = fx.pairwise_distances(X, Y, metric=metric)
    index, distance = _backend.active.distance.nearest(*as_points(metric, X, Y), Call())
    assert_array_equal(index, D.argmin(axis=1))
    assert_array_equal(distance, D.min(axis=1))


@pytest.mark.parametrize("shape", ["gaussian", "lattice", "clumps", "duplicates"])
@pytest.mark.parametrize("features", [2, 30])
def test_spanning_trees(rng, shape, features):
    X = SHAPES[shape](rng, 900, features)
    D = fx.pairwise_distances(X)
    for tails, heads, heights in (
        tree_of_points(*as_points("euclidean", X), Call()),
        tree_of_distances(D, Call()),
        tree_of_distances(squareform(D), Call()),
    ):
        assert_array_equal(heights, linkage(squareform(D))[:, 2])
        assert_array_equal(D[tails, heads], heights)


def test_tied_edges_do_not_depend_on_threads(rng):
    (points,) = as_points("euclidean", rng.integers(0, 900, (60_000, 2)))
    assert_array_equal(tree_of_points(points, Call(4)), tree_of_points(points, Call(1)))
