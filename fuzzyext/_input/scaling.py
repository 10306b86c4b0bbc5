"""Per-column scaling."""

from typing import Any, NamedTuple, get_args

import numpy as np

from fuzzyext._input.arrays import Numbers
from fuzzyext._input.options import choice
from fuzzyext._model.types import Floats, Scale


class ColumnMap(NamedTuple):
    """x ↦ (x / unit - origin - shift) / divisor, per column.

    `unit` is a power of two that keeps the statistics in range, and `origin` is the column's
    minimum, taken off first so that a large offset costs no digits.
    """

    unit: Floats
    origin: Floats
    shift: Floats
    divisor: Floats

    def __call__(self, rows: Floats) -> Floats:
        return (rows / self.unit - self.origin - self.shift) / self.divisor


def column_map(
    rows: Any, scale: object, extremes: tuple[Floats, Floats] | None = None
) -> ColumnMap:
    """Fits a scaling to finite rows, given each column's `extremes` if they are known already.

    A Dask array gives lazy statistics.
    """
    scale = choice("scale", scale, get_args(Scale))
    low, high = extremes or (rows.min(axis=0), rows.max(axis=0))
    magnitude = np.maximum(-low, high)
    unit = np.ldexp(1.0, np.frexp(magnitude)[1] - 1)
    origin, zero = low / unit, 0 * unit
    shift, divisor = zero, high / unit - origin
    if scale == "max":
        origin, divisor = zero, magnitude / unit
    elif scale != "minmax":
        offsets = rows / unit - origin
        shift = offsets.mean(axis=0)
        if scale == "zscore":
            divisor = offsets.std(axis=0)
    return ColumnMap(unit, origin, shift, np.where(divisor > 0, divisor, 1.0))


def scaled(table: Numbers, scale: object) -> Numbers:
    if scale is None:
        return table
    table.extremes()
    return table._replace(values=column_map(table.values, scale)(table.values))
