"""Rows of types narrower than float64: the bits of their float64 copies, without the copies."""

import tracemalloc

import numpy as np
import pytest
from entry_points import OF_ROWS, outcome
from numpy.testing import assert_array_equal

import fuzzyext as fx
from fuzzyext import _backend
from fuzzyext._input.objects import read_objects
from fuzzyext._model.points import Finish, Fold
from fuzzyext._model.rows import UnitRows
from fuzzyext._runtime.call import Call

WIDTH = 40  # narrow types are kept only in wide rows


def embeddings(rng, n, dtype, width=WIDTH):
    """Clusters with equal rows, zeros of both signs, and values that are subnormal in float16."""
    X = rng.normal(size=(n, width)) + 4 * rng.normal(size=(6, width))[rng.integers(6, size=n)]
    X[:, 0] *= 1e-6
    X[::2, 1], X[1::2, 1], X[5::50] = 0.0, -0.0, X[0]
    return X.astype(dtype)


@pytest.mark.parametrize("name", OF_ROWS)
@pytest.mark.parametrize("dtype", ["float32", "float16", "uint8", "int8", "bool"])
def test_every_call_gives_the_bits_of_a_float64_copy(backend, rng, name, dtype):
    X = (rng.integers(2 if dtype == "bool" else 100, size=(7, WIDTH)) * 1.1).astype(dtype)
    assert_array_equal(outcome(OF_ROWS[name](X)), outcome(OF_ROWS[name](X.astype(np.float64))))


@pytest.mark.parametrize("metric", ["euclidean", "cosine", "correlation", "cityblock"])
@pytest.mark.parametrize("dtype", [np.float32, np.float16])
def test_searches_give_the_bits_of_a_float64_copy(simd, rng, metric, dtype):
    X = embeddings(rng, 900, dtype)
    trees = (fx.cluster(rows, metric=metric, decimals=None) for rows in (X, X.astype(np.float64)))
    assert_array_equal(*map(outcome, trees))
    for Y in X[:140], X[:140].astype(np.float64):
        expected = fx.pairwise_distances(
            *(rows.astype(float) for rows in (X[:9], Y)), metric=metric
        )
        assert_array_equal(fx.pairwise_distances(X[:9], Y, metric=metric), expected)


@pytest.mark.parametrize("metric", ["cosine", "correlation"])
def test_unit_rows_are_rounded_as_by_division(simd, rng, metric):
    """A product with an axis shows one value exactly as the kernels read it."""
    X = np.ldexp(rng.normal(size=(3000, WIDTH)), rng.integers(-140, 120, (3000, 1))).astype("f4")
    points = read_objects(X, metric, None, None, Call(1)).source
    assert isinstance(points.rows, UnitRows)
    axes = points._replace(rows=np.eye(WIDTH), fold=Fold.PRODUCTS, finish=Finish.PLAIN)
    read = np.empty(X.shape)
    _backend.active.distance.pairwise(axes._replace(rows=points.rows), axes, read, Call(1))
    assert_array_equal(read, points.dense())


def test_every_float16_is_read_exactly(simd):
    values = np.arange(2**16, dtype=np.uint16).view(np.float16)
    values = values[np.isfinite(values)]
    X = np.zeros((len(values), WIDTH), np.float16)
    X[:, 3] = values
    found = fx.pairwise_distances(X, X[:1] - 1, metric="cityblock")
    assert_array_equal(found[:, 0], np.abs(values.astype(np.float64) + 1) + WIDTH - 1)


@pytest.mark.parametrize("bad", [np.nan, -np.nan, np.inf, -np.inf])
@pytest.mark.parametrize("dtype", [np.float32, np.float16])
def test_values_that_are_not_finite_are_named(backend, rng, dtype, bad):
    X = embeddings(rng, 9, dtype)
    X[4, 7] = bad
    with pytest.raises(ValueError, match="row 4, column 7"):
        fx.cluster(X)


@pytest.mark.parametrize("metric", ["euclidean", "cosine", "correlation", "cityblock"])
@pytest.mark.parametrize("dtype", [np.float32, np.float16])
def test_mapped_rows_are_not_copied(rng, tmp_path, metric, dtype):
    """A float64 copy would be large enough for NumPy to allocate it, even within the core."""
    np.save(tmp_path / "rows.npy", embeddings(rng, 1500, dtype, width=400))
    X = np.load(tmp_path / "rows.npy", mmap_mode="r")
    tracemalloc.start()
    fx.cluster(X, metric=metric, n_jobs=1)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 8 * X.size * 0.75
