"""Shapes on which boxes prune badly, with enough points for the searches' other bounds."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.spatial.distance import cdist
from shapes import SHAPES, assert_same_hierarchy

import fuzzyext as fx
from _fuzzyext.graph.forest import Forest
from _fuzzyext.graph.links import Pairing
from _fuzzyext.index.farthest import farthest
from _fuzzyext.index.index import Index
from fuzzyext._compiled.camps import camps_of
from fuzzyext._compiled.indexed import IndexedPairs
from fuzzyext._model.points import Finish, Fold, Points
from fuzzyext._runtime.call import Call

SIZE = 4300  # from 4,096 points on, the search fits a centre and goes by shells


def _unit(rows):
    return rows / np.linalg.norm(rows, axis=1, keepdims=True)


def _round_a_speck(rng, rim):
    rim[::2] = 1e-6 * rng.normal(size=rim[::2].shape)
    return rim


HARD = SHAPES | {
    "shells": lambda rng, n, m: SHAPES["sphere"](rng, n, m) * rng.integers(1, 4, (n, 1)),
    "speck in a sphere": lambda rng, n, m: _round_a_speck(rng, SHAPES["sphere"](rng, n, m)),
    "speck by an arc": lambda rng, n, m: _round_a_speck(rng, abs(SHAPES["sphere"](rng, n, m))),
    "opposite caps": lambda rng, n, m: _unit(rng.normal(size=(n, m)) * (1 + 999 * np.eye(m)[0])),
    "shares": lambda rng, n, m: rng.dirichlet([0.05] * m, n),
    "sentinels": lambda rng, n, m: np.where(rng.random((n, m)) < 0.01, -9999, rng.random((n, m))),
}
METRICS = {
    "sqeuclidean": (Fold.SQUARES, {}),
    "cityblock": (Fold.ABSOLUTES, {}),
    "minkowski 3": (Fold.MINKOWSKI, {"p": 3}),
    "minkowski 1.5": (Fold.MINKOWSKI, {"p": 1.5}),
}


@pytest.mark.parametrize(
    ("shape", "features", "metric"),
    [
        *(
            (shape, features, "sqeuclidean")
            for shape in ("gaussian", "clustered", "shells", "far from the origin")
            for features in (4, 6, 12)
        ),
        *((shape, 5, "sqeuclidean") for shape in ("sphere", "heavy tails", "lattice", "shares")),
        *((shape, 3, "sqeuclidean") for shape in ("opposite caps", "shares", "speck in a sphere")),
        ("speck by an arc", 2, "sqeuclidean"),
        ("sphere", 4, "cityblock"),
        ("sphere", 2, "minkowski 3"),
        ("uniform", 2, "minkowski 1.5"),
    ],
)
def test_farthest_is_the_largest_of_cdist(rng, shape, features, metric):
    X, (fold, options) = HARD[shape](rng, SIZE + 900, features), METRICS[metric]
    index = Index(Points(X, fold, Finish.PLAIN, options.get("p", 2)), Call(2))
    positions = slice(None, None, 8 if options else 2)  # powers are slow
    expected = cdist(X[index.order[positions]], X, metric.split()[0], **options).max(axis=1)
    found = farthest(index, False)
    assert_allclose(found[positions], expected, rtol=2e-15)
    assert (farthest(index, True) == found.max()).all()


@pytest.mark.parametrize("shape", ["gaussian", "speck in a sphere"])
def test_farthest_across_two_sets(rng, shape):
    X = HARD[shape](rng, SIZE, 3)
    index, D = Index(Points(X, Fold.SQUARES, Finish.ROOT), Call(2), 1500), cdist(X[:1500], X[1500:])
    expected = np.append(D.max(axis=1), D.max(axis=0))
    assert_allclose(farthest(index, False), expected[index.order], rtol=2e-15)


@pytest.mark.parametrize(
    ("shape", "features", "method"),
    [
        ("speck in a sphere", 2, "mutual"),
        ("speck by an arc", 3, "unilateral"),
        ("shares", 3, "reciprocal"),
        ("shells", 5, "mutual"),
        ("sentinels", 24, "mutual"),
        ("sentinels", 24, "global"),
    ],
)
def test_the_hierarchy_is_that_of_all_distances(rng, shape, features, method):
    X, options = HARD[shape](rng, SIZE, features), {"method": method, "decimals": None}
    expected = fx.cluster(fx.pairwise_distances(X), metric="precomputed", **options)
    assert_same_hierarchy(fx.cluster(X, **options), expected)


def _camps(X):
    pairs = IndexedPairs(Index(Points(X, Fold.SQUARES, Finish.ROOT), Call(2)))
    pairs.weigh(Pairing.RECIPROCAL, np.ones(pairs.size))
    forest = Forest(pairs.seeds(Call(2)), pairs.size, Call(2))
    return pairs.index, camps_of(forest)


@pytest.mark.parametrize(("shape", "features"), [("shells", 4), ("sentinels", 8)])
def test_classes_that_share_leaves_become_camps(rng, shape, features):
    X = HARD[shape](rng, 12_000, features)
    truth = np.linalg.norm(X, axis=1).round() if shape == "shells" else (X < 0) @ 2 ** np.arange(8)
    index, camps = _camps(X)
    rows = index.order
    large = np.flatnonzero(np.bincount(camps)[:127] > 50)
    assert np.isin(camps, large).mean() > 0.9
    assert all(np.ptp(truth[rows][camps == camp]) == 0 for camp in large)
    index, positions = index.by_camp(camps)
    assert_array_equal(index.order, rows[positions])
    assert_array_equal(camps[positions], np.sort(camps))


@pytest.mark.parametrize("features", [2, 5])
def test_one_cloud_has_no_camps(rng, features):
    assert _camps(rng.normal(size=(12_000, features)))[1] is None
