"""How `cluster` and `cluster_relation` bear awkward shapes and growing sizes."""

from functools import partial

import harness
import numpy as np
from harness import Case, Usage, best_time, duration, points
from scipy import sparse

import fuzzyext as fx

GROWTH = ("Call", "Time", "Peak memory beyond the input", "For each point or arc")


def shapes(n, features):
    gaussian, uniform = points("gaussian", n, features), points("uniform", n, features)
    group = np.arange(n) % 5
    yield "far-apart clusters", gaussian + 1e6 * points("uniform", 5, features)[group]
    yield "a sphere", gaussian / np.linalg.norm(gaussian, axis=1, keepdims=True)
    side = np.ceil(n ** (1 / features))
    yield "a lattice", np.arange(n)[:, None] // side ** np.arange(features) % side
    yield "parallel lines", np.column_stack([uniform[:, 0], *[group] * (features - 1)])
    yield "heavy tails", np.tan(np.pi * (uniform - 0.5))
    yield "half duplicates", np.where(np.arange(n)[:, None] % 2, gaussian, 1.0)
    yield "mostly duplicates", gaussian[np.arange(n) % (n // 100)]
    yield "sorted rows", gaussian[gaussian[:, 0].argsort()]


def shape_cases():
    for n, features in (1_000_000, 2), (200_000, 5), (30_000, 32):
        ordinary = {"ours on Gaussian data": partial(fx.cluster, points("gaussian", n, features))}
        for name, X in shapes(n, features):
            goal = 1 if "duplicates" in name else 1 / 5
            yield Case(f"{n:,} x {features}, {name}", partial(fx.cluster, X), ordinary, goal)


def of_rows(n, features):
    return partial(fx.cluster, points("gaussian", n, features)), n


def of_arcs(n, arcs):
    tails, heads, values = points("uniform", 3, arcs)
    tails = (tails * n).astype(np.int32)
    heads = (tails + 1 + (heads * (n - 1)).astype(np.int32)) % n
    R = sparse.csr_array((values, (tails, heads)), shape=(n, n))
    R.data.clip(max=1, out=R.data)  # repeated arcs have added up
    return partial(fx.cluster_relation, R), arcs


def growth(make, *size):
    call, count = make(*size)
    before = harness.reset_peak()
    seconds = best_time(call)
    extra = harness.peak() - before
    return [duration(seconds), f"{extra / 1e6:,.0f} MB", f"{extra / count:,.0f} bytes"]


def cases():
    yield from shape_cases()
    sizes = [(100_000, 2), (1_000_000, 2), (10_000_000, 2), (200_000, 5), (100_000, 10)]
    for n, features in [*sizes, (30_000, 32), (100_000, 64)]:
        yield Usage(f"`cluster` {n:,} x {features}", GROWTH, partial(growth, of_rows, n, features))
    for n in 10_000, 100_000, 1_000_000:
        name = f"`cluster_relation`, {n:,} objects, {10 * n:,} arcs"
        yield Usage(name, GROWTH, partial(growth, of_arcs, n, 10 * n))
