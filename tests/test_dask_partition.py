"""`partition` over Dask's blocks, against the local call."""

import io
import pickle

import dask.array as da
import dask.dataframe as dd
import numpy as np
import pandas as pd
import pytest
from distributed import Client, LocalCluster
from numpy.testing import assert_allclose, assert_array_equal
from shapes import SHAPES, assert_same_hierarchy

import fuzzyext as fx
import fuzzyext.dask
from fuzzyext.dask import _subject


@pytest.fixture
def rows_stay_in_blocks(monkeypatch):
    monkeypatch.setattr(_subject, "_GATHERED_BYTES", 0)


def both(X, *arguments, **options):
    actual = fuzzyext.dask.partition(da.from_array(X, (97, -1)), *arguments, **options)
    expected = fx.partition(X, *arguments, **options)
    for field in "labels", "strength", "representatives":
        assert_array_equal(getattr(actual, field), getattr(expected, field))
    assert_same_hierarchy(actual.hierarchy, expected.hierarchy)
    return actual, expected


@pytest.mark.parametrize("shape", ["clustered", "lattice", "duplicates", "far apart"])
@pytest.mark.parametrize(("n", "features", "wanted"), [(500, 2, None), (500, 20, 2), (12, 3, None)])
def test_same_bits_as_the_local_call(rng, shape, n, features, wanted):
    both(SHAPES[shape](rng, n, features), wanted)


@pytest.mark.parametrize(
    "options",
    [{"metric": "cosine"}, {"metric": "cityblock", "noise": True}, {"scale": "minmax"}],
    ids=str,
)
def test_all_that_needs_the_rows_again(rows_stay_in_blocks, rng, options):
    X, Y = np.split(SHAPES["clustered"](rng, 450, 20).astype(np.float32), [400])
    actual, expected = both(X, **options)
    assert expected.n_clusters > 1
    assert_array_equal(actual.predict(Y), expected.predict(Y))
    assert_array_equal(actual.memberships(), expected.memberships())
    for own, other in zip(actual.summary(), expected.summary(), strict=True):
        assert own[:4] == other[:4]
        assert_allclose(own.features, other.features)
    file = io.BytesIO()
    actual.save(file)
    file.seek(0)
    for copy in fx.Partition.load(file), pickle.loads(pickle.dumps(actual)):
        assert_array_equal(copy.predict(Y), expected.predict(Y))


def test_weights_and_an_earlier_partition(backend, rng):
    X = SHAPES["clustered"](rng, 200, 3).round()
    weights, earlier = rng.integers(0, 3, 200), fx.partition(X[::-1])
    actual, _ = both(X, sample_weight=weights, like=earlier, min_size=5)
    lazy = fuzzyext.dask.partition(
        da.from_array(X, 60), sample_weight=da.from_array(weights, 70), like=earlier, min_size=5
    )
    assert_array_equal(lazy.labels, actual.labels)


def test_frames_keep_their_names(rng):
    X = SHAPES["clustered"](rng, 90, 2)
    frame = pd.DataFrame(X, [f"n{k:02}" for k in range(90)], ["x", "y"])
    actual = fuzzyext.dask.partition(dd.from_pandas(frame, npartitions=3))
    assert repr(actual) == repr(fx.partition(frame))


@pytest.mark.filterwarnings("ignore::ResourceWarning")
def test_on_a_worker_process(rows_stay_in_blocks, monkeypatch, rng):
    monkeypatch.setenv("OMP_NUM_THREADS", "1")  # as the cluster would, but undone afterwards
    X = SHAPES["clustered"](rng, 8200, 17).astype(np.float32)
    options = {"threads_per_worker": 1, "host": "127.0.0.1", "dashboard_address": None}
    with LocalCluster(n_workers=1, **options) as local, Client(local):
        labels = fuzzyext.dask.group_within(da.from_array(X), 0.003, metric="cosine")
        actual, expected = both(X[:300], metric="cosine")
        assert_array_equal(actual.predict(X[300:400]), expected.predict(X[300:400]))
        assert repr(actual) == repr(expected)
    assert_array_equal(labels, fx.group_within(X, 0.003, metric="cosine"))
