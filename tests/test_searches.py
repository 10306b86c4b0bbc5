"""The spanning trees that `linkage` builds on."""

import pytest
from numpy.testing import assert_array_equal
from scipy.cluster.hierarchy import linkage
from scipy.spatial.distance import squareform
from shapes import SHAPES

import fuzzyext as fx
from fuzzyext._compiled.indexed import IndexedPairs
from fuzzyext._compiled.spanning import tree_of_distances, tree_of_points
from fuzzyext._input.matrices import observations
from fuzzyext._input.metrics import named_metric, prepare
from fuzzyext._runtime.call import Call


def as_points(metric, *arrays):
    return prepare(named_metric(metric), Call(), *map(observations, arrays))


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


@pytest.mark.parametrize(("n", "features", "values"), [(60_000, 2, 900), (6000, 12, 4)])
def test_tied_edges_do_not_depend_on_threads(rng, monkeypatch, n, features, values):
    (points,) = as_points("euclidean", rng.integers(0, values, (n, features)))
    expected = tree_of_points(points, Call(1))
    assert_array_equal(tree_of_points(points, Call(4)), expected)
    # Nor on where the band runs out of room, which threads decide by their timing.
    search = IndexedPairs.search
    monkeypatch.setattr(
        IndexedPairs, "search", lambda pairs, forest, _, call: search(pairs, forest, 30, call)
    )
    assert_array_equal(tree_of_points(points, Call(3)), expected)
