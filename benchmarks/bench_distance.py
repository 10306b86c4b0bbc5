"""The matrix of distances."""

from functools import partial

from harness import KINDS, Case, points
from scipy.spatial.distance import cdist
from sklearn.metrics import euclidean_distances

import fuzzyext as fx
from fuzzyext._input.metrics import METRICS


def cases():
    sizes = (20, 4, None), (1000, 10, None), (10_000, 3, 2), (10_000, 32, 2), (5000, 256, 1)
    for n, features, goal in sizes:
        for kind in KINDS if goal else KINDS[:1]:
            X = points(kind, n, features)
            peers = {"cdist": partial(cdist, X, X), "scikit-learn": partial(euclidean_distances, X)}
            name = f"`pairwise_distances` {n:,} x {features}, {kind}"
            yield Case(name, partial(fx.pairwise_distances, X), peers, goal)
    X = points("gaussian", 2000, 32).clip(0)
    metrics = [{"metric": name} for name in METRICS if name not in ("euclidean", "minkowski")]
    for options in metrics + [{"metric": "minkowski", "p": p} for p in (3, 1.5)]:
        name = "`pairwise_distances` 2,000 x 32, " + " ".join(map(str, options.values()))
        peers = {"cdist": partial(cdist, X, X, **options)}
        yield Case(name, partial(fx.pairwise_distances, X, **options), peers)
