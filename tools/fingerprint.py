"""Prints a digest of each heavy call's result, so that builds and machines can be compared.

The inputs are large enough for threads, and are made by arithmetic that is the same everywhere.
"""

from collections.abc import Iterator
from hashlib import sha256

import numpy as np
from numpy.typing import ArrayLike

import fuzzyext as fx

Results = Iterator[tuple[str, ArrayLike]]

THREADS = 4
METRICS = "euclidean sqeuclidean cityblock chebyshev cosine correlation hamming jaccard"
METHODS = "mutual reciprocal unilateral global"
MEASURES = "cosine correlation abs-correlation dot max-min geometric-min exponential exp-distance"
LINKAGES = "single complete average weighted centroid median ward"

rng = np.random.default_rng(2017)


def points(n: int, features: int) -> dict[str, np.ndarray]:
    uniform = rng.random((n, features))
    centres = 20 * rng.random((9, features))
    return {
        "uniform": uniform,
        "clustered": uniform + centres[rng.integers(9, size=n)],
        "tied": 0.1 * np.floor(uniform * (2 + 100 // features**2)),
    }


def hierarchies() -> Results:
    for n, features in [(40_000, 1), (40_000, 2), (8_000, 6), (2_500, 40)]:
        for shape, X in points(n, features).items():
            for method in METHODS.split():
                tree = fx.cluster(X, method=method, decimals=None, n_jobs=THREADS)
                yield f"cluster {n}x{features} {shape} {method}", tree.to_linkage()


def distances() -> Results:
    X = np.maximum(rng.random((1_501, 19)) - 0.3, 0)
    for metric in METRICS.split():
        yield f"distances {metric}", fx.pairwise_distances(X, metric=metric, n_jobs=THREADS)
        yield f"cluster {metric}", fx.cluster(X, metric=metric, n_jobs=THREADS).to_linkage()
    for measure in MEASURES.split():
        yield f"similarity {measure}", fx.similarity(X, measure, n_jobs=THREADS)


def relations() -> Results:
    D = fx.pairwise_distances(rng.random((1_301, 3)), n_jobs=THREADS)
    R = fx.normalized_similarity(D, n_jobs=THREADS)
    yield "normalized similarity", R
    yield "cluster precomputed", fx.cluster(D, metric="precomputed", n_jobs=THREADS).to_linkage()
    yield "cluster relation", fx.cluster_relation(R, n_jobs=THREADS).to_linkage()
    yield "closure directed", fx.transitive_closure(R, n_jobs=THREADS)
    yield "closure symmetric", fx.transitive_closure(np.minimum(R, R.T), n_jobs=THREADS)
    for dtype in ("float32", "float64"):
        A = rng.random((501, 501)).astype(dtype)
        for tnorm in ("min", "product", "lukasiewicz"):
            closure = fx.transitive_closure(A, algorithm="blocked", tnorm=tnorm, n_jobs=THREADS)
            yield f"closure {dtype} {tnorm}", closure
            yield f"compose {dtype} {tnorm}", fx.compose(A, A.T, tnorm=tnorm, n_jobs=THREADS)


def trees() -> Results:
    for n, features in [(3_500, 2), (3_500, 12)]:
        X = rng.random((n, features))
        condensed = fx.pairwise_distances(X, n_jobs=THREADS)[np.triu_indices(n, 1)]
        for method in LINKAGES.split():
            yield f"linkage {n}x{features} {method}", fx.linkage(X, method, n_jobs=THREADS)
            Z = fx.linkage(condensed, method, n_jobs=THREADS)
            yield f"linkage {n}x{features} condensed {method}", Z
        yield f"cophenet {n}x{features}", fx.cophenet(Z, n_jobs=THREADS)
    yield "fit tree", fx.fit_tree(fx.pairwise_distances(rng.random((60, 4))), n_jobs=THREADS)


def wide_rows() -> Results:
    X = rng.random((11_000, 100))  # enough for 8-bit codes and a survey
    yield "cluster wide", fx.cluster(X, decimals=None, n_jobs=THREADS).to_linkage()


if __name__ == "__main__":
    for group in (hierarchies, distances, relations, trees, wide_rows):
        for name, result in group():
            print(sha256(np.asarray(result).tobytes()).hexdigest()[:16], name, flush=True)
