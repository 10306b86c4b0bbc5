from decimal import Decimal

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.spatial.distance import cdist

import fuzzyext as fx
from fuzzyext._input.metrics import METRICS

CASES = [(name, {}) for name in METRICS] + [("minkowski", {"p": p}) for p in (0.5, 1.5, 3)]


@pytest.mark.parametrize(("metric", "options"), CASES)
def test_agrees_with_scipy(backend, rng, metric, options):
    X, Y = rng.integers(0, 3, (2, 40, 15)) * rng.normal(size=15)
    distances = fx.pairwise_distances(X, Y[:29], metric=metric, **options)
    if metric == "dice":
        X, Y = X != 0, Y != 0
    assert_allclose(distances, cdist(X, Y[:29], metric, **options), rtol=1e-12, atol=1e-15)


@pytest.mark.parametrize(("metric", "options"), CASES)
@pytest.mark.parametrize("shape", [(1, 3), (7, 2), (301, 5), (263, 19)])
def test_same_bits_as_the_fallback(simd, using, rng, metric, options, shape):
    X = rng.normal(size=shape)
    X[:, 1:] *= rng.random((shape[0], shape[1] - 1)) < 0.7
    with using("python"):
        expected = fx.pairwise_distances(X, metric=metric, **options)
    assert_array_equal(expected, expected.T)
    assert not expected.diagonal().any()
    assert_array_equal(fx.pairwise_distances(X, metric=metric, **options), expected)
    assert_array_equal(fx.pairwise_distances(X, X, metric=metric, **options), expected)


@pytest.mark.parametrize("features", [3, 40])
def test_same_bits_on_any_number_of_threads(rng, features):
    X = rng.normal(size=(1500, features))
    serial = fx.pairwise_distances(X, n_jobs=1)
    assert_allclose(serial, cdist(X, X), rtol=1e-14)
    assert_array_equal(fx.pairwise_distances(X, n_jobs=5), serial)


@pytest.mark.parametrize(("unit", "offset"), [(1, 1.7e9), (1e200, 0), (1e-200, 0)])
def test_far_from_the_origin_and_at_extreme_scales(backend, unit, offset):
    X = np.array([[0.0, 7], [1, 7], [3, 7]]) * [unit, 1] + offset
    assert_allclose(fx.pairwise_distances(X)[0], np.array([0, 1, 3]) * unit, rtol=1e-15)


@pytest.mark.parametrize("large", [1, 1e200])
def test_tiny_distances_beside_large_ones_do_not_vanish(backend, large):
    distances = fx.pairwise_distances([[0, 0], [3e-200, 4e-200], [large, 0]])
    assert_allclose(distances[0], [0, 5e-200, large], rtol=1e-15)


def test_distances_beyond_float64_are_refused(backend):
    with pytest.raises(ValueError, match="overflow"):
        fx.pairwise_distances([[0], [1e200]], metric="sqeuclidean")


def test_proportional_rows_have_cosine_distance_zero(backend):
    X = np.outer([1, 3, 7, 2.0**600], [1, 2, 5])
    assert not fx.pairwise_distances(X, metric="cosine").any()


@pytest.mark.parametrize(("metric", "cause"), [("cosine", "zeros"), ("correlation", "constant")])
def test_row_without_a_direction(backend, metric, cause):
    with pytest.raises(ValueError, match=f"row 1 .*{cause}"):
        fx.pairwise_distances([[1, 2], [0, 0]], metric=metric)


def test_tanimoto_is_jaccard():
    assert fx.pairwise_distances([[1, 1, 0], [0, 1, 1]], metric="tanimoto")[0, 1] == 2 / 3


@pytest.mark.parametrize(("metric", "far"), [("dice", 1), ("braycurtis", 1), ("canberra", 2)])
def test_ratios_of_empty_and_huge_rows(backend, metric, far):
    X = np.array([[0, 0, 0], [0, 0, 0], [3, 1, 0], [1, 1, 1]])
    distances = fx.pairwise_distances(X, metric=metric)
    assert distances[0, :3].tolist() == [0, 0, far]
    assert_array_equal(fx.pairwise_distances(X * 2.0**1022, metric=metric), distances)


def test_opposite_rows_under_bray_curtis():
    X = np.array([[1, -2, 0], [2, -1, 0], [0, 0, 0], [-1, 2, 0]])
    assert fx.pairwise_distances(X[1:], metric="braycurtis")[0, 2] == 3
    with pytest.raises(ValueError, match="row 0 of X is the negative of row 3"):
        fx.cluster(X, metric="braycurtis")


@pytest.mark.parametrize("p", [0.1, 1.5, 3, 100])
def test_minkowski_keeps_its_digits(backend, rng, p):
    x = rng.lognormal(0, 3, 12)
    exact = float(sum(Decimal(each) ** Decimal(p) for each in x) ** (1 / Decimal(p)))
    distance = fx.pairwise_distances([x, 0 * x], metric="minkowski", p=p)[0, 1]
    assert distance == pytest.approx(exact, rel=1e-15 / min(p, 1))


def test_callable_metric(rng):
    X, Y = rng.normal(size=(2, 6, 3))

    def cityblock(x, y):
        return np.abs(x - y).sum()

    assert_allclose(fx.pairwise_distances(X, metric=cityblock), cdist(X, X, "cityblock"))
    assert_allclose(fx.pairwise_distances(X, Y, metric=cityblock), cdist(X, Y, "cityblock"))
    with pytest.raises(ValueError, match="nan for row 1 and row 0"):
        fx.pairwise_distances(X, metric=lambda x, y: np.nan)


def test_out_is_filled_and_returned(backend, rng):
    X, out = rng.normal(size=(5, 2)), np.empty((5, 5))
    assert fx.pairwise_distances(X, out=out) is out
    assert_allclose(out, cdist(X, X))


@pytest.mark.parametrize(
    "out",
    [
        np.zeros((3, 4)),
        np.zeros((3, 3), np.float32),
        np.zeros((3, 3), ">f8"),
        np.zeros((3, 6))[:, ::2],
        np.broadcast_to(np.zeros((3, 3)), (3, 3)),
        [[0.0] * 3] * 3,
    ],
)
def test_unfit_out_is_refused_untouched(out):
    with pytest.raises((TypeError, ValueError), match="out"):
        fx.pairwise_distances(np.eye(3), out=out)
    assert not np.any(out)


def test_out_must_not_be_the_input():
    X = np.eye(3)
    with pytest.raises(ValueError, match="share memory"):
        fx.pairwise_distances(X, out=X)
