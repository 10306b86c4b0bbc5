"""Prints a digest of each heavy call's result, so that builds and machines can be compared.

The inputs are large enough for threads, and are made by arithmetic that is the same everywhere.
Arguments name the groups of calls to run; without any, all run.
"""

import sys
from collections.abc import Iterator
from hashlib import sha256

import numpy as np
from numpy.random import Generator
from numpy.typing import ArrayLike
from scipy import sparse

import fuzzyext as fx

Results = Iterator[tuple[str, ArrayLike]]

THREADS = 4
METRICS = (
    "euclidean sqeuclidean cityblock chebyshev cosine correlation hamming jaccard dice "
    "braycurtis canberra"
)
METHODS = "mutual reciprocal unilateral global"
MEASURES = "cosine correlation abs-correlation dot max-min geometric-min exponential exp-distance"
LINKAGES = "single complete average weighted centroid median ward"


def points(rng: Generator, n: int, features: int) -> dict[str, np.ndarray]:
    uniform = rng.random((n, features))
    centres = 20 * rng.random((9, features))
    return {
        "uniform": uniform,
        "clustered": uniform + centres[rng.integers(9, size=n)],
        "tied": 0.1 * np.floor(uniform * (2 + 100 // features**2)),
    }


def hierarchies(rng: Generator) -> Results:
    for n, features in [(40_000, 1), (40_000, 2), (8_000, 6), (2_500, 40)]:
        for shape, X in points(rng, n, features).items():
            for method in METHODS.split():
                tree = fx.cluster(X, method=method, decimals=None, n_jobs=THREADS)
                yield f"cluster {n}x{features} {shape} {method}", tree.to_linkage()


def distances(rng: Generator) -> Results:
    X = np.maximum(rng.random((1_501, 19)) - 0.3, 0)
    for metric in METRICS.split():
        yield f"distances {metric}", fx.pairwise_distances(X, metric=metric, n_jobs=THREADS)
        yield f"cluster {metric}", fx.cluster(X, metric=metric, n_jobs=THREADS).to_linkage()
    for measure in MEASURES.split():
        yield f"similarity {measure}", fx.similarity(X, measure, n_jobs=THREADS)


def relations(rng: Generator) -> Results:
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


def trees(rng: Generator) -> Results:
    for n, features in [(3_500, 2), (3_500, 12)]:
        X = rng.random((n, features))
        condensed = fx.pairwise_distances(X, n_jobs=THREADS)[np.triu_indices(n, 1)]
        for method in LINKAGES.split():
            yield f"linkage {n}x{features} {method}", fx.linkage(X, method, n_jobs=THREADS)
            Z = fx.linkage(condensed, method, n_jobs=THREADS)
            yield f"linkage {n}x{features} condensed {method}", Z
        yield f"cophenet {n}x{features}", fx.cophenet(Z, n_jobs=THREADS)
    yield "fit tree", fx.fit_tree(fx.pairwise_distances(rng.random((60, 4))), n_jobs=THREADS)


def tapered(rng: Generator, n: int, features: int) -> np.ndarray:
    """Rows like embeddings: float32, with most of the variance in a few directions."""
    return ((rng.random((n, features)) - 0.5) / np.arange(2, features + 2)).astype(np.float32)


def calls_on(name: str, X: ArrayLike, metric: str, distance: float) -> Results:
    options = {"metric": metric, "n_jobs": THREADS}
    yield f"cluster {name} {metric}", fx.cluster(X, decimals=None, **options).to_linkage()
    yield f"group_within {name} {metric}", fx.group_within(X, distance, **options)
    yield f"partition {name} {metric}", fx.partition(X, 5, **options).strength


def partitions(rng: Generator) -> Results:
    for n, features in [(20, 2), (300, 3), (20_000, 2), (2_000, 12)]:
        for shape, X in points(rng, n, features).items():
            found = fx.partition(X, n_jobs=THREADS)
            yield f"partition {n}x{features} {shape}", found.labels
            yield f"partition {n}x{features} {shape} tree", found.hierarchy.to_linkage()


def groups(rng: Generator) -> Results:
    yield "group_within plane", fx.group_within(rng.random((40_000, 2)), 0.005, n_jobs=THREADS)
    X = tapered(rng, 9_000, 70)  # enough for sketches
    yield "group_within sketches", fx.group_within(X, 0.06, metric="cosine", n_jobs=THREADS)


def wide_trees(rng: Generator) -> Results:
    X = tapered(rng, 1_301, 70)  # enough for codes of the centres
    for method in ("ward", "centroid", "median"):
        yield f"linkage wide {method}", fx.linkage(X, method, n_jobs=THREADS)
    yield "linkage wide cosine", fx.linkage(X, "average", "cosine", n_jobs=THREADS)
    weights = rng.integers(1, 5, len(X))
    yield "linkage weighted", fx.linkage(X, "ward", sample_weight=weights, n_jobs=THREADS)
    yield "linkage ordered", fx.linkage(X[:150], "average", optimal_ordering=True, n_jobs=THREADS)


def bits(rng: Generator) -> Results:
    for density, distance in [(0.03, 0.88), (0.5, 0.6)]:  # each has a kernel of its own
        X = rng.random((1_201, 700)) < density
        yield from calls_on(f"bits {density}", X, "jaccard", distance)
        yield f"distances bits {density}", fx.pairwise_distances(X[:301], metric="hamming")


def sparse_rows(rng: Generator) -> Results:
    X = sparse.csr_array(np.maximum(rng.random((1_201, 900)) - 0.97, 0))
    for metric, distance in [("cosine", 0.8), ("cityblock", 0.5)]:
        yield from calls_on("sparse", X, metric, distance)


def narrow_floats(rng: Generator) -> Results:
    for dtype in ("float32", "float16"):
        X = tapered(rng, 1_201, 51).astype(dtype)
        for metric in ("euclidean", "correlation"):
            yield from calls_on(dtype, X, metric, 0.08)


def mixed_rows(rng: Generator) -> Results:
    X = rng.random((1_201, 5)).astype(object)
    X[:, 0] = rng.choice(["red", "green", "blue"], len(X))
    X[::7, 1] = None
    yield from calls_on("mixed", X, "gower", 0.03)


def places(rng: Generator) -> Results:
    X = (rng.random((10_000, 2)) - 0.5) * [180, 360]
    yield from calls_on("places", X, "greatcircle", 200)


def wide_rows(rng: Generator) -> Results:
    X = rng.random((11_000, 100), np.float32) - 0.5  # enough for 8-bit codes and a survey
    yield "cluster wide", fx.cluster(X, metric="cosine", decimals=None, n_jobs=THREADS).to_linkage()


GROUPS = {
    group.__name__: group
    for group in (
        *(hierarchies, partitions, groups, distances, relations, trees, wide_trees),
        *(bits, sparse_rows, narrow_floats, mixed_rows, places, wide_rows),
    )
}

if __name__ == "__main__":
    for group in sys.argv[1:] or GROUPS:
        for name, result in GROUPS[group](np.random.default_rng(2017)):
            print(sha256(np.asarray(result).tobytes()).hexdigest()[:16], name, flush=True)
