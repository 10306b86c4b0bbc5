"""Small calls, as pipelines make them once for each group."""

from functools import partial

import fastcluster
import quitefastmst
from harness import Case, points
from scipy.cluster.hierarchy import linkage
from scipy.spatial.distance import pdist

import fuzzyext as fx


def cases():
    for n in 20, 200, 2000:
        X = points("gaussian", n, 4)
        if n < 2000:
            peers = {"SciPy single": partial(linkage, X)}
        else:
            peers = {"quitefastmst": partial(quitefastmst.mst_euclid, X)}
        yield Case(f"`cluster` {n:,} x 4", partial(fx.cluster, X), peers, 1.5)
    distances = pdist(points("gaussian", 200, 4))
    yield Case(
        "`cluster` condensed, n = 200",
        partial(fx.cluster, distances, metric="precomputed"),
        {"fastcluster single": partial(fastcluster.linkage, distances)},
        0.7,
    )
