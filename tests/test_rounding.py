"""The default rounding of levels, and what else tells noise from data."""

import dask.array as da
import numpy as np
import pytest
import scipy.sparse
from numpy.testing import assert_allclose, assert_array_equal
from scipy.spatial.distance import pdist

import fuzzyext as fx
import fuzzyext.dask

LINE = [[0], [40], [80], [400], [440], [480]]


def blobs(rng, spread=1.0):
    return rng.normal(0, spread, (150, 2)) + np.repeat([[0, 0], [20, 0], [0, 20]], 50, axis=0)


def test_tiny_similarities_keep_their_levels(backend):
    R = fx.similarity(LINE, "exp-distance")
    h = fx.cluster_relation(R)
    assert h.n_clusters.tolist() == [1, 2, 6]
    assert_allclose(h.levels, np.exp([-320, -40, 0]), rtol=1e-3)
    assert h.cut(R[0, 1]).tolist() == [0, 0, 0, 1, 1, 1]
    assert fx.cluster_relation(R, decimals=12).n_clusters.tolist() == [1, 6]


def test_tiny_decimal_ties_still_tie():
    R = fx.similarity(np.arange(9)[:, None] * 40.1, "exp-distance")
    assert len(fx.cluster_relation(R, decimals=None).levels) > 2
    assert fx.cluster_relation(R).n_clusters.tolist() == [1, 9]


@pytest.mark.parametrize("method", ["mutual", "global", "average"])
@pytest.mark.parametrize(("metric", "wild"), [("sqeuclidean", 9999999), ("euclidean", 1e13)])
@pytest.mark.parametrize("stored", [False, True])
def test_a_wild_cell_leaves_the_others_apart(backend, rng, metric, wild, method, stored):
    X = np.vstack([blobs(rng), [wild, 0]])
    given = (
        {"X": pdist(X, metric), "metric": "precomputed"} if stored else {"X": X, "metric": metric}
    )
    h = fx.cluster(**given, method=method)
    assert h.cut(1).max() == 150
    assert np.bincount(h.cut(n_clusters=4)).tolist() == [50, 50, 50, 1]


def test_only_equal_objects_share_level_one():
    assert fx.cluster([[0], [0], [1], [2], [1e30]]).cut(1).tolist() == [0, 0, 1, 2, 3]
    assert fx.cluster([[0.3], [0.1 + 0.2], [1]]).levels.tolist() == [0, 1]


def test_levels_ascend_across_every_change_of_places(rng):
    edges = np.outer(10.0 ** np.arange(-16, -7), 1 + np.linspace(-1e-3, 1e-3, 21)).ravel()
    for values in edges, 1 - edges, np.concatenate([edges, -edges]):
        for dtype in np.float64, np.float32:
            star = np.diag(np.ones(len(values) + 1)) * 2 - 1
            star[0, 1:] = star[1:, 0] = values
            star = star.clip(min(values.min(), 0)).astype(dtype)
            h = fx.cluster_relation(star)
            assert (np.diff(h.levels) > 0).all()
            assert_allclose(h.to_relation()[0], star[0], rtol=1e-3, atol=1e-14)


def test_noise_around_zero_is_zero():
    R = np.eye(4)
    R[0, 1] = R[1, 0] = 1 - (0.7 + 0.2 + 0.1)
    assert R[0, 1] > 0
    assert fx.cluster_relation(R).levels.tolist() == [0, 1]
    turned = np.linalg.qr(np.random.default_rng(0).normal(size=(9, 9)))[0]
    assert fx.cluster_relation(fx.similarity(turned, "cosine")).levels.tolist() == [0, 1]
    assert fx.cluster(turned).levels.tolist() == [0, 1]


@pytest.mark.parametrize("value", [0.7, 0.8, 0.9, 0.35])
@pytest.mark.parametrize(
    "form",
    [np.float32, np.float16, lambda R: np.float32(R).astype(float), scipy.sparse.csr_array],
)
def test_a_narrow_relation_is_cut_at_its_decimals_and_at_its_entries(form, value):
    R = np.array([[1, value, 0], [value, 1, 0], [0, 0, 1]])
    R = form(np.float32(R) if form is scipy.sparse.csr_array else R)
    h = fx.cluster_relation(R)
    for alpha in value, R[0, 1], float(R[0, 1]):
        assert h.cut(alpha).tolist() == [0, 0, 1]
    assert h.cut(value + 0.001).tolist() == [0, 1, 2]


@pytest.mark.parametrize("dtype", [np.float64, np.float32])
@pytest.mark.parametrize("method", ["mutual", "global", "complete"])
@pytest.mark.parametrize("metric", ["cosine", "correlation"])
def test_proportional_rows(backend, rng, metric, method, dtype):
    factors, rows = rng.uniform(0.1, 9, (20, 1)), rng.normal(size=(2, 7))
    offsets = rng.random((20, 1)) * (metric == "correlation")
    X, Y = ((factors * (row + offsets)).astype(dtype) for row in rows)
    assert fx.cluster(X, metric=metric, method=method).levels.tolist() == [1]
    both = fx.cluster(np.vstack([X, Y]), metric=metric, method=method)
    assert both.n_clusters.tolist() == [1, 2]


def test_proportional_rows_on_dask(rng):
    X = np.outer(rng.uniform(0.1, 9, 40), rng.normal(size=5)).astype(np.float32)
    assert fuzzyext.dask.cluster(da.from_array(X, 10), metric="cosine").levels.tolist() == [1]


@pytest.mark.parametrize("scale", ["zscore", "minmax", "range"])
@pytest.mark.parametrize("kind", ["total", "float32 total", "residue"])
def test_a_column_that_is_constant_up_to_rounding(rng, scale, kind):
    parts = rng.random((150, 7), np.float32 if "32" in kind else np.float64)
    total = (parts / parts.sum(axis=1, keepdims=True)).sum(axis=1) - (kind == "residue")
    assert np.ptp(total) > 0
    X = blobs(rng)
    found = fx.cluster(np.column_stack([X, total]), scale=scale)
    assert_array_equal(found.to_linkage(), fx.cluster(X, scale=scale).to_linkage())


@pytest.mark.parametrize("column", [2.0**52 + np.array([0, 1, 3]), 1e-30 * np.array([0, 1, 3])])
def test_counts_and_small_units_are_not_noise(column):
    assert fx.cluster(column[:, None], scale="zscore").levels.tolist() == [0, 0.5, 1]


@pytest.mark.parametrize("scale", ["zscore", "range"])
def test_scaling_has_the_same_bits_in_any_order(rng, scale):
    X, order = rng.lognormal(0, 2, (300, 3)), rng.permutation(300)
    options = {"metric": "cosine", "scale": scale, "decimals": None}
    levels = fx.cluster(X, **options).levels
    assert_array_equal(fx.cluster(X[order], **options).levels, levels)
    assert_array_equal(fuzzyext.dask.cluster(da.from_array(X, 70), **options).levels, levels)
