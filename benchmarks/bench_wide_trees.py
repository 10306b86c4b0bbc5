"""Linkage of embeddings. Set FUZZYEXT_EMBEDDINGS to a .npy file of real ones to add rows."""

from functools import partial

import fastcluster
from bench_groups import embeddings, real_embeddings
from harness import Case
from scipy.spatial.distance import squareform
from sklearn.metrics import pairwise_distances

import fuzzyext as fx


def metric_of(method):
    return "cosine" if method == "average" else "euclidean"


def by_matrix(X, method):
    distances = squareform(pairwise_distances(X, metric=metric_of(method)), checks=False)
    return fastcluster.linkage(distances, method, preserve_input=False)


def race(X, method, kind, goal=None):
    name = f"`linkage` {method}, {metric_of(method)}, {len(X):,} x {X.shape[1]}, {kind}"
    peers = {"scikit-learn and fastcluster": partial(by_matrix, X, method)}
    return Case(name, partial(fx.linkage, X, method, metric_of(method)), peers, goal)


def cases():
    for n in 14_000, 20_000:
        yield race(embeddings(n), "ward", "variances 1 / rank", 3)
    for method in "average", "centroid", "median":
        yield race(embeddings(14_000), method, "variances 1 / rank")
    if (real := real_embeddings()) is not None:
        yield race(real, "ward", "real")
        yield race(embeddings(14_000, real=real), "ward", "scattered round real rows", 3)
