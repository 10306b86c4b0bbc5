"""`group_within` beside an approximate search for near-duplicates, and SciPy's kd-tree.

Set FUZZYEXT_EMBEDDINGS to a .npy file of real embeddings to add rows for them.
"""

import os
from functools import partial

import faiss
import harness
import numpy as np
from harness import Case, Usage, duration, points
from scipy import sparse
from scipy.sparse.csgraph import connected_components
from scipy.spatial import KDTree

import fuzzyext as fx

COSINE = 0.05
SCALE = ("Call", "Time", "Peak memory beyond the input", "Classes")


def unit(rows):
    rows /= np.sqrt(np.einsum("ij,ij->i", rows, rows))[:, None]
    return rows


def embeddings(n, decay=1.0, real=None):
    """Unit float32 rows, a tenth of them within about 0.02 of another.

    Their variances fall as rank ** -decay. Or they lie round real rows, with their spread.
    """
    rng = np.random.default_rng(points("uniform", 1, 1).view(np.uint64))  # follows the seed
    if real is None:
        spread = np.linalg.qr(rng.normal(size=(384, 384)))[0] * np.arange(1, 385) ** (-decay / 2)
    else:
        _, deviations, directions = np.linalg.svd(real - real.mean(axis=0), full_matrices=False)
        spread = directions.T * deviations
    spread = (spread.T / np.linalg.norm(spread)).astype(np.float32)
    X = rng.standard_normal((n, len(spread)), np.float32) @ spread
    if real is not None:
        X += 1.6 * real[rng.integers(len(real), size=n)]
    copies = rng.permutation(n)[: n // 10]
    X[copies] = unit(X)[rng.integers(n, size=len(copies))] + 0.2 * X[copies]
    return unit(X)


def real_embeddings():
    path = os.environ.get("FUZZYEXT_EMBEDDINGS")
    return unit(np.load(path).astype(np.float32)) if path else None


def components(n, tails, heads):
    close = sparse.coo_array((np.ones(len(tails), bool), (tails, heads)), shape=(n, n))
    return connected_components(close, directed=False)[1]


def by_hnsw(X):
    index = faiss.IndexHNSWFlat(X.shape[1], 16)
    index.add(X)
    squares, nearest = index.search(X, 5)
    tails, ranks = np.nonzero(squares <= 2 * COSINE)
    return components(len(X), tails, nearest[tails, ranks])


def by_kd_tree(X, distance):
    return components(len(X), *KDTree(X).query_pairs(distance, output_type="ndarray").T)


def against_hnsw(name, X):
    ours = partial(fx.group_within, X, COSINE, metric="cosine")
    name = f"{len(X):,} x {X.shape[1]}, {name}"
    return Case(name, ours, {"faiss HNSW, approximate": partial(by_hnsw, X)}, 3)


def at_scale(n, distance):
    X, found = embeddings(n), []
    before = harness.reset_peak()
    seconds = harness.best_time(
        lambda: found.append(fx.group_within(X, distance, metric="cosine").max() + 1)
    )
    return [duration(seconds), f"{(harness.peak() - before) / 1e6:,.0f} MB", f"{found[0]:,}"]


def cases():
    X = points("uniform", 1_000_000, 2)
    for distance in 0.0005, 0.002:
        peers = {"SciPy KDTree": partial(by_kd_tree, X, distance)}
        yield Case(f"1,000,000 x 2, {distance}", partial(fx.group_within, X, distance), peers)
    yield Case("1,000,000 x 2, 0.1: one class", partial(fx.group_within, X, 0.1))
    yield against_hnsw("variances 1 / √rank", embeddings(20_000, 0.5))
    if (real := real_embeddings()) is not None:
        yield against_hnsw("real", real)
    yield Usage("100,000 x 384, cosine 0.6", SCALE, partial(at_scale, 100_000, 0.6))
