"""The kinds of matrix that users bring: observations, distances and relations."""

import math
from typing import Any, NoReturn

import numpy as np

from fuzzyext import _backend
from fuzzyext._input import frames
from fuzzyext._input.arrays import Numbers, numbers, strips
from fuzzyext._input.errors import Argument, InputError, OtherReading, Part, Place
from fuzzyext._model.shapes import objects_in
from fuzzyext._model.types import Floats, Reals
from fuzzyext._runtime.call import Call
from fuzzyext._runtime.machine import allocate

MOST_OBJECTS = 500_000_000  # objects, and the nodes of trees over them, have 32-bit numbers
_EXACT_INTEGERS = 2.0**53
_MOST_BLUR = 1e-6  # of a column's range; nanosecond times that span a second stay below it


def check_count(n: int, name: str) -> None:
    if n == 0:
        raise ValueError(f"{name} is empty: it has no rows")
    if n > MOST_OBJECTS:
        raise ValueError(f"{name} has {n:,} rows; the limit is {MOST_OBJECTS:,}")


def _refuse_blurred_columns(table: Numbers, data: Any) -> None:
    """Refuses huge integers and long doubles so close together that float64 changes the gaps."""
    long_double = isinstance(data, np.ndarray) and data.dtype.char == "g"
    suspects = (np.abs(table.values[0]) >= _EXACT_INTEGERS) | long_double
    for place in np.flatnonzero(suspects).tolist():
        rounded = table.values[:, place]
        low, high = float(rounded.min()), float(rounded.max())
        if math.ulp(rounded[0]) > _MOST_BLUR * (high - low):
            given = frames.column(data, place).tolist()
            pairs = enumerate(zip(given, rounded.tolist(), strict=True))
            row = next((row for row, (exact, near) in pairs if exact != near), None)
            if row is not None and min(given) != max(given):
                raise table.fault(
                    given[row],
                    row * table.values.shape[1] + place,
                    "float64 cannot keep the small differences within that column; "
                    "subtract its minimum first",
                )


def observations(data: Any, name: str = "X", first_row: int = 0) -> Numbers:
    """One object in each row. `extremes()` is still to be called."""
    if shape := getattr(data, "shape", None):
        check_count(shape[0], name)  # before any copy is made
    if frames.is_series(data):
        data = data.to_frame()
    table = numbers(data, name, first_row=first_row)
    shape = table.values.shape
    if len(shape) == 2 and table.values.size:
        if table.values is not data:
            _refuse_blurred_columns(table, data)
        return table
    if 0 in shape:
        raise ValueError(f"{name} is empty: it has no {'columns' if shape[0] else 'rows'}")
    fault = f"{name} must be 2-D, one object in each row; got shape {shape}"
    if len(shape) == 1:
        fault += (
            f". Use {name}.reshape(-1, 1) for one feature, "
            "or metric='precomputed' for condensed distances"
        )
    raise ValueError(fault)


def square(data: Any, name: str, *, keep_float32: bool = False) -> Numbers:
    matrix = numbers(data, name, keep_float32=keep_float32)
    _check_square(matrix.values.shape, name)
    return _aligned(matrix)


def _check_square(shape: tuple[int, ...], name: str) -> None:
    if len(shape) != 2 or shape[0] != shape[1]:
        raise InputError(Argument(name), f" must be a square matrix; got shape {shape}")
    check_count(shape[0], name)


def _aligned(matrix: Numbers) -> Numbers:
    """Refuses a frame whose columns name the same objects as its rows, in another order."""
    if frames.is_reordering(matrix.row_labels(), matrix.column_names):
        raise ValueError(
            f"the columns of {matrix.name} are not in the order of its rows; "
            f"pass {matrix.name}[{matrix.name}.index]"
        )
    return matrix


def _near(values: Reals, target: float, tolerance: float) -> bool:
    return bool((np.abs(values - target) <= tolerance).all())


def refuse_square_look_alike(table: Numbers, call: Call, for_distances: str) -> None:
    """Refuses observations that are plainly a distance or a similarity matrix."""
    values, n = table.values, len(table.values)
    if n < 3 or values.shape[1] != n:
        return
    low, high = table.extremes(call)
    tolerance = table.noise * max(-low, high)
    zeros = _near(values.diagonal(), 0, tolerance)
    if not (zeros or _near(values.diagonal(), 1, table.noise)):
        return
    off_diagonal = values.reshape(-1)[1:].reshape(n - 1, n + 1)[:, :n]
    if all((off_diagonal[rows] == values[0, 1]).all() for rows in strips(off_diagonal)):
        return
    if _backend.active.distance.is_symmetric(values, tolerance, call):
        kind, advice = (
            ("distance", for_distances) if zeros else ("similarity", "cluster_relation(R)")
        )
        raise ValueError(
            f"{table.name} looks like a {kind} matrix, not observations: call {advice}, "
            "or pass metric='euclidean' if its rows really are observations"
        )


def _refuse_diagonal(matrix: Numbers, target: float, tolerance: float, *advice: Part) -> None:
    diagonal = matrix.values.diagonal()
    wrong = np.flatnonzero(np.abs(diagonal - target) > tolerance)
    if wrong.size:
        i = int(wrong[0])
        raise matrix.fault(f"{diagonal[i]} on its diagonal,", i * (len(diagonal) + 1), *advice)


def asymmetric_pair(matrix: Reals, tolerance: float, call: Call) -> tuple[int, int] | None:
    """The first entry that differs from its mirror image by more than `tolerance`."""
    if not _backend.active.distance.is_symmetric(matrix, tolerance, call):
        with np.errstate(invalid="ignore", over="ignore"):  # equal infinities give NaN, and pass
            for i, row in enumerate(matrix):
                differs = np.abs(np.subtract(row, matrix[:, i], dtype=np.float64)) > tolerance
                if differs.any():
                    return i, int(differs.argmax())
    return None


def require_symmetric(matrix: Numbers, tolerance: float, call: Call) -> None:
    values = matrix.values
    if pair := asymmetric_pair(values, tolerance, call):
        i, j = pair
        raise InputError(
            Argument(matrix.name),
            f" must be symmetric, but has {values[i, j]} at ",
            matrix.cell(i * len(values) + j),
            f" and {values[j, i]} opposite",
        )


def _distance_noise(matrix: Numbers, largest: float) -> float:
    """1 - cosine and its like are off by an ulp of 1, however small the distances are."""
    return max(matrix.noise * largest, 1e-15 if largest > 1e-12 or largest <= 0 else 0)


def _refuse_negative(matrix: Numbers, least: float, tolerance: float) -> None:
    if least < -tolerance:
        matrix.refuse(lambda v: v < -tolerance, "a distance cannot be negative")


def _without_noise(values: Floats, name: str) -> Floats:
    advice = f"set the diagonal of {name}, and its entries below 0, to 0"
    clean = allocate(values.shape, f"a copy of {name} without rounding noise", advice)
    for rows in strips(values):
        np.maximum(values[rows], 0, out=clean[rows])
    if clean.ndim == 2:
        np.fill_diagonal(clean, 0)
    return clean


def check_distances(matrix: Numbers, call: Call) -> None:
    """Of the distances between two sets of objects."""
    low, high = matrix.extremes(call)
    _refuse_negative(matrix, low, _distance_noise(matrix, high))


def distances(data: Any, name: str, call: Call, *, symmetric: bool = False) -> Numbers:
    """Square or condensed distances, with the rounding noise around zero removed."""
    matrix = numbers(data, name)
    values = matrix.values
    if values.ndim != 1:
        _check_square(values.shape, name)
        _aligned(matrix)
    elif (n := objects_in(values)) * (n - 1) // 2 != len(values) or n == 1:
        raise ValueError(
            f"{name} has {len(values)} entries, but a condensed distance matrix has "
            "n(n-1)/2 for some n ≥ 2"
        )
    low, high = matrix.extremes(call)
    tolerance = _distance_noise(matrix, high)
    if values.ndim == 2:
        advice = "the distance from an object to itself must be 0"
        hint = _AS_RELATION if _near(values.diagonal(), 1, matrix.noise) else ()
        _refuse_diagonal(matrix, 0, tolerance, advice, *hint)
    _refuse_negative(matrix, low, tolerance)
    if values.ndim == 2 and symmetric:
        require_symmetric(matrix, tolerance, call)
    if low < 0 or (values.ndim == 2 and values.diagonal().any()):
        return matrix._replace(values=_without_noise(values, name))
    return matrix


_AS_DISTANCES = (
    ". If these are distances, ",
    OtherReading("call cluster(D, metric='precomputed')", "distances"),
)
_AS_RELATION = (
    ". This looks like a similarity matrix: ",
    OtherReading("call cluster_relation(R)", "relation"),
)
_ABOVE_ONE = "the values of a fuzzy relation are at most 1"
_NOT_REFLEXIVE = "a relation must be reflexive, with 1 on its diagonal"


def relation(data: Any, name: str, call: Call) -> Numbers:
    """A dense reflexive relation. Values may exceed 1 by rounding noise."""
    matrix = square(data, name)
    _, high = matrix.extremes(call)
    hint = _AS_DISTANCES if _near(matrix.values.diagonal(), 0, matrix.noise * abs(high)) else ()
    _refuse_diagonal(matrix, 1, matrix.noise, _NOT_REFLEXIVE, *hint)
    if high > 1 + matrix.noise:
        matrix.refuse(lambda v: v > 1 + matrix.noise, _ABOVE_ONE)
    return matrix


def sparse_relation(data: Any, name: str = "R") -> Any:
    """A SciPy sparse relation as a float64 CSR matrix without repeated entries."""
    _check_square(data.shape, name)
    matrix = data.tocsr()
    noise = numbers(matrix.data[:1], name).noise
    if not matrix.has_canonical_format:
        matrix = matrix.copy()  # SciPy tidies a matrix in place, even in `astype`
        matrix.sum_duplicates()  # its meaning of repeated entries
    matrix = matrix.astype(np.float64, copy=False)

    def refuse(value: float, row: int, column: int, *cause: Part) -> NoReturn:
        where = Place(f"row {row}, column {column}", int(row), int(column))
        raise InputError(Argument(name), f" has {value} at ", where, ": ", *cause)

    for wrong, *cause in (
        (~np.isfinite(matrix.data), "values must be finite, not NaN or infinity"),
        (matrix.data > 1 + noise, _ABOVE_ONE, *_AS_DISTANCES),
    ):
        if wrong.any():
            at = wrong.argmax()
            refuse(
                matrix.data[at],
                matrix.indptr.searchsorted(at, "right") - 1,
                matrix.indices[at],
                *cause,
            )
    diagonal = matrix.diagonal()
    for i in np.flatnonzero((diagonal != 0) & (diagonal < 1 - noise)).tolist():
        refuse(diagonal[i], i, i, _NOT_REFLEXIVE)
    return matrix
