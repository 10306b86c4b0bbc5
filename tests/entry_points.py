"""Every public call as a function of one matrix, by the kind of matrix that it takes."""

from functools import partial

import numpy as np
from scipy.spatial.distance import cdist

import fuzzyext as fx
from fuzzyext._input.metrics import METRICS
from fuzzyext.relation.measures import MEASURES
from fuzzyext.sklearn import FuzzyEquivalenceClustering

LINKAGES = ["single", "complete", "average", "weighted", "centroid", "median", "ward"]


def _cityblock(a, b):
    return np.abs(a - b).sum()


def _fit(X, **options):
    return FuzzyEquivalenceClustering(alpha=0.7, small="nearest", **options).fit(X).hierarchy_


def _path(n):
    """The linkage matrix in which each leaf in turn joins all the earlier ones."""
    steps = np.arange(1.0, n)
    return np.column_stack([np.where(steps > 1, n + steps - 2, 0), steps, steps, steps + 1])


def _with_metric(call, metric):
    return partial(call, metric=metric, p=3 if metric == "minkowski" else None)


OF_ROWS = {
    "cluster": fx.cluster,
    **{f"cluster-{metric}": _with_metric(fx.cluster, metric) for metric in METRICS},
    "cluster-function": partial(fx.cluster, metric=_cityblock),
    "cluster-zscore": partial(fx.cluster, scale="zscore"),
    "partition": fx.partition,
    "groups": partial(fx.group_within, distance=12.5),
    "groups-function": partial(fx.group_within, distance=20.5, metric=_cityblock),
    "pairwise": fx.pairwise_distances,
    "pairwise-minkowski": _with_metric(fx.pairwise_distances, "minkowski"),
    "pairwise-function": partial(fx.pairwise_distances, metric=_cityblock),
    "pairwise-Y": lambda X, **options: fx.pairwise_distances(X, X, **options),
    **{f"similarity-{measure}": partial(fx.similarity, measure=measure) for measure in MEASURES},
    **{f"linkage-{method}": partial(fx.linkage, method=method) for method in LINKAGES},
    "estimator": _fit,
}
OF_DISTANCES = {
    "cluster-D": partial(fx.cluster, metric="precomputed"),
    "partition-D": partial(fx.partition, metric="precomputed"),
    "groups-D": partial(fx.group_within, distance=9.5, metric="precomputed"),
    "normalized_similarity": fx.normalized_similarity,
    "similarity-D": partial(fx.similarity, measure="linear", metric="precomputed"),
    "linkage-D": partial(fx.linkage, method="ward", metric="precomputed"),
    "tree_loss": lambda D, **options: fx.tree_loss(_path(len(D)), D, **options),
    "fit_levels": lambda D, **options: fx.fit_levels(_path(len(D)), D, **options),
    "fit_tree": fx.fit_tree,
    "estimator-D": partial(_fit, metric="precomputed"),
}
OF_RELATIONS = {
    "cluster_relation": fx.cluster_relation,
    "closure": fx.transitive_closure,
    "closure-product": partial(fx.transitive_closure, tnorm="product"),
    "compose": lambda R, **options: fx.compose(R, R, **options),
    "is_transitive": fx.is_transitive,
}
CALLS = OF_ROWS | OF_DISTANCES | OF_RELATIONS


def input_for(name, n=7, features=3):
    """A matrix that fits the call, of numbers that float16 holds exactly."""
    rng = np.random.default_rng(n)
    X = rng.permuted(np.tile(np.arange(1.0, 30), (n, 1)), axis=1)[:, :features].copy()
    if name in OF_ROWS:
        return X
    D = cdist(X, X, "chebyshev")
    return D if name in OF_DISTANCES else 1 - D / 32


def outcome(result):
    """Any result as one array. A linkage matrix fixes the classes at every level."""
    if isinstance(result, fx.Hierarchy):
        return result.to_linkage()
    if isinstance(result, fx.Partition):
        return result.hierarchy.to_linkage()
    return np.asarray(result, dtype=np.float64)
