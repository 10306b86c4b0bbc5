"""The paper's steps as written: distances, formula 4, the closure, then the levels."""

from collections.abc import Callable

import numpy as np

from fuzzyext._fallback.distance import pairwise
from fuzzyext._fallback.relation import close_max_min
from fuzzyext._model.merges import Merges, Separations
from fuzzyext._model.points import Points
from fuzzyext._model.shapes import objects_in, square_form
from fuzzyext._model.types import Floats, Indices, Method
from fuzzyext._runtime.call import Call
from fuzzyext._runtime.machine import allocate


def _matrix(n: int) -> Floats:
    return allocate((n, n), "the Python back end's matrix", "the compiled back end needs none")


def of_points(points: Points, method: Method, call: Call) -> Separations:
    distances = _matrix(len(points.rows))
    pairwise(points, points, distances, call)
    return of_distances(distances, method, call)


def of_function(
    measure: Callable[[int, Indices], Floats], n: int, method: Method, call: Call
) -> Separations:
    """`measure(i, others)` gives the symmetric distances from object i to some other objects."""
    distances = _matrix(n)
    for i in range(n):
        distances[i, i] = 0
        distances[i, :i] = distances[:i, i] = measure(i, np.arange(i, dtype=np.int32))
    return of_distances(distances, method, call)


def of_distances(distances: Floats, method: Method, call: Call) -> Separations:
    """`distances` is square, or condensed."""
    if distances.ndim == 1:
        distances = square_form(distances, _matrix(objects_in(distances)))
    if method == "global":
        return Separations(of_relation(-distances, method, call), distances.max())
    farthest = distances.max(axis=1, keepdims=True)
    weights = distances / np.where(farthest > 0, farthest, 1)  # formula 4 is 1 minus these
    return Separations(of_relation(-weights, method, call), distances.max(), relative=True)


def of_arcs(
    n: int, tails: Indices, heads: Indices, values: Floats, symmetric: bool, call: Call
) -> Merges:
    """The relation that has these distinct entries off its diagonal, and 0 elsewhere."""
    relation = _matrix(n)
    relation[:] = 0
    relation[tails, heads] = values
    return of_relation(relation, "mutual", call)


def of_relation(relation: Floats, method: Method, call: Call) -> Merges:
    """The hierarchy of min(C, Cᵀ), where C closes the relation. The diagonal is ignored."""
    if method == "reciprocal":
        closure = np.minimum(relation, relation.T)
    elif method == "unilateral":
        closure = np.maximum(relation, relation.T)
    else:
        closure = relation.copy()
    close_max_min(closure, call)
    equivalence = np.minimum(closure, closure.T)

    # Each object joins the first of the earlier objects that it is most equivalent to.
    n = len(relation)
    parent = np.array([0] + [equivalence[i, :i].argmax() for i in range(1, n)], np.int32)
    values, rank = np.unique(equivalence[np.arange(1, n), parent[1:]], return_inverse=True)
    return Merges(parent, np.append(-1, rank).astype(np.int32), values)
