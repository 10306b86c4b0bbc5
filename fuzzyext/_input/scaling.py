"""Per-column scaling."""

from collections.abc import Callable
from typing import Any, NamedTuple, get_args

import numpy as np

from fuzzyext._input.arrays import Numbers, strips
from fuzzyext._input.noise import is_constant
from fuzzyext._input.options import choice
from fuzzyext._model.types import Floats, Scale


class ColumnMap(NamedTuple):
    """x ↦ (x / unit - origin - shift) / divisor, per column; or 0 where the divisor is 0.

    `unit` is a power of two that keeps the statistics in range, and `origin` is the column's
    minimum, taken off first so that a large offset costs no digits.
    """

    unit: Floats
    origin: Floats
    shift: Floats
    divisor: Floats

    def __call__(self, rows: Floats) -> Floats:
        out, divisor = np.empty(rows.shape), np.where(self.divisor > 0, self.divisor, np.inf)
        for part in strips(rows):
            out[part] = (rows[part] / self.unit - self.origin - self.shift) / divisor
        return out


def _power_of_two_above(values: Any) -> Any:
    return np.ldexp(1.0, np.frexp(values)[1])


def _mean(rows: Any, term: Callable[[Any], Any]) -> Any:
    """Each column's mean of `term(rows)`, which is from 0 to 1: the same in any order of the rows.

    Each term is cut into two slices of so few bits that their sums are exact. Together they have
    64 bits for a million rows, and 46 for the most that are allowed.
    """
    n = rows.shape[0]
    step = 2.0 ** (52 - n.bit_length())
    coarse: Any = 0.0
    fine: Any = 0.0
    for part in strips(rows) if isinstance(rows, np.ndarray) else [slice(None)]:
        terms = term(rows[part]) * step
        whole = np.rint(terms)
        coarse = coarse + whole.sum(axis=0)
        fine = fine + np.rint((terms - whole) * step).sum(axis=0)
    return (coarse + fine / step) / (step * n)


def column_map(
    rows: Any, scale: object, extremes: tuple[Floats, Floats] | None = None
) -> ColumnMap:
    """Fits a scaling to finite rows, given each column's `extremes` if they are known already.

    A column that is constant up to rounding counts as constant, or its noise would become a full
    feature. A Dask array gives lazy statistics.
    """
    scale = choice("scale", scale, get_args(Scale))
    low, high = extremes or (rows.min(axis=0), rows.max(axis=0))
    magnitude = np.maximum(-low, high)
    unit = _power_of_two_above(magnitude / 2)
    origin, zero = low / unit, 0 * unit
    shift, divisor = zero, high / unit - origin
    constant = is_constant(low, high)
    if scale == "max":  # it leaves noise as small as it was, unless the column holds nothing else
        origin, divisor = zero, magnitude / unit
        constant &= (low <= 0) & (high >= 0)
    elif scale != "minmax":
        span = _power_of_two_above(divisor)
        shift = _mean(rows, lambda x: (x / unit - origin) / span) * span
        if scale == "zscore":
            variance = _mean(rows, lambda x: ((x / unit - origin - shift) / span) ** 2)
            divisor = np.sqrt(variance) * span
    return ColumnMap(unit, origin, shift, divisor * ~constant)


def scaled(table: Numbers, scale: object) -> Numbers:
    if scale is None:
        return table
    table.extremes()
    return table._replace(values=column_map(table.values, scale)(table.values))
