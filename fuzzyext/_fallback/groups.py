"""The classes that chains of short steps join, numbered in order of first appearance."""

import numpy as np

from fuzzyext._fallback.distance import pairwise
from fuzzyext._model.groups import flood
from fuzzyext._model.points import Points
from fuzzyext._model.shapes import objects_in, square_form
from fuzzyext._model.types import Floats, Indices, Integers, Measure
from fuzzyext._runtime.call import Call


def of_points(points: Points, distance: float, call: Call) -> Integers:
    """`distance` is in the caller's units."""

    def measure(i: int, others: Indices) -> Floats:
        out = np.empty((1, len(others)))
        pairwise(points.take(slice(i, i + 1)), points.take(others), out, call)
        with np.errstate(over="ignore", under="ignore"):
            return np.ldexp(out[0], points.exponent)

    return flood(measure, len(points.rows), distance, call)


def of_function(measure: Measure, n: int, distance: float, call: Call) -> Integers:
    return flood(measure, n, distance, call)


def of_distances(distances: Floats, distance: float, call: Call) -> Integers:
    """Where a step is short one way only, a class needs a chain each way."""
    n = objects_in(distances)
    square = distances if distances.ndim == 2 else square_form(distances, np.empty((n, n)))
    reaches = (square <= distance) | np.eye(n, dtype=bool)
    for k in range(n):
        reaches[reaches[:, k]] |= reaches[k]
    return np.unique((reaches & reaches.T).argmax(axis=1), return_inverse=True)[1]
