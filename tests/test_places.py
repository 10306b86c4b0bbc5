"""Great-circle distances."""

import dask.array as da
import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.cluster.hierarchy import linkage
from scipy.sparse.csgraph import connected_components
from scipy.spatial.distance import squareform
from sklearn.metrics.pairwise import haversine_distances

import fuzzyext as fx
import fuzzyext.dask
from fuzzyext._fallback.arc import arc_over

RADIUS = 6371.0088
KM_A_DEGREE = RADIUS * np.pi / 180


def anywhere(rng, n):
    return np.column_stack(
        [np.degrees(np.arcsin(rng.uniform(-1, 1, n))), rng.uniform(-180, 180, n)]
    )


def km(X, Y=None):
    return fx.pairwise_distances(X, Y, metric="greatcircle")


def test_agrees_with_scikit_learn(backend, rng):
    X = anywhere(rng, 150)
    angles = haversine_distances(np.radians(X))
    assert_allclose(km(X), RADIUS * angles, rtol=1e-12)
    assert_allclose(fx.pairwise_distances(np.radians(X), metric="haversine"), angles, rtol=1e-12)


def test_same_bits_as_the_fallback(simd, using, rng):
    X = anywhere(rng, 200) * np.logspace(-12, 0, 200)[:, None]
    with using("python"):
        expected = km(X)
    assert_array_equal(km(X), expected)


@pytest.mark.parametrize(("metric", "unit"), [("greatcircle", 1), ("haversine", np.pi / 180)])
def test_one_place_under_two_names(backend, metric, unit):
    X = np.array([[90, 0], [-90, 17], [10, 180], [33, -90], [-5, 0]]) * unit
    Y = np.array([[90, 123], [-90, -60], [10, -180], [33, 270], [-5, 360]]) * unit
    assert not fx.pairwise_distances(X, Y, metric=metric).diagonal().any()


@pytest.mark.parametrize(
    ("a", "b", "degrees"),
    [
        ((0, 179.5), (0, -179.5), 1),
        ((89.5, 0), (89.5, 180), 1),
        ((0, 0), (0, 1e-12), 1e-12),
        ((48, 11), (48 + 2.0**-20, 11), 2.0**-20),  # 11 cm
        ((30, 0), (-29.999, 180), 179.999),
    ],
)
def test_known_distances(backend, a, b, degrees):
    assert km([a], [b])[0, 0] == pytest.approx(degrees * KM_A_DEGREE, rel=1e-8, abs=0)


def test_antipodes_are_half_a_turn_apart(rng):
    X = anywhere(rng, 1000)
    assert (km(X, X * [-1, 1] + [0, 180]).diagonal() == np.pi * RADIUS).all()


@pytest.mark.parametrize("radius", [1, RADIUS])
@pytest.mark.parametrize("around", [1e-9, 0.3, 1, 2.5, 4])
def test_the_arc_never_falls(radius, around):
    """Not even where its formula changes, at 1 and just below 4."""
    chords = around * radius**2 * (1 + np.arange(-2000, 2000) * 2.0**-53)
    assert (np.diff(arc_over(chords, radius)) >= 0).all()


@pytest.mark.parametrize("method", ["mutual", "unilateral", "global"])
@pytest.mark.parametrize("kind", ["anywhere", "towns", "cities", "antipodes", "grid"])
def test_the_search_equals_all_pairs(rng, kind, method):
    X = anywhere(rng, 1200)
    if kind == "towns":
        X = X[rng.integers(0, 6, len(X))] * 0.9 + rng.normal(size=X.shape)
    elif kind == "cities":  # far apart, where a chord is much shorter than its arc
        X = np.array([[40, -4], [-40, 175], [0, 80], [80, 0]])[np.arange(len(X)) % 4] + X / 1e3
    elif kind == "antipodes":
        X = np.array([[40, -4], [-40, 176]])[np.arange(len(X)) % 2] + rng.standard_t(3, X.shape) / 3
    elif kind == "grid":
        X = np.round(X / 5) * 5
    found = fx.cluster(X, metric="greatcircle", method=method, decimals=None)
    expected = fx.cluster(km(X), metric="precomputed", method=method, decimals=None)
    assert_array_equal(found.to_linkage(), expected.to_linkage())


def test_groups_and_trees(backend, rng):
    X = anywhere(rng, 90)
    D = km(X)
    step = np.sort(D[0])[1]
    expected = connected_components(step >= D)[1]
    assert_array_equal(fx.group_within(X, step, metric="greatcircle"), expected)
    for method in "single", "average":
        expected = linkage(squareform(D), method)
        assert_allclose(fx.linkage(X, method, "greatcircle"), expected, rtol=1e-13)


def test_on_dask(rng):
    X = anywhere(rng, 300)
    found = fuzzyext.dask.cluster(da.from_array(X, 70), metric="greatcircle")
    assert_array_equal(found.to_linkage(), fx.cluster(X, metric="greatcircle").to_linkage())


@pytest.mark.parametrize(
    ("X", "options", "fault"),
    [
        ([[0, 0], [116, 40]], {}, "116.0 at row 1, column 0.*expects degrees"),
        ([[0, 400], [1, 1]], {}, "400.0 at row 0, column 1.*expects degrees"),
        ([[0, 0], [48, 2]], {"metric": "haversine"}, "expects radians.*greatcircle"),
        ([[0, 0, 0], [1, 1, 1]], {}, "two columns"),
        ([[0, 0], [np.nan, 1]], {}, "NaN"),
        ([[0, 0], [1, 1]], {"scale": "zscore"}, "scale does not apply"),
    ],
)
def test_refusals(X, options, fault):
    with pytest.raises(ValueError, match=fault):
        fx.cluster(X, **{"metric": "greatcircle"} | options)
