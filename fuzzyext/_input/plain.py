"""Small arrays that need no preparation, and for which the usual checks would be most of a call."""

import numpy as np

from fuzzyext import _backend
from fuzzyext._input.arrays import SERIAL, numbers
from fuzzyext._input.metrics import Metric, as_points
from fuzzyext._model.points import Points

_MOST_VALUES = 2048  # with more, their distances take far longer than any check
_LEAST, _GREATEST = 1e-50, 1e50  # well within the sizes whose differences can be squared


def plain_points(data: object, metric: object) -> Points | None:
    """The rows as they are, if they are float64 and of ordinary sizes, and the metric has units."""
    if not (isinstance(metric, Metric) and metric.has_units and type(data) is np.ndarray):
        return None
    if data.ndim != 2 or not 0 < data.size <= _MOST_VALUES or data.dtype != np.float64:
        return None
    table = numbers(data, "X")
    extremes, sizes = _backend.active.distance.extremes, np.abs(table.values)
    least, greatest = extremes(sizes, SERIAL)
    if least == 0:
        least, _ = extremes(np.where(sizes, sizes, 1), SERIAL)
    return (
        as_points(table, metric, None, SERIAL) if _LEAST < least <= greatest < _GREATEST else None
    )
