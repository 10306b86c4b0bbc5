"""`group_within` against SciPy's components of the matrix that `pairwise_distances` reports."""

import numpy as np
import pytest
from numpy.testing import assert_array_equal
from scipy import sparse
from scipy.sparse.csgraph import connected_components
from scipy.spatial.distance import squareform
from shapes import SHAPES, by_first_appearance

import fuzzyext as fx
from fuzzyext._compiled import groups, projection
from fuzzyext._input.metrics import ALL_METRICS
from fuzzyext._input.objects import read_objects
from fuzzyext._runtime.call import Call


def components(D, distance):
    close = sparse.csr_array(distance >= D)
    return by_first_appearance(connected_components(close, connection="strong")[1])


def boundaries(D):
    """Distances at which classes merge, from the first to the last, and the floats before them."""
    Z = fx.linkage(squareform(D, checks=False))
    heights = np.quantile(Z[:, 2], [0, 0.5, 0.97, 1], method="nearest")
    return np.unique([*heights, *np.nextafter(heights, 0)])


def assert_exact(X, **options):
    D = fx.pairwise_distances(X, **options)
    for distance in boundaries(D):
        labels = fx.group_within(X, distance, n_jobs=3, **options)
        assert_array_equal(labels, components(D, distance))


@pytest.mark.parametrize("shape", SHAPES)
@pytest.mark.parametrize("features", [2, 9, 50])
def test_shapes(rng, shape, features):
    assert_exact(SHAPES[shape](rng, 700, features))


@pytest.mark.parametrize("metric", ALL_METRICS)
def test_every_metric(backend, rng, metric):
    n = 450 if backend == "compiled" else 40
    features = 2 if metric in ("greatcircle", "haversine") else 12
    X = rng.integers(0, 3, (n, features)) / 2
    X[:, 0] = rng.integers(1, 50, n) / 101
    assert_exact(X, metric=metric, p=3 if metric == "minkowski" else None)


@pytest.mark.parametrize("metric", ["euclidean", "sqeuclidean", "cityblock"])
@pytest.mark.parametrize("unit", [1e-200, 1e-160, 1e140])
def test_extreme_units(backend, rng, metric, unit):
    assert_exact(rng.integers(0, 9, (30, 2)) * unit, metric=metric)


@pytest.mark.parametrize("metric", ["euclidean", "cityblock", "cosine", "jaccard"])
@pytest.mark.parametrize("form", ["sparse", "bits", "float32"])
def test_every_kind_of_row(backend, rng, form, metric):
    n = 500 if backend == "compiled" else 40
    X = (rng.random((12, 256)) < 0.1)[rng.integers(12, size=n)] ^ (rng.random((n, 256)) < 0.02)
    if form != "bits":
        X = (X * rng.integers(1, 4, X.shape) / 3).astype(np.float32)
    assert_exact(sparse.csr_array(X) if form == "sparse" else X, metric=metric)


@pytest.mark.parametrize("form", [np.array, sparse.csr_array])
def test_steps_whose_squares_vanish(backend, form):
    X = form([[1, 0], [0, 1e-170], [0, 0], [0, 4e-170], [1, 0], [0, 1e-320], [1, 1e-200]])
    assert fx.group_within(X, 0).tolist() == [0, 1, 2, 3, 0, 4, 5]
    assert fx.group_within(X, 1e-170).tolist() == [0, 1, 1, 2, 0, 1, 0]


@pytest.mark.parametrize("form", ["square", "condensed", "one-way", "function"])
def test_given_distances(backend, rng, form):
    D = fx.pairwise_distances(rng.integers(0, 25, (60, 2)), metric="cityblock")
    if form == "one-way":
        D *= rng.integers(1, 3, D.shape)
    X, metric = squareform(D) if form == "condensed" else D, "precomputed"
    if form == "function":
        X, metric = np.arange(60)[:, None], lambda a, b: D[int(a[0]), int(b[0])]
    for distance in 0, 2, 3, 4, 6, np.inf:
        labels = fx.group_within(X, distance, metric=metric)
        assert_array_equal(labels, components(D, distance))
    assert_array_equal(
        fx.group_within(X, 4, metric=metric),
        fx.cluster(X, metric=metric, method="global").cut(distance=4),
    )


def test_scale(backend):
    X = [[0, 0], [1, 1000], [10, 0], [0, 10_000]]
    assert fx.group_within(X, 0.15, scale="minmax").tolist() == [0, 0, 1, 2]


@pytest.mark.parametrize("metric", ["euclidean", "precomputed", np.dot])
def test_one_object(backend, metric):
    labels = fx.group_within([[0]], 1, metric=metric)
    assert (labels.tolist(), labels.dtype) == ([0], np.int64)


@pytest.mark.parametrize("distance", [-1, np.nan, "1", None, [1]])
def test_a_wrong_distance(distance):
    with pytest.raises(ValueError, match="distance must be a number from 0 up"):
        fx.group_within([[0], [1]], distance)


@pytest.mark.parametrize("distance", [0.004, 0.007, 0.02, 0.5])
def test_threads_join_the_classes_of_the_hierarchy(rng, distance):
    X = rng.normal(size=(60_000, 2)) / 4
    expected = fx.cluster(X, method="global").cut(distance=distance)
    assert_array_equal(fx.group_within(X, distance, n_jobs=5), expected)


def embeddings(rng, n, features):
    """A decaying spectrum, with chains of near-duplicates."""
    X = rng.normal(size=(n, features)) / np.arange(1, features + 1) ** 0.75
    for part in np.array_split(np.arange(n - n // 4, n), 3):
        X[part] = (
            X[rng.integers(part[0], size=len(part))] + X[part] * rng.random((len(part), 1)) / 8
        )
    return rng.permutation(X)


@pytest.fixture
def sketched(monkeypatch):
    """Small inputs are sketched, however little that rules out. Lists their limits."""
    for name, value in ("_FEWEST_ROWS", 0), ("_TRIAL_ROWS", 64), ("MOST_SAMPLED", 384):
        monkeypatch.setattr(projection, name, value)
    monkeypatch.setattr(projection, "_MOST_UNDECIDED", 1)
    limits, by_sketches = [], groups.by_sketches
    monkeypatch.setattr(groups, "by_sketches", lambda *a: limits.append(a[1]) or by_sketches(*a))
    return limits


@pytest.mark.parametrize(
    ("metric", "features", "dtype"),
    [("cosine", 150, np.float32), ("euclidean", 17, np.float64), ("correlation", 41, np.float16)],
)
def test_sketches_lose_no_pair(simd, sketched, rng, metric, features, dtype):
    assert_exact(embeddings(rng, 1300, features).astype(dtype), metric=metric)
    assert len(sketched) >= 7


@pytest.mark.parametrize(
    "shape", ["far apart", "far from the origin", "lattice", "heavy tails", "many scales", "sheet"]
)
def test_sketches_of_awkward_shapes(sketched, rng, shape):
    """On a sheet or in 20 features the sketches keep all of a distance, so only margins help."""
    assert_exact(SHAPES[shape](rng, 700, 20))
    assert sketched


@pytest.mark.parametrize(("distance", "is_sketched"), [(0.01, True), (0.9, False)])
def test_sketches_are_chosen_where_they_rule_pairs_out(rng, distance, is_sketched):
    X = rng.normal(size=(4000, 400))
    points = read_objects(X, "cosine", None, None, Call()).source
    chosen = projection.fit_projection(points, 2 * distance, 10**6, Call())
    assert (chosen is not None) == is_sketched
