"""The k nearest neighbours, from an index of points or a scan of a table."""

from collections.abc import Callable

import numpy as np

from _fuzzyext.index.index import Index
from _fuzzyext.index.nearest import k_nearest
from _fuzzyext.index.survey import Survey, repays
from _fuzzyext.index.surveyed import surveyed_nearest
from _fuzzyext.pairs.table_nearest import have_equal_rows, nearest_in_table
from _fuzzyext.pairs.tables import Computed, Condensed, Square, Table
from fuzzyext._compiled.surveyed import by_pivots
from fuzzyext._model.neighbours import Neighbours
from fuzzyext._model.points import Points
from fuzzyext._model.shapes import objects_in
from fuzzyext._model.types import Floats, Indices
from fuzzyext._runtime.call import Call

_LISTED_PER_NEIGHBOUR = 3  # on embeddings, 8-bit bounds leave about two candidates for each
_MOST_SURVEYED = 64  # neighbours; an insertion costs a survey as much as the list is long


def of_points(points: Points, k: int, call: Call) -> Neighbours:
    index = Index(points, call)
    if repays(index) and k <= _MOST_SURVEYED:
        index = by_pivots(points, index, call)
        survey = Survey(index, _LISTED_PER_NEIGHBOUR * (k + 1), 0)
        found = surveyed_nearest(survey, k)
    else:
        found = k_nearest(index, min(k, len(index) - 1))
    return Neighbours(index.order, index.twins, *found)


def of_queries(queries: Points, references: Points, k: int, call: Call) -> tuple[Indices, Floats]:
    border = len(queries.rows)
    index = Index(queries.stack(references), call, border)
    order = index.order
    asked = order[order < border]  # these positions come first
    k = min(k, len(order) - len(asked))
    if not border:
        return np.empty((0, k), np.int32), np.empty((0, k))
    nearest, distances = k_nearest(index, k)
    positions = np.empty(border, np.int32)
    positions[asked] = np.arange(len(asked))
    positions = positions[index.twins[:border]]
    return order[nearest[positions]] - np.int32(border), distances[positions]


def of_distances(distances: Floats, k: int, call: Call) -> Neighbours:
    if distances.ndim == 1:
        return _of_table(Condensed(distances, objects_in(distances)), k, call)
    return _of_table(Square(distances, False), k, call)


def of_function(
    measure: Callable[[int, Indices], Floats], n: int, k: int, call: Call
) -> Neighbours:
    return _of_table(Computed(measure, n), k, call)


def _of_table(table: Table, k: int, call: Call) -> Neighbours:
    """A first scan shows the zeros, and a second is needed only if some of them are twins."""
    everyone = np.arange(table.size, dtype=np.int32)
    nearest, distances = nearest_in_table(table, everyone, min(k, table.size - 1), call)
    later = everyone[((distances[:, :1] == 0) & (nearest[:, :1] < everyone[:, None])).any(axis=1)]
    earlier = nearest[later, :1].ravel()
    twins = everyone.copy()
    twins[later] = np.where(have_equal_rows(table, later, earlier, call), earlier, later)
    order = everyone[twins == everyone]
    if len(order) < table.size:
        nearest, distances = nearest_in_table(table, order, min(k, len(order) - 1), call)
    return Neighbours(order, twins, nearest, distances)
