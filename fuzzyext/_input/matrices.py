"""The kinds of matrix that users bring: observations, distances and relations."""

import math
from typing import Any

import numpy as np

from fuzzyext import _backend
from fuzzyext._input import frames
from fuzzyext._input.arrays import SINGLE_NOISE, Numbers, is_sparse, numbers, strips
from fuzzyext._input.errors import Argument, InputError, OtherReading, Part
from fuzzyext._input.noise import DOUBLE_EPSILON, SINGLE_EPSILON, fits_float32
from fuzzyext._input.sparse import sparse_numbers
from fuzzyext._model.shapes import objects_in
from fuzzyext._model.types import Floats, Reals
from fuzzyext._runtime.call import Call
from fuzzyext._runtime.machine import allocate

MOST_OBJECTS = 500_000_000  # objects, and the nodes of trees over them, have 32-bit numbers
_NARROW_TYPES = (np.bool_, np.int8, np.uint8, np.float16, np.float32)
_FEW_COLUMNS = 32  # up to here an index holds its own float64 copy, so narrow types save little
_EXACT_INTEGERS = 2.0**53
_MOST_BLUR = 1e-6  # of a column's range; nanosecond times that span a second stay below it
_AS_RELATION = (
    ". This looks like a similarity matrix: ",
    OtherReading("call cluster_relation(R)", "relation"),
)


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


def observations(
    data: Any, name: str = "X", first_row: int = 0, *, compact: bool = False
) -> Numbers:
    """One object in each row. `extremes()` is still to be called.

    If `compact`, sparse rows stay sparse, and rows of many columns keep a narrow type.
    """
    shape: tuple[int, ...] = getattr(data, "shape", ())
    if shape:
        check_count(shape[0], name)  # before any copy is made
    if frames.is_series(data):
        data = data.to_frame()
    if compact and is_sparse(data):
        if len(shape) == 2 and shape[1]:
            return sparse_numbers(data, name)
    else:
        keep = _NARROW_TYPES if compact and len(shape) == 2 and shape[1] > _FEW_COLUMNS else ()
        table = numbers(data, name, keep=keep, first_row=first_row)
        shape = table.values.shape
        if len(shape) == 2 and table.values.size:
            if table.values is not data and table.values.dtype == np.float64:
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


def require_same_columns(X: Numbers, Y: Numbers) -> None:
    if X.values.shape[1] != Y.values.shape[1]:
        raise ValueError(f"X has {X.values.shape[1]} columns and Y has {Y.values.shape[1]}")
    if frames.is_reordering(X.column_names, Y.column_names):
        raise ValueError("the columns of Y are not in the order of those of X; pass Y[X.columns]")


def square(data: Any, name: str, *, keep_float32: bool = False) -> Numbers:
    matrix = numbers(data, name, keep_float32=keep_float32)
    check_square(matrix.values.shape, name)
    return _aligned(matrix)


def check_square(shape: tuple[int, ...], name: str) -> None:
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


def is_near(values: Reals, target: float, tolerance: float) -> bool:
    return bool((np.abs(values - target) <= tolerance).all())


def off_diagonal(matrix: Reals) -> Reals:
    """A view of a square matrix without its diagonal, as n - 1 rows of n entries."""
    n = len(matrix)
    return matrix.reshape(-1)[1:].reshape(n - 1, n + 1)[:, :n]


def _empty_triangle(values: Reals) -> str | None:
    """The side of the diagonal that holds only zeros, while the other holds more."""
    if len(values) < 3 or (values.item(0, -1) and values.item(-1, 0)):
        return None
    above = any(row[i + 1 :].any() for i, row in enumerate(values))
    below = any(row[:i].any() for i, row in enumerate(values))
    return None if above == below else "lower" if above else "upper"


def _triangle_fault(name: str, side: str, zeros: bool = True) -> str:
    filled = f"{name} + {name}.T" + ("" if zeros else f" - np.eye(len({name}))")
    return f"its {side} triangle is all zero; fill it from the other, as {filled} does"


def refuse_square_look_alike(table: Numbers, call: Call, for_distances: str) -> None:
    """Refuses observations that are plainly a distance or a similarity matrix, or half of one."""
    values, n = table.values, table.values.shape[0]
    if n < 3 or values.shape[1] != n:
        return
    low, high = table.extremes(call)
    largest = max(-low, high)
    diagonal = values.diagonal().astype(np.float64)
    zeros = is_near(diagonal, 0, _diagonal_noise(table, largest))
    if not (zeros or is_near(diagonal, 1, SINGLE_NOISE)):
        return
    pattern = _sparse_pattern if is_sparse(values) else _dense_pattern
    is_plain, side = pattern(table.widened().values, SINGLE_NOISE * largest, call)
    if is_plain:
        kind, advice = (
            ("distance", for_distances) if zeros else ("similarity", "cluster_relation(R)")
        )
        half = f"{_triangle_fault(table.name, side, zeros)}, then " if side else ""
        raise ValueError(
            f"{table.name} looks like a {kind} matrix, not observations: {half}call {advice}, "
            "or pass metric='euclidean' if its rows really are observations"
        )


def _dense_pattern(values: Floats, tolerance: float, call: Call) -> tuple[bool, str | None]:
    """Whether it is symmetric or one triangle, and no mere code; and its empty side, if any."""
    side, others = _empty_triangle(values), off_diagonal(values)
    # Codes such as one-hot and thermometer codes have one value, and zeros in one triangle at most.
    first = values[1, 0] if side == "upper" else values[0, 1]
    counted = (others[rows][others[rows] != 0] if side else others[rows] for rows in strips(others))
    if all((part == first).all() for part in counted):
        return False, side
    return bool(side) or _backend.active.distance.is_symmetric(values, tolerance, call), side


def _sparse_pattern(values: Any, tolerance: float, call: Call) -> tuple[bool, None]:
    """Whether it is symmetric, with entries beside its diagonal."""
    beside = values.nnz > np.count_nonzero(values.diagonal())
    return beside and abs(values - values.T).max() <= tolerance, None


def refuse_diagonal(matrix: Numbers, target: float, tolerance: float, *advice: Part) -> None:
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


def _distance_noise(noise: float, largest: float) -> float:
    """1 - cosine and its like are off by some ulps of 1, however small the distances are.

    Unless they are so small that they must be in other units.
    """
    ulps = 4.5 * (DOUBLE_EPSILON if noise < SINGLE_NOISE else SINGLE_EPSILON)
    return max(noise * largest, ulps if largest > 1000 * ulps or largest <= 0 else 0)


def _diagonal_noise(matrix: Numbers, largest: float) -> float:
    """Libraries take the root of |x|² + |y|² - 2xy, and so the root of its noise."""
    return _distance_noise(math.sqrt(matrix.noise), largest)


def _noise_shown(matrix: Numbers, low: float, high: float) -> float:
    """The noise in some distances, which may have been float32 before they were widened."""
    tolerance = _distance_noise(matrix.noise, high)
    widened = low < -tolerance and fits_float32(low)
    if widened or (matrix.values.ndim == 2 and not is_near(matrix.values.diagonal(), 0, tolerance)):
        return _distance_noise(SINGLE_NOISE, high)
    return tolerance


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


def refuse_sparse_distances(data: Any, name: str) -> None:
    if is_sparse(data):
        raise TypeError(
            f"{name} is a sparse matrix, but distances are needed for all pairs, and an absent "
            f"pair is not at distance 0. To join only the stored pairs, take R = {name}.tocsr("
            "copy=True), set R.data = 1 - R.data / (2 * R.data.max()), and call "
            "cluster_relation(R, method='unilateral')"
        )


def check_distances(matrix: Numbers, call: Call) -> None:
    """Of the distances between two sets of objects."""
    low, high = matrix.extremes(call)
    noise = SINGLE_NOISE if fits_float32(low) else matrix.noise
    _refuse_negative(matrix, low, _distance_noise(noise, high))


def distances(data: Any, name: str, call: Call, *, symmetric: bool = False) -> Numbers:
    """Square or condensed distances, with the rounding noise around zero removed."""
    refuse_sparse_distances(data, name)
    matrix = numbers(data, name)
    values = matrix.values
    if values.ndim != 1:
        check_square(values.shape, name)
        _aligned(matrix)
    elif (n := objects_in(values)) * (n - 1) // 2 != len(values) or n == 1:
        raise ValueError(
            f"{name} has {len(values)} entries, but a condensed distance matrix has "
            "n(n-1)/2 for some n ≥ 2"
        )
    low, high = matrix.extremes(call)
    is_clean = low >= 0 and (values.ndim == 1 or not np.count_nonzero(values.diagonal()))
    tolerance = _distance_noise(matrix.noise, high) if is_clean else _noise_shown(matrix, low, high)
    if values.ndim == 2 and not is_clean:
        advice = "the distance from an object to itself must be 0"
        hint = _AS_RELATION if is_near(values.diagonal(), 1, SINGLE_NOISE) else ()
        refuse_diagonal(matrix, 0, _diagonal_noise(matrix, high), advice, *hint)
    if values.ndim == 2 and (side := _empty_triangle(values)):
        fault = "must be symmetric, but" if symmetric else "is half a matrix:"
        raise InputError(Argument(name), f" {fault} {_triangle_fault(name, side)}")
    _refuse_negative(matrix, low, tolerance)
    if values.ndim == 2 and symmetric:
        require_symmetric(matrix, tolerance, call)
    return matrix if is_clean else matrix._replace(values=_without_noise(values, name))
