"""The bounds of docs/limits.md, by a gauge that sees every allocator: the resident peak."""

import os
import subprocess
import sys
import tracemalloc
from pathlib import Path

import pytest

import fuzzyext as fx

# Freed blocks go back to the system, so the making of the input leaves none to be used again.
GAUGE = """
import ctypes, re, sys
import numpy as np
import fuzzyext as fx

def resident(kind):
    return 1024 * int(re.search(kind + r":\\s*(\\d+)", open("/proc/self/status").read())[1])

ctypes.CDLL(None).prctl(41, 1, 0, 0, 0)  # no huge pages, which round each block up
rng = np.random.default_rng(0)
exec(sys.argv[1])
open("/proc/self/clear_refs", "w").write("5")
before = resident("VmRSS")
exec(sys.argv[2])
print(resident("VmHWM") - before)
"""

resident = pytest.mark.skipif(
    sys.platform != "linux" or "LD_PRELOAD" in os.environ, reason="needs /proc, and no sanitizer"
)
FIXED = 4e6  # the code that a first call loads, and a megabyte for each thread


def peak_bytes(setup, call):
    done = subprocess.run(
        [sys.executable, "-c", GAUGE, setup, call],
        capture_output=True,
        cwd=Path(fx.__file__).parent.parent,
        env=os.environ | {"MALLOC_MMAP_THRESHOLD_": "65536", "OMP_NUM_THREADS": "2"},
    )
    assert done.returncode == 0, done.stderr.decode()
    return int(done.stdout)


@resident
def test_the_gauge_sees_a_matrix():
    assert 7e6 < peak_bytes("X = rng.random((1000, 2))", "fx.pairwise_distances(X)") < 8e6 + FIXED


def test_tracemalloc_sees_the_arenas_small_blocks(rng):
    X = rng.random((3000, 100))  # its index holds the rows again, in blocks of under 4 MB
    tracemalloc.start()
    try:
        fx.cluster(X, metric="cityblock")
        assert tracemalloc.get_traced_memory()[1] > X.nbytes
    finally:
        tracemalloc.stop()


@resident
@pytest.mark.parametrize(("n", "features"), [(200_000, 2), (10_000, 12), (4000, 100)])
def test_rows(n, features):
    peak = peak_bytes(f"X = rng.normal(size=({n}, {features}))", "fx.cluster(X)")
    assert peak < n * (250 + 16 * features) + FIXED


@resident
@pytest.mark.parametrize(("n", "features", "distance"), [(200_000, 2, 1), (10_000, 100, 12.5)])
def test_groups_that_join_nearly_everything(n, features, distance):
    call = f"assert np.bincount(fx.group_within(X, {distance})).max() > 0.95 * len(X)"
    peak = peak_bytes(f"X = rng.normal(size=({n}, {features}))", call)
    assert peak < n * (100 + 16 * features) + 25e6 * (features >= 16) + FIXED


@resident
def test_rows_of_many_lengths():
    """A filter's bounds say nothing of the short rows in a leaf of long ones."""
    setup = "X = rng.normal(size=(20_000, 12)) * 10 ** rng.uniform(-8, 8, (20_000, 1))"
    assert peak_bytes(setup, "fx.cluster(X)") < 20_000 * (250 + 16 * 12) + FIXED


DENSE = {
    "an empty document": (
        "X = rng.normal(size=(n, 100)); X /= np.linalg.norm(X, axis=1)[:, None]; X[7] = 0;"
        "M = fx.pairwise_distances(X)"
    ),
    "one-way distances": "M = rng.random((n, n)) + np.tri(n); np.fill_diagonal(M, 0)",
    "nearly an order": "a = rng.normal(size=n); M = 1 / (1 + np.exp(-4 * (a[:, None] - a)))",
    "acyclic": "M = np.triu(rng.random((n, n)))",
}


@resident
@pytest.mark.parametrize("kind", DENSE)
def test_dense_tables_take_linear_memory(kind):
    n, setup, call = 2000, DENSE[kind], "fx.cluster(M, metric='precomputed')"
    if kind in ("nearly an order", "acyclic"):
        setup, call = setup + "; np.fill_diagonal(M, 1)", "fx.cluster_relation(M)"
    assert peak_bytes(f"n = {n}; {setup}", call) < 1500 * n + FIXED  # the matrix has 16,000 n
