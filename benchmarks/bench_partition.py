"""`partition` beside other methods that find the number of classes, and its result in use."""

from functools import partial

import numpy as np
from bench_embeddings import embeddings
from evoc import EVoC
from fast_plscan import PLSCAN
from harness import KINDS, Case, Usage, peak, points, reset_peak

import fuzzyext as fx
from _fuzzyext.simd import dispatch


def _memory(n, features):
    X = points("clustered", n, features)
    before = reset_peak()
    fx.partition(X)
    return [f"{(peak() - before) / n:,.0f}"]


def _plscan(X):
    return PLSCAN().fit(X)


def cases():
    for n, features, goal in (200, 4, None), (5000, 2, None), (100_000, 10, 2), (1_000_000, 2, 3):
        for kind in KINDS:
            X = points(kind, n, features)
            peers = {"PLSCAN": partial(_plscan, X.astype(np.float32))}  # which it computes in
            name = f"`partition` {n:,} x {features}, {kind}"
            yield Case(name, partial(fx.partition, X), peers, goal)
    X = embeddings("topics", 100_000, 384)
    X /= np.linalg.norm(X, axis=1, keepdims=True)
    EVoC().fit(X[:3000])  # compiles it
    peers = {"EVoC": lambda: EVoC().fit(X)}
    goal = 2 if dispatch.selected() in ("avx512", "avxvnni") else 1
    ours = partial(fx.partition, X, metric="cosine")
    yield Case("`partition` 100,000 x 384, cosine", ours, peers, goal)
    X = points("clustered", 100_000, 10)
    p = fx.partition(X)
    yield Case("`partition` 100,000 x 10, given k", partial(fx.partition, X, 20))
    yield Case("`memberships` 100,000 x 10", p.memberships)
    yield Case("`summary` 100,000 x 10", p.summary)
    for size in (1_000_000, 2), (100_000, 10):
        name = f"`partition` {size[0]:,} x {size[1]}"
        yield Usage(name, ("Memory of", "Bytes a point"), partial(_memory, *size))
