"""Bridges between the parts of a graph that no tie connects, so that they too can merge."""

from collections.abc import Callable

import numpy as np

from fuzzyext import _backend
from fuzzyext._model.graphs import BORDER, Graph, rounded, tails_of
from fuzzyext._model.neighbours import Neighbours
from fuzzyext._model.types import Floats, Indices

# The k nearest neighbours among the objects of some rows, which ascend.
Among = Callable[[Indices, int], Neighbours]

_BRIDGES = 8  # from each part in a pass, which thus leaves at most a ninth as many parts
_LEAST_NEARNESS = 1e-30  # float32 holds it


def bridged(graph: Graph, densest: Indices, peaks: Floats, breadth: float, among: Among) -> Graph:
    """Parts are measured between their densest objects. A span of `breadth` has nearness ½.

    `densest` has the row of each class's, and `peaks` its density.
    """
    by_density = np.lexsort((densest, -rounded(peaks)))
    while (parts := _backend.active.classes.components(graph)).any():
        ends = by_density[np.unique(parts[by_density], return_index=True)[1]]
        ends = ends[densest[ends].argsort()]
        found = among(densest[ends], _BRIDGES)
        equal = np.flatnonzero(found.twins != np.arange(len(ends)))
        tails = np.concatenate([found.order.repeat(found.nearest.shape[1]), equal])
        heads: Indices = np.concatenate([found.order[found.nearest].ravel(), found.twins[equal]])
        spans = np.append(found.distances, np.zeros(len(equal)))
        nearness = breadth / (breadth + spans)
        graph = _with_bridges(graph, ends[tails], ends[heads], nearness)
    return graph


def _with_bridges(graph: Graph, tails: np.ndarray, heads: np.ndarray, nearness: Floats) -> Graph:
    bridges = np.zeros(2 * len(tails), BORDER)
    bridges["head"] = np.append(heads, tails)
    bridges["bridges"] = np.tile(np.maximum(nearness, _LEAST_NEARNESS), 2)
    count = len(graph.classes)
    owners = np.concatenate([tails_of(graph.starts), tails, heads])
    by_owner = owners.argsort(kind="stable")
    starts = owners[by_owner].searchsorted(np.arange(count + 1))
    return Graph(graph.classes, starts, np.append(graph.borders, bridges)[by_owner])
