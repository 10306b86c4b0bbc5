"""Tables of numbers, text, categories and gaps, as numbers with NaN for each gap."""

import math
import reprlib
from collections.abc import Callable
from decimal import Decimal
from numbers import Real
from typing import Any

import numpy as np
from numpy.typing import NDArray

from fuzzyext._input import frames
from fuzzyext._input.arrays import Numbers, as_array, is_masked
from fuzzyext._input.matrices import observations
from fuzzyext._model.types import Floats

Category = str | int | float  # so that JSON can hold it
# For each column its categories, in the order of their codes; or None for a column of numbers.
Categories = list[list[Category] | None]

_NUMBERS = (float, int, Real, Decimal, np.bool_)


def _category(cell: Any) -> Category | None:
    """None if the cell is missing."""
    if isinstance(cell, _NUMBERS):
        if isinstance(cell, int | np.integer):  # float64 would blur long IDs
            return int(cell)
        return None if math.isnan(cell) else float(cell)
    return None if cell is None or type(cell).__name__ in ("NAType", "NaTType") else str(cell)


def _seconds(times: NDArray[Any]) -> Floats:
    """Since 1970, or of a duration, whatever the column's own unit."""
    spans = times - np.datetime64(0, "s") if times.dtype.kind == "M" else times
    return spans / np.timedelta64(1, "s")


def _codes(cells: list[Category | None], known: list[Category]) -> tuple[Floats, list[Category]]:
    """Categories that are not `known` get new codes."""
    found = [cell for cell in dict.fromkeys([*known, *cells]) if cell is not None]
    codes = {None: math.nan} | {cell: code for code, cell in enumerate(found)}
    return np.fromiter(map(codes.__getitem__, cells), np.float64, len(cells)), found


def _encode_column(
    table: Numbers, place: int, column: frames.Column, fitted: Categories | None
) -> list[Category] | None:
    """Fills one column of the table, and gives its categories."""
    values, out = column.values, table.values[:, place]
    known = fitted[place] if fitted else []  # none yet: the column's own cells decide its kind
    if values.dtype.kind in "mM":
        values = _seconds(values)
    if values.dtype.kind in "biuf" and not (known or column.is_categorical):
        out[:] = values
        return None
    cells = [cell if type(cell) is str else _category(cell) for cell in values.tolist()]
    kinds = set(map(type, cells))
    has_numbers = int in kinds or float in kinds
    if known is not None and (known or column.is_categorical or not has_numbers):
        out[:], found = _codes(cells, known)
        return found
    if str in kinds:  # such as "n/a", which would make a category of every number
        row = next(row for row, cell in enumerate(cells) if isinstance(cell, str))
        raise table.fault(
            f"text, {reprlib.repr(cells[row])},",
            row * table.values.shape[1] + place,
            "that column holds numbers. Mark a gap as None or NaN, or make it a categorical column",
        )
    out[:] = np.array(cells, np.float64)
    return None


def encoded(
    data: Any,
    name: str,
    fitted: Categories | None = None,
    check: Callable[[Numbers], None] | None = None,
) -> tuple[Numbers, Categories]:
    """The table with a code for each category, which agrees with the `fitted` ones.

    Booleans and times are numbers. `check` is shown the table's shape and labels before any cell is
    read, to refuse other columns than the fitted ones.
    """
    if frames.is_series(data):
        data = data.to_frame()
    array = data if frames.is_frame(data) else as_array(data, name)
    if is_masked(data):
        array = np.where(np.ma.getmaskarray(data), np.array(None), array.astype(object))
    table = observations(np.empty(array.shape), name)
    row_names, column_names = frames.labels(data)
    table = table._replace(row_names=row_names, column_names=column_names)
    if check:
        check(table)
    categories = [
        _encode_column(table, place, frames.typed_column(array, place), fitted)
        for place in range(array.shape[1])
    ]
    if np.isinf(table.values).any():
        table.refuse(np.isinf, "a number must be finite, or NaN if it is missing")
    return table, categories
