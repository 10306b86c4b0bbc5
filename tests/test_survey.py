"""The one pass over wide points, against stored distances, which share none of its code."""

import numpy as np
import pytest
from numpy.testing import assert_array_equal
from scipy.sparse import csr_array
from scipy.spatial.distance import pdist, squareform
from shapes import METHODS, SHAPES, assert_same_hierarchy

import fuzzyext as fx
from _fuzzyext.index.index import Index
from _fuzzyext.index.survey import Survey, repays
from fuzzyext._compiled import neighbours, surveyed
from fuzzyext._model.points import Finish, Fold, Points
from fuzzyext._runtime.call import Call


@pytest.fixture
def always(monkeypatch):
    """Small and awkward inputs are surveyed too."""
    for module in neighbours, surveyed:
        monkeypatch.setattr(module, "repays", lambda index: len(index) >= 400)


def topics(rng, n, m):
    """Groups that are larger than the lists, with a run of near copies that no code tells apart."""
    rows = rng.normal(size=(n, m)) + 0.8 * rng.normal(size=(40, m))[rng.integers(40, size=n)]
    rows[:70] = 3 * rows[0] + 1e-6 * rng.normal(size=(70, m))
    return rows


def euclidean(X):
    return Points(X, Fold.SQUARES, Finish.ROOT)


def test_it_is_chosen_for_many_wide_points_without_tight_clusters(rng):
    assert repays(Index(euclidean(rng.normal(size=(4200, 512))), Call()))
    assert not repays(Index(euclidean(rng.normal(size=(4200, 8))), Call()))


def assert_same_neighbours(X, D, k):
    found = neighbours.of_points(euclidean(X), k, Call(3)).in_row_order()
    for actual, expected in zip(found, neighbours.of_distances(D, k, Call()), strict=True):
        assert_array_equal(actual, expected)


def assert_same_as_stored(X, D, method, metric="euclidean"):
    assert_same_hierarchy(
        fx.cluster(X, metric=metric, method=method, decimals=None, n_jobs=3),
        fx.cluster(D, metric="precomputed", method=method, decimals=None),
    )


@pytest.mark.usefixtures("always")
@pytest.mark.parametrize("shape", SHAPES)
def test_shapes(rng, shape):
    X = SHAPES[shape](rng, 1300 if shape == "duplicates" else 700, 40)
    D = fx.pairwise_distances(X)
    assert_same_neighbours(X, D, 5)
    for method in METHODS:
        assert_same_as_stored(X, D, method)


@pytest.mark.usefixtures("always")
@pytest.mark.parametrize("metric", ["cosine", "cityblock", "chebyshev", "hamming", "jaccard"])
def test_metrics_with_ties(simd, rng, metric):
    X = rng.integers(-1, 2, (600, 33)).astype(np.float32)
    assert_same_as_stored(X, fx.pairwise_distances(X, metric=metric), "mutual", metric)


@pytest.mark.usefixtures("always")
@pytest.mark.parametrize("metric", ["cosine", "cityblock", "jaccard"])
def test_sparse_rows(rng, metric):
    words = (3000 ** rng.random(7000)).astype(int)
    X = csr_array((rng.random(7000), (np.arange(700).repeat(10), words)))
    assert_same_as_stored(X, fx.pairwise_distances(X, metric=metric), "mutual", metric)


@pytest.mark.usefixtures("always")
def test_coarse_codes(rng):
    X = topics(rng, 4100, 64)
    D = fx.pairwise_distances(X)
    assert_same_neighbours(X, D, 10)
    assert_same_as_stored(X, D, "mutual")


@pytest.mark.parametrize("fold", [Fold.SQUARES, Fold.ABSOLUTES])
def test_few_points_are_below_a_floor_and_most_of_a_list_is(rng, fold):
    X = rng.normal(size=(900, 40))
    index = Index(Points(X, fold, Finish.PLAIN), Call(2))
    raw = squareform(pdist(X[index.order], "sqeuclidean" if fold == Fold.SQUARES else "cityblock"))
    others = (raw < Survey(index, 16, 0).floors[:, None]).sum(axis=1) - 1
    assert 12 <= others.min() <= others.max() < 16


@pytest.mark.usefixtures("always")
def test_tied_edges_depend_on_no_thread_or_instruction_set(simd, using, rng):
    X = rng.integers(0, 3, (2500, 40))
    tree = fx.linkage(X, "single", n_jobs=4)
    with using("compiled"):
        assert_array_equal(tree, fx.linkage(X, "single", n_jobs=1))
