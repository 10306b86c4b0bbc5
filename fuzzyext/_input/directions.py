"""Rows at unit length, for the cosine and correlation distances."""

import numpy as np
from numpy.typing import NDArray

from fuzzyext import _backend
from fuzzyext._input.arrays import Numbers
from fuzzyext._input.errors import Argument, InputError
from fuzzyext._model.rows import SparseRows, UnitRows
from fuzzyext._model.types import Floats
from fuzzyext._runtime.call import Call

_HUGE = 1e100  # below it a row's sum is far from overflow


def _refuse_undefined(table: Numbers, undefined: NDArray[np.bool_], centred: bool) -> None:
    if undefined.any():
        cause = "constant, so its correlation" if centred else "all zeros, so its cosine"
        row = table.row(int(undefined.argmax()))
        raise InputError(row, " of ", Argument(table.name), f" is {cause} with others is undefined")


def directions(table: Numbers, centred: bool, call: Call) -> Floats:
    """Finite rows at unit length, after centring each if asked."""
    rows, out = table.values, np.empty(table.values.shape)
    if centred and max(map(abs, table.extremes(call))) > _HUGE:
        rows = np.ldexp(rows, -np.frexp(np.abs(rows).max(axis=1, keepdims=True))[1])
    _backend.active.distance.directions(rows, centred, out, call)
    _refuse_undefined(table, np.isnan(out[:, 0]), centred)
    return out


def narrow_directions(table: Numbers, centred: bool, call: Call) -> UnitRows:
    """The same values for float32 and float16 rows, with no copy."""
    scalings = np.empty((len(table.values), 4))
    _backend.active.distance.scalings(table.values, centred, scalings, call)
    _refuse_undefined(table, np.isnan(scalings[:, -1]), centred)
    return UnitRows(table.values, scalings)


def sparse_directions(table: Numbers, rows: SparseRows) -> SparseRows:
    """The same values for a table's sparse rows, by the same steps."""
    lengths = np.diff(rows.starts)
    _refuse_undefined(table, lengths == 0, False)
    largest = np.maximum.reduceat(np.abs(rows.values), rows.starts[:-1])
    values = rows.values / largest.repeat(lengths)
    values /= np.sqrt(rows.sums(values * values)).repeat(lengths)
    return rows.with_values(values)
