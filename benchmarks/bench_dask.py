"""`fuzzyext.dask` on two single-threaded worker processes, reading a .npy stack."""

import os
import time
from functools import partial
from tempfile import TemporaryDirectory
from unittest.mock import patch

import dask.array as da
import harness
import psutil
from bench_groups import embeddings
from distributed import Client, LocalCluster, get_task_stream
from harness import Case, Usage, duration, points

import fuzzyext as fx
import fuzzyext.dask

COSTS = ("Input", "Time", "Worker's peak", "Client's peak", "Tasks", "Bytes moved")
CHUNK = 12_500


def local_cluster():
    with patch.dict(os.environ):  # it sets OMP_NUM_THREADS=1 here too, not only in its workers
        return LocalCluster(
            n_workers=2, threads_per_worker=1, host="127.0.0.1", dashboard_address=None
        )


def stored(X, folder):
    da.to_npy_stack(folder, da.from_array(X, chunks=(CHUNK, -1)))
    return da.from_npy_stack(folder)


def bytes_sent():
    """Between the workers, and to and from the scheduler."""
    return psutil.net_io_counters(pernic=True)["lo"].bytes_sent


def near_duplicates(X):
    return fuzzyext.dask.group_within(X, 0.05, metric="cosine")


def costs(call, make):
    """Peaks are the growth of resident memory. The scheduler counts with the client."""
    with TemporaryDirectory() as folder:
        X = stored(make(), folder)
        with local_cluster() as cluster, Client(cluster) as client:
            call(X[:1000])  # the workers import what they need
            idle, own = client.run(harness.reset_peak), harness.reset_peak()
            sent, start = bytes_sent(), time.perf_counter()
            with get_task_stream() as stream:
                call(X)
            seconds = time.perf_counter() - start
            worker = max(top - idle[name] for name, top in client.run(harness.peak).items())
            sizes = worker, harness.peak() - own, bytes_sent() - sent
            worker, own, moved = (f"{size / 1e6:,.0f} MB" for size in sizes)
            return [duration(seconds), worker, own, f"{len(stream.data):,}", moved]


def cases():
    X = points("gaussian", 100_000, 64)
    with TemporaryDirectory() as folder:
        lazy = stored(X, folder)
        with local_cluster() as cluster, Client(cluster):
            local = {"the local call on two threads": partial(fx.cluster, X, n_jobs=2)}
            yield Case("100,000 x 64", partial(fuzzyext.dask.cluster, lazy), local, 1 / 2)
    for n, features in (50_000, 64), (100_000, 64), (50_000, 768):
        rows = partial(points, "gaussian", n, features)
        yield Usage(f"{n:,} x {features}", COSTS, partial(costs, fuzzyext.dask.cluster, rows))
    rows = partial(points, "gaussian", 50_000, 768)
    yield Usage("`partition` 50,000 x 768", COSTS, partial(costs, fuzzyext.dask.partition, rows))
    rows = partial(embeddings, 200_000)
    yield Usage("`group_within` 200,000 x 384", COSTS, partial(costs, near_duplicates, rows))
