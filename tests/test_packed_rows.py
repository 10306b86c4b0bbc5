"""Bits and sparse rows: against SciPy, against stored distances, and across the back ends."""

import tracemalloc

import dask.array as da
import numpy as np
import pytest
from entry_points import LINKAGES
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse
from scipy.cluster import hierarchy
from scipy.spatial.distance import cdist, pdist

import fuzzyext as fx
import fuzzyext.dask
from fuzzyext import _backend
from fuzzyext._input.objects import read_objects
from fuzzyext._model.rows import BitRows
from fuzzyext._runtime.call import Call

pytestmark = pytest.mark.usefixtures("no_shortcut")

FLAGS = ["jaccard", "dice"]
COUNTED = [*FLAGS, "hamming", "euclidean", "sqeuclidean", "cityblock"]
SPARSE = [*COUNTED, "cosine"]
METHODS = ["mutual", "reciprocal", "unilateral", "global"]


def fingerprints(rng, n, width, density):
    """Series of near copies, with some equal rows and an empty one."""
    X = (rng.random((9, width)) < density)[rng.integers(9, size=n)]
    X ^= rng.random((n, width)) < density * rng.random((n, 1)) / 2
    X[5::50], X[3] = X[0], False
    return X


def documents(rng, n, words=6, vocabulary=300, signed=False):
    """Frequent and rare words, with equal rows and rows that differ only in a late digit."""
    chances = 1 / np.arange(1, vocabulary + 1)
    X = np.zeros((n, vocabulary))
    drawn = rng.choice(vocabulary, (n, words), p=chances / chances.sum())
    np.add.at(X, (np.arange(n)[:, None], drawn), 1)
    X *= rng.choice([0.3, 1, -1.7] if signed else [0.3, 1, 1.7], (n, vocabulary))
    X[5::50] = X[0]
    X[7] = X[1] + 1e-9 * (X[1] != 0) * rng.random(vocabulary)
    return X


def by_scipy(X, Y, metric):
    if metric in FLAGS:
        with np.errstate(invalid="ignore"):
            return np.nan_to_num(cdist(X != 0, Y != 0, metric))
    return cdist(X, Y, metric)


def points_of(X, metric):
    return read_objects(X, metric, None, None, Call(1)).source


def assert_same_tree(X, D, metric, method):
    found = fx.cluster(X, metric=metric, method=method, decimals=None, n_jobs=3)
    expected = fx.cluster(D, metric="precomputed", method=method, decimals=None)
    assert_array_equal(found.to_linkage(), expected.to_linkage())


@pytest.mark.parametrize("metric", COUNTED)
@pytest.mark.parametrize(("width", "density"), [(64, 0.1), (333, 0.5), (5000, 0.98)])
def test_bits_give_scipys_distances(simd, rng, metric, width, density):
    X = fingerprints(rng, 140 if width < 1000 else 20, width, density)
    assert isinstance(points_of(X, metric).rows, BitRows)
    assert_allclose(fx.pairwise_distances(X, metric=metric), by_scipy(X, X, metric), rtol=1e-15)
    between = fx.pairwise_distances(X[:9], X.astype(float), metric=metric)
    assert_allclose(between, by_scipy(X[:9], X, metric), rtol=1e-15)


@pytest.mark.parametrize("width", [2**16 - 1, 2**16])
def test_the_widest_bits_are_counted_in_full(simd, width):
    ones = np.array([width, width - 1, 4096, 256, 15, 0])
    found = fx.pairwise_distances(np.arange(width) < ones[:, None], metric="cityblock")
    assert_array_equal(found, np.abs(ones[:, None] - ones))


@pytest.mark.parametrize("metric", ["euclidean", "cityblock", "hamming"])
@pytest.mark.parametrize("values", [(-1, 1), (0, 255), (2.5, 3.25), (0, 0.1), (1e-200, 3e-200)])
def test_any_two_values_keep_their_bits(backend, rng, metric, values):
    X = np.where(fingerprints(rng, 20, 100, 0.4), *values)
    third = np.full((1, 100), np.mean(values))  # beside it, the rows cannot be packed
    expected = fx.pairwise_distances(np.vstack([X, third]), metric=metric)
    assert_array_equal(fx.pairwise_distances(X, metric=metric), expected[:-1, :-1])
    assert_array_equal(fx.pairwise_distances(X, third, metric=metric), expected[:-1, -1:])
    assert_array_equal(fx.pairwise_distances(X, X[3:4], metric=metric), expected[:-1, 3:4])


@pytest.mark.parametrize("metric", COUNTED)
@pytest.mark.parametrize("density", [0.02, 0.5])
def test_bits_give_the_tree_of_their_distances(rng, metric, density):
    X = fingerprints(rng, 900, 100, density)
    D = fx.pairwise_distances(X, metric=metric)
    for method in METHODS:
        assert_same_tree(X, D, metric, method)


@pytest.mark.parametrize("metric", SPARSE)
@pytest.mark.parametrize("signed", [False, True])
def test_sparse_distances_are_scipys_with_the_fallbacks_bits(using, simd, rng, metric, signed):
    X = documents(rng, 150, signed=signed)
    found = fx.pairwise_distances(sparse.csr_array(X), metric=metric)
    assert_allclose(found, by_scipy(X, X, metric), rtol=1e-13, atol=1e-15 * (metric == "cosine"))
    assert_array_equal(found, found.T)
    assert found[1, 7] == fx.pairwise_distances(X[[1, 7]], metric=metric)[0, 1]
    with using("python"):
        some = fx.pairwise_distances(X[:12], sparse.coo_matrix(X), metric=metric)
    assert_array_equal(found[:12], some)


@pytest.mark.parametrize("metric", ["euclidean", "cityblock", "cosine"])
def test_a_dominant_column_costs_sparse_rows_no_digit(rng, metric):
    X = np.insert(documents(rng, 200, signed=True), 9, 1.7e9 + rng.integers(3, size=200), axis=1)
    found = fx.pairwise_distances(sparse.csr_array(X), metric=metric)
    assert_array_equal(found, fx.pairwise_distances(X, metric=metric))


@pytest.mark.parametrize("metric", SPARSE)
@pytest.mark.parametrize("signed", [False, True])
def test_sparse_rows_give_the_tree_of_their_distances(rng, metric, signed):
    X = sparse.csr_array(documents(rng, 900, words=3, signed=signed))
    D = fx.pairwise_distances(X, metric=metric)
    for method in METHODS:
        assert_same_tree(X, D, metric, method)


@pytest.mark.parametrize("metric", ["euclidean", "cosine"])
def test_a_surveyed_corpus_gives_the_tree_of_its_distances(rng, metric):
    X = sparse.csr_array(documents(rng, 4200, words=9))  # enough for one pass to serve both ends
    assert_same_tree(X, fx.pairwise_distances(X, metric=metric), metric, "mutual")


@pytest.mark.parametrize("metric", ["euclidean", "cosine", "jaccard"])
@pytest.mark.parametrize("form", [np.sign, sparse.csr_array])
def test_neighbours_agree_across_back_ends(using, rng, metric, form):
    points = points_of(form(documents(rng, 260, vocabulary=70)), metric)
    queries, references = points.take(slice(30)), points.take(np.arange(259, 20, -1))

    def search():
        found = _backend.active.neighbours.of_points(points, 4, Call(2))
        by_row = found.order.argsort()
        across = _backend.active.neighbours.of_queries(queries, references, 4, Call(2))
        return found.twins, found.order[found[2]][by_row], found[3][by_row], *across

    with using("python"):
        expected = search()
    for ours, theirs in zip(search(), expected, strict=True):
        assert_array_equal(ours, theirs)


@pytest.mark.parametrize("method", LINKAGES)
def test_sparse_linkage_is_scipys(backend, rng, method):
    X = rng.random((40, 6)) * (rng.random((40, 6)) < 0.8)
    expected = hierarchy.linkage(pdist(X), method)
    assert_allclose(fx.linkage(sparse.csc_array(X), method), expected, rtol=1e-12)


@pytest.mark.parametrize("measure", ["cosine", "dot", "max-min", "arithmetic-min"])
def test_sparse_similarities_have_the_bits_of_dense_ones(backend, rng, measure):
    X = documents(rng, 140, vocabulary=30, signed="min" not in measure)
    assert_array_equal(fx.similarity(sparse.csr_array(X), measure), fx.similarity(X, measure))


@pytest.mark.parametrize("metric", FLAGS)
def test_dask_counts_bits_too(rng, metric):
    X = fingerprints(rng, 300, 70, 0.2)
    blocks = da.from_array(X, chunks=(110, -1))
    found = fuzzyext.dask.cluster(blocks, metric=metric)
    assert_array_equal(found.to_linkage(), fx.cluster(X, metric=metric).to_linkage())
    groups = fuzzyext.dask.group_within(blocks, 0.2, metric=metric)
    assert_array_equal(groups, fx.group_within(X, 0.2, metric=metric))


def test_untidy_matrices_are_read_and_left_alone(backend):
    parts = np.array([2, 0, 1, 4, 5, -5]), np.array([2, 1, 0, 2, 1, 1]), np.array([0, 4, 6, 6])
    X = sparse.csr_array(tuple(part.copy() for part in parts), shape=(3, 4))
    assert_array_equal(
        fx.pairwise_distances(X, metric="jaccard"), [[0, 1, 1], [1, 0, 0], [1, 0, 0]]
    )
    assert fx.pairwise_distances(X, metric="cityblock")[0, 1] == 7
    for kept, given in zip((X.data, X.indices, X.indptr), parts, strict=True):
        assert_array_equal(kept, given)


def test_sparse_rows_may_all_be_empty(backend):
    assert fx.cluster(sparse.csr_array((4, 3))).levels.tolist() == [1]


@pytest.mark.parametrize("unit", [1e-200, 1e200])
def test_sparse_rows_neither_overflow_nor_underflow(backend, unit):
    X = sparse.csr_array(np.array([[3, 0], [0, 4], [0, 0]]) * unit)
    assert_allclose(fx.pairwise_distances(X)[0], np.array([0, 5, 3]) * unit)
    assert_allclose(fx.linkage(X)[:, 2], np.array([3, 4]) * unit)


def test_tiny_sparse_distances_survive_beside_large_ones(backend):
    X = sparse.csr_array([[1, 0], [1, 1e-200], [0, 1]])
    assert fx.pairwise_distances(X)[0, 1] == 1e-200
    assert fx.linkage(X)[0, 2] == 1e-200


def test_sparse_rows_take_a_scale_and_a_function(backend, rng):
    X = documents(rng, 12, vocabulary=9, signed=True).round(3)
    for options in {"scale": "max"}, {"metric": lambda a, b: np.abs(a - b).max()}:
        found = fx.cluster(sparse.lil_array(X), **options)
        assert_allclose(found.levels, fx.cluster(X, **options).levels, atol=1e-11)


@pytest.mark.parametrize(
    ("cells", "options", "message"),
    [
        ([[1, 0], [0, 0], [0, 2]], {"metric": "cosine"}, "row 1 of X is all zeros"),
        ([[1, 0], [0, 0], [0, np.nan]], {}, r"NaN \(a missing value\) at row 2, column 1"),
        ([[1, 0], [0, 2]], {"metric": "correlation"}, "sparse.*cosine.*toarray"),
        ([[1, 0], [0, 2]], {"scale": "zscore"}, "scale='max'"),
        ([[1, 0.5, 0], [0.5, 1, 0], [0, 0, 1]], {}, "cluster_relation"),
        ([[0, 2, 0], [2, 0, 3], [0, 3, 0]], {}, "looks like a distance"),
    ],
)
def test_faults_of_sparse_rows_are_named(cells, options, message):
    with pytest.raises(ValueError, match=message):
        fx.cluster(sparse.csr_array(cells), **options)


def test_a_damaged_sparse_matrix_is_refused():
    X = sparse.csr_array(np.ones((3, 2)))
    X.indptr[1] = 1000
    with pytest.raises(ValueError, match="damaged"):
        fx.cluster(X)


@pytest.mark.parametrize("metric", ["euclidean", "cosine", "cityblock", "jaccard"])
def test_memory_does_not_depend_on_the_columns(backend, rng, metric):
    narrow = sparse.csr_array(documents(rng, 40, vocabulary=20))
    wide = sparse.csr_array((narrow.data, narrow.indices * 10**8, narrow.indptr), (40, 2**31 - 1))
    tracemalloc.start()
    found = fx.cluster(wide, metric=metric), fx.linkage(wide, "average", metric)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 10**7
    assert_array_equal(found[0].to_linkage(), fx.cluster(narrow, metric=metric).to_linkage())
    assert_array_equal(found[1], fx.linkage(narrow, "average", metric))
