"""The classes within a distance, joined as the close pairs are found."""

import numpy as np

from _fuzzyext.groups.by_index import sets_of_index
from _fuzzyext.groups.by_sketch import sets_of_sketches
from _fuzzyext.groups.by_table import sets_of_table
from _fuzzyext.groups.joining import raw_limit
from _fuzzyext.groups.labels import labels_of
from _fuzzyext.index.index import Index
from _fuzzyext.pairs.table_components import strong_classes
from fuzzyext._compiled.projection import Projection, Sketches, fit_projection
from fuzzyext._compiled.tables import stored_table
from fuzzyext._model.groups import flood
from fuzzyext._model.points import Points
from fuzzyext._model.types import Floats, Indices, Integers, Measure
from fuzzyext._runtime.call import Call


def of_points(points: Points, distance: float, call: Call) -> Integers:
    limit = raw_limit(points, distance)
    projection = fit_projection(points, limit, len(points.rows), call.stage(0.01))
    if projection is None:
        return by_index(points, limit, 0, call)
    return by_sketches(points, limit, projection, projection(points, call.stage(0.1)), 0, call)


def by_index(points: Points, limit: float, border: int, call: Call) -> Integers:
    """With a `border`, close pairs on one side of that row may be missed."""
    index = Index(points, call.stage(0.1), border)
    call.stage(0.98)
    sets = sets_of_index(index, limit)
    return labels_of(sets, _positions(index.order, len(points.rows))[index.twins])


def by_sketches(
    points: Points,
    limit: float,
    projection: Projection,
    sketches: Sketches,
    border: int,
    call: Call,
) -> Integers:
    """The same, for rows that have been sketched."""
    bound, leading = projection.limit(limit), projection.leading
    sets, order = sets_of_sketches(
        points, limit, sketches, bound, leading, border, call.stage(0.98)
    )
    return labels_of(sets, _positions(order, len(order)))


def _positions(order: Indices, n: int) -> Indices:
    positions = np.empty(n, np.int32)
    positions[order] = np.arange(len(order), dtype=np.int32)
    return positions


def of_function(measure: Measure, n: int, distance: float, call: Call) -> Integers:
    return flood(measure, n, distance, call)


def of_distances(distances: Floats, distance: float, call: Call) -> Integers:
    table = stored_table(distances, call.stage(0.3))
    if table.symmetric:
        return labels_of(sets_of_table(distances, table.size, distance, call.stage(1)))
    names = strong_classes(table, distance, call.stage(1))
    return labels_of(np.arange(table.size, dtype=np.int64), names)
