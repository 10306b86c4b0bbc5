"""Arrays, lists and data frames as floating-point arrays whose every cell is a number."""

import math
import reprlib
from collections.abc import Callable, Iterator, Sequence
from decimal import Decimal
from numbers import Real
from typing import Any, NamedTuple, NoReturn

import numpy as np
from numpy.typing import NDArray

from fuzzyext import _backend
from fuzzyext._input import frames
from fuzzyext._input.errors import Argument, InputError, Part, Place
from fuzzyext._model.shapes import objects_in, pair_at
from fuzzyext._model.types import Floats, Reals
from fuzzyext._runtime.call import Call
from fuzzyext._runtime.machine import allocate

_BLOCK = 1 << 18  # entries at a time, so that Ctrl-C is seen and temporaries stay small
SERIAL = Call(1)
_FLOAT64 = np.dtype(np.float64)
NOT_FINITE = "values must be finite, not NaN or infinity"
SINGLE_NOISE, _DOUBLE_NOISE = 1e-5, 1e-10

Kept = tuple[type[np.generic], ...]


class Numbers(NamedTuple):
    """An argument's values, with all that an error message or a result needs to name them."""

    name: str
    values: NDArray[Any]  # float64 unless other types were asked for; C-contiguous and native
    noise: float  # the relative error that rounding may have left in the caller's own type
    row_names: NDArray[Any] | None = None
    column_names: list[Any] | None = None
    first_row: int = 0  # of a chunk within a larger array

    def row(self, row: int) -> Place:
        label = (
            "" if self.row_names is None else f" ({self.row_names[row : row + 1].tolist()[0]!r})"
        )
        return Place(f"row {self.first_row + row}{label}", self.first_row + row)

    def row_labels(self) -> Sequence[Any] | None:
        """What a frame calls its rows; None for an array."""
        if self.row_names is not None:
            return self.row_names.tolist()
        return None if self.column_names is None else range(len(self.values))

    def cell(self, flat_index: int) -> Place | str:
        if self.values.ndim == 2:
            row, column = divmod(flat_index, self.values.shape[1])
            label = "" if self.column_names is None else f" ({self.column_names[column]!r})"
            return Place(f"{self.row(row)}, column {column}{label}", self.first_row + row, column)
        n = objects_in(self.values.ravel())
        if n * (n - 1) // 2 != self.values.size:
            return f"entry {flat_index}"
        row, column = pair_at(flat_index, n)
        return Place(f"entry {flat_index} (row {row}, column {column})", row, column)

    def fault(self, value: object, flat_index: int, *cause: Part) -> InputError:
        """The error for one cell."""
        where = self.cell(flat_index)
        return InputError(Argument(self.name), f" has {value!s} at ", where, ": ", *cause)

    def refuse(self, is_bad: Callable[[Reals], NDArray[np.bool_]], cause: str) -> NoReturn:
        """Raises InputError for the first cell that `is_bad`."""
        flat = self.values.reshape(-1)
        start = next(at for at in range(0, flat.size, _BLOCK) if is_bad(flat[at:][:_BLOCK]).any())
        index = start + int(is_bad(flat[start:][:_BLOCK]).argmax())
        raise self.fault(worded(flat[index]), index, cause)

    def dense(self, rows: int | list[int]) -> Floats:
        """Some rows as a user's function is given them."""
        return self.values[rows].astype(np.float64, copy=False)

    def widened(self) -> "Numbers":
        """With float64 values."""
        if self.values.dtype == _FLOAT64:
            return self
        return self._replace(values=converted(self.values, self.name, np.float64))

    def extremes(self, call: Call = SERIAL, *, infinite: bool = False) -> tuple[float, float]:
        """The least and greatest value. Refuses NaN, and infinity unless it is allowed."""
        values = self.values
        if not values.size:
            return math.inf, -math.inf
        matrix = values if values.ndim == 2 else values.reshape(1, -1)
        if values.itemsize < 4:
            low, high = _narrow_extremes(matrix)
        else:
            low, high = _backend.active.distance.extremes(matrix, call)
        if not infinite and not -math.inf < low <= high < math.inf:
            self.refuse(lambda v: ~np.isfinite(v), NOT_FINITE)
        if math.isnan(low):
            self.refuse(np.isnan, "every value must be a number")
        return low, high


def worded(value: Any) -> Any:
    return "NaN (a missing value)" if np.isnan(value) else value


def _narrow_extremes(matrix: NDArray[Any]) -> tuple[float, float]:
    """NumPy compares float16 slowly, but their bits order alike if negative ones are reversed."""

    def reversed_below_zero(bits: NDArray[np.int16]) -> NDArray[np.int16]:
        return bits ^ (bits >> 15 & np.int16(0x7FFF))

    half = matrix.dtype == np.float16
    parts = (matrix[rows] for rows in strips(matrix))
    keys = (reversed_below_zero(part.view(np.int16)) if half else part for part in parts)
    ends = np.array([(part.min(), part.max()) for part in keys])
    if half:
        ends = reversed_below_zero(ends).view(np.float16)
    return float(ends.min()), float(ends.max())


def is_sparse(data: object) -> bool:
    """Asks the class, since a frame's columns are its attributes."""
    return type(data) is not np.ndarray and hasattr(type(data), "tocoo")


def is_masked(data: Any) -> bool:
    return isinstance(data, np.ndarray) and hasattr(data, "_mask") and np.ma.is_masked(data)


def _from_objects(cells: Numbers) -> Reals:
    """Converts cell by cell, so that the first one that is no number can be named."""
    values = np.empty(cells.values.size)
    for index, cell in enumerate(cells.values.flat):
        if isinstance(cell, (float, int, Real, Decimal, np.bool_)):
            try:
                values[index] = float(cell)
            except OverflowError:
                fault = " has a number too large for float64 at "
                raise InputError(Argument(cells.name), fault, cells.cell(index)) from None
        elif cell is None or type(cell).__name__ == "NAType":
            values[index] = np.nan
        else:
            kind = "text" if isinstance(cell, str | bytes) else f"a {type(cell).__name__} value"
            raise TypeError(
                f"{cells.name} has {kind}, {reprlib.repr(cell)}, at {cells.cell(index)}: "
                "values must be real numbers"
            )
    return values.reshape(cells.values.shape)


def as_array(data: Any, name: str) -> NDArray[Any]:
    if is_sparse(data):
        raise TypeError(
            f"{name} is a sparse matrix: pass {name}.toarray(), or call cluster_relation "
            "if it is a relation"
        )
    if frames.is_frame(data):
        return frames.to_array(data)
    try:
        array = np.asarray(data)
    except ValueError:
        lengths = [np.size(row) for row in data]
        row = next((i for i, length in enumerate(lengths) if length != lengths[0]), None)
        if row is None:
            raise
        raise ValueError(
            f"{name} has rows of different lengths: row {row} has {lengths[row]} values "
            f"and row 0 has {lengths[0]}"
        ) from None
    if array.ndim == 0 and array.dtype.kind in "OUS":
        raise TypeError(
            f"{name} must be an array, a list or a data frame; got {reprlib.repr(data)}"
        )
    if array.dtype.kind in "USc" and not isinstance(data, np.ndarray):
        return np.array(data, dtype=object)  # one odd cell has made NumPy convert all the others
    return array


def _refuse_masked(data: Any, cells: Numbers) -> None:
    """`np.asarray` drops the mask of an array, or of the rows in a list."""
    parts = data if isinstance(data, (list, tuple)) and cells.values.ndim > 1 else [data]
    for at, part in enumerate(parts):
        if is_masked(part):
            where = cells.cell(at * part.size + int(np.ma.getmaskarray(part).argmax()))
            raise InputError(Argument(cells.name), " has a masked (missing) value at ", where)


def strips(matrix: NDArray[Any]) -> Iterator[slice]:
    """Its rows, a few at a time."""
    step = max(_BLOCK * len(matrix) // max(matrix.size, 1), 1)
    return (slice(top, top + step) for top in range(0, len(matrix), step))


def numbers(
    data: Any, name: str, *, keep_float32: bool = False, keep: Kept = (), first_row: int = 0
) -> Numbers:
    """Any layout and real type as float64, unless it is one to `keep`.

    Checks the type of the values, not their size.
    """
    if type(data) is np.ndarray:
        if data.dtype == _FLOAT64 and data.flags.c_contiguous and data.flags.aligned:
            return Numbers(name, data, _DOUBLE_NOISE, None, None, first_row)
        array, row_names, column_names = data, None, None
    else:
        array = as_array(data, name)
        row_names, column_names = frames.labels(data)
    single = array.dtype.kind == "f" and array.dtype.itemsize <= 4
    noise = SINGLE_NOISE if single else _DOUBLE_NOISE
    cells = Numbers(name, array, noise, row_names, column_names, first_row)
    _refuse_masked(data, cells)
    if array.dtype.kind in "OUS":
        return cells._replace(values=_from_objects(cells._replace(values=array.astype(object))))
    if array.dtype.kind not in "biuf":
        raise TypeError(f"{name} has values of type {array.dtype}: they must be real numbers")
    dtype = array.dtype.type if array.dtype.type in keep else np.float64
    if single and keep_float32:
        dtype = np.float32
    if array.dtype == dtype and array.flags.c_contiguous and array.flags.aligned:
        return cells
    return cells._replace(values=converted(array, name, dtype))


def converted(array: NDArray[Any], name: str, dtype: type) -> NDArray[Any]:
    values = allocate(array.shape, f"a contiguous copy of {name}", "pass fewer rows", dtype)
    source, target = np.atleast_1d(array, values)
    with np.errstate(over="ignore"):  # a long double may become infinite, and is refused later
        for rows in strips(source):
            target[rows] = source[rows]
    return values


def writable(name: str, buffer: object, shape: tuple[int, ...] | None, *dtypes: type) -> Reals:
    """A buffer that a kernel can fill directly: a result never goes to a hidden copy."""
    if not isinstance(buffer, np.ndarray) or hasattr(buffer, "_mask"):
        raise TypeError(f"{name} must be a NumPy array to be written; got {type(buffer).__name__}")
    if buffer.dtype not in dtypes:
        wanted = " or ".join(dtype.__name__ for dtype in dtypes)
        raise TypeError(f"{name} must be {wanted} in native byte order; got {buffer.dtype}")
    if shape is not None and buffer.shape != shape:
        raise ValueError(f"{name} must have shape {shape}; got {buffer.shape}")
    if not (buffer.flags.c_contiguous and buffer.flags.aligned):
        raise ValueError(f"{name} must be C-contiguous and aligned to be written")
    if not buffer.flags.writeable:
        raise ValueError(f"{name} is read-only")
    return np.asarray(buffer)
