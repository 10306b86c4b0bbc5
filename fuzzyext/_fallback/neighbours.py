"""The k nearest neighbours: each row of distances, sorted. k is at least 1."""

from collections.abc import Callable

import numpy as np

from fuzzyext._fallback.distance import pairwise
from fuzzyext._model.neighbours import Neighbours
from fuzzyext._model.points import Points
from fuzzyext._model.rows import SparseRows
from fuzzyext._model.shapes import objects_in, square_form
from fuzzyext._model.types import Floats, Indices
from fuzzyext._runtime.call import Call


def _twins(points: Points) -> Indices:
    rows, first = points.rows, dict[bytes, int]()
    if isinstance(rows, SparseRows):
        keys = [b"".join(part.tobytes() for part in rows.row(i)) for i in range(len(rows))]
    else:
        keys = [row.tobytes() for row in points.dense() + 0.0]  # -0 becomes 0
    return np.array([first.setdefault(key, i) for i, key in enumerate(keys)], np.int32)


def _from_row(points: Points, row: int, others: Points, call: Call) -> Floats:
    out = np.empty((1, len(others.rows)))
    pairwise(points.take(slice(row, row + 1)), others, out, call)
    return out.ravel()


def _least(row_of: Callable[[int], Floats], count: int, k: int) -> tuple[Indices, Floats]:
    """The places of the k least entries in each of `count` rows, and those entries."""
    places, entries = np.empty((count, k), np.int32), np.empty((count, k))
    for i in range(count):
        row = row_of(i)
        places[i] = np.argsort(row, kind="stable")[:k]
        entries[i] = row[places[i]] + 0.0  # -0 becomes 0
    return places, entries


def _among(row_of: Callable[[int], Floats], twins: Indices, k: int) -> Neighbours:
    order = np.unique(twins)

    def to_others(position: int) -> Floats:
        return np.where(order == order[position], np.inf, row_of(order[position])[order])

    return Neighbours(order, twins, *_least(to_others, len(order), min(k, len(order) - 1)))


def of_points(points: Points, k: int, call: Call) -> Neighbours:
    """The k nearest other distinct rows of each distinct row, in the units of `points.rows`."""
    return _among(lambda i: _from_row(points, i, points, call), _twins(points), k)


def of_queries(queries: Points, references: Points, k: int, call: Call) -> tuple[Indices, Floats]:
    """The rows of each query's k nearest distinct references, or of all, and their distances.

    They ascend by distance, and tied ones by row.
    """
    order = np.unique(_twins(references))
    places, distances = _least(
        lambda i: _from_row(queries, i, references, call)[order],
        len(queries.rows),
        min(k, len(order)),
    )
    return order[places], distances


def of_distances(distances: Floats, k: int, call: Call) -> Neighbours:
    """As `of_function`, for square or condensed distances. An object's own are in its row."""
    n = objects_in(distances)
    square = distances if distances.ndim == 2 else square_form(distances, np.empty((n, n)))
    return of_function(lambda i, columns: square[i, columns], n, k, call)


def of_function(
    measure: Callable[[int, Indices], Floats], n: int, k: int, call: Call
) -> Neighbours:
    """As `of_points`, where `measure(i, columns)` gives the distances from object i to others.

    An object is a twin of the first that is at distance 0 from it, if their rows are equal.
    """
    everyone = np.arange(n, dtype=np.int32)

    def row_of(i: int) -> Floats:
        return np.insert(measure(i, np.delete(everyone, i)), i, 0)

    twins = everyone.copy()
    for i in range(n):
        row = row_of(i)
        first = int(row.argmin())
        if first < i and np.array_equal(row, row_of(first)):
            twins[i] = first
    return _among(row_of, twins, k)
