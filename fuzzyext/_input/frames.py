"""The values and labels of pandas and Polars objects, without importing either library."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray


def is_frame(data: object) -> bool:
    return hasattr(data, "shape") and hasattr(data, "columns") and hasattr(data, "dtypes")


def is_series(data: object) -> bool:
    if type(data) is np.ndarray:  # a class is slow to say what it lacks
        return False
    return hasattr(type(data), "to_frame") and len(getattr(data, "shape", ())) == 1


def _is_pandas(frame: object) -> bool:
    return hasattr(type(frame), "iloc")


def _is_polars(frame: object) -> bool:
    """Asks the class, since pandas offers a frame's columns as attributes, under any name."""
    return hasattr(type(frame), "iter_rows")


def labels(data: Any) -> tuple[NDArray[Any] | None, list[Any] | None]:
    """A frame's index, unless it only numbers the rows, and its headers."""
    if not is_frame(data):
        return None, None
    if not _is_pandas(data) or getattr(data.index, "_range", None) == range(len(data)):
        return None, list(data.columns)
    index = data.index
    plain = isinstance(index.dtype, np.dtype) and index.dtype.kind in "iuf"
    return np.array(index if plain else index.astype(object)), list(data.columns)


def to_array(frame: Any) -> NDArray[Any]:
    """Floats with NaN for what is missing, or each cell as it is if some column is not numeric."""
    dtypes = set(frame.dtypes)
    if _is_polars(frame):  # its own conversion would turn dates into numbers
        if all(dtype.is_numeric() or dtype.to_python() is bool for dtype in dtypes):
            single = all(str(dtype) == "Float32" for dtype in dtypes)
            return (frame if single else frame.cast(float)).to_numpy()
        return np.fromiter(
            (cell for row in frame.iter_rows() for cell in row), object, frame.height * frame.width
        ).reshape(frame.shape)
    if not _is_pandas(frame):
        return np.asarray(frame)
    if all(dtype.kind in "biuf" for dtype in dtypes):
        single = all(dtype.type in (np.float16, np.float32) for dtype in dtypes)
        return frame.to_numpy(np.float32 if single else np.float64, na_value=np.nan)
    return frame.to_numpy(object)


def column(table: Any, place: int) -> NDArray[Any]:
    """One column of any table, in its own type."""
    if _is_pandas(table):
        return np.asarray(table.iloc[:, place])
    if isinstance(table, Sequence):
        return np.array([row[place] for row in table], dtype=object)
    if is_frame(table):
        return np.array(table[:, place].to_list(), dtype=object)
    return np.asarray(table)[:, place]


def is_reordering(first: Sequence[Any] | None, second: Sequence[Any] | None) -> bool:
    """Whether both have the same labels in another order, so that places would mismatch them."""
    if first is None or second is None or set(first) != set(second):
        return False
    codes = {label: code for code, label in enumerate(first)}
    return [codes[label] for label in first] != [codes[label] for label in second]


class Column(NamedTuple):
    values: NDArray[Any]  # numbers with NaN for gaps, times with NaT, or else each cell as it is
    is_categorical: bool = False  # declared so, even if its values are numbers


def typed_column(table: Any, place: int) -> Column:
    """One column of a frame or an array, whatever it holds."""
    if _is_pandas(table):
        series = table.iloc[:, place]
        kind = series.dtype.kind
        if kind in "biuf":
            return Column(series.to_numpy(np.float64, na_value=np.nan))
        if kind in "mM":
            return Column(series.to_numpy(f"{kind}8[us]", na_value=np.array("NaT", f"{kind}8[us]")))
        return Column(series.to_numpy(object), series.dtype.name == "category")
    if _is_polars(table):
        series = table.to_series(place)
        if series.dtype.is_numeric():
            return Column(series.cast(float).to_numpy())
        if series.dtype.is_temporal():
            return Column(series.to_numpy())
        return Column(np.fromiter(series.to_list(), object, len(series)))
    return Column(np.asarray(table)[:, place])
