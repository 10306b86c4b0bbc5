"""`cluster` against the definition, SciPy and the fallback."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from numpy.testing import assert_allclose, assert_array_equal
from scipy.cluster.hierarchy import cophenet, linkage
from scipy.sparse import csr_array
from scipy.sparse.csgraph import connected_components
from scipy.spatial.distance import cdist, pdist, squareform
from shapes import METHODS, SHAPES, assert_same_hierarchy, by_first_appearance

import fuzzyext as fx
from fuzzyext._compiled import hierarchy, indexed
from fuzzyext._input.metrics import METRICS

pytestmark = pytest.mark.usefixtures("no_shortcut")


def method_matrix(D, method):
    farthest = D.max(axis=None if method == "global" else 1, keepdims=True)
    R = 1 - D / np.where(farthest > 0, farthest, 1)
    return {"reciprocal": np.minimum(R, R.T), "unilateral": np.maximum(R, R.T)}.get(method, R)


def by_definition(D, method):
    """min(C, Cᵀ), where C is the union of the max-min powers of the method's matrix."""
    closure = power = S = method_matrix(D, method)
    for _ in range(len(D)):
        power = np.minimum(power[:, :, None], S[None]).max(axis=1)
        closure = np.maximum(closure, power)
    return np.minimum(closure, closure.T)


def test_three_points_on_a_line(backend):
    h = fx.cluster([[0], [1], [3]])
    assert h.levels.tolist() == [0, 0.5, 1]
    assert np.asarray(h.labels).tolist() == [[0, 0, 0], [0, 0, 1], [0, 1, 2]]
    assert h.to_relation().tolist() == [[1, 0.5, 0], [0.5, 1, 0], [0, 0, 1]]


@pytest.mark.parametrize(("method", "lowest"), [("mutual", 0.27113101), ("reciprocal", 0.12294198)])
def test_mutual_is_no_spanning_tree(backend, method, lowest):
    h = fx.cluster([(1, 2), (5, 3), (5, 6), (2, 4)], method=method, decimals=8)
    assert h.levels.tolist() == [lowest, 0.27239312, 0.37982633, 1]


@given(
    arrays(np.int8, st.tuples(st.integers(1, 12), st.integers(1, 3)), elements=st.integers(0, 4)),
    st.sampled_from(METHODS),
    st.sampled_from([None, 1, 12]),
)
def test_every_level_and_label_is_the_definition(backend, X, method, decimals):
    E = by_definition(cdist(X, X), method)
    E = E if decimals is None else E.round(decimals)
    h = fx.cluster(X, metric="euclidean", method=method, decimals=decimals)
    assert_array_equal(h.levels, np.unique(E))
    assert_array_equal(h.to_relation(), E)
    for level, count, labels in zip(h.levels, h.n_clusters, h.labels, strict=True):
        assert_array_equal(labels, by_first_appearance((level <= E).argmax(axis=1)))
        assert count == labels.max() + 1


@given(
    st.integers(1, 10).flatmap(lambda n: arrays(np.int8, (n, n), elements=st.integers(0, 6))),
    st.sampled_from(METHODS),
)
def test_asymmetric_distances_are_the_definition(backend, D, method):
    D = D * (1 - np.eye(len(D)))
    if len(D) > 2 and np.triu(D).any() != np.tril(D).any():
        with pytest.raises(ValueError, match="half a matrix"):
            fx.cluster(D, metric="precomputed", method=method)
    else:
        h = fx.cluster(D, metric="precomputed", method=method, decimals=None)
        assert_array_equal(h.to_relation(), by_definition(D, method))


@pytest.mark.parametrize("shape", SHAPES)
@pytest.mark.parametrize(("n", "features"), [(150, 2), (260, 1), (140, 9)])
def test_same_bits_as_the_fallback(using, rng, shape, n, features):
    X = SHAPES[shape](rng, n, features)
    for method in METHODS:
        with using("python"):
            expected = fx.cluster(X, method=method, decimals=None)
        assert_same_hierarchy(fx.cluster(X, method=method, decimals=None), expected)


@pytest.mark.parametrize("shape", SHAPES)
@pytest.mark.parametrize("features", [1, 2, 5, 12, 45])
def test_searches_agree_with_the_matrix(simd, rng, shape, features):
    X = SHAPES[shape](rng, 1100, features)
    D = fx.pairwise_distances(X)
    for method in METHODS:
        expected = fx.cluster(D, metric="precomputed", method=method, decimals=None)
        assert_same_hierarchy(fx.cluster(X, method=method, decimals=None), expected)


@pytest.mark.parametrize(
    "options",
    [{"metric": name} for name in METRICS] + [{"metric": "minkowski", "p": p} for p in (0.5, 3)],
    ids=str,
)
@pytest.mark.parametrize("features", [3, 20])
def test_every_metric(simd, using, rng, options, features):
    X = rng.normal(size=(500, features)).round(1)
    X *= rng.random(X.shape) < 0.6
    X[:, 0], X[:, 1] = np.abs(X[:, 0]) + 1, -np.abs(X[:, 1])
    with using("python"):
        D = fx.pairwise_distances(X, **options)
        few = fx.cluster(X[:90], decimals=None, **options)
    assert_same_hierarchy(fx.cluster(X[:90], decimals=None, **options), few)
    for method in METHODS:
        expected = fx.cluster(D, metric="precomputed", method=method, decimals=None)
        assert_same_hierarchy(fx.cluster(X, method=method, decimals=None, **options), expected)


@pytest.mark.parametrize("shape", ["gaussian", "far apart", "lattice", "clumps"])
@pytest.mark.parametrize("features", [2, 40])
def test_levels_are_the_strong_components_of_the_cut(rng, shape, features):
    X = SHAPES[shape](rng, 2500, features)
    R = method_matrix(fx.pairwise_distances(X), "mutual")
    h = fx.cluster(X, decimals=None)
    for k in {0, 1, len(h.levels) // 2, len(h.levels) * 9 // 10}:
        for alpha in h.levels[k], np.nextafter(h.levels[k], 2):
            if alpha <= 1:
                _, components = connected_components(csr_array(alpha <= R), connection="strong")
                assert_array_equal(h.cut(alpha), by_first_appearance(components))


@pytest.mark.parametrize("shape", ["gaussian", "far apart", "lattice", "clumps"])
@pytest.mark.parametrize(("n", "features"), [(70_000, 2), (8000, 8), (4000, 40)])
def test_same_bits_on_any_number_of_threads(rng, shape, n, features):
    X = SHAPES[shape](rng, n, features)
    for method in "mutual", "global":
        serial = fx.cluster(X, method=method, decimals=None, n_jobs=1)
        assert_same_hierarchy(fx.cluster(X, method=method, decimals=None, n_jobs=5), serial)


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize("shape", ["gaussian", "clumps", "binary"])
def test_a_band_that_outgrows_its_room(monkeypatch, rng, shape, method):
    X = SHAPES[shape](rng, 1500, 30)
    expected = fx.cluster(fx.pairwise_distances(X), metric="precomputed", method=method)
    search = indexed.IndexedPairs.search
    monkeypatch.setattr(
        indexed.IndexedPairs,
        "search",
        lambda pairs, forest, _, call: search(pairs, forest, 20, call),
    )
    assert_same_hierarchy(fx.cluster(X, method=method), expected)


def test_global_is_rescaled_single_linkage(rng):
    X = rng.normal(size=(400, 3))
    E = fx.cluster(X, method="global", decimals=None).to_relation()
    assert_allclose(squareform(1 - E), cophenet(linkage(X)) / pdist(X).max(), atol=1e-15)


@pytest.mark.parametrize("method", METHODS)
def test_condensed_distances_and_functions(backend, monkeypatch, rng, method):
    X = rng.integers(0, 5, (40, 3))
    expected = fx.cluster(X, metric="cityblock", method=method)
    assert_same_hierarchy(
        fx.cluster(pdist(X, "cityblock"), metric="precomputed", method=method), expected
    )
    for kept in 0, 100:
        monkeypatch.setattr(hierarchy, "_KEPT_DISTANCES", kept)
        by_function = fx.cluster(X, metric=lambda x, y: np.abs(x - y).sum(), method=method)
        assert_same_hierarchy(by_function, expected)


@pytest.mark.parametrize(
    ("scale", "by_hand"),
    [
        ("zscore", lambda X: (X - X.mean(axis=0)) / X.std(axis=0)),
        ("minmax", lambda X: (X - X.min(axis=0)) / np.ptp(X, axis=0)),
        ("range", lambda X: (X - X.mean(axis=0)) / np.ptp(X, axis=0)),
        ("max", lambda X: X / np.abs(X).max(axis=0)),
    ],
)
@pytest.mark.parametrize("metric", ["euclidean", "cosine"])
def test_scale(rng, scale, by_hand, metric):
    X = rng.normal(3, 2, (50, 3)) * [1, 100, 0.01]
    expected = fx.cluster(by_hand(X), metric=metric).to_relation()
    extreme = np.column_stack([X * [1e250, 1, 1e-250], np.full(50, 0 if scale == "max" else 0.1)])
    assert_allclose(
        fx.cluster(extreme, metric=metric, scale=scale).to_relation(), expected, atol=1e-10
    )
