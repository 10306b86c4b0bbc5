"""`cluster`, from array to `Hierarchy`. The spanning-tree peers do only a part of that work."""

from functools import partial

import fastcluster
import numpy as np
import quitefastmst
from harness import KINDS, Case, points
from scipy.cluster.hierarchy import linkage
from scipy.spatial.distance import pdist, squareform
from sklearn.metrics import euclidean_distances

import fuzzyext as fx
from fuzzyext._input.metrics import METRICS

# Rows, features, and the goals of the default method and of "global".
SIZES = [
    (1_000_000, 1, None, None),
    (1_000_000, 2, 2, 3),
    (1_000_000, 3, 2, 3),
    (200_000, 5, 2, 3),
    (100_000, 10, 3, 3),
    (30_000, 32, 5, 5),
    (20_000, 128, 5, 5),
]


def _through_a_matrix(X):
    return fastcluster.single(squareform(euclidean_distances(X), checks=False))


def _methods(label, X, peers, mutual_goal, global_goal):
    yield Case(f"`cluster` {label}", partial(fx.cluster, X), peers, mutual_goal)
    yield Case(
        f"`cluster` {label}, global", partial(fx.cluster, X, method="global"), peers, global_goal
    )


def cases():
    X = points("gaussian", 20_000, 4)
    peers = {"quitefastmst": partial(quitefastmst.mst_euclid, X)}
    yield Case("`cluster` 20,000 x 4", partial(fx.cluster, X), peers)
    for n, features, *goals in SIZES:
        for kind in KINDS if goals[0] else KINDS[:1]:
            X = points(kind, n, features)
            wide = X if features > 1 else np.column_stack([X, 0 * X])  # it refuses one column
            peers = {"quitefastmst": partial(quitefastmst.mst_euclid, wide)}
            yield from _methods(f"{n:,} x {features}, {kind}", X, peers, *goals)
    for kind in KINDS:
        X = points(kind, 10_000, 768)
        X /= np.linalg.norm(X, axis=1, keepdims=True)
        peers = {"scikit-learn, fastcluster": partial(_through_a_matrix, X)}
        label = f"10,000 x 768 unit vectors, {kind}"
        yield from _methods(label, X, peers, 2, 2)
        yield Case(f"`cluster` {label}, cosine", partial(fx.cluster, X, metric="cosine"), peers, 2)

    X = points("gaussian", 5000, 16).clip(0) + (np.arange(16) == 0)
    peers = {"quitefastmst": partial(quitefastmst.mst_euclid, X)}
    for method in "reciprocal", "unilateral":
        yield Case(f"`cluster` 5,000 x 16, {method}", partial(fx.cluster, X, method=method), peers)
    for name in METRICS:
        options = {"metric": name} | ({"p": 3} if name == "minkowski" else {})
        peers = {"SciPy, fastcluster": lambda o=options: fastcluster.single(pdist(X, **o))}
        yield Case(f"`cluster` 5,000 x 16, {name}", partial(fx.cluster, X, **options), peers)
    few = pdist(X[:200])
    peers = {"fastcluster": partial(fastcluster.single, few)}
    ours = partial(fx.cluster, few, metric="precomputed")
    yield Case("`cluster` 200, condensed distances", ours, peers)
    condensed = pdist(X)
    peers = {"fastcluster": partial(fastcluster.single, condensed)}
    for form, D in ("condensed", condensed), ("square", squareform(condensed)):
        yield Case(
            f"`cluster` 5,000, {form} distances",
            partial(fx.cluster, D, metric="precomputed"),
            peers,
        )
    R = 1 - squareform(condensed / condensed.max())
    yield Case("`cluster_relation` 5,000, symmetric", partial(fx.cluster_relation, R), peers)
    R = fx.normalized_similarity(squareform(condensed))
    yield Case("`cluster_relation` 5,000, directed", partial(fx.cluster_relation, R), peers)
    options = {"metric": lambda x, y: abs(x[0] - y[0])}
    peers = {"SciPy single": partial(linkage, X[:500], **options)}
    yield Case("`cluster` 500 x 16, a function", partial(fx.cluster, X[:500], **options), peers)
