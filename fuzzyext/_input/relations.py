"""Reflexive relations to be clustered, dense or sparse."""

from typing import Any, NamedTuple, NoReturn

import numpy as np
from numpy.typing import NDArray

from fuzzyext._input.arrays import SINGLE_NOISE, Numbers, is_sparse, numbers, strips
from fuzzyext._input.errors import Argument, InputError, OtherReading, Part, Place
from fuzzyext._input.matrices import check_square, is_near, off_diagonal, refuse_diagonal, square
from fuzzyext._input.noise import each_fits_float32
from fuzzyext._runtime.call import Call

_MOST_ENTRIES = 2_000_000_000  # of a sparse relation, whose arcs have 32-bit numbers
_AS_DISTANCES = (
    ". If these are distances, ",
    OtherReading("call cluster(D, metric='precomputed')", "distances"),
)
_ABOVE_ONE = "the values of a fuzzy relation are at most 1"
_NOT_REFLEXIVE = "a relation must be reflexive, with 1 on its diagonal"


class Relation(NamedTuple):
    """Its values may exceed 1 by rounding noise."""

    values: Any  # float64: an array, or a CSR matrix without repeated entries
    names: NDArray[Any] | None
    signed: bool  # whether any value is negative
    precision: type[np.floating[Any]]  # in which the caller had them

    def has_arcs(self) -> bool:
        """Whether any entry off the diagonal is above 0."""
        values = self.values
        if is_sparse(values):
            return bool(np.count_nonzero(values.data > 0) > np.count_nonzero(values.diagonal()))
        others = off_diagonal(values)
        return any((others[rows] > 0).any() for rows in strips(others))


def read_relation(data: Any, call: Call, name: str = "R") -> Relation:
    return _sparse(data, name) if is_sparse(data) else _dense(data, name, call)


def _precision(data: Any, noise: float) -> type[np.floating[Any]]:
    if isinstance(data, np.ndarray) and data.dtype.char == "e":
        return np.float16
    return np.float32 if noise == SINGLE_NOISE else np.float64


def _require_near_one(matrix: Numbers, high: float) -> None:
    """Of the diagonal, and of any entry above 1. They may have been float32 and then widened."""
    diagonal = matrix.values.diagonal()
    hint = _AS_DISTANCES if is_near(diagonal, 0, SINGLE_NOISE * abs(high)) else ()
    noise = SINGLE_NOISE if each_fits_float32(np.append(diagonal, high)).all() else matrix.noise
    refuse_diagonal(matrix, 1, noise, _NOT_REFLEXIVE, *hint)
    if high > 1 + noise:
        matrix.refuse(lambda v: v > 1 + noise, _ABOVE_ONE)


def _dense(data: Any, name: str, call: Call) -> Relation:
    matrix = square(data, name)
    low, high = matrix.extremes(call)
    if high > 1 or np.count_nonzero(matrix.values.diagonal() != 1):
        _require_near_one(matrix, high)
    return Relation(matrix.values, matrix.row_names, low < 0, _precision(data, matrix.noise))


def _sparse(data: Any, name: str) -> Relation:
    """SciPy's matrix in any format."""
    check_square(data.shape, name)
    if data.nnz > _MOST_ENTRIES:
        raise ValueError(f"{name} has {data.nnz:,} entries; the limit is {_MOST_ENTRIES:,}")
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
    signed = bool(matrix.data.min(initial=0) < 0)
    return Relation(matrix, None, signed, _precision(data, noise))
