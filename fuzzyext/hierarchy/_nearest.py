"""Classes for objects that have none, from their nearest neighbours."""

import numpy as np

from fuzzyext import _backend
from fuzzyext._input.arrays import Numbers
from fuzzyext._input.matrices import observations
from fuzzyext._input.metrics import is_precomputed, measurer, named_metric, prepare
from fuzzyext._model.types import Floats, Indices, Integers, MetricFunction
from fuzzyext._runtime.call import Call

AnyMetric = str | MetricFunction | None


def nearest_rows(
    queries: Numbers, references: Numbers, metric: AnyMetric, p: float | None, call: Call
) -> Indices:
    """The number of the reference that is nearest to each query; the lowest on a tie."""
    if callable(metric):
        measure = measurer(metric, queries, references)
        everyone = np.arange(len(references.values), dtype=np.int32)
        return everyone[[measure(i, everyone).argmin() for i in range(len(queries.values))]]
    asked, known = prepare(named_metric(metric, p), call, queries, references)
    return _backend.active.neighbours.of_queries(asked, known, 1, call)[0][:, 0]


def attach_small(
    labels: Integers, data: Floats, metric: AnyMetric, p: float | None, call: Call
) -> Integers:
    """Gives each object labelled -1 the class of the nearest one that has a class.

    `data` is the rows, or with metric="precomputed" the square distances.
    """
    small, large = np.flatnonzero(labels < 0), np.flatnonzero(labels >= 0)
    if not small.size:
        return labels
    if not large.size:
        raise ValueError("min_size is above the size of every class, so none can take the others")
    if is_precomputed(metric):
        found = np.array([data[i, large].argmin() for i in small])
    else:
        queries, references = (observations(data.take(part, axis=0)) for part in (small, large))
        found = nearest_rows(queries, references, metric, p, call)
    labels = labels.copy()
    labels[small] = labels[large[found]]
    first = np.full(labels.max() + 1, len(labels))
    np.minimum.at(first, labels, np.arange(len(labels)))
    return first.argsort().argsort()[labels]  # in order of first appearance again
