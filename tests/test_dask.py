import os
from concurrent.futures import ThreadPoolExecutor
from itertools import combinations_with_replacement

import dask
import dask.array as da
import dask.dataframe as dd
import numpy as np
import pandas as pd
import pytest
from distributed import Client, LocalCluster
from numpy.testing import assert_allclose
from shapes import METHODS, SHAPES, assert_same_hierarchy

import fuzzyext as fx
from fuzzyext._input.metrics import METRICS
from fuzzyext._runtime.call import Call
from fuzzyext.dask import _source, _tasks, cluster
from fuzzyext.dask._scheduling import Scheduler


@pytest.fixture
def many_blocks(monkeypatch):
    """Small inputs keep their chunks, as large ones do."""
    monkeypatch.setattr(_source, "_WORTH_A_TASK", 1)


def assert_same_as_local(X, chunks, **options):
    actual = cluster(da.from_array(X, chunks=chunks), decimals=None, **options)
    assert_same_hierarchy(actual, fx.cluster(X, decimals=None, **options))


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize("shape", ["gaussian", "lattice", "far apart", "duplicates"])
@pytest.mark.parametrize("features", [2, 40])
def test_same_bits_as_the_local_call(rng, shape, features, method):
    assert_same_as_local(SHAPES[shape](rng, 1500, features), (400, 17), method=method)


@pytest.mark.parametrize(
    "options", [{"metric": m} for m in METRICS] + [{"metric": "minkowski", "p": 3}], ids=str
)
def test_every_metric(rng, options):
    X = rng.integers(0, 3, (300, 8)) * 1e200
    X[:, 0] = -1e200
    assert_same_as_local(X[X[:, 1].argsort()], 70, **options)


@pytest.mark.parametrize("metric", ["cosine", "braycurtis", "euclidean"])
@pytest.mark.parametrize("dtype", [np.float16, np.float32])
def test_narrow_rows_stay_narrow(rng, dtype, metric):
    X = rng.normal(size=(80, 40)).astype(dtype)
    assert _source.Source(da.from_array(X), Call(), "cluster").array.dtype == dtype
    assert_same_as_local(X, 20, metric=metric)
    assert_same_as_local(X, 20, metric=metric, scale="minmax")


@pytest.mark.parametrize("chunks", [((0, 1, 20, 0, 1, 8, 0), (3,)), ((1,) * 30, (1, 2)), (30, 3)])
def test_any_chunking(many_blocks, rng, chunks):
    assert_same_as_local(rng.normal(size=(30, 3)), chunks)


@pytest.mark.parametrize("X", [np.ones((1, 2)), np.ones((9, 2)), np.array([[0], [5]])])
def test_tiny_input(backend, X):
    assert_same_as_local(X, 2)


def test_unknown_chunk_sizes(rng):
    X = rng.normal(size=(200, 3))
    lazy = da.from_array(X, chunks=(50, 3))
    assert_same_hierarchy(cluster(lazy[lazy[:, 0] > 0]), fx.cluster(X[X[:, 0] > 0]))


@pytest.mark.parametrize("scale", ["zscore", "minmax", "range", "max"])
def test_scale(rng, scale):
    X = rng.normal(5, 1, (200, 3)) * [1, 1e200, 0]
    actual = cluster(da.from_array(X, chunks=60), scale=scale)
    assert_allclose(actual.to_relation(), fx.cluster(X, scale=scale).to_relation(), atol=1e-11)


@pytest.mark.parametrize("method", ["mutual", "global"])
def test_bounds_skip_distant_pairs(many_blocks, monkeypatch, rng, method):
    X = np.column_stack([np.sort(rng.uniform(0, 100, 2400)), rng.random(2400)])
    pairs, index = [], _tasks._index
    monkeypatch.setattr(_tasks, "_index", lambda blocks: pairs.append(1) or index(blocks))
    assert_same_as_local(X, (150, 2), method=method)
    assert len(pairs) < 16 * 17 / 2  # all three passes together take less than one full pass


def test_frames_keep_their_names(rng, tmp_path):
    frame = pd.DataFrame(rng.normal(size=(60, 2)), [f"n{k:02}" for k in range(60)], ["x", "y"])
    lazy = dd.from_pandas(frame, npartitions=5)
    assert cluster(lazy).classes(0.9) == fx.cluster(frame).classes(0.9)
    assert cluster(lazy[lazy.index > "n30"]).classes(0.9) == fx.cluster(frame[31:]).classes(0.9)
    lazy.to_parquet(tmp_path, write_index=False)
    assert cluster(dd.read_parquet(tmp_path)).classes(0.9) == fx.cluster(frame.values).classes(0.9)


def test_errors_give_the_row_in_the_whole_array(rng):
    X = rng.normal(size=(100, 3))
    X[83] = 0
    with pytest.raises(ValueError, match=r"row 83 .*zeros"):
        cluster(da.from_array(X, chunks=(10, 2)), metric="cosine")
    X[77, 2] = np.nan
    with pytest.raises(ValueError, match=r"NaN.*row 77, column 2"):
        cluster(da.from_array(X, chunks=(10, 2)))
    with pytest.raises(ValueError, match=r"NaN.*row 77.*'c'"):
        cluster(dd.from_pandas(pd.DataFrame(X, columns=list("abc")), npartitions=4))


@pytest.mark.parametrize(
    ("X", "options", "message"),
    [
        (np.zeros((5, 2)), {}, "Dask array"),
        (da.zeros((0, 2)), {}, "no rows"),
        (da.zeros(5), {}, "2-D"),
        (da.zeros((5, 2), dtype=complex), {}, "real"),
        (da.zeros((5, 5)), {"metric": "precomputed"}, "built-in"),
        (da.from_array(np.abs(np.subtract.outer(range(5), range(5)))), {}, "precomputed"),
        (dd.from_pandas(pd.DataFrame({"x": [1, 2], "town": ["a", "b"]})), {}, "town"),
    ],
)
def test_refusals(X, options, message):
    with pytest.raises((TypeError, ValueError), match=message):
        cluster(X, **options)


@pytest.mark.parametrize(
    ("chunks", "change"),
    [
        ((10, 4), lambda block: block[1:]),
        ((10, 4), lambda block: block.repeat(2, axis=0)),
        ((10, 2), lambda block: block.repeat(2, axis=1)),
        (((20, 0, 20), (4,)), lambda block: block if len(block) else np.ones((3, 4))),
    ],
)
def test_blocks_of_undeclared_shapes_are_refused(rng, chunks, change):
    X = da.from_array(rng.normal(size=(40, 4)), chunks=chunks).map_blocks(change, dtype=float)
    with pytest.raises(ValueError, match=r"block of X at row \d+ has the shape"):
        cluster(X)


def test_an_executor_as_scheduler(rng):
    with ThreadPoolExecutor(2) as pool, dask.config.set(scheduler=pool):
        assert_same_as_local(rng.normal(size=(100, 2)), 20)


@pytest.mark.filterwarnings("ignore::ResourceWarning")
def test_waves_follow_the_clusters_size():
    pairs = list(combinations_with_replacement(range(16), 2))
    options = {
        "processes": False,
        "protocol": "tcp",
        "host": "127.0.0.1",
        "dashboard_address": None,
    }
    with (
        LocalCluster(n_workers=0, threads_per_worker=4, **options) as local,
        Client(local) as client,
    ):
        waves = Scheduler(Call()).waves(pairs)
        first, _ = next(waves)
        local.scale(1)
        client.wait_for_workers(1)
        later = [wave for wave, _ in waves]
    assert [len(wave) for wave in (first, *later)] == [3, 33, 64, 36]
    assert sorted(pair for wave in (first, *later) for pair in wave) == pairs


def test_progress(rng):
    seen = []
    cluster(da.from_array(rng.normal(size=(100, 2)), chunks=20), progress=seen.append)
    assert seen == sorted(seen)
    assert seen[0] == 0 < seen[len(seen) // 2] < seen[-1] == 1


@pytest.mark.filterwarnings(
    "ignore::ResourceWarning", "ignore::pytest.PytestUnraisableExceptionWarning"
)
def test_a_killed_worker_changes_nothing(rng, tmp_path, monkeypatch):
    monkeypatch.setenv("OMP_NUM_THREADS", "1")  # as the cluster would, but undone afterwards
    X = rng.normal(size=(2000, 20))
    fuse = tmp_path / "fuse"

    def read(block, path=str(fuse)):
        try:
            os.remove(path)
        except FileNotFoundError:
            return block
        os._exit(1)

    def arm_once(done):
        if done >= 0.4 and not armed:  # after the seeds, and before the band
            armed.append(fuse.touch())

    armed = []
    with (
        LocalCluster(
            n_workers=2, threads_per_worker=1, host="127.0.0.1", dashboard_address=None
        ) as local,
        Client(local),
    ):
        actual = cluster(
            da.from_array(X, chunks=500).map_blocks(read, meta=X[:0]), progress=arm_once
        )
    assert armed
    assert not fuse.exists()
    assert_same_hierarchy(actual, fx.cluster(X))
