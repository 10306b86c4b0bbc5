"""Wide float32 rows under cosine, beside the one matrix product that any exact method starts from.

FUZZYEXT_EMBEDDINGS may name .npy or .npz files of real embeddings, separated as in PATH. The peak
is that of multiply-adds of 8-bit integers: FUZZYEXT_PEAK gives it in G a second, for all cores.
"""

import os
from functools import partial
from pathlib import Path

import numpy as np
from harness import Case, Usage, best_time, duration, peak, points, reset_peak

import fuzzyext as fx
from _fuzzyext.simd import dispatch
from fuzzyext import _backend
from fuzzyext._input.objects import read_objects
from fuzzyext._runtime.call import Call

BLOCK = 2048
TOPICS = 100


def embeddings(kind: str, n: int, features: int) -> np.ndarray:
    """The variance along the k-th principal direction is 1 / k, and no direction is an axis."""
    rows = points("gaussian", n, features).astype(np.float32)
    if kind == "topics":
        rows = 0.7 * rows + np.resize(points("gaussian", TOPICS, features), rows.shape)
    rotation = np.linalg.qr(points("gaussian", features, features))[0]
    rotation /= np.sqrt(np.arange(1, features + 1))[:, None]
    return rows.astype(np.float32) @ rotation.astype(np.float32)


def upper_triangle(X: np.ndarray) -> None:
    for i in range(0, len(X), BLOCK):
        for j in range(i, len(X), BLOCK):
            X[i : i + BLOCK] @ X[j : j + BLOCK].T


def nearest(X: np.ndarray) -> None:
    objects = read_objects(X, "cosine", None, None, Call())
    objects.given_to(_backend.active.neighbours, 15, Call())


def usage(n: int, features: int) -> list[str]:
    X = embeddings("one cloud", n, features)
    before = reset_peak()
    seconds = best_time(partial(fx.cluster, X, metric="cosine"))
    rate = n * (n - 1) / 2 * features / seconds / 1e9
    share = f"{rate / float(top):.0%}" if (top := os.environ.get("FUZZYEXT_PEAK")) else ""
    return [duration(seconds), f"{rate:.0f}", share, f"{(peak() - before) / X.nbytes:.2f}"]


def inputs():
    for n, features in (60_000, 384), (20_000, 1024):
        for kind in "one cloud", "topics":
            yield f"{n:,} x {features:,}, {kind}", embeddings(kind, n, features)
    for name in filter(None, os.environ.get("FUZZYEXT_EMBEDDINGS", "").split(os.pathsep)):
        loaded = np.load(name)
        X = loaded if isinstance(loaded, np.ndarray) else loaded["X"]
        yield f"{len(X):,} x {X.shape[1]:,}, {Path(name).stem}", X.astype(np.float32)


def cases():
    goal = 2 if dispatch.selected() in ("avx512", "avxvnni") else 1.2
    for name, X in inputs():
        peers = {"NumPy's float32 product": partial(upper_triangle, X)}
        yield Case(f"`cluster` {name}", partial(fx.cluster, X, metric="cosine"), peers, goal)
        yield Case(f"15 nearest {name}", partial(nearest, X), peers)
    columns = "Call", "Time", "G terms a second", "Share of the peak", "Memory over the input's"
    for n, features in (60_000, 384), (20_000, 1024):
        yield Usage(f"`cluster` {n:,} x {features:,}", columns, partial(usage, n, features))
