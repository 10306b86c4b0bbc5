"""The searches over Dask's blocks that give no hierarchy, against the local ones."""

import dask.array as da
import numpy as np
import pytest
from numpy.testing import assert_array_equal
from shapes import SHAPES
from test_grouping import embeddings

import fuzzyext as fx
import fuzzyext.dask
from fuzzyext._compiled import neighbours
from fuzzyext._input.metrics import METRICS, named_metric
from fuzzyext._input.objects import read_objects
from fuzzyext._runtime.call import Call
from fuzzyext.dask import _groups, _source
from fuzzyext.dask._blocks import Blocks
from fuzzyext.dask._neighbours import nearest_neighbours


@pytest.fixture(autouse=True)
def many_blocks(monkeypatch):
    monkeypatch.setattr(_source, "_WORTH_A_TASK", 1)


def assert_same_groups(X, distance, rows, **options):
    labels = fuzzyext.dask.group_within(da.from_array(X, (rows, -1)), distance, **options)
    assert_array_equal(labels, fx.group_within(X, distance, **options))


@pytest.mark.parametrize("distance", [0, 1, np.sqrt(2), 2, np.inf])
@pytest.mark.parametrize("in_order", [False, True])
def test_groups(rng, distance, in_order):
    X = rng.integers(0, 35, (500, 2))
    assert_same_groups(X[X[:, 0].argsort()] if in_order else X, distance, 90)


@pytest.mark.parametrize("metric", [*METRICS, "greatcircle"])
def test_groups_under_every_metric(rng, metric):
    X = rng.integers(0, 4, (120, 2 if metric == "greatcircle" else 7)).astype(float)
    X[:, 0] = 9
    distance = np.quantile(fx.pairwise_distances(X, metric=metric), 0.02, method="nearest")
    assert_same_groups(X, distance, 30, metric=metric)


def test_groups_whose_squares_vanish(backend):
    X = np.array([[1, 0], [0, 1e-170], [0, 0], [0, 4e-170], [1, 0], [0, 1e-320], [1, 1e-200]])
    assert_same_groups(X, 1e-170, 2)


def test_blocks_share_their_sketches(monkeypatch, rng):
    X, calls, by_sketches = embeddings(rng, 8200, 40).astype("f4"), [], _groups.by_sketches
    monkeypatch.setattr(_groups, "by_sketches", lambda *a: calls.append(1) or by_sketches(*a))
    assert_same_groups(X, 0.005, 2050, metric="cosine")
    assert len(calls) == 10


def test_blocks_that_are_apart_or_joined_already_are_skipped(monkeypatch, rng):
    X, calls, by_index = np.sort(rng.random((1600, 1)), axis=0), [], _groups.by_index
    monkeypatch.setattr(_groups, "by_index", lambda *a: calls.append(1) or by_index(*a))
    for distance in 0.002, 1:
        calls.clear()
        assert_same_groups(X, distance, 100, n_jobs=1)
        assert 16 <= len(calls) <= 32  # of 136 pairs


@pytest.mark.parametrize("shape", ["gaussian", "lattice", "duplicates", "far apart"])
@pytest.mark.parametrize(("n", "features", "k"), [(600, 2, 7), (600, 30, 7), (9, 2, 20), (1, 2, 3)])
def test_nearest_neighbours(rng, shape, n, features, k):
    X = SHAPES[shape](rng, n, features)
    X = np.concatenate([X[X[:, 0].argsort()], X[: n // 3], [[0.0] * features, [-0.0] * features]])
    source = _source.Source(da.from_array(X, (n // 4 + 1, -1)), Call(), "partition")
    blocks = Blocks(source, named_metric(None), None)
    actual = nearest_neighbours(blocks, np.arange(len(X), dtype=np.int32), k, Call())
    points = read_objects(X, "euclidean", None, None, Call()).source
    expected = neighbours.of_points(points, k, Call()).in_row_order()
    for part, wanted in zip(actual, expected, strict=True):
        assert_array_equal(part, wanted)
